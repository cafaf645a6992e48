from dataclasses import replace

import numpy as np
import pytest

from brogue import Recognizer
from brogue.corpus import read_corpus
from brogue.language.automaton import WordAutomaton
from brogue.train.digits import Settings, mce, train_digits
from brogue.train.digits.mce import gradient_of, gradients, moved, string_loss
from brogue.train.estimate.shard import prepare
from brogue.train.workspace import Workspace
from tests.digits.voices import RATE, strings, write_corpus

HARD = {"noise": 0.35, "jitter": 0.3}


@pytest.fixture(scope="module")
def hard_strings(tmp_path_factory):
    """So noisy and careless that even a model trained on them gets some wrong."""
    folder = tmp_path_factory.mktemp("hard")
    return read_corpus(write_corpus(folder / "hard.jsonl", strings(100, seed=4), **HARD))


@pytest.fixture(scope="module")
def likeliest(hard_strings, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("steps"))
    return train_digits(hard_strings, workspace, settings=Settings(4, 4, epochs=0))


@pytest.fixture(scope="module")
def hard_shards(hard_strings, likeliest, tmp_path_factory):
    return prepare(hard_strings, likeliest.front_end, Workspace(tmp_path_factory.mktemp("shards")))


def test_the_loss_is_a_smooth_count_of_errors():
    assert string_loss(10.0, np.array([10.0]))[0] == pytest.approx(0.5)
    assert string_loss(10.0, np.array([90.0, 95.0]))[0] == pytest.approx(0, abs=1e-3)
    assert string_loss(90.0, np.array([10.0, 95.0]))[0] == pytest.approx(1, abs=1e-3)


def test_the_losses_derivatives_agree_with_finite_differences():
    costs = np.array([10.0, 9.0, 11.0, 14.0, 12.5])
    _, derivatives = string_loss(costs[0], costs[1:])
    for derivative, nudge in zip(derivatives, 1e-5 * np.eye(len(costs)), strict=True):
        higher, lower = (string_loss(c[0], c[1:])[0] for c in (costs - nudge, costs + nudge))
        assert derivative == pytest.approx((higher - lower) / 2e-5, rel=1e-4)


@pytest.mark.parametrize("kind", range(3), ids=["means", "deviations", "weights"])
def test_gradients_agree_with_finite_differences_through_the_search(likeliest, hard_shards, kind):
    loop = likeliest.compile(WordAutomaton.loop(list(likeliest.lexicon.entries)))
    mixtures = likeliest.mixtures

    def slope(scorer):
        return gradient_of(replace(likeliest, scorer=scorer), loop, slice(None), hard_shards[0])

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


@pytest.mark.parametrize(("silence", "share"), [(True, 0.7), (False, 0.9)])
def test_descent_mends_errors_and_moves_silence_only_if_asked(
    likeliest, hard_strings, hard_shards, tmp_path, monkeypatch, silence, share
):
    def errors(model):
        recognizer = Recognizer(model, threshold=0)
        heard = (recognizer.recognize(one.samples(RATE), RATE).text for one in hard_strings)
        return sum(
            text != " ".join(one.words) for text, one in zip(heard, hard_strings, strict=True)
        )

    monkeypatch.setattr(mce, "GROUP_SHARDS", 2)  # as a large corpus is taken in groups
    settings = Settings(epochs=3, trains_silence=silence)
    trained = mce.train_by_mce(likeliest, hard_shards, settings, Workspace(tmp_path))
    assert errors(trained) < share * errors(likeliest)
    is_silence = likeliest.mixtures.owners == 0
    for name in ("means", "variances", "weights"):
        after, before = getattr(trained.mixtures, name), getattr(likeliest.mixtures, name)
        assert not np.allclose(after, before)
        assert np.allclose(after[is_silence], before[is_silence], rtol=1e-4) != silence
