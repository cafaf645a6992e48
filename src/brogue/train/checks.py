"""What trainers check before they start, and say when they end."""

import logging
from collections.abc import Sequence

from brogue.corpus import Utterance, vocabulary_of
from brogue.errors import BrogueError, some
from brogue.lexicon import Lexicon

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


def with_known_words(lexicon: Lexicon, utterances: Sequence[Utterance]) -> list[Utterance]:
    """The clips that have words, all of which the lexicon can pronounce."""
    check_has_words(utterances)
    vocabulary = sorted(vocabulary_of(utterances))
    unknown = {word for word in vocabulary if word not in lexicon}
    known = [one for one in utterances if one.words and unknown.isdisjoint(one.words)]
    if not known:
        lexicon.require(vocabulary)
    if unknown:
        log.warning("No pronunciation for: %s", some(sorted(unknown)))
    for one in utterances:
        if not one.words or unknown.intersection(one.words):
            log.warning(
                "%s: left out, as it has %s words", one.origin, "unknown" if one.words else "no"
            )
    return known


def corpus_facts(utterances: Sequence[Utterance]) -> dict[str, object]:
    return {
        "training utterances": len(utterances),
        "training speakers": len({utterance.speaker for utterance in utterances}),
        "training minutes": round(sum(utterance.duration for utterance in utterances) / 60, 1),
    }
