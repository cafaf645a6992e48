import pytest

from brogue.corpus import read_corpus
from brogue.train.digits import Settings, train_digits
from brogue.train.workspace import Workspace
from tests.digits.voices import DIGITS, strings, write_corpus


@pytest.fixture(scope="session")
def toy_manifest(tmp_path_factory):
    transcripts = strings(70, (*DIGITS, "oh")) + [["double", digit] for digit in DIGITS] * 2
    return write_corpus(tmp_path_factory.mktemp("toy") / "train.jsonl", [*transcripts, []])


@pytest.fixture(scope="session")
def toy_model(toy_manifest, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("steps"))
    return train_digits(read_corpus(toy_manifest), workspace, settings=Settings(epochs=1))
