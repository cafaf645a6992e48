import pkgutil
import re
from random import Random

import numpy as np
import pytest

import recipes
from brogue.lexicon.cmudict import stressed_pronunciations
from recipes import calls, prompts


@pytest.mark.parametrize("kind", prompts.KINDS)
def test_every_prompt_can_be_said(kind):
    texts = (prompts.KINDS[kind][0](Random(seed)).text for seed in range(100))
    assert all(map(stressed_pronunciations, set(re.findall("[a-z']+", " ".join(texts)))))


@pytest.mark.parametrize("name", [module.name for module in pkgutil.iter_modules(recipes.__path__)])
def test_every_recipe_imports(name):
    # Only a missing extra may skip it. A name that has gone is an ImportError, and fails.
    pytest.importorskip(f"recipes.{name}", exc_type=ModuleNotFoundError)


@pytest.mark.parametrize(
    ("change", "length"),
    [
        (lambda tone: calls.stretch(tone, 1.5), 1.5),
        (lambda tone: calls.drift(tone, np.random.default_rng(0)), 1.0),
    ],
    ids=["stretch", "drift"],
)
def test_a_changed_voice_keeps_its_pitch(change, length):
    tone = np.sin(2 * np.pi * 440 * np.arange(16000) / 8000).astype(np.float32)
    changed = change(tone)
    assert len(changed) == pytest.approx(length * len(tone), rel=0.04)
    power, hertz = np.abs(np.fft.rfft(changed)) ** 2, np.fft.rfftfreq(len(changed), 1 / 8000)
    assert power[abs(hertz - 440) < 10].sum() > 0.98 * power.sum()
