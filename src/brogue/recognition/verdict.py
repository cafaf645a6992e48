"""From a finished search to a result: which value, how sure, and whether to refuse it."""

from functools import cached_property

import numpy as np

from brogue.language.automaton import GARBAGE_WORDS
from brogue.recognition.candidates import Candidate, ranked_candidates
from brogue.recognition.decoder import Decoder
from brogue.recognition.evidence import evidence_for, if_undisputed
from brogue.recognition.progress import why_refused
from brogue.recognition.result import Alternative, Reason, Result, Word
from brogue.recognition.talker import MainTalker
from brogue.search.confidence import Evidence

MAX_ALTERNATIVES = 4


class Verdict:
    def __init__(
        self, decoder: Decoder, talker: MainTalker, has_speech: bool, seconds: float, refuses: bool
    ) -> None:
        """Unless it `refuses`, whatever was heard is forced into a grammar."""
        self._model, self._talker, self._seconds = decoder.model, talker, seconds
        self._has_speech, self._refuses = has_speech, refuses
        self.ranked: list[Candidate] = []
        if has_speech or not refuses:
            self.ranked = ranked_candidates(decoder, with_near_misses=refuses)

    @cached_property
    def evidence(self) -> Evidence:
        """For the best candidate."""
        return evidence_for(self._model, self._talker, self.ranked[0], self.ranked[1:])

    def result(self, threshold: float) -> Result:
        if not self.ranked:
            if self._has_speech:
                return Result("nomatch", reason="outside_grammar")
            return Result("noinput", reason="no_speech")
        best = self.ranked[0]
        heard = " ".join(word for word in best.path.words if word not in GARBAGE_WORDS)
        if best.interpretation is None or (self._refuses and not best.is_valid):
            return Result("nomatch", reason=self._reason(), heard=heard)
        confidence = self._model.calibration.chance(self.evidence)
        if confidence < threshold:
            return Result("nomatch", confidence=confidence, reason=self._reason(), heard=heard)
        words = self._words(confidence)
        return Result(
            "match",
            best.interpretation.value,
            " ".join(best.words),
            confidence,
            tuple(words[place] for place in best.answer),
            tuple(self._alternatives(confidence)[:MAX_ALTERNATIVES]),
            grammar=best.name,
            slots=dict(best.interpretation.slots),
            heard=heard,
        )

    def _reason(self) -> Reason:
        best = self.ranked[0]
        if self._model.calibration.log_odds(if_undisputed(self.evidence)) < 0:
            return "outside_grammar"
        if best.interpretation:
            return "unsure" if best.is_valid else "failed_check"
        assert best.compiled.grammar is not None
        return why_refused([best.compiled.grammar], best.words)

    def _alternatives(self, confidence: float) -> list[Alternative]:
        """Homophones are as sure as the best. The others share what is not doubt of them all."""
        best, *others = self.ranked
        doubt = min(1 - confidence, confidence * (1 - best.posterior) / best.posterior)
        share = doubt / max(1 - best.posterior, 1e-12)
        chances = [(best, confidence), *((one, one.posterior * share) for one in others)]
        return [
            Alternative(value, " ".join(one.words), chance, one.name)
            for first, chance in chances
            for one in (first, *first.homophones)
            if one.interpretation and one.is_valid
            for value in (one.interpretation.value, *one.interpretation.homophones)
        ][1 if best.is_valid else 0 :]

    def _words(self, confidence: float) -> list[Word]:
        """A word is as sure as the candidates that have it then, less its part of the doubt."""
        best, *others = self.ranked
        word, start, end, cost = best.path.spoken
        support = np.full(len(word), best.posterior)
        for other in others:
            segments = other.path.segments
            there = segments.word[np.searchsorted(segments.end, (start + end) // 2, "right")]
            texts = [other.path.vocabulary[one] if one >= 0 else "" for one in there.tolist()]
            support += other.posterior * np.equal(texts, best.path.words)
        blame = np.maximum(cost, 0) + 1
        support *= min(confidence / best.posterior, 1) ** (blame / blame.sum())
        sureness = np.clip(support, confidence, 1).tolist()
        times = self._model.seconds(start, end, self._seconds).tolist()
        return [
            Word(text, start, end, sure)
            for text, (start, end), sure in zip(best.path.words, times, sureness, strict=True)
        ]
