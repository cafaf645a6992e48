"""Which audio a shell command in a corpus stands for. No command is ever run.

Kaldi and Lhotse convert audio with `sox`, `flac`, `sph2pipe` or `ffmpeg`. Brogue reads the file
itself, so it takes any line that changes only the format, rate or level, or picks a channel.
"""

import re
import shlex
from collections.abc import Iterator
from itertools import groupby
from pathlib import PurePath
from typing import NamedTuple

from brogue.errors import BrogueError


class _Program(NamedTuple):
    """Patterns of the options that leave the speech and its times as they are."""

    flags: str
    with_value: str = ""


_PROGRAMS = {
    "cat": _Program(""),
    "flac": _Program("-[cdsfF]+|--(stdout|decode|(totally-)?silent|force)", "-o"),
    "sph2pipe": _Program("-[pua]", "-[fc]"),
    "sox": _Program(
        r"-[RDqGLsu124]|-V\d?|--(no-dither|norm|guard|ignore-length)",
        "-[trcbe]|--(type|rate|channels|bits|encoding)",
    ),
    "ffmpeg": _Program(
        "-(y|vn|nostdin|nostats|hide_banner|bitexact)",
        "-(i|f|v|ar|ac|ab|b:a|acodec|c:a|codec:a|loglevel|sample_fmt|threads|map_channel)",
    ),
}
_PIPES = ("-", "pipe:", "pipe:0", "pipe:1", "/dev/stdin", "/dev/stdout")
_HARMLESS_EFFECT = re.compile(r"(rate|channels|dither|gain|norm|vol|remix)( -\w*| [-+\d.]+\w*)* ?")
_PAN = re.compile(r"pan=(?:mono|1c)\|c0=c(\d+)")
_ENCODINGS = {
    **dict.fromkeys(("ul", "u-law", "mu-law", "mulaw"), "ulaw"),
    **dict.fromkeys(("al", "a-law", "alaw"), "alaw"),
    **dict.fromkeys(("s16", "sw", "s16le", "signed", "signed-integer"), "pcm16"),
}
_SHELL_SIGNS = re.compile(r"[;&<>()]+|.*[$`].*")


class _Unknown(Exception):
    """A word that could change the audio."""


def command_cells(command: str) -> dict[str, object]:
    """The cells of a row: its audio, and any channel, rate and encoding that the command gives."""
    cells: dict[str, object] = {}
    try:
        for program, *arguments in _stages(command):
            _read_stage(PurePath(program).name.removesuffix(".exe"), arguments, cells)
        if "audio" not in cells:
            raise _Unknown("no file")
    except (_Unknown, ValueError, StopIteration) as error:
        raise BrogueError(
            f"Brogue never runs commands, and cannot tell what `{command[:200]}` gives "
            f"({str(error) or 'an option has no value'}): run it, and give the audio file's path"
        ) from error
    return cells


def _stages(command: str) -> Iterator[list[str]]:
    words = shlex.shlex(re.sub(r"2> ?/dev/null", "", command), posix=True, punctuation_chars="|")
    words.whitespace_split, words.commenters = True, ""
    return (list(stage) for is_pipe, stage in groupby(words, "|".__eq__) if not is_pipe)


def _read_stage(name: str, arguments: list[str], cells: dict[str, object]) -> None:
    if name not in _PROGRAMS:
        raise _Unknown(name)
    program, words = _PROGRAMS[name], iter(arguments)
    places = 0  # the input, and then the output
    for word in words:
        if _SHELL_SIGNS.fullmatch(word):
            raise _Unknown(word)
        if word == "-i" and name == "ffmpeg":
            word = next(words)
        elif word and re.fullmatch(program.with_value, word):
            _read_option(name, word, next(words), cells)
            continue
        elif word in ("-af", "-filter:a") and (pan := _PAN.fullmatch(next(words))):
            cells.setdefault("channel", int(pan[1]) + 1)
            continue
        elif re.fullmatch(program.flags, word):
            continue
        if word not in _PIPES:
            if word.startswith("-") or places or "audio" in cells:
                raise _Unknown(word)
            cells["audio"] = word
        if (places := places + 1) == 2 and name == "sox":
            _read_effects(" ".join(words), cells)


def _read_option(program: str, option: str, value: str, cells: dict[str, object]) -> None:
    if (program, option) == ("sph2pipe", "-c"):
        cells.setdefault("channel", int(value))
    elif option == "-map_channel":
        cells.setdefault("channel", int(value.rpartition(".")[2]) + 1)
    elif "audio" in cells:  # it describes the output
        return
    elif option in ("-r", "--rate", "-ar"):
        cells["sample_rate"] = value.replace("k", "000")
    elif value in _ENCODINGS:
        cells["encoding"] = _ENCODINGS[value]


def _read_effects(effects: str, cells: dict[str, object]) -> None:
    if rest := _HARMLESS_EFFECT.sub("", effects):
        raise _Unknown(rest)
    if remix := re.search(r"remix (\d+)(?![^ ]| \d)", effects):
        cells.setdefault("channel", int(remix[1]))
