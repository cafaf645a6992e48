import gzip
import itertools

import pytest

from brogue import BrogueError
from brogue.language import formats
from brogue.language.english import ENGLISH
from brogue.language.grammar import load_grammar
from brogue.lexicon import Lexicon, Pronunciation
from tests.fixtures.automata import value_of


def load(source):
    return load_grammar(source, ENGLISH.lexicon)


def test_a_list_is_exact_and_keeps_its_spelling(save):
    for grammar in (load(["Sales", "Press 1"]), load(save("a", "Sales\r\n\r\nPress 1\r\n"))):
        said = ["sales", "press one", "press", "sales sales", "um sales"]
        assert [value_of(grammar, words) for words in said] == ["Sales", "Press 1", *[None] * 3]


@pytest.mark.parametrize(
    ("said", "value"),
    [
        ("smith and sons", "Smith & Sons"),
        ("zero oh seven", "007"),
        ("accounts", None),
        ("c", "C"),
        ("c sharp", "C#"),
        ("disney", "Disney"),
        ("disney plus", "Disney+"),
        ("booking dot com", "Booking.com"),
        ("a t and t", "AT&T"),
        ("room twenty one", "room 21"),
        ("room two one", "room 21"),
        ("third floor", "3rd floor"),
        ("five dollars", "$5"),
    ],
)
def test_a_list_is_said_as_people_say_it(save, said, value):
    phrases = "#Accounts|Smith & Sons|007|C#|C|Disney+|Disney|Booking.com|AT&T|room 21|3rd floor|$5"
    assert value_of(load(save("a.txt", phrases.replace("|", "\n"))), said) == value


def test_a_mapping_gives_each_phrase_its_value():
    grammar = load({"sales": "1", "buy something": "1", "help": "2"})
    assert [value_of(grammar, words) for words in ("buy something", "help")] == ["1", "2"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'Sales,1\n"Smith, Zoë",007\n'),
        ("a.CSV", "Our menu;\r\n;\r\nPhrase;Value\r\nSales;1\r\nSmith, Zoë;007\r\n"),
        ("a.csv", 'Phrase,\n,\nSales,1\n"Smith, Zoë",007\n'),
        ("a.tsv", "Sales\t1\nSmith, Zoë\t007".encode("utf-16")),
        ("a.csv.gz", gzip.compress('# A comment\nSales,1\n"Smith, Zoë",007'.encode())),
    ],
    ids=lambda name: name if isinstance(name, str) and len(name) < 9 else "",
)
def test_two_columns_are_a_phrase_and_its_value(save, name, content):
    grammar = load(save(name, content))
    said = ["sales", "smith zoë", "sales one", "phrase"]
    assert [value_of(grammar, words) for words in said] == ["1", "007", None, None]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "a,1\nb,2,3\n", "a.csv, line 2: it has more than a phrase and a value"),
        ("a.csv", "a,1\nb,Zoë\n".encode("latin-1"), "a.csv, line 2: this is not UTF-8"),
        ("a.xlsx", b"PK\x03\x04", "save it as CSV"),
        ("a.txt.gz", gzip.compress(b"a\n" * (1 << 20)), "more than the limit of 1 MB"),
    ],
    ids=["columns", "encoding", "workbook", "inflated"],
)
def test_a_bad_file_is_refused(save, monkeypatch, name, content, message):
    monkeypatch.setattr(formats, "MAX_BYTES", 1 << 20)
    with pytest.raises(BrogueError, match=message):
        load(save(name, content))


@pytest.mark.parametrize("phrases", [[], ["yes", "?"], ["yes", 5], {"yes": 1}, 5])
def test_a_bad_list_is_refused(phrases):
    with pytest.raises(BrogueError, match="phrase"):
        load(phrases)


def test_a_row_that_may_be_no_phrase_is_kept_with_a_warning(save, caplog):
    grammar = load(save("a.csv", "Menu\nSales,1\nTotal,1\n"))
    assert [value_of(grammar, words) for words in ("menu", "total")] == ["Menu", "1"]
    assert "each is its own: 'Menu'" in caplog.text
    assert "line 3: 'Total' is a phrase" in caplog.text


def test_the_same_words_with_two_values_give_both(save, caplog):
    found = load(save("a.csv", "Ann Lee,1\nBen,2\nAnn Lee,3\nann lee,1\n")).interpret(
        ["ann", "lee"]
    )
    assert (found.value, found.homophones) == ("1", ("3",))
    assert "'Ann Lee' as '1' and as '3'" in caplog.text


def test_phrases_that_sound_the_same_are_warned_of(abnf, caplog):
    load({"Jon": "1", "John": "1", "Ben": "2"})
    abnf("$main = go (to | two) (four {4} | for {4});")
    assert not caplog.text
    load(["Jon", "Ben", "John"])
    abnf("$main = call (Ann {1} | Anne {2});")
    assert "'Jon' and 'John'" in caplog.text
    assert "'Ann' and 'Anne'" in caplog.text


def test_a_numeral_makes_do_with_a_small_models_words():
    lexicon = Lexicon({word: (Pronunciation((word,)),) for word in ("one", "two")})
    assert value_of(load_grammar(["21"], lexicon), "two one") == "21"
    with pytest.raises(BrogueError, match=r"phrase 2: .* no pronunciation"):
        load_grammar(["21", "35"], lexicon)


def test_a_list_can_be_spelled_and_sensitive(save):
    grammar = load(save("a.csv", "# @spelled\n# @sensitive\nLee,1\nLi,2\n"))
    assert (grammar.interpret(["l", "i"]).value, grammar.is_sensitive) == ("2", True)


def test_phrases_share_their_beginnings_and_ends():
    names = itertools.product(["anna", "ben", "carl"], ["smith", "jones", "lee"])
    assert load([" ".join(name) for name in names]).automaton.state_count == 3
