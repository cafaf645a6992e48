"""Leave out the clips that would teach the model something wrong, and say which they are."""

import logging
import zlib
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, compress

import numpy as np

from brogue.corpus import Utterance, vocabulary_of
from brogue.errors import BrogueError, some
from brogue.language.automaton import WordAutomaton
from brogue.lexicon import Lexicon
from brogue.model import Model
from brogue.search import Search
from brogue.search.graph import Graph
from brogue.train.checks import check_has_words
from brogue.train.estimate.alignment import Transcripts, states_in_reach
from brogue.train.estimate.shard import Shard, split_corpus
from brogue.util.parallel import each
from brogue.util.ragged import Ragged

WORST_MISFIT = 0.9  # any lower leaves out the strongest accents
SLACK = 3.0  # so that two costs of next to nothing are no reason to leave a clip out

log = logging.getLogger(__name__)


def with_known_words(lexicon: Lexicon, utterances: Sequence[Utterance]) -> list[Utterance]:
    """The clips that have words, all of which the lexicon can pronounce."""
    check_has_words(utterances)
    vocabulary = sorted(vocabulary_of(utterances))
    unknown = {word for word in vocabulary if word not in lexicon}
    known = [one for one in utterances if one.words and unknown.isdisjoint(one.words)]
    if not known:
        lexicon.require(vocabulary)
    if unknown:
        log.warning("No pronunciation for: %s", some(sorted(unknown)))
    for one in utterances:
        if not one.words or unknown.intersection(one.words):
            log.warning(
                "%s: left out, as it has %s words", one.origin, "unknown" if one.words else "no"
            )
    return known


def fitting(
    model: Model, utterances: Sequence[Utterance], corpus: Sequence[Shard]
) -> list[Utterance]:
    """The clips whose transcripts fit their audio. `corpus` holds their features."""
    fits = misfits(model, corpus) <= WORST_MISFIT
    for utterance in compress(utterances, ~fits):
        log.warning("%s: left out, as the transcript does not fit the audio", utterance.origin)
    if 2 * fits.sum() < len(fits):
        raise BrogueError(
            f"only {fits.sum()} of {len(fits)} transcripts fit their audio: "
            "check that they are on the right rows, and in the model's language"
        )
    return list(compress(utterances, fits))


def misfits(model: Model, corpus: Sequence[Shard]) -> np.ndarray:
    """Each transcript's cost on its audio, as a share of the cost of other words on that audio.

    An accent or a bad line raises both costs. A wrong transcript comes to about 1.
    """
    return np.concatenate(list(each(partial(_misfits, model), corpus, label="Checking")))


def part_of(
    utterances: Sequence[Utterance], corpus: Sequence[Shard], wanted: Collection[Utterance]
) -> list[Shard]:
    """Shards of some of the utterances that `corpus` was prepared from, on the same features."""
    ids = {utterance.id for utterance in wanted}
    parts = [
        (shard, run, [row for row, utterance in enumerate(run) if utterance.id in ids])
        for shard, run in zip(corpus, split_corpus(utterances), strict=True)
    ]
    return [_rows_of(shard, run, rows) for shard, run, rows in parts if rows]


def _rows_of(shard: Shard, run: Sequence[Utterance], rows: list[int]) -> Shard:
    features = shard.features
    return Shard.of(
        [run[row] for row in rows],
        shard.workspace.inside(rows),
        lambda: Ragged.from_rows([features[row] for row in rows]),
    )


def _misfits(model: Model, shard: Shard) -> np.ndarray:
    # Only the sounds may count, and no beam may lose a path that is merely very bad.
    costless = replace(model.decoder_options, word_cost=0.0, silence_cost=0.0, duration_scale=0.0)
    model = replace(model, decoder_options=replace(costless, beam=1e6, lattice_beam=0.0))
    pairs = zip(shard.transcripts, _decoys(model.lexicon, shard.transcripts), strict=True)
    graph = model.compile(WordAutomaton.from_transcripts(chain.from_iterable(pairs)))
    reach = states_in_reach(graph, model.tree.state_count)
    costs = np.array(
        [
            _costs(model, graph, 2 * row, np.union1d(next(reach), next(reach)), features)
            for row, features in enumerate(shard.features)
        ]
    )
    return costs[:, 0] / (np.minimum(costs[:, 1], 1e30) + SLACK)


def _costs(
    model: Model, graph: Graph, start: int, states: np.ndarray, features: np.ndarray
) -> list[float]:
    """Of the best paths from this start and from the next, on the same scores."""
    searches = [
        Search(graph, model.durations, model.decoder_options, start=one, states=states)
        for one in (start, start + 1)
    ]
    for scores in model.scorer.start(states)(features, last=True):
        for search in searches:
            search.advance(scores)
    return [min((path.cost for path in search.finish()), default=np.inf) for search in searches]


def _decoys(lexicon: Lexicon, transcripts: Transcripts) -> list[list[str]]:
    """Each word is swapped for another of about its length, or dropped if there is no other."""

    def length_then_chance(word: str) -> tuple[int, int]:
        return len(lexicon.pronunciations(word)[0].phones), zlib.crc32(ascii(word).encode())

    vocabulary = sorted(set(chain.from_iterable(transcripts)), key=length_then_chance)
    swaps = dict(zip(vocabulary, vocabulary[1:] + vocabulary[:1], strict=True))
    return [[swaps[word] for word in words if swaps[word] != word] for words in transcripts]
