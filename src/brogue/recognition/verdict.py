"""From the best paths to a result: which value, how sure, and whether to refuse it."""

from dataclasses import dataclass

import numpy as np

from brogue.language.grammar import Grammar, Interpretation
from brogue.recognition.decoder import Decoding
from brogue.recognition.result import Alternative, Result, Status, Word
from brogue.search import Path
from brogue.search.confidence import evidence
from brogue.search.graph.graph import NO_WORD

# What a string pays for being one that the grammar refuses: the wrong length, or a bad check digit.
# It is small, so an answer that fits wins only when the audio leaves real doubt.
NEAR_MISS_COST = 2.0
MAX_ALTERNATIVES = 4


@dataclass
class Candidate:
    """A value, with its best path and the posterior of all its paths."""

    path: Path
    reading: Interpretation | None  # None if the grammar refuses the words
    posterior: float
    passes_check: bool

    @property
    def text(self) -> str:
        assert self.reading is not None
        return " ".join(self.path.words[index] for index in self.reading.answer)

    @property
    def evidence(self) -> np.ndarray:
        assert self.reading is not None
        return evidence(self.path, self.posterior, self.reading.costs)


def candidates(paths: list[Path], grammar: Grammar | None) -> list[Candidate]:
    """Best first. With no grammar, every string is its own value."""
    by_value: dict[object, Candidate] = {}
    for path in paths:
        words = path.words
        reading = grammar.interpret(words) if grammar else _verbatim(words)
        fails = bool(reading and grammar and grammar.checks and not grammar.checks(reading.value))
        weight = float(np.exp(paths[0].cost - path.cost - NEAR_MISS_COST * fails))
        key = reading.value if reading else words
        by_value.setdefault(key, Candidate(path, reading, 0.0, not fails)).posterior += weight
    total = sum(candidate.posterior for candidate in by_value.values())
    for candidate in by_value.values():
        candidate.posterior /= total
    return sorted(by_value.values(), key=lambda candidate: -candidate.posterior)


def verdict(
    decoding: Decoding, grammar: Grammar | None, threshold: float, seconds: float
) -> Result:
    accent, calibration = decoding.decoder.accent, decoding.decoder.model.calibration
    refusal: Status = "nomatch" if decoding.heard_speech else "noinput"
    ranked = candidates(decoding.paths, grammar)
    if not ranked or (threshold and not decoding.heard_speech):
        return Result(refusal)
    best = ranked[0]
    if best.reading is None or not best.path.words or (threshold and not best.passes_check):
        return Result(refusal, accent=accent)
    confidence = calibration.chance(best.evidence)
    if confidence < threshold:
        return Result(refusal, confidence=confidence, accent=accent)

    words = _words(decoding, ranked, confidence, seconds)
    # The others share the doubt that is left, in so far as it is not doubt of them all.
    doubt = min(1 - confidence, confidence * (1 - best.posterior) / best.posterior)
    share = doubt / max(1 - best.posterior, 1e-12)
    alternatives = [
        Alternative(other.reading.value, other.text, other.posterior * share)
        for other in ranked[1:]
        if other.reading and other.reading.answer and other.passes_check
    ]
    return Result(
        "match",
        best.reading.value,
        best.text,
        confidence,
        tuple(words[index] for index in best.reading.answer),
        tuple(alternatives[:MAX_ALTERNATIVES]),
        accent,
    )


def _verbatim(words: tuple[str, ...]) -> Interpretation:
    return Interpretation(" ".join(words), tuple(range(len(words))), (0.0,) * len(words))


def _words(
    decoding: Decoding, ranked: list[Candidate], confidence: float, seconds: float
) -> list[Word]:
    """A word is as sure as the candidates that have it then, less its part of the misfit."""
    best = ranked[0]
    spoken = best.path.segments.word != NO_WORD
    word, start, end, cost = (column[spoken] for column in best.path.segments)
    support = np.full(len(word), best.posterior)
    for other in ranked[1:]:
        segments = other.path.segments
        there = np.searchsorted(segments.end, (start + end) // 2, "right")
        support += other.posterior * (segments.word[there] == word)
    blame = np.maximum(cost, 0) + 1
    support *= min(confidence / best.posterior, 1) ** (blame / blame.sum())
    sureness = np.clip(support, confidence, 1).tolist()
    times = decoding.decoder.model.seconds(start, end, seconds).tolist()
    return [
        Word(text, start, end, sure)
        for text, (start, end), sure in zip(best.path.words, times, sureness, strict=True)
    ]
