import pytest

from brogue.model import load_model
from tests.adapt.speakers import write_corpus
from tests.fixtures import tones
from tests.fixtures.commands import invoke


@pytest.fixture(scope="session")
def accented(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("accented"), speakers=8, clips=6)


@pytest.fixture(scope="session")
def other_accented(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("other-accented"), speakers=5, clips=3)


@pytest.fixture(scope="session")
def respelled(tmp_path_factory):
    """Native sounds, with one added, one dropped and one substituted."""
    folder = tmp_path_factory.mktemp("respelled")
    return write_corpus(folder, speakers=8, clips=5, toss="tosa", tia="ti", sto="sta")


@pytest.fixture(scope="session")
def other_native(tmp_path_factory):
    return tones.write_corpus(tmp_path_factory.mktemp("other-native"), clips=15, seed=7)


@pytest.fixture(scope="session")
def native(tone_model):
    return load_model(tone_model)


@pytest.fixture(scope="session")
def specialized(tone_model, accented, tmp_path_factory):
    out = tmp_path_factory.mktemp("specialized") / "pdts.brogue"
    invoke("adapt", accented, "--model", tone_model, "--method", "pdts", "--out", out)
    return out
