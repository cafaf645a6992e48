"""Learn how the new speakers say their words, where the dictionary would hide it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from brogue.estimate.shard import Shard, realign
from brogue.hmm.context import CENTRE, PLACE, PLACES, SILENCE
from brogue.hmm.tree import ContextTree
from brogue.language.automaton import WordAutomaton
from brogue.lexicon import Lexicon, Pronunciation
from brogue.model import Model
from brogue.parallel import total

Phones = tuple[str, ...]
Habits = Mapping[str, Mapping[Phones, float]]  # what each phone turns into, and at what cost

HABIT_FRAMES = 45_000
PHONE_COST = 1.5  # when any phone may follow any other
LEAST_HABIT = (5, 0.04)  # times heard, and share of the phone's uses
LEAST_VARIANT = (3, 0.15)  # times chosen, and share of the word's uses


class Spoken(NamedTuple):
    word: str
    phones: Phones


def with_variants(model: Model, corpus: Sequence[Shard]) -> Model:
    """The model with the pronunciations that an aligned corpus really uses, weighed by use."""
    chosen = realign(offering_variants(model, corpus), corpus)
    uses = Counter(one for shard in chosen for row in spoken(model.tree, shard) for one in row)
    return replace(model, lexicon=keeping_used(model.lexicon, uses))


def offering_variants(model: Model, corpus: Sequence[Shard]) -> Model:
    """The model with every pronunciation that is one of the speakers' habits away."""
    habits = learn_habits(model, corpus)
    words = sorted({word for shard in corpus for row in shard.transcripts for word in row})
    offered = {word: _varied(model.lexicon.pronunciations(word), habits) for word in words}
    return replace(model, lexicon=Lexicon(offered))


def learn_habits(model: Model, corpus: Sequence[Shard]) -> Habits:
    """Phones that are often substituted, dropped or followed by an extra one."""
    # Habits are few and common, so the start of each shard shows them.
    frames = HABIT_FRAMES // len(corpus) + 1
    counts = total(partial(_count_changes, model, frames), corpus, label="Hearing phones")
    uses: Counter[str] = Counter()
    for (phone, _), count in counts.items():
        uses[phone] += count
    habits: dict[str, dict[Phones, float]] = defaultdict(dict)
    for (phone, heard), count in sorted(counts.items()):
        if heard != (phone,) and _is_common(count, uses[phone], LEAST_HABIT):
            habits[phone][heard] = math.log(uses[phone] / count)
    return habits


def keeping_used(lexicon: Lexicon, uses: Counter[Spoken]) -> Lexicon:
    """Add the common variants. The dictionary's own pronunciations always stay."""
    by_word: dict[str, Counter[Phones]] = defaultdict(Counter)
    for (word, phones), count in sorted(uses.items()):
        by_word[word][phones] = count
    entries = dict(lexicon.entries)
    for word, counts in by_word.items():
        kept = {way: n for way, n in counts.items() if _is_common(n, counts.total(), LEAST_VARIANT)}
        for phones, cost in lexicon.pronunciations(word):
            kept[phones] = counts[phones] + LEAST_VARIANT[0] * math.exp(-cost)
        most = max(kept.values())
        entries[word] = tuple(Pronunciation(way, math.log(most / n)) for way, n in kept.items())
    return replace(lexicon, entries=entries)


def spoken(tree: ContextTree, shard: Shard) -> Iterator[list[Spoken]]:
    """For each utterance, its words with the phones that the alignment chose; none if it failed."""
    contexts, _ = shard.aligned.contexts(tree)
    contexts = contexts[contexts[:, CENTRE] != tree.unit_numbers[SILENCE]]
    starts = np.isin(contexts[:, PLACE], [PLACES.index("first"), PLACES.index("only")])
    ways = iter(np.split(np.array(tree.units)[contexts[:, CENTRE]], np.flatnonzero(starts)[1:]))
    for words, aligned in zip(shard.transcripts, shard.aligned.aligned, strict=True):
        yield [Spoken(word, tuple(next(ways).tolist())) for word in words] if aligned else []


def _count_changes(model: Model, frames: int, shard: Shard) -> Counter[tuple[str, Phones]]:
    """Recognize free phones, and count what each of the dictionary's phones was heard as."""
    phones = model.tree.units[1:]
    lexicon = Lexicon({phone: (Pronunciation((phone,), PHONE_COST),) for phone in phones})
    graph = replace(model, lexicon=lexicon).compile(WordAutomaton.loop(phones))
    tuning = replace(model.tuning, beam=model.tuning.beam / 2, lattice_beam=0.0)
    counts: Counter[tuple[str, Phones]] = Counter()
    clips = np.searchsorted(shard.features.offsets, frames)
    for features, words in islice(
        zip(shard.features, spoken(model.tree, shard), strict=True), clips
    ):
        for path in model.search(graph, features, tuning=tuning).finish() if words else ():
            counts.update(changes([phone for word in words for phone in word.phones], path.words))
    return counts


def changes(expected: Sequence[str], heard: Sequence[str]) -> Iterator[tuple[str, Phones]]:
    """Each expected phone with what stands in its place. An extra one joins the one before."""
    outcomes: list[Phones] = [(phone,) for phone in expected]
    for kind, at, heard_at in Levenshtein.editops(expected, heard):
        if kind != "insert":
            outcomes[at] = (heard[heard_at],) if kind == "replace" else ()
        elif at:
            outcomes[at - 1] += (heard[heard_at],)
    return zip(expected, outcomes, strict=True)


def _varied(ways: Sequence[Pronunciation], habits: Habits) -> tuple[Pronunciation, ...]:
    costs = {
        phones[:at] + heard + phones[at + 1 :]: cost + extra
        for phones, cost in ways
        for at, phone in enumerate(phones)
        for heard, extra in habits.get(phone, {}).items()
        if heard or len(phones) > 2  # a word of one phone would be heard everywhere
    }
    return tuple(Pronunciation(*way) for way in (costs | dict(ways)).items())


def _is_common(count: int, among: int, least: tuple[int, float]) -> bool:
    return count >= max(least[0], least[1] * among)
