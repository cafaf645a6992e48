"""MAP, MLLR and fMLLR on cases whose answers are known."""

from dataclasses import replace

import numpy as np
import pytest

from brogue.acoustic.features.transformed import affine
from brogue.acoustic.hmm.context import SILENCE
from brogue.acoustic.hmm.durations import Durations
from brogue.acoustic.hmm.tree import ContextTree
from brogue.acoustic.mixtures import Mixtures
from brogue.adapt import mllr
from brogue.adapt.map import PRIOR_DURATION_FRAMES, adapted_durations
from brogue.train.estimate.alignment import Alignment
from brogue.train.estimate.fmllr import Fmllr
from brogue.train.estimate.stats import accumulate
from brogue.train.estimate.update import reestimate
from brogue.util.ragged import Ragged

TREE = ContextTree.without_context(dict.fromkeys([SILENCE, "a", "b", "c", "d"], 10))
UNIT = TREE.owners[:, 0]
TRANSFORM = np.array([[1.1, 0.2, 0.0, 0.5], [-0.1, 0.9, 0.1, -1.0], [0.0, 0.3, 1.2, 0.3]])


def statistics(mixtures, frames, states, durations=None):
    durations = np.ones(len(states), int) if durations is None else durations
    visits = Ragged.from_rows([np.asarray(states)])
    alignment = Alignment(visits, durations, durations > 0, np.array([len(frames)]))
    return accumulate(mixtures, np.asarray(frames, np.float32), alignment)


def drawn(mixtures, states, rng):
    noise = rng.normal(size=(len(states), mixtures.dimension))
    return mixtures.means[states] + noise * np.sqrt(mixtures.variances[states])


def regressed(prior, truth, states):
    frames = drawn(truth, states, np.random.default_rng(1))
    return mllr.transformed(prior, TREE, statistics(prior, frames, states))


@pytest.fixture
def prior():
    rng = np.random.default_rng(0)
    return Mixtures.single(rng.normal(0, 3, (50, 3)), rng.uniform(0.5, 1.5, (50, 3)))


def test_map_counts_the_prior_as_tau_frames():
    prior = Mixtures(np.array([0, 2, 3]), [0.5, 0.5, 1], [[0], [40], [7]], [[1], [1], [2]])
    frames = np.tile([[1.0], [3.0]], (15, 1))
    adapted = reestimate(prior, statistics(prior, frames, [0] * 30), 10)
    # Mean (10·0 + 30·2) / 40, and variance (10·1 + 30·5) / 40 - 1.5².
    assert adapted.means[:, 0] == pytest.approx([1.5, 40, 7])
    assert adapted.variances[:, 0] == pytest.approx([1.75, 1, 2])
    assert adapted.weights == pytest.approx([40 / 50, 10 / 50, 1])


def test_durations_move_towards_those_that_were_heard():
    mixtures, visits = Mixtures.single(np.zeros((2, 1)), np.ones((2, 1))), 5
    durations = np.full(visits, PRIOR_DURATION_FRAMES // visits)
    stats = statistics(mixtures, np.zeros((durations.sum(), 1)), [0] * visits, durations)
    leaving = np.exp(-adapted_durations(Durations.neutral(2), stats).leave[:, 0])
    assert leaving == pytest.approx([(0.5 + 1 / durations[0]) / 2, 0.5])


def test_mllr_recovers_a_transform_even_for_sounds_that_were_not_heard(prior):
    truth = replace(prior, means=affine(TRANSFORM, prior.means), variances=2 * prior.variances)
    adapted = regressed(prior, truth, np.flatnonzero((UNIT > 0) & (UNIT < 4)).repeat(3000))
    assert adapted.means[UNIT > 0] == pytest.approx(truth.means[UNIT > 0], abs=0.1)
    assert adapted.variances[UNIT > 0] == pytest.approx(truth.variances[UNIT > 0], rel=0.05)
    assert np.array_equal(adapted.means[UNIT == 0], prior.means[UNIT == 0])


def test_mllr_gives_classes_their_own_transforms(prior):
    truth = replace(prior, means=prior.means + np.array([0, 1, -1, 2, -2])[UNIT, None])
    adapted = regressed(prior, truth, np.arange(50).repeat(3000))
    assert adapted.means == pytest.approx(truth.means, abs=0.15)


def test_mllr_does_nothing_on_too_few_frames(prior):
    states = np.arange(10, 50).repeat(mllr.MIN_FRAMES // 50)
    adapted = regressed(prior, replace(prior, means=prior.means + 5), states)
    assert np.array_equal(adapted.means, prior.means)


def test_fmllr_undoes_a_transform_of_the_features(prior):
    states = np.arange(50).repeat(600)
    clean = drawn(prior, states, np.random.default_rng(1)).astype(np.float32)
    heard = affine(TRANSFORM, clean)
    found = Fmllr(prior).improved(np.eye(3, 4), heard, states)
    assert np.abs(affine(found, heard) - clean).mean() < 0.05


def test_fmllr_with_no_frames_is_the_identity(prior):
    found = Fmllr(prior).improved(np.eye(3, 4), np.ones((9, 3), np.float32), np.full(9, -1))
    assert found == pytest.approx(np.eye(3, 4), abs=1e-3)
