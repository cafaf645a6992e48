import json
from importlib.metadata import version

from brogue.model import load_model
from brogue.studies.accents.ensemble import Ensemble
from tests.fixtures.commands import invoke


def test_the_default_model_is_a_network_that_knows_english():
    lines = invoke("info").stdout.splitlines()
    assert {"sample rate: 8000", "scorer: neural network", "words: any English word"} <= set(lines)


def test_a_word_model_lists_its_words_and_size():
    facts = json.loads(invoke("info", "gmm", "--json").stdout)
    assert "seven" in facts["words"]
    assert facts["scorer"] == f"{len(load_model('gmm').mixtures.weights)} Gaussians"


def test_a_model_for_each_accent_describes_each(tmp_path):
    Ensemble(dict.fromkeys(["uk", "us"], load_model("gmm"))).save(tmp_path / "both")
    assert list(json.loads(invoke("info", tmp_path / "both", "--json").stdout)["accents"]) == [
        "uk",
        "us",
    ]


def test_the_version():
    assert invoke("--version").stdout == f"brogue {version('brogue')}\n"
