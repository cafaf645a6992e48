"""From a path through a transcript to the times of its words and phones."""

from typing import NamedTuple

import numpy as np

from brogue.model import Model
from brogue.search import Path
from brogue.search.graph.graph import NO_WORD

MIN_PHONE_SECONDS = 0.005  # seconds


class Interval(NamedTuple):
    """A word or phone, with its times in seconds."""

    start: float
    end: float
    label: str


def intervals(
    model: Model, path: Path, start: float, duration: float
) -> tuple[list[Interval], list[Interval]]:
    """The words and the phones of a traced path, for audio that begins at `start`."""
    if not path.words:
        return [], []
    states, frames = path.visits
    unit, position = model.tree.owners[states].T
    begins_phone = (position == 0) & (unit != 0)
    onsets = (np.cumsum(frames) - frames)[begins_phone]
    names = [model.tree.units[number] for number in unit[begins_phone]]

    spoken = path.segments.word != NO_WORD
    spans = np.column_stack([path.segments.start, path.segments.end])[spoken]
    bounds = np.searchsorted(onsets, spans)  # each word's phones
    # A network may place the last phones after the audio's end, so leave them room before it.
    latest = duration - min(MIN_PHONE_SECONDS, duration / len(onsets)) * (len(onsets) - bounds)
    times = start + np.minimum(model.seconds(spans[:, 0], spans[:, 1], duration), latest)

    words: list[Interval] = []
    phones: list[Interval] = []
    for word, span, time, (first, last) in zip(path.words, spans, times, bounds, strict=True):
        edges = np.interp([*onsets[first:last], span[1]], span, time).round(4).tolist()
        words.append(Interval(edges[0], edges[-1], word))
        phones += map(Interval, edges, edges[1:], names[first:last], strict=False)
    return words, phones
