import json
import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

from brogue import BrogueError
from brogue.language.english import ENGLISH
from brogue.language.grammar import load_grammar
from brogue.lexicon.numbers import DIGIT_WORDS

SISR = "tag-format <semantics/1.0>;"
DIGIT = '$d = one {out = "1";} | two {out = "2";};'
ORDER = f"""{SISR}
$main = [i want] {{out.size = "usual";}} [$size {{out.size = rules.size;}}] $drink
  {{out.drink = rules.drink; out.hot = true;}};
$size = small | large; $drink = Latte | flat white;"""


def value(grammar, said):
    found = grammar.interpret(said.split())
    return found and found.value


def test_an_object_gives_slots_and_their_json(abnf):
    found = abnf(ORDER).interpret("i want large flat white".split())
    assert found.slots == {"size": "large", "drink": "flat white", "hot": True}
    assert json.loads(found.value) == found.slots


@pytest.mark.parametrize(
    ("rules", "said", "expected"),
    [
        (f'$main = {{out = "";}} ($d {{out += rules.d;}})<2>; {DIGIT}', "one two", "12"),
        (f"$main = $d $d {{out = rules.latest();}}; {DIGIT}", "one two", "2"),
        ("$main = $a $b; $a = a {out = 1 + 1}; $b = b {out = 2 * 2};", "a b", "4"),
        ("$main = $c {out = rules.c + '!'}; $c = New York | Paris;", "new york", "New York!"),
        ("$main = {out = ''} ($d {out += rules.d})<1->; $d = 0 | 7;", "oh seven", "07"),
        ("$main = go $c {out = meta.current().text + meta.c.text}; $c = up;", "go up", "go upup"),
        ("$main = $c {out = meta.latest().text.length}; $c = far away;", "far away", "8"),
        ("$main = {var n = 0;} (go {let step = 2; n += step;})<2> {out = n};", "go go", "4"),
        ("$main = {out = [];} (go {out.push(1);})<2>;", "go go", "[1, 1]"),
        ("$main = [$d] go {out = typeof rules.d};" + DIGIT, "go", "undefined"),
        ("$main = $d {out = rules.d + 1}; $d = one {uno};", "one", "uno1"),
        ("$main = go {out.missing = undefined; // nothing\n};", "go", "go"),
        ("{!{function f(n) { return 2 * n; }}!}; $main = go {out = f(4)};", "go", "8"),
        ("$main = {var n = 1;} $d {out = rules.d}; $d = go {out = typeof n};", "go", "undefined"),
        ("$main = $<builtin:number> {out = 2 * rules.latest()};", "twenty one", "42"),
        ("$main = $<builtin:boolean> {out = rules.boolean ? 1 : 0};", "nope", "0"),
        (f"$main = $d $d {{$ = $d + $$;}}; {DIGIT}", "one two", "22"),
    ],
)
def test_scripts_follow_sisr(abnf, rules, said, expected):
    assert value(abnf(SISR + rules), said) == expected


def test_literal_tags_are_joined_unless_a_grammar_asks_for_sisr(abnf):
    rules = "tag-format <semantics/1.0-literals>; $main = $a $a; $a = a {x=1;} | b {B};"
    assert value(abnf(rules), "a b") == "x=1; B"
    assert value(abnf(f'meta "sisr" is "true"; {rules}'), "a b") == "B"


@pytest.mark.parametrize("tag", ["intent=pay", "C++", "a; b", "check out", "$5"])
def test_a_tag_that_could_be_a_literal_is_one(abnf, tag):
    assert value(abnf(f"{SISR} $main = go {{{tag}}};"), "go") == tag


def test_among_scripts_a_tag_that_could_be_one_is(abnf):
    assert value(abnf("$main = {var n = 1} go {n++} {n=2*n} {out = n};"), "go") == "4"
    assert value(abnf("$main = $a {out = rules.a}; $a = go {fee='$5'};"), "go") == '{"fee": "$5"}'


def test_each_file_has_its_own_format_and_variables(abnf, save):
    save("a.abnf", "#ABNF 1.0; tag-format <semantics/1.0-literals>; public $a = a {out.x = 1};")
    save("b.abnf", "#ABNF 1.0; {var own = 'b';}; public $b = b {out = own + typeof main;};")
    rules = "{var own = 'm', main;}; $main = $<a.abnf#a> $<b.abnf#b> {out = rules.a+rules.b+own};"
    assert value(abnf(rules), "a b") == "out.x = 1bundefinedm"


@pytest.mark.parametrize(
    ("inside", "expected"),
    [
        ("pay<tag>SWI_meaning='bill';</tag>", "bill"),
        ("<item tag=\"intent='bill';\">pay</item>", '{"intent": "bill"}'),
        ("<ruleref uri='#D' tag='V = V ? V + D.V : D.V;'/><tag>SWI_meaning = V;</tag>", None),
        ("<ruleref uri='#D'/><tag>var t = 1; SWI_meaning = D.V + D.SWI_literal;</tag>", "1pay"),
        ('pay<tag>&lt;intent "pay bill"> &lt;n 1></tag>', '{"intent": "pay bill", "n": "1"}'),
        ("pay<tag>return(bill)</tag>", "bill"),
    ],
)
def test_nuances_tags(save, inside, expected):
    rules = f"<rule id='m'>{inside}</rule><rule id='D'>pay<tag>V='1'</tag></rule>"
    grammar = load_grammar(save("n.grxml", f"<grammar root='m'>{rules}</grammar>"), ENGLISH.lexicon)
    assert value(grammar, "pay") == (expected or '{"SWI_meaning": "1", "V": "1"}')


def test_swi_disallow_fails_a_value(abnf):
    grammar = abnf("$main = (one | two) {SWI_disallow = SWI_literal == 'two';};")
    assert [grammar.interpret([word]).is_valid for word in ("one", "two")] == [True, False]


@pytest.mark.parametrize(
    ("tag", "message"),
    [
        ("SWI_scoreDelta = 5;", "Nuance's SWI_scoreDelta is not supported"),
        ("<city $c>", r"Nuance's GSL tag <city \$c>"),
        ("this.$value = 1;", r"the ECMAScript Action Tag this.\$value"),
        ("out.a = ;", "a tag's script failed with SyntaxError"),
    ],
)
def test_a_tag_that_cannot_run_is_refused_when_it_loads(abnf, tag, message):
    with pytest.raises(BrogueError, match=f"main.abnf, line 3: {message}"):
        abnf(f"$main = go\n{{{tag}}};")


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("while (true) {}", "line 3: .* its time limit"),
        ("for (;;) { try { for (;;); } catch (e) {} }", "its time limit"),
        ("new Array(4e9).sort();", "its time limit"),
        ("var all = []; for (;;) all.push(new Array(1e5).fill(1));", "its memory limit"),
        ("var s = 'x'; for (;;) s += s;", "its memory limit"),
        ("function f() { f(); } f();", "its stack limit"),
        ("out = 'x'.repeat(1e6);", "over 100,000 characters"),
        ("out = rules.nothing.there;", "line 3: .* TypeError"),
        ("out = require('fs');", "ReferenceError"),
    ],
)
def test_a_bad_script_is_stopped_and_the_next_runs(abnf, script, message):
    grammar = abnf(f"{SISR} $main = yes {{out = 1 + 1}} | go\n{{!{{{script}}}!}};")
    with pytest.raises(BrogueError, match=f"main.abnf.*{message}"):
        grammar.interpret(["go"])
    assert grammar.progress(["go"]) == "final"
    assert value(grammar, "yes") == "2"


def test_a_script_sees_nothing_outside_and_keeps_nothing(abnf):
    grammar = abnf(
        f"""{SISR} {{var calls = 0;}}; $main = go {{
        Object.prototype.seen = (Object.prototype.seen ?? 0) + 1;
        out = [++calls, Object.prototype.seen, typeof os, typeof std, typeof fetch].join();}};"""
    )
    assert {value(grammar, "go") for _ in range(3)} == {"1,1,undefined,undefined,undefined"}


def count_in_child(grammar, results):
    results.put([value(grammar, word) for word in DIGIT_WORDS] == list(map(str.upper, DIGIT_WORDS)))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_scripts_run_from_threads_after_a_fork_and_after_pickling(abnf):
    rules = f"$main = ({'|'.join(DIGIT_WORDS)}) {{out = meta.current().text.toUpperCase();}};"
    grammar = pickle.loads(pickle.dumps(abnf(rules)))
    context = multiprocessing.get_context("fork")
    child = context.Process(target=count_in_child, args=(grammar, results := context.Queue()))
    child.start()
    with ThreadPoolExecutor(8) as pool:
        values = list(pool.map(lambda word: value(grammar, word), DIGIT_WORDS * 10))
    assert values == [word.upper() for word in DIGIT_WORDS * 10]
    assert results.get(timeout=60)
    child.join()


def test_a_card_inside_a_grammar_is_checked_and_sensitive(abnf):
    grammar = abnf("$main = [my card is] $<builtin:card> {out.card = rules.latest();} | agent;")
    right, wrong = (grammar.interpret(["four", *["one"] * 14, last]) for last in ("one", "two"))
    assert (right.slots, right.is_valid) == ({"card": "4" + "1" * 15}, True)
    assert not wrong.is_valid
    assert grammar.is_sensitive
    assert not abnf("$main = $<builtin:digits>;").is_sensitive


def test_a_check_chooses_between_parses(abnf):
    grammar = abnf("$main = $<builtin:card> {card} | $<builtin:digits?length=16> {account};")
    said = ["four", *["one"] * 14]
    assert grammar.interpret([*said, "one"]).value.endswith("card")
    assert grammar.interpret([*said, "two"]).value.endswith("account")


def test_two_numbers_of_open_length_stay_apart(abnf):
    grammar = abnf("$main = $<builtin:digits> dollars $<builtin:digits> cents;")
    assert value(grammar, "one two dollars five cents") == "12 5"
    assert value(grammar, "one dollars two five cents") == "1 25"
    fixed = abnf("$main = $<builtin:digits?length=1> dash $<builtin:digits>;")
    assert value(fixed, "one dash two five") == "125"
    assert value(abnf("$main = pay $<builtin:number>;"), "pay a hundred and five") == "105"
