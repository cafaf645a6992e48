"""The example call, from its recording and from callers put together here."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from examples import payment_call
from tests.fixtures.calls import RATE, quiet, said

EXAMPLE = Path(payment_call.__file__)
AGENT = [said("can-i-speak-to-an-agent-please"), quiet(3)]
KEYED = ["41592673", "05031984", "42*50#"]
TRANSFER = "Line:   I'll put you through to an agent."


def lines_of(capsys, *line):
    pieces = (each for piece in line for each in (piece if isinstance(piece, str) else [piece]))
    payment_call.take_payment(payment_call.Call(pieces))
    return capsys.readouterr().out.splitlines()


def test_the_recorded_caller_pays_after_prompts_that_fit_each_mistake():
    command = [sys.executable, EXAMPLE, EXAMPLE.with_suffix(".opus")]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    prompts = [line.removeprefix("Line:   ") for line in lines if line.startswith("Line:")]
    assert [prompt.replace("?", ".").partition(".")[0] for prompt in prompts] == [
        "What is your eight-digit account number",
        "I only got part of that",
        "What is your date of birth",
        "How much would you like to pay",
        "Sorry, I didn't understand",
        "I can take up to 5000 US dollars",
        "That is $42",
        "Thank you",
    ]
    assert lines[-1] == "Paid:   account 41592673, born 19840503, $42.50"


@pytest.mark.parametrize("answered", range(4))
def test_an_agent_can_be_asked_for_at_any_point(capsys, answered):
    lines = lines_of(capsys, *KEYED[:answered], *AGENT)
    assert lines[-1] == TRANSFER
    assert len(lines) == 2 * answered + 3


def test_an_amount_that_is_not_confirmed_is_asked_for_again(capsys):
    lines = lines_of(capsys, *KEYED, "2", "17#", "1")
    assert lines[-1] == "Paid:   account 41592673, born 19840503, $17.00"


def test_a_silent_caller_is_offered_keys_and_then_a_person(capsys):
    lines = lines_of(capsys, *[quiet(0.5)] * 50)
    assert lines[-3].startswith("Line:   I didn't hear anything. Please key in")
    assert lines[-1] == TRANSFER


def test_a_caller_who_hangs_up_pays_nothing(capsys):
    assert lines_of(capsys, *KEYED)[-1] == "The caller hung up."


def test_the_microphone_gives_its_audio_and_the_keys_that_are_typed(monkeypatch):
    @contextmanager
    def microphone(rate, channels, callback):
        callback(np.full((rate, channels), 0.5, np.float32))
        yield

    library = SimpleNamespace(
        InputStream=microphone, query_devices=lambda kind: {"default_samplerate": 48000.0}
    )
    monkeypatch.setitem(sys.modules, "sounddevice", library)
    monkeypatch.setattr(sys, "stdin", ["4 x#\n"])
    line = payment_call.from_microphone()
    pieces = [next(line) for _ in range(3)]
    assert [piece for piece in pieces if isinstance(piece, str)] == ["4", "#"]
    [samples] = [piece for piece in pieces if not isinstance(piece, str)]
    assert len(samples) == pytest.approx(RATE, rel=0.15)
