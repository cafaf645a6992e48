"""From a finished search to a result: which value, how sure, and whether to refuse it."""

from functools import cached_property

import numpy as np

from brogue.recognition.candidates import NEAR_MISS_COST, Candidate, near_misses, ranked_candidates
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
        self._decoder, self._has_speech, self._refuses = decoder, has_speech, refuses
        self.ranked: list[Candidate] = []
        # Speech that no grammar could follow to an end is no answer, unless it must be made one.
        if not refuses or (
            has_speech and not all(one.near_misses for one in decoder.grammars.values())
        ):
            decoder.force_ending()
        if has_speech or not refuses:
            self.ranked = ranked_candidates(decoder, with_near_misses=refuses)

    @cached_property
    def evidence(self) -> Evidence:
        """For the best candidate."""
        return evidence_for(self._model, self._talker, self.ranked[0], self.ranked[1:])

    def result(self, threshold: float) -> Result:
        if not (self.ranked or self._has_speech):
            return Result("noinput", reason="no_speech")
        best = self.ranked[0] if self.ranked else None
        if not (best and best.interpretation and (best.is_valid or not self._refuses)):
            return self._refusal(0.0)
        if (confidence := self._model.calibration.chance(self.evidence)) < threshold:
            return self._refusal(confidence)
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
            heard=best.heard,
        )

    def _refusal(self, confidence: float) -> Result:
        """The reason is that of whatever fits the audio best, in any grammar or just outside."""
        guesses = list(self.ranked)
        for name in self._decoder.grammars:
            own = [one for one in self.ranked if one.name == name]
            if not (own and own[0] is self.ranked[0]):  # the best one's are there already
                guesses += near_misses(self._decoder, name, own[0] if own else None)
        near = [one for one in guesses if not one.interpretation]
        closest = min(near, key=lambda one: one.path.cost, default=None)
        best = self.ranked[0] if self.ranked else None
        if closest and not (best and best.path.cost < closest.path.cost + NEAR_MISS_COST):
            best = closest if self._was_said(closest) or not best else best
        if best is None:
            return Result("nomatch", reason="outside_grammar")
        reason: Reason = "unsure" if best.is_valid else "failed_check"
        if best.is_correction or not self._was_said(best):
            reason = "outside_grammar"
        elif not best.interpretation and best.compiled.grammar:
            reason = why_refused([best.compiled.grammar], best.words)
        return Result("nomatch", confidence=confidence, reason=reason, heard=best.heard)

    def _was_said(self, candidate: Candidate) -> bool:
        evidence = if_undisputed(evidence_for(self._model, self._talker, candidate, []))
        return self._model.calibration.log_odds(evidence) >= 0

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
