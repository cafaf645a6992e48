"""Praat's TextGrid and NIST's CTM."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from praatio.textgrid import IntervalTier, Textgrid

from brogue.align.aligner import Aligned
from brogue.align.intervals import Interval
from brogue.corpus import Utterance
from brogue.corpus.names import safe_name
from brogue.util.files import replacing


def write_textgrid(aligned: Aligned, path: Path) -> None:
    """A tier of words and one of phones, with pauses as empty intervals."""
    start = round(aligned.utterance.start, 4)
    end = aligned.utterance.start + aligned.utterance.duration
    end = max([end, *(word.end for word in aligned.words[-1:])])
    grid = Textgrid(start, end)
    grid.addTier(IntervalTier("words", aligned.words, start, end))
    grid.addTier(IntervalTier("phones", aligned.phones, start, end))
    with replacing(path) as unfinished:
        grid.save(str(unfinished), "long_textgrid", includeBlankSpaces=True)


def ctm_lines(utterance: Utterance, intervals: Iterable[Interval]) -> Iterator[str]:
    """Times count from the start of the file, so a segment goes by the name of its file."""
    is_segment = utterance.start or utterance.end
    name = safe_name(utterance.audio.stem) if is_segment else utterance.id
    for start, end, label in intervals:
        length = round(end, 3) - round(start, 3)
        yield f"{name} {utterance.channel or 1} {start:.3f} {length:.3f} {label}\n"
