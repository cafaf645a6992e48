"""N-grams from plain text, by interpolated modified Kneser-Ney smoothing (Chen and Goodman)."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from brogue.errors import BrogueError
from brogue.language.ngram import ABSENT, END, ROOT, START, NGram
from brogue.util.ragged import offsets_of

FALLBACK_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)  # for a text too small to estimate them from
IMPOSSIBLE = 1e-99


class _Counts(NamedTuple):
    """The nodes of an `NGram` in the making."""

    keys: np.ndarray
    offsets: np.ndarray
    seen: np.ndarray  # how often
    shorter: np.ndarray  # the node without the first word


def estimate_ngram(sentences: Iterable[Sequence[str]], order: int = 3) -> NGram:
    numbers = {START: 0, END: 1}
    words = (word for sentence in sentences if sentence for word in (START, *sentence, END))
    text = np.fromiter((numbers.setdefault(word, len(numbers)) for word in words), np.int64)
    if not len(text):
        raise BrogueError("the text holds no words: give a sentence on each line")
    counts = _count(text, len(numbers), order)
    chance, left_over = _smoothed(counts, len(numbers))
    costs = -np.log([chance, left_over]).astype(np.float32)
    return NGram(tuple(numbers), counts.keys, costs[0], costs[1], counts.offsets)


def _count(text: np.ndarray, size: int, order: int) -> _Counts:
    keys, counts, shorter = [np.array([-1])], [np.array([0])], [np.array([ROOT])]
    node = history = np.full(len(text), ROOT)  # of the n-gram that ends at each place in the text
    for _ in range(order):
        places = np.flatnonzero(history != ABSENT)
        if not len(places):
            break
        seen, example, group, count = np.unique(
            history[places] * size + text[places],
            return_index=True,
            return_inverse=True,
            return_counts=True,
        )
        shorter.append(node[places[example]])
        node = np.full(len(text), ABSENT)
        node[places] = sum(map(len, keys)) + group
        history = np.where(text == 0, ABSENT, np.roll(node, 1))
        keys.append(seen)
        counts.append(count)
    offsets = offsets_of([len(one) for one in keys])
    return _Counts(np.concatenate(keys), offsets, np.concatenate(counts), np.concatenate(shorter))


def _smoothed(counts: _Counts, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Each n-gram's probability, and the share that it leaves to shorter histories."""
    # An n-gram that ends longer ones counts once for each different word before it.
    continuations = np.bincount(counts.shorter, minlength=len(counts.keys))
    count = np.where(continuations > 0, continuations, counts.seen)
    start = counts.offsets[1]
    count[start] = 0
    chance, left_over = np.empty(len(count)), np.ones(len(count))
    chance[ROOT] = 1 / (size - 1)
    for first, last in zip(counts.offsets[1:], counts.offsets[2:], strict=False):
        own, history = count[first:last], counts.keys[first:last] // size
        discount = _discounts(own)[np.minimum(own, 3)]
        whole = np.bincount(history, own)[history]
        left_over[history] = np.bincount(history, discount)[history] / whole
        backed_off = left_over[history] * chance[counts.shorter[first:last]]
        chance[first:last] = (own - discount) / whole + backed_off
    chance[ROOT], chance[start], left_over[ROOT] = 1, IMPOSSIBLE, 1
    return chance, left_over


def _discounts(count: np.ndarray) -> np.ndarray:
    """What an n-gram gives up if it was seen never, once, twice, and three times or more."""
    often, times = np.bincount(count, minlength=5)[1:5], np.arange(1, 4)
    if often.all():
        scale = often[0] / (often[0] + 2 * often[1])
        discounts = times - (times + 1) * scale * often[1:] / often[:-1]
        if (discounts > 0).all():
            return np.append(0, discounts)
    return np.array(FALLBACK_DISCOUNTS)
