import numpy as np
import pytest

from brogue.acoustic.mixtures import Mixtures
from brogue.train.estimate.smoothing import smoothed


def test_a_variance_from_few_frames_is_widened_and_one_from_many_is_kept():
    weights, variances = np.array([0.9995, 0.0005, 1]), np.array([[1], [0.01], [4]])
    mixtures = Mixtures(np.array([0, 2, 3]), weights, np.arange(3.0)[:, None], variances)
    found = smoothed(mixtures, np.array([10_000, 10_000]))
    assert found.variances[[0, 2], 0] == pytest.approx([1, 4], abs=0.01)
    assert 0.8 < found.variances[1, 0] < 1.5
    assert np.array_equal(found.means, mixtures.means)


def test_it_makes_new_data_likelier():
    rng, states = np.random.default_rng(0), 50
    few, new = rng.normal(size=(8, states, 10)), rng.normal(size=(500, 10))
    mixtures = Mixtures.single(few.mean(axis=0), few.var(axis=0))
    assert smoothed(mixtures, np.full(states, 8)).score(new).mean() > mixtures.score(new).mean() + 1
