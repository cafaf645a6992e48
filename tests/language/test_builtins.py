import pytest

from brogue import BrogueError
from brogue.language import cards
from brogue.language.grammar import load_grammar
from brogue.lexicon import Lexicon, Pronunciation
from brogue.lexicon.numbers import DIGIT_WORDS
from tests.fixtures.automata import value_of

ENGLISH = Lexicon(english=True)


def say(digits):
    return [DIGIT_WORDS[int(digit)] for digit in digits]


@pytest.mark.parametrize(
    ("name", "said", "value"),
    [
        ("digits", "oh oh seven", "007"),
        ("digits", "double five oh", "550"),
        ("digits", "nought triple nine treble one", "0999111"),
        ("digits", "um it's four uh one five thanks", "415"),
        ("digits", "five double", None),
        ("digits", "um thanks", None),
        ("digits?length=3", "double five oh", "550"),
        ("digits?length=3", "double five oh one", None),
        ("digits?length=3", "five oh", None),
        ("builtin:grammar/digits?minlength=2;maxlength=3", "one two", "12"),
        ("digits?minlength=2;maxlength=3", "one two three four", None),
        ("digits?minlength=2", "one", None),
        ("digits?minlength=2", "triple one one", "1111"),
        ("digits?maxlength=2", "one", "1"),
        ("boolean", "yes please", "true"),
        ("boolean", "um no no", "false"),
        ("boolean", "that's not right", "false"),
        ("boolean", "yes no", None),
        ("phone", "eight hundred five five five twenty three forty", "8005552340"),
        ("phone", "one eight hundred double oh twelve", "18000012"),
        ("phone", "two hundred and five nineteen hundred", "2051900"),
        ("phone", "plus four four two oh extension twelve", "+4420x12"),
        ("phone?length=4", "five twenty three", "5203"),
        ("phone?length=3", "five twenty three", "523"),
        ("number", "a hundred and five", "105"),
        ("number", "two million three hundred thousand and twelve", "2300012"),
        ("number", "minus nineteen hundred point oh five", "-1900.05"),
        ("number", "point five", "0.5"),
        ("number", "four one five", "415"),
        ("number", "thousand million", None),
        ("alphanumeric", "alpha b as in bravo seven x ray double t", "AB7XTT"),
        ("alphanumeric?length=2", "zed zero", "Z0"),
    ],
)
def test_the_value_of_what_was_said(name, said, value):
    assert value_of(load_grammar(name, ENGLISH), said) == value


@pytest.mark.parametrize("kind", ["phone", "alphanumeric"])
def test_the_longest_builtins_are_within_the_limits(kind):
    grammar = load_grammar(f"{kind}?minlength=2;maxlength=100", ENGLISH)
    assert [value_of(grammar, said) for said in ("one", "one two")] == [None, "12"]


def test_an_hour_of_digits_is_read():
    assert load_grammar("digits", ENGLISH).interpret(say("07" * 5000)).value == "07" * 5000


def test_fillers_are_no_part_of_the_answer():
    reading = load_grammar("digits", ENGLISH).interpret("um it's four uh one thanks".split())
    assert reading.answer == (2, 4)


def test_progress_counts_digits():
    grammar = load_grammar("digits?minlength=2;maxlength=3", ENGLISH)
    said = ["one", "one two", "one two double", "one double two", "one two three thanks"]
    progress = [grammar.progress(words.split()) for words in said]
    assert progress == ["incomplete", "complete", "impossible", "final", "final"]


@pytest.mark.parametrize(
    ("number", "is_card"),
    [
        ("4111111111111111", True),
        ("4111111111111112", False),
        ("378282246310005", True),
        ("30569309025904", True),
        ("411111111111116", False),  # passes the Luhn check, but Visa issues none this long
    ],
)
def test_a_card_is_final_only_when_it_is_whole(number, is_card):
    grammar = load_grammar("card", ENGLISH)
    assert grammar.interpret(say(number)).is_valid == is_card
    assert grammar.progress(say(number)) == ("final" if is_card else "complete")


def test_luhn_on_the_textbook_number():
    assert [last for last in "0123456789" if cards.passes_luhn("7992739871" + last)] == ["3"]


def test_a_builtin_makes_do_with_a_small_vocabulary():
    lexicon = Lexicon({word: (Pronunciation((word,)),) for word in ("one", "two", "haan")})
    assert load_grammar("digits", lexicon).word_costs.keys() == {"one", "two"}
    assert value_of(load_grammar("words?length=2", lexicon), "haan one") == "haan one"
    with pytest.raises(BrogueError, match="lacks the words for boolean: it knows one, two, haan"):
        load_grammar("boolean", lexicon)
    with pytest.raises(BrogueError, match="lacks the words for spelling"):
        load_grammar("spelling", Lexicon({"oh": (Pronunciation(("oh",)),)}))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("digit", "no grammar digit: .* digits, boolean"),
        ("builtin:grammar/colour", "no builtin colour: choose from digits"),
        ("digits?len=3", "cannot use len=3"),
        ("digits?length=0", "from 1 to 100"),
        ("digits?length=" + "9" * 5000, "from 1 to 100"),
        ("digits?minlength=5;maxlength=3", "make them agree"),
        ("digits?length=9;maxlength=3", "make them agree"),
        ("time?length=1", "takes no parameters"),
        ("boolean?length=1", "cannot use length=1: give y or n"),
        ("boolean?y=2", "both the key 2"),
        ("boolean?y=yes", "y must be a key"),
        ("digits?length=3;length=3", "once"),
        ("date?order=dym", "order must be dmy, mdy, ymd or my, not dym"),
        ("date?min=1984-02-30", "min cannot be 1984-02-30"),
        ("date?max=today-9999y", "max cannot be"),
        ("date?min=today;max=1990", "min is after max"),
        ("currency?country=xx", "country must be"),
        ("postcode", "give a country .gb, us"),
        ("alphanumeric?pattern=A;length=1", "sets its own length"),
        ("alphanumeric?pattern=(A", "cannot read the pattern at its end"),
        ("alphanumeric?pattern=(?=A)B", "cannot read the pattern at .=A"),
        ("alphanumeric?pattern=[Z-A]", "cannot read .Z-A. in the pattern"),
        ("alphanumeric?pattern=A{3,2}", "runs backwards"),
        ("alphanumeric?pattern=-", "no letter or digit"),
        ("alphanumeric?pattern=((.{999}){999}){999}", "simplify it"),
        ("alphanumeric?pattern=((){999}){999}A", "simplify it"),
        ("alphanumeric?pattern=(.?){199}", "simplify it"),
        ("alphanumeric?pattern=.*A.{30}", "simplify it"),
        ("alphanumeric?pattern=" + "(" * 200 + "A" + ")" * 200, "nested at most"),
        ("x" * 5000, "no grammar"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_name_is_explained(name, message):
    with pytest.raises(BrogueError, match=message):
        load_grammar(name, ENGLISH)
