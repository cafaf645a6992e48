import numpy as np
import pytest

from brogue.train.estimate.projection import Scatter, lda, mllt


def test_lda_of_two_classes_is_fishers_direction_with_unit_variance():
    rng = np.random.default_rng(0)
    classes = rng.integers(0, 2, 5000)
    frames = rng.normal(size=(5000, 4)) @ rng.normal(size=(4, 4)) + classes[:, None] * [1, 2, 0, 0]
    means = np.array([frames[classes == one].mean(axis=0) for one in (0, 1)])
    residuals = frames - means[classes]
    fisher = np.linalg.solve(np.cov(residuals.T), means[1] - means[0])

    (found,) = lda(Scatter.of(frames, classes, 2, pooled=True), 1).T
    cosine = found @ fisher / np.linalg.norm(found) / np.linalg.norm(fisher)
    assert abs(cosine) == pytest.approx(1, abs=1e-3)
    assert (residuals @ found).var() == pytest.approx(1, abs=0.05)


def test_mllt_undoes_a_mixing_of_diagonal_classes():
    rng = np.random.default_rng(0)
    classes = rng.integers(0, 6, 30_000)
    frames = (rng.normal(size=(30_000, 3)) * rng.uniform(0.3, 3, (6, 3))[classes]) @ (
        np.eye(3) + rng.normal(0, 0.5, (3, 3))
    )

    def worst_correlation(rows):
        return max(abs(np.corrcoef(rows[classes == one].T) - np.eye(3)).max() for one in range(6))

    assert worst_correlation(frames) > 0.5
    assert worst_correlation(frames @ mllt(Scatter.of(frames, classes, 6, pooled=False))) < 0.06


def test_scatter_adds_and_ignores_frames_without_a_class():
    rng = np.random.default_rng(0)
    frames, classes = rng.normal(size=(100, 3)), rng.integers(-1, 3, 100)
    parts = [Scatter.of(frames[at], classes[at], 3, pooled=False) for at in np.s_[:40, 40:]]
    whole = Scatter.of(frames[classes >= 0], classes[classes >= 0], 3, pooled=True)
    np.testing.assert_allclose((parts[0] + parts[1]).within, whole.within)
