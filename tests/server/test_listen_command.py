"""`brogue listen`, with a stand-in for the sound card."""

import io
import json
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from brogue.cli import app
from brogue.errors import BrogueError
from tests.server.clients import GRAMMAR, VALUE, silence, speech_at

RATE = 44100
SPEECH = speech_at(RATE)


class SoundCard:
    """Has one microphone. When its audio runs out, the user presses Ctrl-C."""

    PortAudioError = type("PortAudioError", (Exception,), {})

    def __init__(self, pcm: bytes) -> None:
        self._audio = io.BytesIO(pcm)

    def query_devices(self):
        return [
            {"index": 0, "name": "Speakers", "max_input_channels": 0},
            {"index": 1, "name": "Headset", "max_input_channels": 1},
        ]

    @contextmanager
    def RawInputStream(self, device, **settings):
        if device not in (None, 1):
            raise self.PortAudioError(f"Error querying device {device}")
        yield SimpleNamespace(samplerate=float(RATE), read=self._read)

    def _read(self, frames: int):
        if pcm := self._audio.read(2 * frames):
            return pcm, False
        raise KeyboardInterrupt


@pytest.fixture
def listen(monkeypatch):
    def run(card: SoundCard | None, *options: str) -> list[str]:
        monkeypatch.setitem(sys.modules, "sounddevice", card)
        command = ["listen", "--grammar", GRAMMAR, *options]
        outcome = CliRunner().invoke(app, command, catch_exceptions=False)
        assert outcome.exit_code == 0
        return outcome.stdout.splitlines()

    return run


def test_it_stops_when_the_speaker_has_finished(listen):
    assert listen(SoundCard(2 * (SPEECH + silence(2, RATE))), "--device", "1") == [VALUE]


def test_silence_times_out(listen):
    assert listen(SoundCard(silence(8, RATE) + SPEECH)) == ["noinput"]


def test_repeat_waits_through_silence_and_ctrl_c_ends_the_last_turn(listen):
    lines = listen(SoundCard(SPEECH + silence(9, RATE) + SPEECH), "--repeat", "--json")
    assert [json.loads(line)["status"] for line in lines] == ["match", "match"]


def test_a_wrong_device_lists_the_microphones(listen):
    with pytest.raises(BrogueError, match=r"choose --device from 1 \(Headset\)$"):
        listen(SoundCard(b""), "--device", "7")


def test_a_missing_library_names_the_extra(listen):
    with pytest.raises(BrogueError, match=r"\[microphone\] extra"):
        listen(None)
