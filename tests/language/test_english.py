import pytest

from brogue.language.english import ENGLISH


@pytest.mark.parametrize(
    ("text", "digits"),
    [
        ("double five oh", "550"),
        ("eight hundred twenty three forty", "8002340"),
        ("call two hundred and five o naught and ask", "20500"),
        ("twenty zero twelve", "20012"),
        ("treble nought um triple one", "000111"),
        ("double um two", "2"),
        ("to for won", ""),
        ("", ""),
    ],
)
def test_the_digits_in_a_transcript(text, digits):
    assert ENGLISH.digits_of(text.split()) == digits


def test_language_tags():
    tags = ["en", "en-GB", "EN_us", "de-DE", "enm", ""]
    assert list(filter(ENGLISH.has_tag, tags)) == tags[:3]
