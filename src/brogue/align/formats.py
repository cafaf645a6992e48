"""Praat's TextGrid and NIST's CTM."""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from praatio.textgrid import IntervalTier, Textgrid

from brogue.align.aligner import Aligned
from brogue.align.intervals import Interval
from brogue.corpus import Utterance
from brogue.corpus.names import UniqueNames, safe_name
from brogue.util.files import replacing
from brogue.util.kinds import Kind


def write_textgrid(aligned: Aligned, path: Path) -> None:
    """A tier of words and one of phones, with pauses as empty intervals."""
    start = round(aligned.utterance.start, 4)
    end = aligned.utterance.start + aligned.utterance.duration
    end = max([end, *(word.end for word in aligned.words[-1:])])
    grid = Textgrid(start, end)
    grid.addTier(IntervalTier("words", aligned.words, start, end))
    grid.addTier(IntervalTier("phones", aligned.phones, start, end))
    with replacing(path, Kind.TEXTGRID) as unfinished:
        grid.save(str(unfinished), "long_textgrid", includeBlankSpaces=True)


class Ctm:
    """The CTM lines of a corpus, in which each recording has a name of its own.

    Times count from the start of the file, so a segment goes by its file's stem, with the folders
    too where two files share one. A whole recording goes by its id.
    """

    def __init__(self, utterances: Sequence[Utterance]) -> None:
        whole = [one for one in utterances if not _is_segment(one)]
        files = dict.fromkeys(_file(one) for one in utterances if _is_segment(one))
        stems = Counter(file.stem for file in {*files, *map(_file, whole)})
        root = os.path.commonpath([_file(one).parent for one in utterances])
        unique = UniqueNames()
        for one in whole:
            unique.claim(one.id)
        self._names = {}
        for file in files:
            path = file.parent.relative_to(root) / file.stem if stems[file.stem] > 1 else file.stem
            self._names[file] = unique.claim(safe_name(Path(path).as_posix()))

    def lines(self, utterance: Utterance, intervals: Iterable[Interval]) -> Iterator[str]:
        name, channel = self._track(utterance)
        for start, end, label in intervals:
            length = round(end, 3) - round(start, 3)
            yield f"{name} {channel} {start:.3f} {length:.3f} {label}\n"

    def lines_outside(self, utterances: Iterable[Utterance], lines: Iterable[str]) -> Iterator[str]:
        """Those of an earlier file's lines that lie in none of these utterances."""
        spans = defaultdict(list)
        for one in utterances:
            spans[self._track(one)].append((one.start, one.end or math.inf))
        for line in lines:
            try:
                name, channel, start, length, *_ = line.split()
                middle = float(start) + float(length) / 2
            except ValueError:  # a comment
                yield line
                continue
            if not any(begin <= middle <= end for begin, end in spans.get((name, channel), ())):
                yield line

    def _track(self, utterance: Utterance) -> tuple[str, str]:
        name = self._names[_file(utterance)] if _is_segment(utterance) else utterance.id
        return name, str(utterance.channel or 1)


def _is_segment(utterance: Utterance) -> bool:
    return bool(utterance.start or utterance.end)


def _file(utterance: Utterance) -> Path:
    return Path(os.path.normpath(utterance.audio.absolute()))
