"""Grammar features that change what the search hears."""

from pathlib import Path

from brogue import Recognizer

SPEECH = Path(__file__).parents[1] / "fixtures" / "speech"


def test_garbage_takes_any_speech_around_a_slot(save):
    rules = "$m = $GARBAGE (agent | sales) {out.to = meta.current().text;} $GARBAGE;"
    recognizer = Recognizer(grammar=save("menu.abnf", rules))
    result = recognizer.recognize(SPEECH / "can-i-speak-to-an-agent-please.wav")
    assert (result.slots, result.text) == ({"to": "agent"}, "agent")
    assert recognizer.recognize(SPEECH / "technical-support.wav").status == "nomatch"


def test_a_lexicon_says_how_a_word_sounds(save):
    lexeme = "<lexeme><grapheme>two</grapheme><phoneme>ˈsɛvən</phoneme></lexeme>"
    save("odd.pls", f"<lexicon alphabet='ipa'>{lexeme}</lexicon>")
    recognizer = Recognizer(grammar=save("odd.abnf", "lexicon <odd.pls>; $m = two | eleven;"))
    assert recognizer.recognize(SPEECH / "seven.wav").value == "two"


def test_a_homophone_is_an_alternative(save):
    recognizer = Recognizer(grammar=save("menu.csv", "four,a\nfor,b\nFour,c\nfive,d\n"))
    result = recognizer.recognize(SPEECH / "four.wav")
    assert {result.value, *(other.value for other in result.alternatives[:2])} == {"a", "b", "c"}
