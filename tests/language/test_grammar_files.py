import contextlib
import itertools
import math
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brogue import BrogueError
from brogue.language.automaton import GARBAGE
from brogue.language.grammar import load_grammar
from brogue.lexicon import Lexicon
from tests.fixtures.automata import cost_of, value_of
from tests.fixtures.mutations import NEIGHBOURS, SEEDS, mutated

ENGLISH = Lexicon(english=True)
JSGF = """#JSGF V1.0 UTF-8 en;
grammar com.example.bank;
/* A menu,
   with a PIN. */
public <menu> = [please] (/4/ <bank.pay> | /1/ "Speak to" an agent {agent});
<pay> = pay <digit> <digit> [<digit>]; // two or three
<digit> = one {1} | two {2} | <VOID> three;
"""
ABNF = """#ABNF 1.0 UTF-8;
language en-US; mode voice; root $menu;
tag-format <semantics/1.0-literals>;
meta "author" is "somebody";
$menu = [please] (/4/ $pay | /1/ "Speak to"!en-GB an agent {!{agent}!});
private $pay = pay $digit<2-3 /.5/> ();
public $digit = one {1} | two {out = "2";} | $VOID three;
"""
XML = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE grammar PUBLIC "-//W3C//DTD GRAMMAR 1.0//EN" "grammar.dtd">
<grammar xmlns="http://www.w3.org/2001/06/grammar" root="menu" mode="voice">
  <rule id="menu"><example>pay <b>one</b> two</example>
    <item repeat="0-1">please</item>
    <one-of>
      <item weight="4">pay <item repeat="2-3"><ruleref uri="#digit"/></item></item>
      <item><token>Speak to</token> an agent<tag>agent</tag></item>
    </one-of>
  </rule>
  <rule id="digit"><one-of>
    <item>one<tag>1</tag></item> <item>two<tag><![CDATA[out=2]]></tag></item>
    <item><ruleref special="VOID"/>three</item>
  </one-of></rule>
</grammar>
"""


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("grammars") / "menú principal"

    def load(text):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_grammar(path, ENGLISH)

    return load


@pytest.mark.parametrize("text", [JSGF, ABNF, XML], ids=["jsgf", "abnf", "xml"])
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff\r\n" + text.replace("\n", "\r\n")])
def test_the_three_formats_mean_the_same(load, text, saved):
    grammar = load(saved(text))
    said = [
        "pay one two",
        "please pay two two one",
        "speak to an agent",
        "pay one",
        "pay one three",
    ]
    assert [value_of(grammar, words) for words in said] == ["12", "221", "agent", None, None]
    assert cost_of(grammar.automaton, said[0].split()) == 0
    assert cost_of(grammar.automaton, said[2].split()) == pytest.approx(math.log(4), abs=1e-3)


def test_an_assignment_replaces_the_tags_of_its_own_rule_only(load):
    grammar = load(
        """#ABNF 1.0; root $order;
        $order = $size<2> | $size forget it {out="nothing"};
        $size = {out="usual"} (cup | large {out="big"} cup);"""
    )
    said = ["cup large cup", "large cup cup", "large cup forget it"]
    assert [value_of(grammar, words) for words in said] == ["usual big", "big usual", "nothing"]


def test_a_tag_between_items_belongs_to_the_one_before(load):
    items = "<item>yes</item><tag>y</tag><item weight='2'>no</item><tag>n</tag>"
    grammar = load(f"<grammar><rule id='a'><one-of>{items}</one-of></rule></grammar>")
    assert [value_of(grammar, word) for word in ("yes", "no")] == ["y", "n"]


def test_an_empty_tag_is_no_tag(load):
    assert value_of(load("public <a> = yes {y} | no {};"), "no") == "no"


def test_words_are_the_value_without_tags_and_long_tags_stay_apart(load):
    assert value_of(load("public <a> = go (left | right);"), "go left") == "go left"
    assert value_of(load("public <a> = (paris {CDG} | rome {FCO})+;"), "rome paris") == "FCO CDG"


def test_a_rule_may_end_with_itself(load):
    grammar = load("public <list> = (red | blue) [and <list>];")
    assert value_of(grammar, "red and blue and red") == "red and blue and red"
    assert value_of(grammar, "red and") is None


def test_a_builtin_and_garbage_inside_a_grammar(load):
    grammar = load("#ABNF 1.0;\n$a = $GARBAGE room $<builtin:grammar/digits?length=3>;")
    for lead_in in ([], [GARBAGE, GARBAGE], "could i have the room uh".split()):
        assert grammar.interpret([*lead_in, "room", "double", "one", "oh"]).value == "110"
    assert value_of(grammar, f"{GARBAGE} room one two three") == "123"


def test_garbage_takes_no_word_that_the_grammar_can(load):
    grammar = load("#ABNF 1.0;\n$a = $GARBAGE [not] now;")
    assert grammar.interpret("well not now".split()).value == "not now"


def test_a_repeats_probability_is_a_cost(load):
    automaton = load("#ABNF 1.0;\n$a = go please<0-1 /0.2/> now<1- /.8/>;").automaton
    costs = [cost_of(automaton, said.split()) for said in ("go now now", "go please now")]
    assert costs == pytest.approx([math.log(4), 2 * math.log(4)], abs=2e-3)


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "ISO-8859-1", "windows-1252"])
@pytest.mark.parametrize(
    "text",
    [
        "#ABNF 1.0 {};\nmeta 'owner' is 'billing team';\n$a = go {{é}};",
        "#JSGF V1.0 {} en;\npublic <a> = go {{é}};",
        "<?xml version='1.0' encoding='{}'?><grammar><rule id='a'>go<tag>é</tag></rule></grammar>",
    ],
    ids=["abnf", "jsgf", "xml"],
)
def test_a_file_is_read_in_its_declared_encoding(load, text, encoding):
    assert value_of(load(text.format(encoding).encode(encoding)), "go") == "é"
    assert value_of(load(text.format(encoding).encode()), "go") == "é"


@pytest.mark.parametrize(
    "text",
    [
        '#ABNF 1.0; meta "sensitive" is "true"; $a = go;',
        "#JSGF V1.0;\n/** @sensitive */ public <a> = go;",
        "<grammar><meta name='sensitive' content='True'/><rule id='a'>go</rule></grammar>",
    ],
)
def test_a_file_can_be_marked_sensitive(load, text):
    assert load(text).is_sensitive
    assert not load(text.replace("sensitive", "other")).is_sensitive


def expansions():
    """Pairs of an ABNF expansion and the regular expression that means the same."""
    return st.recursive(
        st.sampled_from([("a", "a"), ("b", "b"), ("$NULL", ""), ("$VOID", "(?!)")]),
        lambda inner: st.one_of(
            st.builds(lambda x, y: (f"({x[0]} {y[0]})", f"(?:{x[1]}{y[1]})"), inner, inner),
            st.builds(lambda x, y: (f"(/2/ {x[0]} | {y[0]})", f"(?:{x[1]}|{y[1]})"), inner, inner),
            st.builds(
                lambda x, n: (f"({x[0]})<{n[0]}-{n[1]}>", f"(?:{x[1]}){{{n[0]},{n[1]}}}"),
                inner,
                st.sampled_from([(0, 0), (0, 1), (0, ""), (1, ""), (2, 2), (1, 3), (2, "")]),
            ),
        ),
        max_leaves=6,
    )


@given(expansions())
def test_a_grammar_holds_what_its_regular_expression_does(load, expansion):
    grammar = load(f"#ABNF 1.0;\n$x = c {expansion[0]};\n$y = c; public $z = $y | $x;")
    for letters in (s for n in range(1, 5) for s in itertools.product("ab", repeat=n)):
        holds = value_of(grammar, " ".join(["c", *letters])) is not None
        assert holds == bool(re.fullmatch(expansion[1], "".join(letters)))


DOUBLING = "".join(f"<r{n}> = <r{n + 1}> <r{n + 1}>;\n" for n in range(60))
ENTITY = '<!DOCTYPE g [\n<!ENTITY e "yes">]><grammar><rule id="a">&e;</rule></grammar>'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#JSGF V1.0;\npublic <a> = yes\n<b> = no;", "line 3: did not expect '='"),
        ("#JSGF V1.0;\npublic <a> = (yes", "line 2: the file ends too soon"),
        ("#JSGF V1.0;\n\npublic <a> = <b>;", "line 3: there is no rule b"),
        ("public <a> = yes;\n<a> = no;", "line 2: the rule a is already defined"),
        ("#JSGF V1.0;\nimport <other.*>;", "line 2: cannot import other"),
        ("public <a> = yes |\n नमस्ते;", "line 2: 1 word has no pronunciation"),
        ("public <a> = yes <a>;", "nothing can be said"),
        ("<a> = yes;\n<b> = no;", "no rule is public"),
        ("public <a> =\n /x/ yes | /1/ no;", "line 2: a weight is a number"),
        (f"public <a> = <r0>;\n{DOUBLING}<r60> = go;", r"line \d+: .* over 100,000 words"),
        ("#ABNF 1.0;\n$a = (go<0-300>)<0-1000>;", "line 2: .* over 100,000 words"),
        ("#ABNF 1.0;\n$a = go<0-1 /2/>;", "line 2: a repeat's probability"),
        ("#ABNF 2002;\n$a = go;", "line 1: the version of SRGS must be 1.0"),
        ("#ABNF 1.0; root $a;\nroot $a; $a = go;", "line 2: the root is already declared"),
        ("#ABNF 1.0;\nmeta 'sensitive' is 'yes'; $a = go;", "line 2: .* true or false"),
        ("<grammar>" + "<item>" * 5000, "nested at most 200 deep"),
        ('["yes", "no"]', "looks like JSON"),
        ("public <a> = " + "[go " * 5000 + "]" * 5000 + ";", "nested at most 200 deep"),
        ("#ABNF 1.0;\n$a = go<0-1000000000>;", "line 2: a repeat can be at most 1000"),
        ("#ABNF 1.0;\n$a = go<3-2>;", "line 2: the repeat 3-2 runs backwards"),
        ("#ABNF 1.0;\nmode touch;", "line 2: the mode is voice or dtmf"),
        ("#ABNF 1.0;\n$a = $<builtin:cord>;", "line 2: there is no builtin cord"),
        (ENTITY, "line 2: XML entities are not allowed"),
        ("\n<grammar>\n<rule id='a'>yes</grammar>", "line 3: this is not well-formed XML"),
        ("<grammar>\n<rule id='a'><ruleref uri='b.grxml'/></rule></grammar>", "line 2: cannot ref"),
        ("<grammar><rule id='a'><one-of>\nyes</one-of></rule></grammar>", "line 2: words cannot"),
        ("<html></html>", "line 1: <html> cannot stand"),
        ("", "nothing can be said"),
    ],
    ids=lambda text: text[:30],
)
def test_an_error_names_its_file_and_line(load, text, message):
    with pytest.raises(BrogueError, match=f"menú principal.*{message}"):
        load(text)


def test_a_grammar_with_no_small_deterministic_form_stays_small(load):
    grammar = load("#ABNF 1.0;\n$a = (a | b)<0-> a (a | b)<40>;")
    assert grammar.automaton.state_count < 50
    assert value_of(grammar, "b a" + " b" * 40)
    assert value_of(grammar, "a b" + " b" * 40) is None


def test_a_grammar_whose_every_word_can_follow_every_other_is_refused(load):
    with pytest.raises(BrogueError, match="simplify its repeats"):
        _ = load("#ABNF 1.0;\n$a = ([a] [b])<1000>;").automaton


@given(st.sampled_from([JSGF, ABNF, XML, ""]), st.data())
def test_any_bytes_give_a_grammar_or_a_clear_error(load, text, data):
    start = data.draw(st.integers(0, len(text)))
    end = data.draw(st.integers(start, min(start + 30, len(text))))
    insert = data.draw(
        st.binary(max_size=20) | st.text('<>$/{}[]()|;="!#&-019a \n').map(str.encode)
    )
    with contextlib.suppress(BrogueError):
        assert load(text[:start].encode() + insert + text[end:].encode()).automaton.vocabulary


@pytest.mark.parametrize("name", SEEDS)
def test_a_damaged_grammar_works_or_gives_a_clear_error(save, name):
    for neighbour in NEIGHBOURS.items():
        save(*neighbour)
    assert load_grammar(save("whole", SEEDS[name]), ENGLISH).sample(2)
    chance = random.Random(0)
    for _ in range(100):
        with contextlib.suppress(BrogueError):
            grammar = load_grammar(save("damaged", mutated(SEEDS[name], chance)), ENGLISH)
            assert grammar.automaton.vocabulary
