"""Grammars as users write them: JSGF, SRGS in XML or ABNF, and lists of phrases."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from brogue.files import read_text
from brogue.language.expansion import GrammarError, Phrase, Rules, choice
from brogue.language.formats.pieces import phrase

MOST_BYTES = 32 << 20
LEADING_COMMENTS = re.compile(r"(?:\s+|//[^\n]*|/\*.*?\*/)*+", re.DOTALL)
JSGF_START = re.compile(r"#JSGF|grammar\s+\S+\s*;|(public\s+)?<[^<>\s]+>\s*=", re.IGNORECASE)


def read_rules(path: Path) -> Rules:
    """The file's first characters say which format it has. The parsers load only when needed."""
    if path.stat().st_size > MOST_BYTES:
        raise GrammarError(f"a grammar file can be at most {MOST_BYTES >> 20} MB")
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
    lines = enumerate(text.split("\n"), start=1)
    return Rules(choice(_listed(line, number) for number, line in lines if line.strip()))


def phrase_rules(phrases: Iterable[str]) -> Rules:
    if not isinstance(phrases, Iterable):
        raise GrammarError(f"a grammar is a name, a path or a list of phrases, not {phrases!r}")
    return Rules(choice(_listed(text, number) for number, text in enumerate(phrases, start=1)))


def _listed(text: str, number: int) -> Phrase:
    """A phrase's value is the phrase as it was written."""
    if not (isinstance(text, str) and (said := phrase(text, number)).words):
        raise GrammarError(f"{text!r} has no words to say: remove it", number)
    return replace(said, tag=text.strip())
