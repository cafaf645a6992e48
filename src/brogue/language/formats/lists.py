"""Lists of phrases: from Python, from a text file, or from a spreadsheet with their values."""

import re
from collections.abc import Iterable, Mapping

from brogue.errors import BrogueError
from brogue.language.expansion import GrammarError, Token, choice
from brogue.language.formats.document import LIST, Document
from brogue.util.tables import read_pairs

COMMENT = re.compile(r"""\s*(#|["']# )""")  # a spreadsheet may quote one


def phrase_document(phrases: Iterable[str]) -> Document:
    """A phrase's value is the phrase as it was written, or what a mapping gives for it."""
    if not isinstance(phrases, Iterable):
        raise GrammarError(f"a grammar is a name, a path or a list of phrases, not {phrases!r}")
    pairs = phrases.items() if isinstance(phrases, Mapping) else ((text, text) for text in phrases)
    document = _document((number, *pair) for number, pair in enumerate(pairs, start=1))
    document.unit = "phrase"
    return document


def read_list(text: str) -> Document:
    lines = enumerate(map(str.strip, _lines(text)), start=1)
    return _document((at, line, line) for at, line in lines if line)


def read_table(text: str) -> Document:
    try:
        pairs = read_pairs("\n".join(_lines(text)))
    except BrogueError as error:
        place, _, problem = str(error).partition(": ")
        raise GrammarError(problem, int(place.removeprefix("line "))) from error
    return _document((line, phrase, value or phrase) for line, phrase, value in pairs)


def _lines(text: str) -> list[str]:
    """With the comments blank."""
    return ["" if COMMENT.match(line) else line for line in text.split("\n")]


def _document(rows: Iterable[tuple[int, str, str]]) -> Document:
    entries = []
    for number, text, value in rows:
        if not (isinstance(text, str) and isinstance(value, str)):
            wrong = value if isinstance(text, str) else text
            raise GrammarError(f"{wrong!r} is not text: put it in quotes", number)
        entries.append(Token(text, number, value.strip()))
    document = Document(LIST)
    document.define("phrases", choice(entries), is_public=True, line=0)
    document.declare("root", "phrases", 0)
    return document
