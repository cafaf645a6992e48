import json

import pytest

from tests.fixtures.commands import invoke, run


@pytest.fixture
def menu(tmp_path):
    path = tmp_path / "menu.abnf"
    path.write_text("$m = (pay | 1) {out.to = 'billing';} | [an] agent {out.to = 'agent';};")
    return path


@pytest.mark.parametrize(
    ("text", "grammar", "printed"),
    [
        ("Oh two, double seven.", "digits", "0277"),
        ("you can get me on four one five, cheers mate", "digits", "415"),
        ("four one five no six", "digits", "nomatch"),
        ("twenty four one five", "digits", "nomatch"),
        ("one two three four", "digits?length=3", "nomatch"),
        ("123#", "digits?length=3", "123"),
        ("minus 21", "number", "-21"),
        ("4111 1111 1111 1111", "card", "4111111111111111"),
        ("4111 1111 1111 1112", "card", "nomatch"),
        ("", "digits", "nomatch"),
    ],
)
def test_it_prints_the_value_or_fails(text, grammar, printed):
    result = invoke("parse", text, "--grammar", grammar)
    assert (result.stdout, result.exit_code) == (f"{printed}\n", int(printed == "nomatch"))


def test_json_says_which_grammar_and_why_not(menu):
    def parsed(text, *fields):
        result = invoke("parse", text, "--json", "--grammar", menu, "--grammar", "digits?length=3")
        return [json.loads(result.stdout)[field] for field in fields]

    assert parsed("an agent", "grammar", "slots", "mode") == ["menu", {"to": "agent"}, "voice"]
    assert parsed("1", "grammar", "slots", "mode") == ["menu", {"to": "billing"}, "dtmf"]
    assert parsed("one two three", "grammar", "value") == ["digits", "123"]
    assert parsed("one two", "status", "reason") == ["nomatch", "too_short"]


def test_a_refusal_says_where_and_accents_need_not_be_typed(tmp_path):
    (path := tmp_path / "names.txt").write_text("call Zoë", encoding="utf-8")
    assert invoke("parse", "call zoe", "--grammar", path).stdout == "call Zoë\n"
    assert "'ben' does not fit" in invoke("parse", "call ben", "--grammar", path).stderr


def test_a_sample_of_a_small_grammar_is_all_of_it(menu):
    lines = invoke("parse", "--grammar", menu, "--sample", 10).stdout.splitlines()
    assert sorted(line.split("\t")[0] for line in lines) == ["agent", "an agent", "one", "pay"]


def test_every_sentence_of_a_sample_parses():
    lines = invoke("parse", "--grammar", "card", "--sample", 5).stdout.splitlines()
    assert len(lines) == 5
    for text, value in (line.split("\t") for line in lines):
        assert invoke("parse", text, "--grammar", "card").stdout == f"{value}\n"


def test_an_endless_script_ends_in_one_line(menu):
    menu.write_text("$m = go {!{ while (true) {} }!};")
    done = run("parse", "go", "--grammar", menu)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert "menu.abnf, line 1: a tag's script was stopped" in done.stderr
