"""Phone confusions: the phones that some speakers substitute, drop and add."""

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
from brogue.train.estimate.alignment import best_path
from brogue.train.estimate.shard import Shard
from brogue.util.parallel import total

SAMPLE_FRAMES = 50_000  # confusions are few and common, so the start of each shard shows them
PHONE_COST = 0.6  # when any phone may follow any other
MIN_TIMES = 5
MIN_SHARE = 0.05  # of a phone's uses

Phones = tuple[str, ...]


class Realization(NamedTuple):
    word: str
    phones: Phones


class Canonical(NamedTuple):
    """A phone of the dictionary. Accents treat the ends of words apart."""

    phone: str
    ends_word: bool


EditCounts = Counter[tuple[Canonical, Phones]]  # how often each came out as each string of phones
Confusions = Mapping[Canonical, Mapping[Phones, float]]  # the share of its uses in which it does


def estimate_confusions(model: Model, corpus: Sequence[Shard]) -> Confusions:
    """From free recognition of phones in an aligned corpus. Many guesses are its own errors."""
    hear = partial(_count_edits, model, SAMPLE_FRAMES // len(corpus) + 1)
    counts = total(hear, corpus, label="Recognizing phones")
    confusions = common_confusions(counts)
    for ending in _endings(counts):
        for phone in model.tree.units[1:]:
            if phone != ending:
                confusions[Canonical(phone, True)].setdefault((phone, ending), MIN_SHARE)
    return confusions


def common_confusions(counts: EditCounts) -> dict[Canonical, dict[Phones, float]]:
    uses: Counter[Canonical] = Counter()
    for (canonical, _), count in counts.items():
        uses[canonical] += count
    confusions: dict[Canonical, dict[Phones, float]] = defaultdict(dict)
    for (canonical, heard), count in sorted(counts.items()):
        if heard != (canonical.phone,) and count >= max(MIN_TIMES, MIN_SHARE * uses[canonical]):
            confusions[canonical][heard] = count / uses[canonical]
    return confusions


def varied(phones: Phones, confusions: Confusions) -> Iterator[tuple[Phones, float]]:
    """Each pronunciation that is one confusion away, with that confusion's share."""
    for at, canonical in enumerate(_canonical([phones])):
        for heard, share in confusions.get(canonical, {}).items():
            if heard or len(phones) > 2:  # a word of one phone would be heard everywhere
                yield phones[:at] + heard + phones[at + 1 :], share


def phone_edits(
    words: Sequence[Phones], heard: Sequence[str]
) -> Iterator[tuple[Canonical, Phones]]:
    """Each phone of the words with what stands in its place. An added one joins the one before."""
    listed = _canonical(words)
    outcomes: list[Phones] = [(canonical.phone,) for canonical in listed]
    for edit in Levenshtein.editops([canonical.phone for canonical in listed], heard):
        if edit.tag != "insert":
            outcomes[edit.src_pos] = (heard[edit.dest_pos],) if edit.tag == "replace" else ()
        elif edit.src_pos:
            outcomes[edit.src_pos - 1] += (heard[edit.dest_pos],)
    return zip(listed, outcomes, strict=True)


def realizations(tree: ContextTree, shard: Shard) -> Iterator[list[Realization]]:
    """For each utterance, its words with the phones that the alignment chose; none if it failed."""
    contexts, _ = shard.aligned.contexts(tree)
    contexts = contexts[contexts[:, CENTRE] != tree.unit_numbers[SILENCE]]
    starts = np.isin(contexts[:, PLACE], [PLACES.index("first"), PLACES.index("only")])
    ways = iter(np.split(np.array(tree.units)[contexts[:, CENTRE]], np.flatnonzero(starts)[1:]))
    for words, aligned in zip(shard.transcripts, shard.aligned.aligned, strict=True):
        yield [Realization(word, tuple(next(ways).tolist())) for word in words] if aligned else []


def _endings(counts: EditCounts) -> list[str]:
    """Phones to try after every word, as added ones are heard too seldom to tell what they follow.

    They are the one most often added, and the commonest of all, which is usually a neutral vowel.
    """
    added: Counter[str] = Counter()
    listed: Counter[str] = Counter()
    for (canonical, heard), count in sorted(counts.items()):
        listed[canonical.phone] += count
        if canonical.ends_word and len(heard) == 2:
            added[heard[1]] += count
    return [phone for tally in (added, listed) for phone, _ in tally.most_common(1)]


def _canonical(words: Sequence[Phones]) -> list[Canonical]:
    return [Canonical(phone, at == len(word)) for word in words for at, phone in enumerate(word, 1)]


def _count_edits(model: Model, frames: int, shard: Shard) -> EditCounts:
    phones = model.tree.units[1:]
    lexicon = Lexicon({phone: (Pronunciation((phone,), PHONE_COST),) for phone in phones})
    free = replace(
        model, lexicon=lexicon, decoder_options=replace(model.decoder_options, word_cost=0.0)
    )
    graph = free.compile(WordAutomaton.loop(phones))
    clips = zip(shard.features, realizations(model.tree, shard), strict=True)
    counts: EditCounts = Counter()
    for features, words in islice(clips, int(np.searchsorted(shard.features.offsets, frames))):
        if words and (path := best_path(free, graph, features, [model.decoder_options.beam / 2])):
            counts.update(phone_edits([word.phones for word in words], path.words))
    return counts
