import pkgutil
from random import Random

import pytest

import recipes
from brogue.lexicon.numbers import DIGIT_WORDS
from recipes import prompts


def test_codes_are_made_of_letters_and_digits():
    codes = [prompts.code(Random(seed)).replace(",", "").split() for seed in range(300)]
    assert {word for code in codes for word in code} == {
        *prompts.NATO,
        *prompts.LETTERS,
        *DIGIT_WORDS,
    }


@pytest.mark.parametrize("name", [module.name for module in pkgutil.iter_modules(recipes.__path__)])
def test_every_recipe_imports(name):
    # Only a missing extra may skip it. A name that has gone is an ImportError, and fails.
    pytest.importorskip(f"recipes.{name}", exc_type=ModuleNotFoundError)
