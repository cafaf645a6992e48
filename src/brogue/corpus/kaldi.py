"""Kaldi data folders: wav.scp and text, with utt2spk and segments if they are there."""

from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path

from brogue.corpus.commands import command_cells
from brogue.corpus.rows import BadRow, Row, Rows, numbered_lines, recipe_folders
from brogue.errors import BrogueError


@dataclass(frozen=True)
class _Entry:
    origin: str
    value: str


_Table = dict[str, _Entry]


def read_kaldi(folder: Path) -> Rows:
    recordings = yield from _table(folder / "wav.scp")
    answers = {}
    for cell in ("grammar", "value", "slots"):
        answers[cell] = yield from _optional_table(folder / f"utt2{cell}")
    texts = yield from (_optional_table if any(answers.values()) else _table)(folder / "text")
    speakers = yield from _optional_table(folder / "utt2spk")
    segments = yield from _optional_table(folder / "segments")
    folders = recipe_folders(folder)
    clips = segments or recordings
    for name, clip in clips.items():
        try:
            place = _segment(clip.value, recordings) if segments else _recording(clip)
            cells = {cell: table[name].value for cell, table in answers.items() if name in table}
            if name in texts or not cells:
                cells["text"] = _look_up(texts, name, "text").value
            if speakers:
                cells["speaker"] = _look_up(speakers, name, "utt2spk").value
            yield Row(texts.get(name, clip).origin, {"id": name, **cells, **place}, folders)
        except BrogueError as error:
            yield BadRow(clip.origin, str(error))
    listing = "segments" if segments else "wav.scp"
    for name, text in texts.items():
        if name not in clips:
            yield BadRow(text.origin, f"{name} is not in {listing}: add it there")


def _table(path: Path) -> Generator[BadRow, None, _Table]:
    """Return a file's lines by their first word, yielding any that repeat one."""
    table: _Table = {}
    for origin, line in numbered_lines(path):
        name, *rest = line.split(maxsplit=1)
        if name in table:
            yield BadRow(origin, f"{name} is also at {table[name].origin}: remove one")
        else:
            table[name] = _Entry(origin, "".join(rest))
    return table


def _optional_table(path: Path) -> Generator[BadRow, None, _Table]:
    return (yield from _table(path)) if path.exists() else {}


def _look_up(table: _Table, name: str, file: str) -> _Entry:
    if name not in table:
        raise BrogueError(f"{name} is not in {file}: add it there")
    return table[name]


def _recording(entry: _Entry) -> dict[str, object]:
    return command_cells(entry.value) if entry.value.endswith("|") else {"audio": entry.value}


def _segment(value: str, recordings: _Table) -> dict[str, object]:
    match value.split():
        case [recording, start, end]:
            channel = None
        case [recording, start, end, from_zero] if len(from_zero) == 1 and from_zero.isdecimal():
            channel = int(from_zero) + 1
        case _:
            raise BrogueError("not a segment: write utterance, recording, start and end")
    times = {"start": start, "end": None if end in ("-1", "-1.0") else end, "channel": channel}
    return times | _recording(_look_up(recordings, recording, "wav.scp"))
