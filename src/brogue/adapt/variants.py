"""Learn how the new speakers say their words, where the dictionary would hide it."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from rapidfuzz.distance import Levenshtein

from brogue.adapt.confusions import (
    Confusions,
    EditCounts,
    Phones,
    Realization,
    common_confusions,
    estimate_confusions,
    phone_edits,
    realizations,
    varied,
)
from brogue.lexicon import Lexicon, Pronunciation
from brogue.model import Model
from brogue.train.estimate.shard import Shard, realign

OFFER_SCALE = 0.5  # of a variant's cost: the model has yet to learn how variants sound
PRIOR_USES = 6  # what a word's own uses are weighed against: the confusions of all words
MIN_ODDS = 0.12  # of a kept variant, against its word's likeliest pronunciation
MIN_USES = 3  # of a variant that no confusion explains


def learn_variants(model: Model, corpus: Sequence[Shard]) -> Lexicon:
    """The model's lexicon with the pronunciations that an aligned corpus uses, weighed by use."""
    chosen = realign(offering_variants(model, corpus), corpus)
    uses = Counter(
        one for shard in chosen for row in realizations(model.tree, shard) for one in row
    )
    return keeping_used(model.lexicon, uses)


def offering_variants(model: Model, corpus: Sequence[Shard]) -> Model:
    """The model with every pronunciation that is one likely confusion away from the dictionary."""
    confusions = estimate_confusions(model, corpus)
    words = sorted({word for shard in corpus for row in shard.transcripts for word in row})
    offered = {
        word: _pronunciations(_odds(model.lexicon.pronunciations(word), confusions), OFFER_SCALE)
        for word in words
    }
    return replace(model, lexicon=Lexicon(offered))


def keeping_used(lexicon: Lexicon, uses: Counter[Realization]) -> Lexicon:
    """Add the common variants of the words that were said. The dictionary's own always stay."""
    confusions = common_confusions(_edits_in(lexicon, uses))
    by_word: dict[str, Counter[Phones]] = defaultdict(Counter)
    for (word, phones), count in sorted(uses.items()):
        by_word[word][phones] = count
    learnt = {
        word: _weighed(lexicon.pronunciations(word), counts, confusions)
        for word, counts in by_word.items()
    }
    return replace(lexicon, entries={**lexicon.entries, **learnt})


def _edits_in(lexicon: Lexicon, uses: Counter[Realization]) -> EditCounts:
    counts: EditCounts = Counter()
    for (word, phones), count in uses.items():
        listed = (way.phones for way in lexicon.pronunciations(word))
        for edit in phone_edits([min(listed, key=partial(Levenshtein.distance, phones))], phones):
            counts[edit] += count
    return counts


def _weighed(
    listed: Sequence[Pronunciation], counts: Counter[Phones], confusions: Confusions
) -> tuple[Pronunciation, ...]:
    prior = _odds(listed, confusions)
    common = [way for way, count in counts.items() if count >= MIN_USES]
    weights = {way: counts[way] + PRIOR_USES * prior.get(way, 0) for way in [*prior, *common]}
    least, safe = MIN_ODDS * max(weights.values()), {way.phones for way in listed}
    return _pronunciations({way: n for way, n in weights.items() if n >= least or way in safe})


def _odds(listed: Sequence[Pronunciation], confusions: Confusions) -> dict[Phones, float]:
    own = {phones: math.exp(-cost) for phones, cost in listed}
    return own | {
        way: odds * share
        for phones, odds in own.items()
        for way, share in varied(phones, confusions)
        if way not in own
    }


def _pronunciations(
    weights: Mapping[Phones, float], scale: float = 1.0
) -> tuple[Pronunciation, ...]:
    """The likeliest is free."""
    most = max(weights.values())
    return tuple(Pronunciation(way, scale * math.log(most / n)) for way, n in weights.items())
