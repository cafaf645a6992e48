"""Measure how well a candidate accounts for the audio, whatever its grammar and its length."""

import numpy as np

from brogue.acoustic.features.base import FRAMES_PER_SECOND
from brogue.language.automaton import ASIDE, GARBAGE_WORDS
from brogue.model import Model
from brogue.recognition.candidates import Candidate
from brogue.recognition.damage import clipped_start, dropout
from brogue.recognition.decoder import GARBAGE_COST
from brogue.recognition.talker import MainTalker
from brogue.search.confidence import Evidence
from brogue.search.graph.graph import NO_WORD

MAX_ODDS = 10.0
MAX_ENTROPY = 1.0  # for each phone. A grammar this free leaves a choice at every word.
PHONE_SECONDS = 0.06  # for which garbage would be paid in a phone's place
USUAL_SPREAD_DB = 8.0  # of a caller's words below their level


def evidence_for(
    model: Model, talker: MainTalker, best: Candidate, others: list[Candidate]
) -> Evidence:
    segments, words, answer = best.path.segments, best.path.words, best.answer
    grammar = best.compiled.grammar
    grammar_costs, entropies = best.grammar_costs
    spoken = segments.word != NO_WORD
    ratios, frames = segments.cost.copy(), segments.end - segments.start
    ratios[spoken] -= grammar_costs
    is_garbage = np.zeros(len(spoken), bool)
    is_garbage[spoken] = [word in GARBAGE_WORDS for word in words]
    aside_cost = ratios[spoken][np.equal(words, ASIDE)].sum()
    total, ratios = max(ratios[~is_garbage].sum(), 0), np.maximum(ratios, 0)
    known = spoken & ~is_garbage
    word_ratios, word_frames = ratios[known], frames[known]

    lexicon = grammar.lexicon if grammar else model.lexicon
    phones = np.array(
        [0 if w in GARBAGE_WORDS else len(lexicon.pronunciations(w)[0].phones) for w in words]
    )
    entropy = min(max(entropies[answer].sum(), 0) / phones[answer].sum(), MAX_ENTROPY)
    near_misses = [best.path.cost - one.path.cost for one in others if not one.interpretation]
    garbage_seconds = max(aside_cost, 0) / GARBAGE_COST / FRAMES_PER_SECOND

    starts, ends = (column[spoken][answer] * model.stride for column in segments[1:3])
    peaks = np.array([talker.peak(start, end) for start, end in zip(starts, ends, strict=True)])
    return Evidence(
        odds=_odds(best.posterior),
        worst_word=np.log1p((word_ratios / np.sqrt(word_frames)).max()),
        per_word=np.log1p(total / len(word_ratios)),
        per_frame=word_ratios.sum() / word_frames.sum(),
        worst_gap=np.log1p((ratios / np.sqrt(frames))[~spoken].max(initial=0)),
        brevity=1 / len(word_ratios),
        per_phone=total / phones.sum(),
        near_miss=np.log1p(max([0.0, *near_misses])) * entropy,
        entropy=entropy,
        garbage_share=garbage_seconds / (garbage_seconds + PHONE_SECONDS * phones[answer].sum()),
        quiet_word=max(talker.level - peaks.min() - USUAL_SPREAD_DB, 0) / 10 * entropy,
        dropout=dropout(talker.levels, talker.level, starts, ends) * entropy,
        clipped_start=clipped_start(talker.levels, talker.level, starts[0]) * entropy,
    )


def if_undisputed(evidence: Evidence) -> Evidence:
    """What is left with no competitor and a clean line: whether these words were said at all."""
    return evidence._replace(odds=MAX_ODDS, near_miss=0, quiet_word=0, dropout=0, clipped_start=0)


def _odds(posterior: float) -> float:
    return float(np.clip(np.log((posterior + 1e-9) / (1 - posterior + 1e-9)), -MAX_ODDS, MAX_ODDS))
