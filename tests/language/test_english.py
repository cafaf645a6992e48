import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brogue import BrogueError
from brogue.language.english import ENGLISH
from brogue.language.expansion import Rules
from brogue.language.layout import lay_out
from brogue.language.transducer import END
from tests.language.speaker import value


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


@pytest.mark.parametrize(
    ("text", "ways"),
    [
        ("Room 21", "room twenty one, room two one"),
        ("305", "three oh five, three hundred and five, three zero five"),
        ("0207 946", "oh two zero seven nine four six, oh two oh seven nine forty six"),
        ("4400", "double four double oh, forty four hundred, four thousand four hundred"),
        ("1984", "nineteen eighty four"),
        ("the 1980s", "the nineteen eighties"),
        ("2,50,000", "two lakh fifty thousand, two hundred and fifty thousand"),
        ("3rd or 22nd", "third or twenty second"),
        ("$5", "five dollars, five bucks"),
        ("£1.50", "one pound fifty, a pound and fifty pence, one fifty"),
        ("$0.99", "ninety nine cents"),
        ("$2.5m", "two point five million dollars"),
        ("9:30", "nine thirty, half past nine"),
        ("8:45 p.m.", "eight forty five p m, quarter to nine in the evening"),
        ("12pm", "twelve p m, noon"),
        ("14:00", "fourteen hundred, two o'clock"),
        ("-0.5", "minus point five, negative zero point five"),
        ("2.4.10", "two point four point ten"),
        ("15%", "fifteen percent, fifteen per cent"),
        ("1 1/2", "one and a half"),
        ("24/7", "twenty four seven"),
        ("9-5", "nine to five, nine five"),
        ("4x4", "four by four"),
        ("5kg", "five kilos, five k g"),
        ("A1", "a one"),
        ("mp3", "m p three"),
        ("Gate Z9", "gate zed nine"),
        ("C#", "c sharp"),
        ("C++", "c plus plus"),
        ("Disney+", "disney plus"),
        ("Booking.com", "booking dot com"),
        ("AT&T", "a t and t"),
        ("HSBC", "h s b c"),
        ("jo@example.org", "jo at example dot org"),
        ("#1", "number one"),
        ("St. John's, U.S.", "st john's u s"),
        ("Zoë O’Brien", "zoë o'brien"),
    ],
)
def test_written_text_is_said_every_usual_way(text, ways):
    said = laid_out(text)
    assert [way for way in ways.split(",") if END not in said.read(way.split())] == []


@pytest.mark.parametrize(
    ("text", "other"),
    [("C#", "c"), ("Disney+", "disney"), ("21", "twelve"), ("-5", "five"), ("1.5", "one five")],
)
def test_what_tells_two_phrases_apart_must_be_said(text, other):
    assert END not in laid_out(text).read(other.split())


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("0123456789 .,:/-$%#+&'aAmpstZ٣½", max_size=12))
def test_any_text_is_said_or_refused(text):
    try:
        assert laid_out(text).arcs
    except BrogueError as error:
        assert "cannot tell how to say" in str(error)


def laid_out(text):
    return lay_out(Rules(ENGLISH.said(text)), ENGLISH.lexicon.__contains__)


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("yes that's right", "true"),
        ("absolutely", "true"),
        ("of course not", "false"),
        ("no i don't", "false"),
        ("i don't think so", "false"),
        ("i don't know", None),
        ("i don't no", None),
        ("um i do not know", None),
        ("i'm not sure", None),
        ("no idea", None),
    ],
)
def test_not_knowing_is_neither_yes_nor_no(said, expected):
    assert value("boolean", said) == expected
