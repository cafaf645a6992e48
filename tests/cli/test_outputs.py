"""What every command owes to the user's files and terminal."""

import shutil
import sys
from pathlib import Path

import pytest

from brogue import BrogueError
from brogue.model import BUNDLED, SAMPLE
from tests.fixtures.commands import invoke, run
from tests.fixtures.tones import write_manifest

ROW = {"audio_filepath": "call.wav", "text": "oh two", "accent": "leeds"}
# Each command up to the path that it writes, and a file that it then writes in that folder.
COMMANDS = [
    ("evaluate calls.jsonl --report", ""),
    ("evaluate calls.jsonl --trn", "hyp.trn"),
    ("align calls.jsonl --out", "phones.ctm"),
    ("align calls.jsonl --out", "call.TextGrid"),
    ("adapt calls.jsonl --out", ""),
    ("adapt calls.jsonl --out new.brogue --report", ""),
    ("enroll call.wav --out", ""),
    ("compare calls.jsonl --test calls.jsonl --report", ""),
    ("compare calls.jsonl --test calls.jsonl --out", "leeds-only.brogue"),
    ("contexts calls.jsonl --model tones.brogue --report", ""),
    ("train digits calls.jsonl --out", ""),
    ("train phones calls.jsonl --out", ""),
    ("train lm calls.jsonl --out", ""),
    ("train neural calls.jsonl --out", ""),
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, tone_model):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLE, "call.wav")
    shutil.copy(tone_model, "tones.brogue")
    Path("notes.txt").write_text("mine")
    write_manifest(Path("calls.jsonl"), [ROW])


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(("command", "inside"), COMMANDS)
@pytest.mark.parametrize("victim", ["calls.jsonl", "call.wav", "notes.txt"])
def test_no_input_or_other_kind_of_file_is_written_over(command, inside, victim):
    if inside:
        Path("out").mkdir()
        Path("out", inside).symlink_to(Path(victim).absolute())
    before = contents()
    with pytest.raises(BrogueError, match="cannot write"):
        invoke(*command.split(), "out" if inside else f"./new/../{victim}")
    assert contents() == before


@pytest.mark.parametrize("command", ["adapt calls.jsonl", "enroll call.wav"])
def test_a_model_is_never_adapted_in_place(command):
    Path("link.brogue").hardlink_to("tones.brogue")
    for model, out in [("tones.brogue", "link.brogue"), ("gmm", BUNDLED["gmm"])]:
        with pytest.raises(BrogueError, match="it is the input"):
            invoke(*command.split(), "--model", model, "--out", out)


def test_the_empty_transcript_of_a_silent_clip_is_an_input():
    Path("call.txt").touch()
    with pytest.raises(BrogueError, match="it is the input"):
        invoke("evaluate", ".", "--report", "call.txt")


@pytest.mark.parametrize("command", [one for one, _ in COMMANDS if one.endswith("--report")])
def test_a_report_names_its_extra_before_any_work(command, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    monkeypatch.setattr("brogue.corpus.Utterance.blocks", lambda *_: pytest.fail("audio was read"))
    with pytest.raises(BrogueError, match=r"matplotlib.*\[report\]"):
        invoke(*command.split(), "report.html")


def test_control_characters_never_reach_the_terminal():
    name = "a\x1b[2J\x9b\nb.jsonl"
    rows = [ROW | {"accent": "\x1b]0;x\x07"}, ROW | {"text": ""}, {"audio_filepath": "\x1b[1m.wav"}]
    write_manifest(Path(name), rows)
    outcome = run("evaluate", name, "--model", "gmm")
    write_manifest(Path(name), rows[:2])
    printed = outcome.stdout + outcome.stderr + run("adapt", name, "--out", "m.brogue").stderr
    assert printed.replace("\n", "").isprintable()
    assert r"\x1b]0;x\x07" in printed and r"a\x1b[2J\x9b\nb.jsonl:2: left out" in printed
