import pkgutil
import re
from random import Random

import pytest

import recipes
from brogue.lexicon.cmudict import stressed_pronunciations
from recipes import prompts


@pytest.mark.parametrize("kind", prompts.KINDS)
def test_every_prompt_can_be_said(kind):
    texts = (prompts.KINDS[kind][0](Random(seed)).text for seed in range(100))
    assert all(map(stressed_pronunciations, set(re.findall("[a-z']+", " ".join(texts)))))


@pytest.mark.parametrize("name", [module.name for module in pkgutil.iter_modules(recipes.__path__)])
def test_every_recipe_imports(name):
    # Only a missing extra may skip it. A name that has gone is an ImportError, and fails.
    pytest.importorskip(f"recipes.{name}", exc_type=ModuleNotFoundError)
