"""Every release opens the models that earlier ones wrote. These files are never rewritten."""

from pathlib import Path

import pytest

from brogue import Recognizer
from brogue.model import load_model
from brogue.util import storage

# Toy models of the language in `fixtures/tones.py`, in a folder for each format.
MODELS = Path(__file__).parent / "fixtures" / "models"
FORMATS = [f"format-{version}" for version in range(1, storage.FORMAT_VERSION + 1)]


@pytest.mark.parametrize("kind", ["words", "accents", "phones", "neural"])
@pytest.mark.parametrize("folder", FORMATS)
def test_an_old_model_still_hears(folder, kind):
    recognizer = Recognizer(MODELS / folder / f"{kind}.brogue", "words")
    assert recognizer.recognize(MODELS / "sat-oat-tia.wav").value == "sat oat tia"


@pytest.mark.parametrize("folder", FORMATS)
def test_an_old_model_keeps_what_regrows_its_tree(folder):
    assert load_model(MODELS / folder / "phones.brogue").tree_statistics is not None
