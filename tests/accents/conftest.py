import pytest

from tests.accents.corpus import write_accents


@pytest.fixture(scope="session")
def accented_manifest(tmp_path_factory):
    return write_accents(tmp_path_factory.mktemp("accents") / "train.jsonl", 24)
