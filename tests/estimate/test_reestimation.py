import numpy as np
import pytest
from scipy import special, stats

from brogue.acoustic.mixtures import Mixtures
from brogue.train.estimate.alignment import Alignment
from brogue.train.estimate.stats import accumulate, mean_coefficients
from brogue.train.estimate.update import estimate_durations, reestimate, split
from brogue.util.ragged import Ragged


def in_state_zero(frames):
    visits = Ragged.from_rows([np.zeros(len(frames), np.int32)])
    return Alignment(visits, np.array(frames), np.ones(len(frames), bool), np.array([sum(frames)]))


def two_clusters(count=4000):
    rng = np.random.default_rng(0)
    return np.where(
        rng.random((count, 1)) < 0.25, rng.normal(-4, 0.5, (count, 2)), rng.normal(3, 1, (count, 2))
    ).astype(np.float32)


START = split(Mixtures.single(np.zeros((1, 2)), np.full((1, 2), 9.0)), np.array([2]))


def posteriors(data):
    densities = stats.norm.logpdf(data[:, None], START.means, np.sqrt(START.variances)).sum(axis=2)
    return special.softmax(densities + np.log(START.weights), axis=1)


def test_coefficients_are_averaged_by_the_posteriors_in_each_frames_state():
    data, both = two_clusters(50), Mixtures.joined([Mixtures.flat(1, 2), START])
    found = mean_coefficients(both, data, np.arange(50) % 2)
    assert found[1::2] == pytest.approx(posteriors(data[1::2]) @ START.coefficients, abs=1e-4)
    assert found[::2] == pytest.approx(np.tile(both.coefficients[0], (25, 1)))


def test_one_pass_is_the_textbook_em_step():
    data = two_clusters()
    shares = posteriors(data)
    means = shares.T @ data / shares.sum(axis=0)[:, None]
    variances = shares.T @ data**2 / shares.sum(axis=0)[:, None] - means**2

    found = reestimate(START, accumulate(START, data, in_state_zero([len(data)])), 1e-9)
    assert found.weights == pytest.approx(shares.mean(axis=0), abs=1e-4)
    assert found.means == pytest.approx(means, abs=1e-3)
    assert found.variances == pytest.approx(variances, abs=1e-3)


def test_passes_raise_the_likelihood_and_find_the_clusters():
    data, mixtures, likelihoods = two_clusters(), START, []
    for _ in range(40):
        counts = accumulate(mixtures, data, in_state_zero([len(data)]))
        likelihoods.append(counts.log_likelihood)
        mixtures = reestimate(mixtures, counts, 1e-9)
    assert (np.diff(likelihoods) > -0.1).all()
    order = mixtures.means[:, 0].argsort()
    assert mixtures.means[order, 0] == pytest.approx([-4, 3], abs=0.1)
    assert mixtures.weights[order] == pytest.approx([0.25, 0.75], abs=0.02)


def test_statistics_of_parts_add_up_to_those_of_the_whole():
    data = two_clusters(100)
    whole = accumulate(START, data, in_state_zero([30, 70]))
    parts = accumulate(START, data[:30], in_state_zero([30]))
    parts += accumulate(START, data[30:], in_state_zero([70]))
    assert parts.moments == pytest.approx(whole.moments)
    assert np.array_equal(parts.stays, whole.stays)
    assert whole.state_occupancy == [100]


def test_a_prior_as_heavy_as_the_data_moves_the_mean_half_way():
    prior = Mixtures.single(np.zeros((1, 1)), np.ones((1, 1)))
    counts = accumulate(prior, np.full((10, 1), 2, np.float32), in_state_zero([10]))
    adapted = reestimate(prior, counts, prior_frames=10)
    assert (adapted.means[0, 0], adapted.variances[0, 0]) == pytest.approx((1, 1.5))


def test_shaped_durations_favour_the_length_that_was_seen():
    counts = accumulate(START, two_clusters(4000), in_state_zero([4] * 1000))
    assert np.exp(-estimate_durations(counts).leave[0, 0]) == pytest.approx(1 / 4, abs=0.01)
    leaving = np.exp(-estimate_durations(counts, shaped=True).leave[0, :4])
    assert leaving == pytest.approx([0, 0, 0, 1], abs=0.02)


def test_splitting_keeps_each_states_weight_and_mean():
    grown = split(Mixtures.single(np.eye(3), np.ones((3, 3))), np.array([1, 4, 7]))
    assert list(grown.sizes) == [1, 4, 7]
    weighted = np.add.reduceat(grown.weights[:, None] * grown.means, grown.offsets[:-1])
    assert weighted == pytest.approx(np.eye(3), abs=1e-6)
