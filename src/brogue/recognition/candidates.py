"""From the best paths to the values that they stand for, each with its posterior."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from brogue.language.automaton import GARBAGE_WORDS
from brogue.language.english import ENGLISH
from brogue.language.grammar import Interpretation
from brogue.recognition.compiling import CompiledGrammar
from brogue.recognition.decoder import Decoder
from brogue.search import Path

# What a string pays for being one that the grammar refuses: the wrong length, or a bad check digit.
# It is small, so an answer that fits wins only when the audio leaves real doubt.
NEAR_MISS_COST = 2.0
# The most that a word saves in a filler's place: a little over what the near miss costs, so that
# the audio decides, and a tie goes against hiding a part of the answer.
FILLER_SAVING = 3.5
SAME_COST = 1e-3  # paths this close have the same phones


@dataclass(eq=False)
class Candidate:
    """A value, with its best path and the posterior of all its paths."""

    name: str | None  # of the grammar
    compiled: CompiledGrammar
    path: Path
    interpretation: Interpretation | None  # None for a near miss
    is_valid: bool = False
    posterior: float = 0.0
    homophones: list[Candidate] = field(default_factory=list)  # values that sound just the same

    @property
    def answer(self) -> list[int]:
        """The places of the words that are not fillers."""
        if self.interpretation:
            return list(self.interpretation.answer)
        return [place for place, word in enumerate(self.path.words) if word not in GARBAGE_WORDS]

    @property
    def words(self) -> list[str]:
        return [self.path.words[place] for place in self.answer]

    @property
    def heard(self) -> str:
        return " ".join(word for word in self.path.words if word not in GARBAGE_WORDS)

    @property
    def is_correction(self) -> bool:
        return not (self.interpretation or ENGLISH.corrections.keys().isdisjoint(self.words))

    @cached_property
    def grammar_costs(self) -> tuple[np.ndarray, np.ndarray]:
        """What the grammar charged for each word, and the entropy of its choice there."""
        compiled, words = self.compiled, self.path.words
        if compiled.grammar is None or compiled.automaton is None:
            return np.zeros(len(words)), np.zeros(len(words))
        if self.interpretation:
            return compiled.automaton.trace(words)
        costs = [compiled.grammar.word_costs.get(word, 0.0) for word in words]
        return np.array(costs), np.full(len(words), compiled.near_miss_entropy)


def ranked_candidates(decoder: Decoder, *, with_near_misses: bool) -> list[Candidate]:
    """Best first. Under an n-gram, every string is its own value."""
    found = [
        candidate
        for name, paths in decoder.paths.items()
        for path in paths
        if (candidate := _interpreted(name, decoder.grammars[name], path))
    ]
    costs = [one.path.cost + NEAR_MISS_COST * (not one.is_valid) for one in found]
    if with_near_misses and found:
        best = found[int(np.argmin(costs))]
        near = near_misses(decoder, best.name, best)
        found += near
        costs += [one.path.cost + _near_miss_prior(best, one) for one in near]
    weights = np.exp(min(costs, default=0) - np.array(costs))
    by_value: dict[object, Candidate] = {}
    for one, weight in zip(found, (weights / weights.sum()).tolist(), strict=True):
        key = (one.name, one.interpretation.value) if one.interpretation else tuple(one.words)
        by_value.setdefault(key, one).posterior += weight
    return sorted(_pooling_homophones(list(by_value.values())), key=lambda one: -one.posterior)


def _interpreted(name: str | None, compiled: CompiledGrammar, path: Path) -> Candidate | None:
    words = path.words
    if compiled.grammar:
        interpretation = compiled.grammar.interpret(words)
    else:
        places = tuple(range(len(words)))
        interpretation = Interpretation(" ".join(words), places) if words else None
    if interpretation is None:
        return None
    return Candidate(name, compiled, path, interpretation, compiled.is_valid(interpretation))


def near_misses(decoder: Decoder, name: str | None, best: Candidate | None) -> list[Candidate]:
    """Strings of one grammar's words that no grammar holds, amid the fillers of its `best`."""
    compiled, fillers, paid = decoder.grammars[name], [], 0.0
    if compiled.near_misses is None:
        return []
    if best:
        _, start, end, cost = (np.delete(column, best.answer) for column in best.path.spoken)
        unsaved = np.maximum(np.delete(best.grammar_costs[0], best.answer) - FILLER_SAVING, 0)
        fillers = list(zip(start.tolist(), end.tolist(), (cost - unsaved).tolist(), strict=True))
        paid = float(unsaved.sum())
    grammars = [one.grammar for one in decoder.grammars.values() if one.grammar and one.graph]
    found = decoder.near_misses(compiled.near_misses, fillers)
    paths = [replace(path, cost=path.cost + paid) for path in found]
    return [
        one
        for one in (Candidate(name, compiled, path, None) for path in paths)
        if one.words
        and (one.is_correction or not compiled.is_loop)
        and not (best and one.words == best.words)
        and not any(grammar.progress(one.words) in ("complete", "final") for grammar in grammars)
    ]


def _near_miss_prior(best: Candidate, near: Candidate) -> float:
    """As normalized priors, a word loop pays more than the grammar for its wider choice.

    It gets no posterior where it would only imitate an accent: if it is far freer than its grammar,
    or just swaps words for others of the answer's own.
    """
    if len(near.words) == len(best.words) and not near.is_correction:
        return np.inf
    own = best.grammar_costs[1][best.answer].sum()
    loop = len(best.answer) * best.compiled.near_miss_entropy
    return NEAR_MISS_COST + max(loop - own, 0) if 2 * own > loop else np.inf


def _pooling_homophones(candidates: list[Candidate]) -> list[Candidate]:
    """The audio cannot choose between Jon and John, so neither makes the other less sure."""
    kept: list[Candidate] = []
    for one in candidates:
        if first := next((other for other in kept if _sound_the_same(one, other)), None):
            first.homophones.append(one)
            first.posterior += one.posterior
        else:
            kept.append(one)
    return kept


def _sound_the_same(one: Candidate, other: Candidate) -> bool:
    if not (one.is_valid and other.is_valid and one.compiled.grammar):
        return False
    return one.words == other.words or abs(one.path.cost - other.path.cost) < SAME_COST
