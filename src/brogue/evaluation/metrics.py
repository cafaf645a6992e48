"""Counting a recognizer's errors, and how far the counts can be trusted."""

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from brogue.util.files import replacing
from brogue.util.kinds import Kind

Z_95 = 1.959963984540054
BOOTSTRAP_DRAWS = 2_000
PERMUTATION_DRAWS = 20_000
DRAWS_AT_ONCE = 100
SEED = 0


@dataclass(frozen=True)
class Errors:
    """Counts for one string, or the sum of many. Tokens are the reference's words or digits."""

    strings: int = 0
    wrong_strings: int = 0
    tokens: int = 0
    substitutions: int = 0
    deletions: int = 0
    insertions: int = 0

    def __add__(self, other: Errors) -> Errors:
        return Errors(**{name: count + getattr(other, name) for name, count in vars(self).items()})

    @property
    def edits(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def string_error(self) -> float:
        """The percentage of strings with any error."""
        return _percent(self.wrong_strings, self.strings)

    @property
    def token_error(self) -> float:
        """Edits as a percentage of the reference's tokens. Insertions can take it past 100."""
        return _percent(self.edits, self.tokens)


def count_errors(reference: Sequence[str], hypothesis: Sequence[str]) -> Errors:
    """The fewest edits between two strings of tokens, split into kinds as sclite splits them."""
    # Each edit costs `unit`, and a substitution one more, so that of equally short alignments
    # the one with the most right tokens wins, and the cost holds both counts.
    unit = len(reference) + 1
    cost = Levenshtein.distance(reference, hypothesis, weights=(unit, unit, unit + 1))
    edits, substitutions = divmod(cost, unit)
    deletions = (edits - substitutions + len(reference) - len(hypothesis)) // 2
    return Errors(
        strings=1,
        wrong_strings=int(edits > 0),
        tokens=len(reference),
        substitutions=substitutions,
        deletions=deletions,
        insertions=edits - substitutions - deletions,
    )


def capped_error(rows: Sequence[Errors]) -> float:
    """Token error in percent, where each string costs at most its own length."""
    capped_edits = sum(min(row.edits, row.tokens) for row in rows)
    return _percent(capped_edits, sum(row.tokens for row in rows))


def rate(flags: Sequence[bool] | np.ndarray) -> float | None:
    """The percentage that are true, or None of none."""
    return 100 * int(np.count_nonzero(flags)) / len(flags) if len(flags) else None


def wilson_interval(wrong: int, total: int) -> tuple[float, float]:
    """The 95% Wilson score interval of a proportion, in percent."""
    middle = wrong + Z_95**2 / 2
    reach = Z_95 * math.sqrt(wrong * (total - wrong) / max(total, 1) + Z_95**2 / 4)
    scale = 100 / (total + Z_95**2)
    low = 0.0 if wrong == 0 else (middle - reach) * scale
    high = 100.0 if wrong == total else (middle + reach) * scale
    return low, high


def token_error_interval(rows: Sequence[Errors]) -> tuple[float, float]:
    """The 95% bootstrap interval of token error in percent, resampling whole strings.

    Where every draw is the same, as with no errors, it is Wilson's interval over the tokens.
    """
    if not rows:
        return 0.0, 100.0
    # Drawing how often each kind of row recurs is the same as drawing rows, and far cheaper.
    kinds, counts = np.unique([(row.edits, row.tokens) for row in rows], axis=0, return_counts=True)
    random = np.random.default_rng(SEED)
    draws = (
        random.multinomial(len(rows), counts / len(rows), DRAWS_AT_ONCE) @ kinds
        for _ in range(BOOTSTRAP_DRAWS // DRAWS_AT_ONCE)
    )
    edits, tokens = np.concatenate(list(draws)).T
    low, high = np.percentile(100 * edits / np.maximum(tokens, 1), [2.5, 97.5])
    if low < high:
        return float(low), float(high)
    total = sum(rows, Errors())
    low, high = wilson_interval(min(total.edits, total.tokens), total.tokens)
    return low, max(high, total.token_error)


def paired_p_value(rows_a: Sequence[Errors], rows_b: Sequence[Errors]) -> float:
    """The chance of so large a gap in edits, either way, if the two systems were equally good.

    A paired permutation test: each string's two results swap systems at random.
    """
    gaps = np.array([a.edits - b.edits for a, b in zip(rows_a, rows_b, strict=True)], np.int64)
    sizes, counts = np.unique(np.abs(gaps), return_counts=True)
    random = np.random.default_rng(SEED)
    permuted = np.zeros(PERMUTATION_DRAWS, np.int64)
    for size, count in zip(sizes, counts, strict=True):
        permuted += size * (2 * random.binomial(count, 0.5, PERMUTATION_DRAWS) - count)
    as_large = int(np.count_nonzero(np.abs(permuted) >= abs(gaps.sum())))
    return (as_large + 1) / (PERMUTATION_DRAWS + 1)


def write_trn(
    path: str | os.PathLike, ids: Iterable[str], transcripts: Iterable[str | Sequence[str]]
) -> None:
    """Write transcripts, each a text or a list of words, in sclite's trn format."""
    texts = (words if isinstance(words, str) else " ".join(words) for words in transcripts)
    lines = [f"{text} ({name})\n" for name, text in zip(ids, texts, strict=True)]
    with replacing(Path(path), Kind.TRN) as unfinished:
        unfinished.write_text("".join(lines), encoding="utf-8")


def _percent(count: int, total: int) -> float:
    """With nothing to get right, as in clips of noise, each error counts as a whole one."""
    return 100 * count / max(total, 1)
