"""Cut single words out of strings, to be joined again in new orders.

Callers pause between digits and letters more than Kokoro does, and the real strings are few
enough to learn by heart. Joining their words anew cures both.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from brogue.align import Aligned, align_corpus
from brogue.corpus import Utterance
from brogue.model import Model
from brogue.train.augment import RATE

HOP = RATE // 100
INSIDE, OUTSIDE = 3, 10  # frames from a word's aligned edge in which to look for a gap
GAP_DB = 18  # under the word's peak
SHORTEST = 0.2  # seconds: a shorter word is too slurred to stand alone


def single_words(model: Model, strings: Sequence[Utterance]) -> list[Utterance]:
    """The words that have a gap on each side, so that no sound of a neighbour comes with them."""
    aligned = (one for one in align_corpus(model, strings) if isinstance(one, Aligned))
    return [word for one in aligned for word in _cut(model, one)]


def _cut(model: Model, aligned: Aligned) -> Iterator[Utterance]:
    samples = aligned.utterance.samples(RATE)
    # The first difference brings up the hiss of an S or an F, which must not pass for a gap.
    levels = np.array([_level(samples[1:]), _level(np.diff(samples))])
    starts = [start for start, _, _ in aligned.words]
    for (start, end, word), following in zip(aligned.words, [*starts[1:], np.inf], strict=True):
        first, last = round(100 * start), round(100 * end)
        level = (levels - levels[:, first : last + 1].max(axis=1, keepdims=True)).max(axis=0)
        first = _quietest(level, first - OUTSIDE, first + INSIDE)
        last = _quietest(level, last - INSIDE, last + OUTSIDE)
        start, end = first / 100, last / 100
        if end - start < SHORTEST or level[[first, last]].max() > -GAP_DB:
            continue
        # The gap may lie inside the next word, as it does before the last sound of "aitch".
        if following > end + 0.05 or _is_alone(model, samples[first * HOP : last * HOP], word):
            yield replace(
                aligned.utterance, words=(word,), start=start, end=end, duration=end - start
            )


def _is_alone(model: Model, samples: np.ndarray, word: str) -> bool:
    """Whether the network hears no more vowels than the word has."""
    (scores,) = model.scorer.start()(model.front_end(samples), last=True)
    phones = ["", *model.lexicon.phones, "", ""]
    heard = [phones[state] for state, _ in groupby(scores.argmax(axis=1))]
    return _vowels(heard) <= _vowels(model.lexicon.pronunciations(word)[0].phones)


def _vowels(phones: Sequence[str]) -> int:
    return sum(phone.startswith(tuple("AEIOU")) for phone in phones)


def _level(samples: np.ndarray) -> np.ndarray:
    power = np.add.reduceat(samples**2, np.arange(0, len(samples), HOP))
    return 10 * np.log10(np.convolve(power, np.ones(3), "same") + 1e-10)


def _quietest(level: np.ndarray, first: int, last: int) -> int:
    first = int(np.clip(first, 0, len(level) - 1))
    return first + int(level[first : last + 1].argmin())
