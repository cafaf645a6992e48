"""What trainers check before they start, and say when they end."""

import logging
from collections.abc import Sequence

from brogue.corpus import Utterance
from brogue.errors import BrogueError, some

SAMPLE_RATES = range(4000, 48001, 100)

log = logging.getLogger(__name__)


def check_has_words(utterances: Sequence[Utterance]) -> None:
    if not any(utterance.words for utterance in utterances):
        raise BrogueError("the transcripts hold no words: give speech with its text")


def check_sample_rate(sample_rate: int) -> None:
    if sample_rate not in SAMPLE_RATES:
        raise BrogueError(
            f"cannot train at {sample_rate} Hz: choose a multiple of {SAMPLE_RATES.step} "
            f"from {SAMPLE_RATES[0]} to {SAMPLE_RATES[-1]}, such as 8000"
        )


def report_unaligned(origins: Sequence[str]) -> None:
    if origins:
        log.warning(
            "%d left out, as the audio cannot be aligned with the words (check that it is long "
            "enough to hold them): %s",
            len(origins),
            some(origins, 20),
        )


def corpus_facts(utterances: Sequence[Utterance]) -> dict[str, object]:
    return {
        "training utterances": len(utterances),
        "training speakers": len({utterance.speaker for utterance in utterances}),
        "training minutes": round(sum(utterance.duration for utterance in utterances) / 60, 1),
    }
