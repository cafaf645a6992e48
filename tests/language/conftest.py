import pytest

from brogue.language.english import ENGLISH
from brogue.language.grammar import load_grammar


@pytest.fixture
def save(tmp_path):
    """Write a file in the test's folder."""

    def save(name, text):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return save


@pytest.fixture
def abnf(save):
    """Load rules in ABNF, whose root is `main`."""

    def abnf(rules, name="main.abnf"):
        return load_grammar(save(name, f"#ABNF 1.0; root $main;\n{rules}"), ENGLISH.lexicon)

    return abnf
