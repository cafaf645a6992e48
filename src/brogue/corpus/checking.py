"""Turning rows into utterances, with every check that needs no decoding."""

import math
import re
from functools import cache
from pathlib import Path
from typing import Literal

from brogue.audio import MAX_SECONDS, Header, header
from brogue.audio.sources import HEADED_SUFFIXES
from brogue.corpus.expectations import expectations
from brogue.corpus.names import UniqueNames, safe_name
from brogue.corpus.rows import SYNONYMS, Row
from brogue.corpus.utterance import Utterance
from brogue.errors import BrogueError
from brogue.lexicon.tags import without_tags
from brogue.lexicon.text import words_of

type Needs = Literal["text", "answer", "audio"]

# Manifests round their times, so a segment may end this long after its file.
OVERSHOOT_SECONDS = 0.1
_THOUSANDS_OR_DECIMAL = re.compile(r"[1-9]\d{0,2},\d{3}")


class RowChecker:
    """Checks the rows of one corpus, reading each recording's header once."""

    def __init__(self, needs: Needs) -> None:
        self._needs = needs
        self._header = cache(header)
        self._names = UniqueNames()

    def utterance(self, row: Row) -> Utterance:
        audio = _find_audio(row)
        grammar, value, slots = expectations(row, strict=self._needs != "text")
        transcript = self._transcript(row, has_answer=value is not None or slots is not None)
        words = transcript or ()
        sample_rate, encoding = _layout(row, audio)
        recording = self._header(audio, sample_rate, encoding)
        start, end = _segment(row, recording.duration)
        channel = _channel(row, recording)
        name = self._names.claim(safe_name(_label(row, "id") or _name(row, start, channel)))
        return Utterance(
            id=name,
            audio=audio,
            words=words,
            duration=_duration(start, recording.duration if end is None else end, words),
            speaker=_label(row, "speaker") or name,
            accent=_label(row, "accent"),
            start=start,
            end=end,
            channel=channel,
            fields={key: value for key, value in row.cells.items() if key not in SYNONYMS},
            origin=row.origin,
            is_transcribed=transcript is not None,
            grammar=grammar,
            value=value,
            slots=slots,
            sample_rate=sample_rate,
            encoding=encoding,
        )

    def _transcript(self, row: Row, has_answer: bool) -> tuple[str, ...] | None:
        text = row.cells.get("text")
        if text is not None and not isinstance(text, str):
            raise BrogueError(f"the transcript {text!r} is not a string: put it in quotes")
        # An empty transcript means silence, but not beside an answer.
        if text is not None and (text.strip() or not has_answer):
            return tuple(words_of(without_tags(text)))
        if self._needs == "audio" or (self._needs == "answer" and has_answer):
            return None
        if has_answer:
            raise BrogueError("it has a value but no transcript, which this needs: give it as text")
        raise BrogueError("no transcript: give it as text, empty for a clip without speech")


def _written_path(row: Row) -> str:
    written = row.cells.get("audio")
    if not isinstance(written, str) or not written.strip():
        raise BrogueError("no audio file is named: give its path as audio_filepath")
    return written.strip().replace("\\", "/")


def _find_audio(row: Row) -> Path:
    path = row.find(_written_path(row))
    if not path.is_file():
        raise BrogueError(f"there is no audio file {str(path)!r}: check the path")
    return path


def _layout(row: Row, audio: Path) -> tuple[int | None, str | None]:
    """The rate and encoding of headerless audio. For other audio such columns are only notes."""
    if audio.suffix.lower() in HEADED_SUFFIXES:
        return None, None
    rate = _number(row, "sample_rate")
    return None if rate is None else round(rate), _label(row, "encoding")


def _name(row: Row, start: float, channel: int | None) -> str:
    """An id from the path as the manifest writes it, so that it moves with the corpus."""
    path = Path(_written_path(row))
    stem = path.stem if path.is_absolute() else (path.parent / path.stem).as_posix()
    return stem + (f"-ch{channel}" if channel else "") + (f"-{start * 1000:.0f}ms" if start else "")


def _label(row: Row, name: str) -> str | None:
    value = row.cells.get(name)
    return None if value is None else str(value).strip() or None


def _number(row: Row, name: str) -> float | None:
    written = _label(row, name)
    if written is None:
        return None
    if _THOUSANDS_OR_DECIMAL.fullmatch(written):
        raise BrogueError(f"the comma in the {name} {written} is ambiguous: use a decimal point")
    try:
        number = float(written.replace(",", "."))
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise BrogueError(f"the {name} is {written!r}: write a plain number, 0 or more")
    return number


def _segment(row: Row, length: float) -> tuple[float, float | None]:
    """As in NeMo, a duration cuts the recording only when it comes with an offset."""
    start, end = _number(row, "start"), _number(row, "end")
    if start is None and end is None:
        return 0.0, None
    start = start or 0.0
    if end is None and (duration := _number(row, "duration")) is not None:
        end = start + duration
    stop = length if end is None else end
    if not start < min(stop, length) or stop > length + OVERSHOOT_SECONDS:
        raise BrogueError(
            f"the segment from {start:g} to {stop:g} s is not inside the {length:g} s of "
            f"{_written_path(row)}: check the times, which are in seconds"
        )
    return start, None if end is None else min(end, length)


def _duration(start: float, stop: float, words: tuple[str, ...]) -> float:
    if stop - start > MAX_SECONDS:
        raise BrogueError(f"the audio is longer than the limit of {MAX_SECONDS:g} s: split it")
    if words and stop == start:
        raise BrogueError("the audio has no samples: copy or record it again")
    return stop - start


def _channel(row: Row, recording: Header) -> int | None:
    channel = _number(row, "channel")
    if channel is None:
        return None
    if channel not in range(1, recording.channels + 1):
        raise BrogueError(
            f"{_written_path(row)} has no channel {channel:g}: "
            f"choose from 1 to {recording.channels}"
        )
    return int(channel)
