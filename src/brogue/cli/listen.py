"""`brogue listen`"""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from types import ModuleType
from typing import Annotated, Any

from typer import Option

from brogue.cli import options
from brogue.cli.output import answer, print_json, print_line
from brogue.errors import BrogueError, needs_extra, some
from brogue.evaluation.report import printable
from brogue.recognition.result import Result
from brogue.recognition.session import Session

BLOCK_SECONDS = 0.02
BUFFER_SECONDS = 0.2  # of audio that the device keeps while a block is being recognized


def listen(
    model: options.ModelName = "default",
    grammar: options.Grammars = None,
    lm: options.NGram = None,
    threshold: options.Threshold = 0.5,
    device: Annotated[
        str | None, Option(help="A microphone's number, or part of its name.", show_default=False)
    ] = None,
    repeat: Annotated[bool, Option("--repeat", help="Take answers until Ctrl-C.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Take an answer from the microphone, and print its value, or `nomatch` or `noinput`."""
    sounddevice = _sound_library()
    recognizer = options.recognizer(model, grammar, lm, threshold)
    recognizer.warm_up()
    with _microphone(sounddevice, device) as microphone:
        session = recognizer.session(round(microphone.samplerate))
        for result in _results(microphone, session):
            if not (repeat and result.status == "noinput"):
                _print(result, as_json)
            if not repeat:
                return


def _sound_library() -> ModuleType:
    try:
        with needs_extra("microphone", "listening"):
            import sounddevice
    except OSError as error:
        raise BrogueError("listening needs PortAudio: install it (libportaudio2)") from error
    return sounddevice


@contextmanager
def _microphone(sounddevice: ModuleType, device: str | None) -> Iterator[Any]:
    """Mono 16-bit audio at the device's own rate, which is the only one that it is sure to have."""
    chosen = int(device) if device and device.isdecimal() else device
    try:
        with sounddevice.RawInputStream(
            device=chosen, channels=1, dtype="int16", latency=BUFFER_SECONDS
        ) as microphone:
            yield microphone
    except (sounddevice.PortAudioError, ValueError) as error:
        inputs = [one for one in sounddevice.query_devices() if one["max_input_channels"]]
        choices = some(f"{one['index']} ({one['name']})" for one in inputs)
        remedy = f"choose --device from {choices}" if inputs else "plug one in"
        cause = str(error).splitlines()[0]
        raise BrogueError(f"cannot use the microphone ({cause}): {remedy}") from error


def _results(microphone: Any, session: Session) -> Iterator[Result]:
    """Each turn's result. Ctrl-C ends the last turn."""
    with suppress(KeyboardInterrupt):
        while True:
            _show(f"Listening: {printable(session.partial)}")
            pcm, _ = microphone.read(round(BLOCK_SECONDS * microphone.samplerate))
            yield from (event for event in session.feed(bytes(pcm)) if isinstance(event, Result))
    yield from (event for event in session.finish() if isinstance(event, Result))


def _show(progress: str) -> None:
    """Rewrite the terminal's current line."""
    if sys.stderr.isatty():
        width = shutil.get_terminal_size().columns - 1
        print(f"\r{progress[-width:]:{width}}\r", end="", file=sys.stderr, flush=True)


def _print(result: Result, as_json: bool) -> None:
    _show("")
    if as_json:
        print_json(asdict(result))
    else:
        print_line(answer(result))
