import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brogue import BrogueError
from brogue.language.english import ENGLISH
from brogue.language.grammar import load_grammar
from tests.fixtures.automata import value_of

WORD = "$w = a | b | c;"


@pytest.mark.parametrize(
    ("rule", "tree"),
    [
        ("$w $main {out = '(' + rules.w + rules.main + ')'}", "(a(bc))"),
        ("$main $w {out = '(' + rules.main + rules.w + ')'}", "((ab)c)"),
        ("{out = '('} $main {out += rules.main} $w {out += rules.w + ')'}", "((ab)c)"),
        ("$r; $r = $w $main {out = rules.w + '>' + rules.main} | $VOID", "a>b>c"),
        ("$l; $l = $main $w {out = rules.main + '<' + rules.w} | $VOID", "a<b<c"),
        ("$main {out = rules.main} $main {out += '+' + rules.main}", "a+b+c"),
    ],
)
def test_scripts_see_the_tree_of_a_recursive_rule(abnf, rule, tree):
    assert value_of(abnf(f"$main = $w | {rule}; {WORD}"), "a b c") == tree


def test_a_long_recursion_does_not_run_out_of_stack(abnf):
    grammar = abnf("$main = go {out = 1} | go $main {out = rules.main + 1};")
    assert grammar.interpret(["go"] * 1200).value == "1200"


@pytest.mark.parametrize("rules", ["a $main b | c", "a $x | c; $x = $main b", "[a] $main b | c"])
def test_a_rule_inside_itself_is_refused(abnf, rules):
    with pytest.raises(BrogueError, match=r"line 2: the rule \w+ may refer to itself only at"):
        abnf(f"$main = {rules};")


def derived(rules, longest):
    """The strings of each rule, by the textbook's fixed point."""
    strings = {"a": {"a"}, "b": {"b"}} | {name: set() for name in rules}
    while True:
        before = sum(map(len, strings.values()))
        for name, options in rules.items():
            for option in options:
                joined = map("".join, itertools.product(*(strings[item] for item in option)))
                strings[name] |= {text for text in joined if len(text) <= longest}
        if before == sum(map(len, strings.values())):
            return strings


OPTIONS = st.lists(
    st.lists(st.sampled_from(["a", "b", "a", "$x", "$y"]), max_size=3), min_size=1, max_size=3
)


@given(st.fixed_dictionaries({"$x": OPTIONS, "$y": OPTIONS}))
def test_a_recursive_grammar_is_exact_or_refused(tmp_path_factory, rules):
    bodies = {name: " | ".join(f"({' '.join(o)})" for o in ways) for name, ways in rules.items()}
    path = tmp_path_factory.getbasetemp() / "recursive.abnf"
    path.write_text(f"root $m; $m = c [$x]; $x = {bodies['$x']}; $y = {bodies['$y']};")
    try:
        grammar = load_grammar(path, ENGLISH.lexicon)
    except BrogueError as error:
        assert "may refer to itself only at" in str(error)
        return
    expected = derived(rules, 4)["$x"] - {""}
    strings = ("".join(s) for n in range(1, 5) for s in itertools.product("ab", repeat=n))
    assert {text for text in strings if value_of(grammar, " ".join("c" + text))} == expected
