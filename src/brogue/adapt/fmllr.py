"""Feature-space MLLR: fit one speaker's features to the model, with no transcripts."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from brogue.acoustic.features.base import FRAMES_PER_SECOND, in_blocks
from brogue.acoustic.features.transformed import Transformed, affine
from brogue.acoustic.mixtures import Mixtures, expanded
from brogue.errors import BrogueError
from brogue.model import Model
from brogue.search.graph import Graph
from brogue.train.estimate.alignment import best_path
from brogue.util.parallel import each
from brogue.util.ragged import members

MIN_FRAMES = 500  # of speech
MAX_FRAMES = 60_000  # a transform has too few numbers to gain from more
PRIOR_FRAMES = 300
ROUNDS = 2  # of recognizing and then estimating
SWEEPS = 20  # over the transform's rows
BLOCK_FRAMES = 2000


def for_speaker(model: Model, graph: Graph, recordings: Iterable[np.ndarray]) -> Model:
    """The model, for the one speaker of these samples and for nobody else.

    What is recognized stands in for transcripts, so the graph must cover the speech.
    """
    mixtures, clips = model.mixtures, list(_first_frames(map(model.front_end, recordings)))
    transform = np.eye(mixtures.dimension, mixtures.dimension + 1)
    for _ in range(ROUNDS):
        states = _speech_states(model, graph, [affine(transform, clip) for clip in clips])
        transform = estimate_transform(mixtures, np.concatenate(clips), states, transform)
    return replace(model, front_end=Transformed(model.front_end, transform))


def estimate_transform(
    mixtures: Mixtures, features: np.ndarray, states: np.ndarray, transform: np.ndarray
) -> np.ndarray:
    """Improve `transform` a row at a time, on the frames whose state is not -1."""
    features, states = features[states >= 0], states[states >= 0]
    blocks = zip(in_blocks(features, BLOCK_FRAMES), in_blocks(states, BLOCK_FRAMES), strict=True)
    grams, targets = _prior(mixtures)
    for block, block_states in blocks:
        pulls, precisions = _expectations(mixtures, affine(transform, block), block_states)
        inputs = np.column_stack([block, np.ones(len(block))])
        grams += [inputs.T @ (inputs * column[:, None]) for column in precisions.T]
        targets += pulls.T @ inputs
    return _maximised(transform.copy(), np.linalg.inv(grams), targets, len(states) + PRIOR_FRAMES)


def _first_frames(clips: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    room = MAX_FRAMES
    for clip in clips:
        yield clip[:room]
        if (room := room - len(clip)) <= 0:
            return


def _speech_states(model: Model, graph: Graph, clips: list[np.ndarray]) -> np.ndarray:
    """The recognized state of every frame, or -1 where there is no speech."""
    recognized = partial(_recognized_states, model, graph)
    states = np.concatenate([np.empty(0, int), *each(recognized, clips, label="Listening")])
    # Silence is most of a short call, and says nothing of the voice.
    states[model.tree.owners[states, 0] == 0] = -1
    if (heard := model.stride * np.count_nonzero(states >= 0)) < MIN_FRAMES:
        raise BrogueError(
            f"the recordings hold {heard / FRAMES_PER_SECOND:.1f} s of recognized speech: "
            f"give at least {MIN_FRAMES / FRAMES_PER_SECOND:g} s, and a grammar that covers it"
        )
    return states


def _recognized_states(model: Model, graph: Graph, features: np.ndarray) -> np.ndarray:
    path = best_path(model, graph, features, [model.decoder_options.beam], traces_states=True)
    return path.states if path else np.full(len(features), -1)


def _expectations(
    mixtures: Mixtures, features: np.ndarray, states: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each frame, mean / variance and 1 / variance, averaged over its state's Gaussians."""
    frame, gaussian = members(mixtures.offsets, states)
    firsts = np.searchsorted(frame, np.arange(len(states)))
    coefficients = mixtures.coefficients[gaussian]
    densities = np.einsum("ij,ij->i", coefficients, expanded(features)[frame])
    shares = np.exp(densities - np.maximum.reduceat(densities, firsts)[frame])
    shares /= np.add.reduceat(shares, firsts)[frame]
    averages = np.add.reduceat(shares[:, None] * coefficients, firsts)
    return averages[:, : mixtures.dimension], -2 * averages[:, mixtures.dimension : -1]


def _prior(mixtures: Mixtures) -> tuple[np.ndarray, np.ndarray]:
    """The statistics of a few frames drawn from the model itself, which want no transform."""
    inputs = np.column_stack([mixtures.means, np.ones(len(mixtures.means))])
    frames = PRIOR_FRAMES * mixtures.weights / mixtures.state_count
    weights = frames[:, None] / mixtures.variances
    scatter = np.pad(weights.T @ mixtures.variances, ((0, 0), (0, 1)))
    grams = [
        inputs.T @ (inputs * column[:, None]) + np.diag(diagonal)
        for column, diagonal in zip(weights.T, scatter, strict=True)
    ]
    return np.array(grams), (weights * mixtures.means).T @ inputs


def _maximised(
    transform: np.ndarray, inverse_grams: np.ndarray, targets: np.ndarray, frames: int
) -> np.ndarray:
    """Row w maximises frames · log(w · cofactors) - w G w / 2 + w · target, given the others."""
    for _ in range(SWEEPS):
        for row, (inverse, target) in enumerate(zip(inverse_grams, targets, strict=True)):
            cofactors = np.append(np.linalg.inv(transform[:, :-1])[:, row], 0)
            square, linear = cofactors @ inverse @ cofactors, cofactors @ inverse @ target
            # The positive root keeps the determinant's sign, so features are never mirrored.
            step = (np.sqrt(linear**2 + 4 * square * frames) - linear) / (2 * square)
            transform[row] = inverse @ (step * cofactors + target)
    return transform
