"""The manual's links lead somewhere and its examples work. docs/contributing.md has the rules."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer

import brogue
from brogue import BrogueError
from brogue.cli import app
from brogue.cli.output import complain
from tests.fixtures.calls import SAMPLE
from tests.fixtures.commands import invoke

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"^```(\w*) ?(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!\w+:)([^)#\s]*)(?:#([^)\s]+))?\)")
SERVER = re.compile(r"(?:ws|http|tcp)s?://")
INPUT = re.compile(r"[\w./-]+\.(?:jsonl|csv|tsv|brogue|arpa|gz)\b")

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def can_run(code):
    return not SERVER.search(code) and all(Path(name).exists() for name in INPUT.findall(code))


def check_session(session, capsys):
    for command, shown in re.findall(r"^\$ brogue (.*)\n((?:[^$\n].*\n|\n)*)", session, re.M):
        if can_run(command):
            capsys.readouterr()
            try:
                printed = invoke(*shlex.split(command)).output
            except BrogueError as error:
                complain(error)
                printed = capsys.readouterr().err
            pattern = ".*".join(map(re.escape, " ".join(shown.split()).split("...")))
            assert re.fullmatch(pattern, " ".join(printed.split())), printed


@every_page
def test_links_lead_somewhere(page):
    for name, anchor in LINK.findall(prose(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_index_lists_every_page_and_the_reference_every_public_name():
    listed = {name for name, _ in LINK.findall(prose(ROOT / "docs/index.md"))}
    assert {page.name for page in ROOT.glob("docs/*.md")} - listed == {"index.md"}
    reference = re.findall(r":: brogue\.(\w+)$", (ROOT / "docs/api.rst").read_text(), re.M)
    assert set(brogue.__all__) <= set(reference)


@every_page
def test_examples_work(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLE, "call.wav")
    names = {}
    for language, file, code in blocks(page):
        if file:
            Path(file).write_text(code, encoding="utf-8")
        elif language == "console":
            check_session(code, capsys)
        elif language == "python":
            compiled = compile(code, page.name, "exec")
            if can_run(code):
                exec(compiled, names)


@every_page
def test_commands_and_their_options_exist(page):
    scripts = (code for language, _, code in blocks(page) if language in ("sh", "console"))
    text = "".join(scripts).replace("\\\n", " ")
    for line in re.findall(r"(?:^|\$ |bin/|[&|] )brogue (.*)", text, re.MULTILINE):
        words = shlex.split(re.split(r" [|&]+ ", line)[0], comments=True)
        command = typer.main.get_command(app)
        while hasattr(command, "get_command") and not words[0].startswith("-"):
            command = command.get_command(None, words.pop(0))
        known = {name for one in command.params for name in [*one.opts, *one.secondary_opts]}
        used = {word.partition("=")[0] for word in words if word.startswith("--")}
        assert used <= {*known, "--help"}, line
