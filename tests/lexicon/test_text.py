import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brogue import BrogueError
from brogue.lexicon.text import words_of


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("“Don’t,” she said—'Twenty-Three'!", "don't she said twenty three"),
        ("0207", "zero two zero seven"),
        ("(02) 7-9", "zero two seven nine"),
        ("press 1", "press one"),
        ("Cafe\u0301 so\u00adft", "café soft"),
        ("नमस्ते, दुनिया।", "नमस्ते दुनिया"),
        ("...", ""),
    ],
)
def test_text_becomes_spoken_words(text, words):
    assert words_of(text) == words.split()


@pytest.mark.parametrize("numeral", ["3.5", "1,000", "9:30", "$5", "5%", "-5", "2nd", "1984", "½"])
def test_a_numeral_with_several_readings_is_refused_by_name(numeral):
    with pytest.raises(BrogueError, match="cannot tell how to say") as refusal:
        words_of(f"about {numeral}")
    assert numeral in str(refusal.value)


@given(st.text())
def test_any_text_gives_words_without_spaces_or_an_error(text):
    with contextlib.suppress(BrogueError):
        words = words_of(text)
        assert " ".join(words).split() == words
