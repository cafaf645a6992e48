"""Maximum likelihood training of head-body-tail models, from a flat start."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np

from brogue.acoustic.features.lpc import CEPSTRA, LpcCepstra, PerceptualCepstra
from brogue.acoustic.hmm.context import SILENCE
from brogue.acoustic.hmm.durations import Durations
from brogue.acoustic.mixtures import Mixtures
from brogue.errors import BrogueError, some
from brogue.model import Model
from brogue.train.digits import units
from brogue.train.digits.front_end import fit_projection, projected
from brogue.train.digits.settings import Settings
from brogue.train.estimate.alignment import align_evenly
from brogue.train.estimate.shard import Shard, gather, realign
from brogue.train.estimate.stats import Stats, accumulate
from brogue.train.estimate.update import estimate_durations, reestimate, split
from brogue.train.estimate.verification import verified
from brogue.train.workspace import Workspace
from brogue.util.parallel import total
from brogue.util.ragged import members, offsets_of

MIXTURE_STEP = 4
SILENCE_GAUSSIANS = 32
# Each round aligns, grows the words' mixtures towards this size, and re-estimates them.
ROUNDS = {"flat": (1, 1, 1, 2), "words": (2, 4, 8, 16), "verified": (64,)}
PASSES = 3  # of re-estimation for each alignment
PRIOR_FRAMES = 5.0  # keeps a Gaussian with little data from collapsing onto it
CONTEXT_PRIOR_FRAMES = 20.0
QUIET = 0.65  # of the way down from a recording's peak to its background, in decibels


def train_by_likelihood(
    corpus: Sequence[Shard], front_end: LpcCepstra, settings: Settings, workspace: Workspace
) -> tuple[Model, Sequence[Shard]]:
    """The model, and the corpus in the features that the model ends up with."""

    def rounds(stage: str, model: Model, corpus: Sequence[Shard]) -> Model:
        for number, size in enumerate(ROUNDS[stage]):
            model = workspace.step(
                f"{stage}-{number}", partial(_round, model, corpus, settings, size)
            )
        return model

    model = workspace.step("flat", partial(_flat_start, corpus, front_end, settings))
    model = rounds("flat", model, corpus)
    if isinstance(front_end, PerceptualCepstra):
        model = workspace.step("projection", partial(_project, model, front_end, corpus))
        corpus = projected(corpus, cast(PerceptualCepstra, model.front_end))
    model = rounds("words", model, corpus)
    if settings.verifies:
        corpus = verified(model, corpus, workspace)  # no earlier model is good enough to say
    model = rounds("verified", model, corpus)
    if settings.context_examples is not None:
        adding = partial(_add_contexts, model, corpus, settings.context_examples)
        model = workspace.step(f"contexts-{settings.context_examples}", adding)
    return model, corpus


def refitted(model: Model, corpus: Sequence[Shard]) -> Model:
    """The same Gaussians, estimated from this corpus.

    A context is too rare to train alone. Its frames also train the state that other contexts back
    off to, and its own state is adapted from that one (MAP).
    """
    corpus, mixtures = realign(model, corpus), model.mixtures
    backoff, states = units.backoff_states(model.tree), np.arange(mixtures.state_count)
    _, originals = members(mixtures.offsets, backoff)
    for _ in range(PASSES):
        stats = gather(mixtures, corpus)
        pooled = np.zeros_like(stats.moments)
        np.add.at(pooled, originals, stats.moments)
        general = reestimate(mixtures, replace(stats, moments=pooled), PRIOR_FRAMES).select(backoff)
        both = Mixtures.joined([general, reestimate(general, stats, CONTEXT_PRIOR_FRAMES)])
        mixtures = both.select(states + len(states) * (backoff != states))
    return replace(model, scorer=mixtures)


def mixture_sizes(model: Model, occupancy: np.ndarray, settings: Settings) -> np.ndarray:
    """As many Gaussians as each state's frames can support, in multiples of four."""
    parts = units.state_parts(model.tree)
    most = np.where(parts == "body", settings.body_gaussians, settings.edge_gaussians)
    steps = np.minimum(occupancy / settings.frames_per_gaussian, most) // MIXTURE_STEP
    sizes = MIXTURE_STEP * np.maximum(steps, 1).astype(int)
    return np.where(parts == SILENCE, SILENCE_GAUSSIANS, sizes)


def _flat_start(corpus: Sequence[Shard], front_end: LpcCepstra, settings: Settings) -> Model:
    vocabulary = {word for shard in corpus for words in shard.transcripts for word in words}
    lexicon, tree = units.word_units(vocabulary, settings.states)
    flat = Mixtures.flat(tree.state_count, front_end.dimension)
    durations = Durations.neutral(tree.state_count)
    model = Model(front_end, tree, durations, flat, lexicon, settings.decoder_options)
    stats = total(partial(_even_stats, model), corpus)
    if unheard := units.words_of_states(tree, np.flatnonzero(stats.state_occupancy == 0)):
        raise BrogueError(
            f"every recording of {some(unheard)} is silent or too short to be aligned with its "
            "words: check the audio and the transcripts"
        )
    return replace(model, scorer=reestimate(flat, stats), durations=estimate_durations(stats))


def _even_stats(model: Model, shard: Shard) -> Stats:
    """Quiet frames go to silence, so that long pauses do not throw the even sharing off."""
    features = shard.features
    loud = np.concatenate([_loud(rows[:, CEPSTRA]) for rows in features])
    lengths = np.diff(offsets_of(loud)[features.offsets])
    speech = align_evenly(model, lengths, shard.transcripts)
    pauses = align_evenly(model, np.array([np.count_nonzero(~loud)]), [()])
    stats = accumulate(model.mixtures, features.values[loud], speech)
    return stats + accumulate(model.mixtures, features.values[~loud], pauses)


def _loud(energy: np.ndarray) -> np.ndarray:
    background, peak = np.percentile(energy, [10, 100]) if len(energy) else (0, 0)
    return energy > peak - QUIET * (peak - background)


def _project(model: Model, front_end: PerceptualCepstra, corpus: Sequence[Shard]) -> Model:
    """Start again from one Gaussian a state, in the features that part these states best."""
    corpus, states = realign(model, corpus), model.tree.state_count
    front_end = replace(front_end, projection=fit_projection(corpus, states))
    flat = Mixtures.flat(states, front_end.dimension)
    mixtures = reestimate(flat, gather(flat, projected(corpus, front_end)))
    return replace(model, front_end=front_end, scorer=mixtures)


def _add_contexts(model: Model, corpus: Sequence[Shard], min_examples: int) -> Model:
    counts = total(partial(units.count_neighbours, model.tree), realign(model, corpus))
    grown = units.with_contexts(model, [pair for pair, n in counts.items() if n >= min_examples])
    return refitted(grown, corpus)


def _round(model: Model, corpus: Sequence[Shard], settings: Settings, size: int) -> Model:
    corpus = realign(model, corpus)
    mixtures = model.mixtures
    limits = np.where(units.state_parts(model.tree) == SILENCE, 4 * size, size)
    for number in range(PASSES):
        stats = gather(mixtures, corpus)
        mixtures = reestimate(mixtures, stats, PRIOR_FRAMES)
        if number == 0:
            sizes = mixture_sizes(model, stats.state_occupancy, settings)
            mixtures = split(mixtures, np.minimum(sizes, limits))
    shaped = estimate_durations(stats, shaped=size > MIXTURE_STEP)
    return replace(model, scorer=mixtures, durations=shaped)
