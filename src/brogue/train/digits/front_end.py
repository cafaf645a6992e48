"""What a front end learns from the corpus: its usual cepstra first, and later a projection."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from brogue.acoustic.features.base import spliced
from brogue.acoustic.features.lpc import (
    CEPSTRA,
    LpcCepstra,
    PerceptualCepstra,
    speech_weights,
)
from brogue.corpus import Utterance
from brogue.train.checks import check_sample_rate
from brogue.train.digits.settings import Settings
from brogue.train.estimate.projection import Scatter, lda, mllt
from brogue.train.estimate.shard import Shard, split_corpus
from brogue.train.workspace import Workspace, identity
from brogue.util.parallel import each, total
from brogue.util.ragged import Ragged

SAMPLE_UTTERANCES = 400  # plenty to estimate two dozen numbers from


def fit_front_end(
    utterances: Sequence[Utterance], sample_rate: int, settings: Settings, workspace: Workspace
) -> LpcCepstra:
    """A front end that knows the usual cepstra of this speech."""
    check_sample_rate(sample_rate)
    spoken = [utterance for utterance in utterances if utterance.words]
    sample = spoken[:: len(spoken) // SAMPLE_UTTERANCES + 1]
    front_end = (PerceptualCepstra if settings.perceptual else LpcCepstra)(
        sample_rate, stride=settings.stride, subtracts_mean=settings.subtracts_mean
    )
    summing = partial(total, partial(_speech_sums, front_end), split_corpus(sample))
    sums, spread, frames = workspace.inside(identity(sample), front_end).step("usual", summing)
    mean, variance = np.stack([sums, spread + 1e-3]) / np.maximum(frames, 1)
    if isinstance(front_end, PerceptualCepstra):
        front_end = replace(front_end, usual_variance=tuple(variance.tolist()))
    return replace(front_end, usual_mean=tuple(mean.tolist()))


def fit_projection(corpus: Sequence[Shard], states: int) -> np.ndarray:
    """LDA and then MLLT, for the words' states in a corpus that is aligned and not projected."""
    directions = lda(total(partial(_scatter, states, None), corpus), LpcCepstra.dimension)
    rotation = mllt(total(partial(_scatter, states, directions.astype(np.float32)), corpus))
    return (directions @ rotation).astype(np.float32)


def projected(corpus: Sequence[Shard], front_end: PerceptualCepstra) -> list[Shard]:
    """The shards with this front end's features, made without reading the audio again."""
    return list(each(partial(_projected, front_end), corpus))


def _speech_sums(front_end: LpcCepstra, part: list[Utterance]) -> np.ndarray:
    """Over speech frames: the cepstra, their squares about each recording's mean, and a count."""
    sums = np.zeros((3, CEPSTRA))
    for utterance in part:
        static = front_end.static(utterance.samples(front_end.sample_rate))
        weights, cepstra = speech_weights(static).astype(np.float64), static[:, :CEPSTRA]
        centred = cepstra - weights @ cepstra / max(weights.sum(), 1)
        sums += weights @ np.stack([cepstra, centred**2, np.ones_like(cepstra)])
    return sums


def _statics(shard: Shard) -> list[np.ndarray]:
    return [rows[:, : CEPSTRA + 1] for rows in shard.features]


def _scatter(states: int, directions: np.ndarray | None, shard: Shard) -> Scatter:
    frames = np.concatenate([spliced(one) for one in _statics(shard)])
    # Silence would outweigh all the words, and it is easy to tell from them.
    classes = np.where(shard.aligned.states == 0, -1, shard.aligned.states)
    if directions is None:
        return Scatter.of(frames, classes, states, pooled=True)
    return Scatter.of(frames @ directions, classes, states, pooled=False)


def _projected(front_end: PerceptualCepstra, shard: Shard) -> Shard:
    workspace = shard.workspace.inside(front_end)
    workspace.rows("features", lambda: Ragged.from_rows([*map(front_end.project, _statics(shard))]))
    return replace(shard, workspace=workspace)
