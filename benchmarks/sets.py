"""The test sets of the digit benchmarks, and how a list of answers is scored."""

from collections.abc import Sequence
from pathlib import Path

from brogue.corpus import Utterance, read_corpus
from brogue.evaluation import metrics
from brogue.language.english import ENGLISH

STRINGS = ("ivr-india", "phone-numbers", "speechocean")
SINGLES = ("fsdd", "speech-commands")


def digit_clips(corpora: Path, *names: str) -> list[Utterance]:
    return read_corpus(*(corpora / name / "dev-digits.jsonl" for name in names))


def digits_of(clip: Utterance) -> str:
    return ENGLISH.digits_of(clip.words)


def errors(clips: Sequence[Utterance], values: Sequence[str | None]) -> list[metrics.Errors]:
    pairs = zip(clips, values, strict=True)
    return [metrics.count_errors(digits_of(clip), value or "") for clip, value in pairs]


def string_and_digit_error(rows: Sequence[metrics.Errors]) -> str:
    return f"{sum(rows, metrics.Errors()).string_error:.1f} / {metrics.capped_error(rows):.1f}"


def share(count: int, total: int) -> str:
    """A count, its percentage and the 95% interval."""
    low, high = metrics.wilson_interval(count, total)
    return f"{count} of {total}, {100 * count / max(total, 1):.1f}% ({low:.1f}–{high:.1f})"
