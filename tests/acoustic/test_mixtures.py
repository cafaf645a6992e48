import numpy as np
import pytest
from scipy import special, stats

from brogue.acoustic.mixtures import Mixtures


@pytest.fixture
def mixtures():
    rng = np.random.default_rng(0)
    weights = np.concatenate([rng.dirichlet(np.ones(size)) for size in (1, 4, 32)])
    means, variances = rng.normal(0, 1, (37, 5)), rng.uniform(0.3, 2, (37, 5))
    return Mixtures(np.array([0, 1, 5, 37]), weights, means, variances)


def test_scores_agree_with_scipy(mixtures):
    frames = np.random.default_rng(1).normal(0, 3, (700, 5)).astype(np.float32)
    densities = stats.norm.logpdf(frames[:, None], mixtures.means, np.sqrt(mixtures.variances))
    weighted = densities.sum(axis=2) + np.log(mixtures.weights)
    expected = [special.logsumexp(part, axis=1) for part in np.split(weighted, [1, 5], axis=1)]
    assert mixtures.score(frames) == pytest.approx(np.transpose(expected), abs=2e-3)


def test_scoring_some_states_gives_their_columns(mixtures):
    frames = np.random.default_rng(1).normal(0, 1, (10, 5)).astype(np.float32)
    (scores,) = mixtures.start(np.array([0, 2]))(frames, last=True)
    assert scores == pytest.approx(mixtures.score(frames)[:, [0, 2]], abs=1e-4)
