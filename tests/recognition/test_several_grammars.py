import pickle
from unittest import mock

import pytest

from brogue import BrogueError, Recognizer, compile_grammar
from brogue.model import Model
from tests.fixtures.calls import RATE, SAMPLE, SAMPLE_VALUE, call, digits, quiet, recognizer, said

GRAMMARS = {"number": "digits?length=3", "menu": ["technical support", "agent"]}


def test_the_result_names_the_grammar_that_matched():
    both = Recognizer(grammars=GRAMMARS)
    heard = [both.recognize(one, RATE) for one in (digits("479"), said("technical-support"))]
    assert [(one.grammar, one.value) for one in heard] == [
        ("number", "479"),
        ("menu", "technical support"),
    ]
    assert both.recognize(digits("47"), RATE).reason == "too_short"
    assert recognizer().recognize(SAMPLE).grammar is None


def test_the_first_of_two_grammars_with_the_same_words_wins_and_is_no_less_sure():
    both = Recognizer(grammars={"menu": {"four seven": "sales"}, "number": "digits"})
    result = both.recognize(digits("47"), RATE)
    assert (result.grammar, result.value, result.confidence > 0.8) == ("menu", "sales", True)
    assert (result.alternatives[0].grammar, result.alternatives[0].value) == ("number", "47")


def test_a_turn_stays_open_while_another_grammar_could_go_on():
    both = Recognizer(grammars={"menu": ["four"], "number": "digits?length=3"})
    assert both.stream().feed(call(digits("4"), quiet(1), digits("79"), quiet(3))).value == "479"


def test_a_homophone_comes_back_as_an_alternative():
    result = Recognizer(grammar=["four seven", "fore seven", "nine"]).recognize(digits("47"), RATE)
    assert {result.value, result.alternatives[0].value} == {"four seven", "fore seven"}


def test_compiled_grammars_join_without_compiling_again():
    built = {name: compile_grammar(source) for name, source in GRAMMARS.items()}
    built = pickle.loads(pickle.dumps(built))
    with mock.patch.object(Model, "compile", side_effect=AssertionError):
        assert (
            Recognizer(grammars=built, threshold=0.3).recognize(digits("479"), RATE).value == "479"
        )


def test_a_grammar_compiled_for_another_model_is_compiled_again():
    assert (
        Recognizer(grammar=compile_grammar("digits", "gmm")).recognize(SAMPLE).value == SAMPLE_VALUE
    )


def test_a_users_check_refuses_a_value_that_is_clearly_heard():
    even = Recognizer(check=lambda value: int(value) % 2 == 0)
    assert even.recognize(digits("476"), RATE).value == "476"
    result = even.recognize(digits("479"), RATE)
    assert (result.status, result.reason, result.heard) == (
        "nomatch",
        "failed_check",
        "four seven nine",
    )


def test_a_grammar_keeps_its_check_in_another_recognizer_unless_given_a_new_one():
    even = Recognizer(grammars={"number": "digits"}, check=lambda value: int(value) % 2 == 0)
    odd = digits("479")
    assert Recognizer(grammars=even.grammars).recognize(odd, RATE).reason == "failed_check"
    assert Recognizer(grammars=even.grammars, check=bool).recognize(odd, RATE).value == "479"


def test_a_users_check_chooses_between_values_that_sound_alike():
    for wanted in ("four seven", "fore seven"):
        checked = Recognizer(grammar=["four seven", "fore seven"], check=wanted.__eq__)
        assert checked.recognize(digits("47"), RATE).value == wanted


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"grammars": {}}, "holds 0"),
        ({"grammars": ["digits"]}, "gives each grammar a name"),
        ({"grammars": GRAMMARS, "grammar": "digits"}, "give one of them"),
        ({"grammars": GRAMMARS, "check": {"amount": bool}}, "names amount"),
        ({"check": "luhn"}, "a check is a function"),
    ],
)
def test_bad_settings_are_named(settings, cause):
    with pytest.raises(BrogueError, match=cause):
        Recognizer(**settings)
