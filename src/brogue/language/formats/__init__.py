"""Grammars as users write them: JSGF, SRGS in XML or ABNF, and lists of phrases."""

import codecs
import re
from contextlib import suppress
from pathlib import Path

from brogue.language.expansion import GrammarError
from brogue.language.formats.document import Document, Setting
from brogue.language.formats.lists import read_list, read_table
from brogue.util.files import read_bytes, text_suffix

MAX_BYTES = 32 << 20
LEADING_COMMENTS = re.compile(r"(?:\s+|//[^\n]*|/\*.*?\*/)*+", re.DOTALL)
JSGF_START = re.compile(r"#JSGF|grammar\s+\S+\s*;|(public\s+)?<[^<>\s]+>\s*=", re.IGNORECASE)
DECLARED_ENCODING = re.compile(
    rb"""\s*(?:#(?:ABNF|JSGF) +\S+ +|<\?xml[^>]{0,100}encoding *= *["'])([\w.:-]+)""", re.IGNORECASE
)
FLAG_COMMENT = re.compile(r"(?<!\w)@(sensitive|sisr|spelled)\b")


def read_document(path: Path) -> Document:
    text = decoded(read_bytes(path, MAX_BYTES))
    document = _parse(text, path)
    document.name = str(path)
    document.meta |= {flag: Setting("true") for flag in FLAG_COMMENT.findall(text)}
    return document


def decoded(content: bytes) -> str:
    """By its byte-order mark or its header. UTF-8 stays UTF-8, as headers outlive a new save.

    Bytes that make no sense become U+FFFD, which is an error anywhere but in a comment.
    """
    encoding = "utf-8-sig"
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    text = content.decode(encoding, "replace")
    if "\ufffd" in text and (declared := DECLARED_ENCODING.match(content)):
        with suppress(LookupError, ValueError):
            text = content.decode(declared[1].decode(), "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _parse(text: str, path: Path) -> Document:
    """The file's first characters say which format it has. The parsers load only when needed."""
    start, suffix = LEADING_COMMENTS.sub("", text, count=1), text_suffix(path)
    if start.startswith("PK\x03\x04"):
        raise GrammarError("it looks like a spreadsheet's own file: save it as CSV")
    if suffix in (".csv", ".tsv"):
        return read_table(text, str(path))
    if start[:5].upper() == "#ABNF" or suffix == ".abnf":
        from brogue.language.formats.bnf import read_abnf

        return read_abnf(text)
    if JSGF_START.match(start) or suffix in (".jsgf", ".gram"):
        from brogue.language.formats.bnf import read_jsgf

        return read_jsgf(text)
    if start.startswith("<") or suffix in (".grxml", ".xml"):
        from brogue.language.formats.srgs_xml import read_xml

        return read_xml(text)
    if start.startswith(("[", "{")):
        raise GrammarError("it looks like JSON: write one phrase on each line, or JSGF or SRGS")
    return read_list(text)
