"""Lists of phrases: from Python, from a text file, or from a spreadsheet with their values."""

import logging
import re
from collections.abc import Iterable, Mapping

from brogue.errors import BrogueError, some
from brogue.language.expansion import GrammarError, Token, choice
from brogue.language.formats.document import LIST, Document
from brogue.util.tables import Pair, read_pairs

COMMENT = re.compile(r"""\s*(#|["']# )""")  # a spreadsheet may quote one
TOTALS = ("total", "totals", "grand total")

log = logging.getLogger(__name__)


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


def read_table(text: str, name: str) -> Document:
    try:
        pairs = read_pairs("\n".join(_lines(text)))
    except BrogueError as error:
        place, _, problem = str(error).partition(": ")
        raise GrammarError(problem, int(place.removeprefix("line "))) from error
    if any(pair.value for pair in pairs):
        pairs = _under_title(pairs)
        if bare := [repr(pair.phrase) for pair in pairs if not pair.value]:
            log.warning("%s: these have no value, so each is its own: %s", name, some(bare))
        if (last := pairs[-1]).phrase.lower() in TOTALS:
            log.warning("%s, line %d: %r is a phrase, not a sum", name, last.line, last.phrase)
    return _document((line, phrase, value or phrase) for line, phrase, value in pairs)


def _under_title(pairs: list[Pair]) -> list[Pair]:
    """Rows with no value are a title if an empty row parts them from rows that all have one."""
    top = next(at for at, pair in enumerate(pairs) if pair.value)
    is_apart = top and pairs[top].line > pairs[top - 1].line + 1
    return pairs[top:] if is_apart and all(pair.value for pair in pairs[top:]) else pairs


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
