import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brogue import BrogueError
from brogue.language.english import ENGLISH
from brogue.language.expansion import GrammarError
from brogue.language.grammar import load_grammar
from brogue.language.patterns import Pattern
from tests.fixtures.automata import cost_of
from tests.language.speaker import grammar, value

CODE = "alphanumeric?pattern=[A-Z]{2}[0-9]{4}"


@pytest.mark.parametrize(
    ("name", "said", "expected"),
    [
        ("spelling", "capital m a double t", "MATT"),
        ("spelling", "b as in bravo o b for boy", "BOB"),
        ("spelling", "um o apostrophe n e i l space zed um a hyphen x ray", "ONEILZAX"),
        ("spelling", "haitch a double u", "HAW"),
        ("spelling", "space", None),
        ("spelling", "smith s m i t h", "SMITH"),
        ("spelling", "j o n e s jones", "JONES"),
        ("spelling", "ye s", None),
        ("spelling", "b as in bicycle o", "BO"),
        (CODE, "a bravo one double oh two", "AB1002"),
        (CODE, "double o dash twelve thirty four", "OO1234"),
        (CODE, "a one two three four five", None),
        ("alphanumeric", "b for boy four", "B4"),
        ("alphanumeric", "capital zee dash oh double u", "ZOW"),
        (r"alphanumeric?pattern=^(ab|c)-\d+$", "c one two", "C12"),
        ("postcode?country=gb", "s w one a one double a", "SW1A1AA"),
        ("postcode?country=GB", "s o fifteen oh a b", "SO150AB"),
        ("postcode?country=gb", "e twenty one a b", "E201AB"),
        ("postcode?country=gb", "q one one a b", None),
        ("postcode?country=us", "nine oh two one oh", "90210"),
        ("postcode?country=us", "nine oh two ten dash one two three four", "902101234"),
        ("postcode?country=us", "nine oh two one", None),
        ("postcode?country=ca", "k one a oh b one", "K1A0B1"),
        ("postcode?country=in", "four hundred double zero one", "400001"),
        ("postcode?country=au", "two thousand", "2000"),
    ],
)
def test_letters_and_codes(name, said, expected):
    assert value(name, said) == expected


def test_the_prior_prefers_names():
    def cost(name):
        return cost_of(grammar("spelling").automaton, name)

    assert cost("peter") + 5 < cost("ptbdr")
    assert cost("sharma") + 2 < cost("shbrmk")


ATOMS = st.sampled_from(["A", "1", "[AB]", r"\d", "[^A]", "."])
PATTERNS = st.recursive(
    ATOMS,
    lambda inner: (
        st.builds("{}{}".format, inner, inner)
        | st.builds("({}|{})".format, inner, inner)
        | st.builds("({}){}".format, inner, st.sampled_from(["?", "*", "+", "{2}", "{1,2}"]))
    ),
    max_leaves=5,
)


@settings(derandomize=True, deadline=None)
@given(PATTERNS, st.lists(st.text("AB1", max_size=5), min_size=10))
def test_a_pattern_holds_what_python_says_it_does(text, codes):
    pattern = Pattern(text)
    for code in codes:
        assert (pattern.after(0, code) in pattern.finals) == bool(re.fullmatch(text, code))


@settings(derandomize=True, deadline=None)
@given(st.text(r"A1[]^$-(){},|?*+\dw.: ", min_size=1, max_size=12))
def test_any_pattern_is_read_or_refused(text):
    try:
        assert Pattern(text).symbols.isalnum()
    except GrammarError as error:
        assert str(error)


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("capital z o e space o apostrophe b r i e n", "Zoë O'Brien"),
        ("zed o e o b for banana r i e november", "Zoë O'Brien"),
        ("m a double t", "Matt"),
        ("m a t t h e w", "Matthew"),
        ("m c capital n e w", "McNew"),
        ("m a t t e w", None),
    ],
)
def test_a_list_is_matched_by_its_spelling(said, expected):
    names = ENGLISH.spelled(["Zoë O'Brien", "Matt", "Matthew", "McNew"])
    assert value(load_grammar(names, ENGLISH.lexicon), said) == expected


@pytest.mark.parametrize("names", [[], "Matt", ["?"], ["नमस्ते"], ["a" * 500], {"Matt": 1}])
def test_a_list_that_cannot_be_spelled_is_refused(names):
    with pytest.raises(BrogueError):
        ENGLISH.spelled(names)


def test_the_letter_a_is_not_the_article():
    assert [way.phones for way in grammar("spelling").lexicon.pronunciations("a")] == [("EY",)]
