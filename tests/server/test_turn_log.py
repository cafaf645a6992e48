"""`--keep-turns`: a private manifest for tuning, with no card number in it."""

import json

import numpy as np
import pytest

from brogue.corpus import read_corpus
from brogue.server.card_screen import CardScreen
from tests.server.clients import (
    PHRASE,
    RESET,
    SAMPLES,
    SPEECH,
    VALUE,
    answer,
    ask,
    configure,
    dial,
    eventually,
    say,
    silence,
    transcribe,
)

CARD = "4111111111111111"


def rows(manifest):
    return [*map(json.loads, manifest.read_text().splitlines())] if manifest.exists() else []


def tones(keys):
    time = np.arange(800) / 8000
    pairs = {"1": (697, 1209), "4": (770, 1209)}
    bursts = [sum(np.sin(2 * np.pi * hertz * time) for hertz in pairs[key]) for key in keys]
    return b"".join((6000 * one).astype("<i2").tobytes() + silence(0.1) for one in bursts)


def test_turns_are_kept_as_a_private_corpus(start_server, recognizer, tmp_path):
    folder = tmp_path / "kept"
    server = start_server(keep_turns=folder)
    with dial(server, "?call_id=c1") as call:
        answer(call)
        configure(call, threshold=1)
        answer(call)
        assert ask(call, RESET)["status"] == "noinput"
    transcribe(server, extra_body={"phrase_list": [PHRASE, "billing"]})
    eventually(lambda: len(rows(folder / "turns.jsonl") + rows(folder / "refused.jsonl")) == 3)
    live, upload = sorted(read_corpus(folder / "turns.jsonl"), key=lambda one: one.value)
    assert (live.value, live.grammar, live.speaker) == (VALUE, "digits?length=10", "c1")
    assert recognizer.recognize(live.audio).text == " ".join(live.words)
    assert upload.grammar.read_text().splitlines() == [PHRASE, "billing"]
    (refused,) = rows(folder / "refused.jsonl")
    assert (refused["reason"], "text" in refused) == ("unsure", False)
    assert not any(path.stat().st_mode & 0o077 for path in [folder, *folder.rglob("*.*")])


def test_card_numbers_keys_and_sensitive_grammars_are_never_kept(start_server, tmp_path):
    (grammars := tmp_path / "grammars").mkdir()
    secret = f"#JSGF V1.0;\n// @sensitive\ngrammar pin;\npublic <pin> = {PHRASE};"
    (grammars / "pin.jsgf").write_text(secret)
    folder = tmp_path / "kept"
    server = start_server(keep_turns=folder, grammars=grammars)
    for grammar, audio in [
        ("digits", 2 * SPEECH),
        ("boolean", 2 * SPEECH),
        ("digits", SPEECH + (SAMPLES // 30).tobytes()),  # as if someone across the room went on
        ("boolean", tones(CARD)),
        ("card", SPEECH),
        ("digits+pin", SPEECH),
    ]:
        with dial(server, f"?grammar={grammar}") as call:
            assert {one["status"] for one in [*say(call, audio), ask(call, RESET)]} - {"noinput"}
    with dial(server, "?grammar=digits") as call:
        assert ask(call, json.dumps({"dtmf": f"{CARD}#"}))["value"] == CARD
    transcribe(server)  # one thread keeps turns in order, so this one comes last
    eventually(lambda: rows(folder / "turns.jsonl"))
    assert [row["grammar"] for row in rows(folder / "turns.jsonl")] == ["digits?length=10"]
    assert len([*folder.rglob("*.wav")]) == 1


@pytest.mark.parametrize(
    ("turns", "kept"),
    [
        ([("4111", "a"), ("1111", "b"), ("", "yes"), ("1111", "c"), ("1111", "d")], ["yes"]),
        ([("41111111", "a"), ("11111119", "a")], []),
        ([("41111111", "a"), ("11111119", "b")], ["a", "b"]),
        ([(CARD[:14], "a"), ("11123457", "a"), (VALUE, "b")], ["b"]),
        ([(VALUE, "a"), (VALUE, "a"), ("", "yes")], ["a", "a", "yes"]),
    ],
)
def test_a_card_number_is_found_across_turns(turns, kept):
    screen = CardScreen()
    clear = [one for digits, name in turns for one in screen.feed(name, digits, name, False)]
    assert clear + screen.finish() == kept
