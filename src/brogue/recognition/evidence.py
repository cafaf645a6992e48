"""Measure how well a candidate accounts for the audio, whatever its grammar and its length."""

import math
from typing import NamedTuple

from brogue.acoustic.features.base import FRAMES_PER_SECOND
from brogue.language.automaton import ASIDE, GARBAGE_WORDS
from brogue.model import Model
from brogue.recognition.candidates import Candidate
from brogue.recognition.damage import clipped_start, dropout
from brogue.recognition.decoder import GARBAGE_COST
from brogue.recognition.talker import MainTalker
from brogue.search.confidence import Evidence
from brogue.search.graph.graph import NO_WORD
from brogue.search.path import Segments

MAX_ODDS = 10.0
MAX_ENTROPY = 1.0  # for each phone. A grammar this free leaves a choice at every word.
PHONE_SECONDS = 0.06  # for which garbage would be paid in a phone's place
USUAL_SPREAD_DB = 8.0  # of a caller's words below their level


class _Fit(NamedTuple):
    """Of a word or a silence. There are too few of these in a turn for arrays to pay."""

    start: int
    end: int
    ratio: float  # log likelihood ratio: how much better garbage fits it

    @property
    def worst(self) -> float:
        return max(self.ratio, 0) / math.sqrt(self.end - self.start)


def evidence_for(
    model: Model, talker: MainTalker, best: Candidate, others: list[Candidate]
) -> Evidence:
    words, answer = best.path.words, best.answer
    grammar_costs, entropies = (column.tolist() for column in best.grammar_costs)
    spoken, gaps = _fits(best.path.segments, grammar_costs)
    known = [fit for word, fit in zip(words, spoken, strict=True) if word not in GARBAGE_WORDS]
    total = max(sum(fit.ratio for fit in known + gaps), 0)

    lexicon = (best.compiled.grammar or model).lexicon
    phones = [0 if w in GARBAGE_WORDS else len(lexicon.pronunciations(w)[0].phones) for w in words]
    own_phones = sum(phones[place] for place in answer)
    entropy = min(max(sum(entropies[place] for place in answer), 0) / own_phones, MAX_ENTROPY)
    near_misses = [best.path.cost - one.path.cost for one in others if not one.interpretation]
    aside_cost = sum(fit.ratio for word, fit in zip(words, spoken, strict=True) if word == ASIDE)
    garbage_seconds = max(aside_cost, 0) / GARBAGE_COST / FRAMES_PER_SECOND

    starts = [spoken[place].start * model.stride for place in answer]
    ends = [spoken[place].end * model.stride for place in answer]
    faintest = min(map(talker.peak, starts, ends, strict=True))
    return Evidence(
        odds=_odds(best.posterior),
        worst_word=math.log1p(max(fit.worst for fit in known)),
        per_word=math.log1p(total / len(known)),
        per_frame=sum(max(fit.ratio, 0) for fit in known) / sum(f.end - f.start for f in known),
        worst_gap=math.log1p(max((fit.worst for fit in gaps), default=0)),
        brevity=1 / len(known),
        per_phone=total / sum(phones),
        near_miss=math.log1p(max([0.0, *near_misses])) * entropy,
        entropy=entropy,
        garbage_share=garbage_seconds / (garbage_seconds + PHONE_SECONDS * own_phones),
        quiet_word=max(talker.level - faintest - USUAL_SPREAD_DB, 0) / 10 * entropy,
        dropout=dropout(talker.levels, talker.level, starts, ends) * entropy,
        clipped_start=clipped_start(talker.levels, talker.level, starts[0]) * entropy,
    )


def if_undisputed(evidence: Evidence) -> Evidence:
    """What is left with no competitor and a clean line: whether these words were said at all."""
    return evidence._replace(odds=MAX_ODDS, near_miss=0, quiet_word=0, dropout=0, clipped_start=0)


def _fits(segments: Segments, grammar_costs: list[float]) -> tuple[list[_Fit], list[_Fit]]:
    """Those of the words, less what the grammar charged, and those of the silences."""
    spoken, gaps, charges = [], [], iter(grammar_costs)
    for word, start, end, cost in zip(*(column.tolist() for column in segments), strict=True):
        if word == NO_WORD:
            gaps.append(_Fit(start, end, cost))
        else:
            spoken.append(_Fit(start, end, cost - next(charges)))
    return spoken, gaps


def _odds(posterior: float) -> float:
    odds = math.log((posterior + 1e-9) / (1 - posterior + 1e-9))
    return min(max(odds, -MAX_ODDS), MAX_ODDS)
