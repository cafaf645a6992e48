"""Grammars as users write them: JSGF, SRGS in XML or ABNF, and lists of phrases."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from brogue.language.expansion import Expansion, GrammarError, Phrase, Rules, choice
from brogue.language.formats.pieces import phrase
from brogue.util.files import read_text

MAX_BYTES = 32 << 20
LEADING_COMMENTS = re.compile(r"(?:\s+|//[^\n]*|/\*.*?\*/)*+", re.DOTALL)
JSGF_START = re.compile(r"#JSGF|grammar\s+\S+\s*;|(public\s+)?<[^<>\s]+>\s*=", re.IGNORECASE)


def read_rules(path: Path) -> Rules:
    """The file's first characters say which format it has. The parsers load only when needed."""
    if path.stat().st_size > MAX_BYTES:
        raise GrammarError(f"a grammar file can be at most {MAX_BYTES >> 20} MB")
    text = read_text(path)
    start = LEADING_COMMENTS.sub("", text, count=1)
    if start[:5].upper() == "#ABNF" or path.suffix.lower() == ".abnf":
        from brogue.language.formats.bnf import read_abnf

        return read_abnf(text)
    if JSGF_START.match(start) or path.suffix.lower() in (".jsgf", ".gram"):
        from brogue.language.formats.bnf import read_jsgf

        return read_jsgf(text)
    if start.startswith("<") or path.suffix.lower() in (".grxml", ".xml"):
        from brogue.language.formats.srgs_xml import read_xml

        return read_xml(text)
    if start.startswith(("[", "{")):
        raise GrammarError("it looks like JSON: write one phrase on each line, or JSGF or SRGS")
    lines = enumerate(map(str.strip, text.split("\n")), start=1)
    return Rules(
        choice(_listed(line, line, number) for number, line in lines if line[:1] not in ("", "#"))
    )


def phrase_rules(phrases: Iterable[str]) -> Rules:
    """A phrase's value is the phrase as it was written, or what a mapping gives for it."""
    if not isinstance(phrases, Iterable):
        raise GrammarError(f"a grammar is a name, a path or a list of phrases, not {phrases!r}")
    pairs = phrases.items() if isinstance(phrases, Mapping) else ((text, text) for text in phrases)
    return Rules(choice(_listed(*pair, number) for number, pair in enumerate(pairs, start=1)))


def _listed(text: str, value: str, number: int) -> Expansion:
    if not (isinstance(text, str) and isinstance(value, str)):
        raise GrammarError(f"{value!r} is not text: put it in quotes", number)
    said = phrase(text, number, value.strip())
    if isinstance(said, Phrase) and not said.words:
        raise GrammarError(f"{text!r} has no words to say: remove it", number)
    return said
