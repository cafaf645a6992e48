from dataclasses import replace

import numpy as np
import pytest

from brogue.corpus import read_corpus
from brogue.train.digits import Settings, mce, train_digits
from brogue.train.digits.mce import gradient_of, gradients, moved, string_loss
from brogue.train.digits.trainer import divided
from brogue.train.estimate.shard import prepare
from brogue.train.workspace import Workspace
from tests.digits.voices import RATE, strings, write_corpus

HARD, NOISY = {"noise": 0.35, "jitter": 0.3}, {"noise": 0.35, "jitter": 0.15}
SETTINGS = Settings(4, 4, epochs=0, trains_silence=True, verifies=False)
SLOPE = SETTINGS.sigmoid_slope


@pytest.fixture(scope="module")
def hard_strings(tmp_path_factory):
    """So noisy and careless that even a model trained on them gets some wrong."""
    folder = tmp_path_factory.mktemp("hard")
    return read_corpus(write_corpus(folder / "hard.jsonl", strings(100, seed=4), **HARD))


@pytest.fixture(scope="module")
def likeliest(hard_strings, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("steps"))
    return train_digits(hard_strings, workspace, settings=SETTINGS)


@pytest.fixture(scope="module")
def hard_shards(hard_strings, likeliest, tmp_path_factory):
    return prepare(hard_strings, likeliest.front_end, Workspace(tmp_path_factory.mktemp("shards")))


def test_the_loss_is_a_smooth_count_of_errors():
    assert string_loss(10.0, np.array([10.0]), SLOPE)[0] == pytest.approx(0.5)
    assert string_loss(10.0, np.array([90.0, 95.0]), SLOPE)[0] == pytest.approx(0, abs=1e-3)
    assert string_loss(90.0, np.array([10.0, 95.0]), SLOPE)[0] == pytest.approx(1, abs=1e-3)


def test_the_losses_derivatives_agree_with_finite_differences():
    costs = np.array([10.0, 9.0, 11.0, 14.0, 12.5])
    _, derivatives = string_loss(costs[0], costs[1:], SLOPE)
    for derivative, nudge in zip(derivatives, 1e-5 * np.eye(len(costs)), strict=True):
        higher, lower = (string_loss(c[0], c[1:], SLOPE)[0] for c in (costs - nudge, costs + nudge))
        assert derivative == pytest.approx((higher - lower) / 2e-5, rel=1e-4)


@pytest.mark.parametrize("kind", range(3), ids=["means", "deviations", "weights"])
def test_gradients_agree_with_finite_differences_through_the_search(likeliest, hard_shards, kind):
    loop = mce.word_loop(likeliest)
    mixtures = likeliest.mixtures

    def slope(scorer):
        return gradient_of(
            replace(likeliest, scorer=scorer), loop, SLOPE, slice(None), hard_shards[0]
        )

    analytic = gradients(mixtures, slope(mixtures).moments)
    # Random lengths, so that an error in any one parameter's gradient would show.
    direction = analytic[kind] * np.random.default_rng(0).random(analytic[kind].shape)
    direction *= 0.01 / np.abs(direction).max()

    def loss(sign):
        steps = [np.zeros_like(gradient) for gradient in analytic]
        steps[kind] = sign * direction
        return slope(moved(mixtures, *steps)).loss

    predicted = (analytic[kind] * direction).sum()
    assert predicted > 0
    assert (loss(1) - loss(-1)) / 2 == pytest.approx(predicted, rel=0.05)


def errors(model, utterances):
    loop = mce.word_loop(model)
    found = (model.search(loop, model.front_end(one.samples(RATE))).finish() for one in utterances)
    return sum(paths[0].words != one.words for paths, one in zip(found, utterances, strict=True))


def test_it_cuts_errors_on_strings_that_it_has_not_heard(tmp_path):
    heard, unheard = (
        read_corpus(
            write_corpus(tmp_path / f"{seed}.jsonl", strings(100, seed=seed), seed, **NOISY)
        )
        for seed in (4, 5)
    )
    before, after = (
        errors(train_digits(heard, Workspace(tmp_path), settings=settings), unheard)
        for settings in (SETTINGS, replace(SETTINGS, epochs=3))
    )
    assert after < 0.85 * before


def test_held_out_strings_stop_a_descent_that_does_harm(likeliest, hard_shards, tmp_path):
    def trained(held_out, folder):
        settings = replace(SETTINGS, epochs=3, step=-SETTINGS.step)  # uphill
        return mce.train_by_mce(likeliest, hard_shards[2:], held_out, settings, Workspace(folder))

    assert trained(hard_shards[:2], tmp_path) is likeliest
    assert len(list(tmp_path.glob("descent-*"))) == mce.PATIENCE
    unchecked, loop = trained([], tmp_path / "unchecked"), mce.word_loop(likeliest)
    before, after = (
        mce.risk_of(one, loop, SLOPE, hard_shards[1])[0] for one in (likeliest, unchecked)
    )
    assert after > before


def test_the_risk_counts_the_wrong_strings(likeliest, hard_strings, hard_shards):
    loop = mce.word_loop(likeliest)
    counted = sum(mce.risk_of(likeliest, loop, SLOPE, shard)[0] for shard in hard_shards)
    assert counted == errors(likeliest, hard_strings) > 0


def test_no_held_out_speaker_steers_the_descent(hard_strings, hard_shards):
    rows = [replace(one, speaker=str(number % 10)) for number, one in enumerate(hard_strings)]
    speakers = {one.origin: one.speaker for one in rows}
    taught, held = (
        [speakers[o] for s in side for row, o in enumerate(s.origins) if row not in s.left_out]
        for side in divided(hard_shards, rows, 0.2)
    )
    assert (len(taught), len(held)) == (80, 20)
    assert set(taught).isdisjoint(held)


def test_a_move_can_be_read_back_and_halved(likeliest):
    start = likeliest.mixtures
    end = replace(start, means=start.means + 2, variances=start.variances * 4)
    half = moved(start, *(one / 2 for one in mce.move_between(start, end)))
    assert half.means == pytest.approx(start.means + 1, abs=1e-4)
    assert half.variances == pytest.approx(start.variances * 2, rel=1e-4)


@pytest.mark.parametrize(("silence", "share"), [(True, 0.7), (False, 0.9)])
def test_descent_fits_its_strings_and_moves_silence_only_if_asked(
    likeliest, hard_strings, hard_shards, tmp_path, monkeypatch, silence, share
):
    monkeypatch.setattr(mce, "GROUP_SHARDS", 2)  # as a large corpus is taken in groups
    settings = Settings(epochs=3, trains_silence=silence)
    trained = mce.train_by_mce(likeliest, hard_shards, [], settings, Workspace(tmp_path))
    assert errors(trained, hard_strings) < share * errors(likeliest, hard_strings)
    is_silence = likeliest.mixtures.owners == 0
    for name in ("means", "variances", "weights"):
        after, before = getattr(trained.mixtures, name), getattr(likeliest.mixtures, name)
        assert not np.allclose(after, before)
        assert np.allclose(after[is_silence], before[is_silence], rtol=1e-4) != silence
