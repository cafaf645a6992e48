"""The phones that some speakers substitute, drop and add."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from brogue.acoustic.hmm.context import CENTRE, PLACE, PLACES, SILENCE
from brogue.acoustic.hmm.tree import ContextTree
from brogue.language.automaton import WordAutomaton
from brogue.lexicon import Lexicon, Pronunciation
from brogue.model import Model
from brogue.train.estimate.shard import Shard
from brogue.util.parallel import total

SAMPLE_FRAMES = 50_000  # habits are few and common, so the start of each shard shows them
PHONE_COST = 0.6  # when any phone may follow any other
MIN_TIMES = 5
MIN_SHARE = 0.05  # of a phone's uses

Phones = tuple[str, ...]


class Spoken(NamedTuple):
    word: str
    phones: Phones


class Spot(NamedTuple):
    """A phone of the dictionary. Accents treat the ends of words apart."""

    phone: str
    ends_word: bool


Changes = Counter[tuple[Spot, Phones]]  # how often each phone came out as each string of phones
Habits = Mapping[Spot, Mapping[Phones, float]]  # the share of its uses in which it does


def guess_habits(model: Model, corpus: Sequence[Shard]) -> Habits:
    """From free recognition of phones in an aligned corpus. Many guesses are its own errors."""
    hear = partial(_hear_changes, model, SAMPLE_FRAMES // len(corpus) + 1)
    counts = total(hear, corpus, label="Recognition phones")
    habits = common_habits(counts)
    for ending in _endings(counts):
        for phone in model.tree.units[1:]:
            if phone != ending:
                habits[Spot(phone, True)].setdefault((phone, ending), MIN_SHARE)
    return habits


def common_habits(counts: Changes) -> dict[Spot, dict[Phones, float]]:
    uses: Counter[Spot] = Counter()
    for (spot, _), count in counts.items():
        uses[spot] += count
    habits: dict[Spot, dict[Phones, float]] = defaultdict(dict)
    for (spot, heard), count in sorted(counts.items()):
        if heard != (spot.phone,) and count >= max(MIN_TIMES, MIN_SHARE * uses[spot]):
            habits[spot][heard] = count / uses[spot]
    return habits


def varied(phones: Phones, habits: Habits) -> Iterator[tuple[Phones, float]]:
    """Each pronunciation that is one habit away, with that habit's share."""
    for at, spot in enumerate(_spots([phones])):
        for heard, share in habits.get(spot, {}).items():
            if heard or len(phones) > 2:  # a word of one phone would be heard everywhere
                yield phones[:at] + heard + phones[at + 1 :], share


def changes(words: Sequence[Phones], heard: Sequence[str]) -> Iterator[tuple[Spot, Phones]]:
    """Each phone of the words with what stands in its place. An added one joins the one before."""
    spots = _spots(words)
    outcomes: list[Phones] = [(spot.phone,) for spot in spots]
    for edit in Levenshtein.editops([spot.phone for spot in spots], heard):
        if edit.tag != "insert":
            outcomes[edit.src_pos] = (heard[edit.dest_pos],) if edit.tag == "replace" else ()
        elif edit.src_pos:
            outcomes[edit.src_pos - 1] += (heard[edit.dest_pos],)
    return zip(spots, outcomes, strict=True)


def spoken(tree: ContextTree, shard: Shard) -> Iterator[list[Spoken]]:
    """For each utterance, its words with the phones that the alignment chose; none if it failed."""
    contexts, _ = shard.aligned.contexts(tree)
    contexts = contexts[contexts[:, CENTRE] != tree.unit_numbers[SILENCE]]
    starts = np.isin(contexts[:, PLACE], [PLACES.index("first"), PLACES.index("only")])
    ways = iter(np.split(np.array(tree.units)[contexts[:, CENTRE]], np.flatnonzero(starts)[1:]))
    for words, aligned in zip(shard.transcripts, shard.aligned.aligned, strict=True):
        yield [Spoken(word, tuple(next(ways).tolist())) for word in words] if aligned else []


def _endings(counts: Changes) -> list[str]:
    """Phones to try after every word, as added ones are heard too seldom to tell what they follow.

    They are the one most often added, and the commonest of all, which is usually a neutral vowel.
    """
    added: Counter[str] = Counter()
    listed: Counter[str] = Counter()
    for (spot, heard), count in sorted(counts.items()):
        listed[spot.phone] += count
        if spot.ends_word and len(heard) == 2:
            added[heard[1]] += count
    return [phone for tally in (added, listed) for phone, _ in tally.most_common(1)]


def _spots(words: Sequence[Phones]) -> list[Spot]:
    return [Spot(phone, at == len(word)) for word in words for at, phone in enumerate(word, 1)]


def _hear_changes(model: Model, frames: int, shard: Shard) -> Changes:
    phones = model.tree.units[1:]
    lexicon = Lexicon({phone: (Pronunciation((phone,), PHONE_COST),) for phone in phones})
    decoder_options = replace(
        model.decoder_options, word_cost=0.0, beam=model.decoder_options.beam / 2, lattice_beam=0.0
    )
    free = replace(model, lexicon=lexicon, decoder_options=decoder_options)
    graph = free.compile(WordAutomaton.loop(phones))
    clips = zip(shard.features, spoken(model.tree, shard), strict=True)
    counts: Changes = Counter()
    for features, words in islice(clips, int(np.searchsorted(shard.features.offsets, frames))):
        for path in free.search(graph, features).finish() if words else ():
            counts.update(changes([word.phones for word in words], path.words))
    return counts
