import pickle

import pytest

from brogue import BrogueError
from brogue.language.english import ENGLISH
from brogue.language.grammar import load_grammar


def keyed(grammar, keys):
    found = grammar.keypad.interpret(list(keys))
    return found and found.value


def test_a_dtmf_grammar_is_its_own_keypad(abnf):
    grammar = abnf('language fr; mode dtmf; $main = (1 | 2)<2> pound | "*" 0 {help} | 9a #;')
    grammar = pickle.loads(pickle.dumps(grammar))
    assert (grammar.mode, grammar.keypad) == ("dtmf", grammar)
    assert [keyed(grammar, keys) for keys in ("12#", "*0", "9A#", "1#")] == [
        "12#",
        "help",
        "9A#",
        None,
    ]


def test_a_dtmf_grammar_holds_only_keys(abnf):
    with pytest.raises(BrogueError, match="line 2: 'yes' is no key"):
        abnf("mode dtmf; $main = 1 | yes;")


def test_a_list_takes_the_keys_of_its_numerals_and_values():
    phrases = {"sales": "1", "start again": "*", "agent": "agent", "020 7946": "London"}
    grammar = load_grammar(phrases, ENGLISH.lexicon)
    assert [keyed(grammar, keys) for keys in ("1", "*", "0207946", "2")] == [
        "1",
        "*",
        "London",
        None,
    ]
    assert load_grammar(["sales", "press 1"], ENGLISH.lexicon).keypad is None


def test_a_voice_grammar_takes_keys_for_its_numerals_and_builtins(abnf):
    grammar = abnf(
        """$main = (agent | 0) {out.to = "agent";}
        | [my pin is] $<builtin:digits?length=4> {out.pin = rules.latest();} | help;"""
    )
    assert grammar.mode == "voice"
    assert keyed(grammar, "0") == grammar.interpret(["agent"]).value
    assert keyed(grammar, "1234") == '{"pin": "1234"}'
    assert grammar.interpret(["0"]) is None


def test_a_voice_grammar_can_name_its_keypad(abnf, save):
    save("keys.abnf", "mode dtmf; // @sensitive\n $k = 1 {yes} | 2 {no};")
    grammar = abnf('meta "keypad" is "keys.abnf"; $main = yes | no;')
    assert (keyed(grammar, "2"), grammar.is_sensitive) == ("no", True)
    assert keyed(abnf('meta "keypad" is "digits?length=2"; $main = go;'), "42") == "42"
    with pytest.raises(BrogueError, match=r"main\.abnf takes no keys"):
        abnf('meta "keypad" is "main.abnf"; $main = go;')


def test_a_builtin_for_keys_alone(abnf):
    assert load_grammar("builtin:dtmf/digits?length=2", ENGLISH.lexicon).mode == "dtmf"
    grammar = abnf("$main = agent | $<builtin:dtmf/digits>;")
    assert (keyed(grammar, "12"), grammar.interpret(["one"])) == ("12", None)
