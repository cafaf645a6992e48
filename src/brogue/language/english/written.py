"""How written text is said."""

from brogue.errors import BrogueError
from brogue.language.expansion import Expansion, GrammarError, Phrase, one_of, series
from brogue.lexicon.text import words_of


def said(text: str, line: int = 0) -> Expansion:
    try:
        words = tuple(words_of(text.replace("&", " and ")))
    except BrogueError as error:
        raise GrammarError(str(error), line) from error
    if "0" not in text:
        return Phrase(words, line=line)
    return series(*(one_of("zero, oh") if w == "zero" else Phrase((w,), line=line) for w in words))
