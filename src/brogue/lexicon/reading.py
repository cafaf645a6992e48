"""Read lexicon files in the forms of CMUdict, Kaldi and the Montreal Forced Aligner."""

import logging
import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from brogue.errors import BrogueError
from brogue.lexicon.classes import ARPABET, without_stress
from brogue.lexicon.lexicon import Lexicon, Pronunciation
from brogue.lexicon.text import folded
from brogue.util.files import FilePath, read_text
from brogue.util.tables import MAX_TITLE_LINES, MISQUOTED, records

COMMENT = re.compile(r"^\s*;;;.*|(?:^|\s)#(?:\s.*|$)")
VARIANT_NUMBER = re.compile(r"(?<=.)\(\d+\)$")
PROBABILITY = re.compile(r"-?(?:\d+[.,]\d*|\.\d+|[01]|\d(?=[eE]))(?:[eE][-+]?\d+)?")
# Kaldi lexicons give these to words such as <unk>, beside a phone set that is otherwise ARPAbet.
NON_SPEECH_PHONES = frozenset(["SIL", "SPN", "NSN", "LAU"])
LONGEST_ARPABET = 3  # signs, with the stress
SILENCE_COLUMNS = 3  # after the probability, in MFA's dictionaries and Kaldi's lexiconp_silprob
NUMBER = re.compile(r"[\d.,]+(?:[eE][-+]?\d+)?")
HEADING = re.compile("(pronunciation|phone|phoneme|transcription)s?", re.IGNORECASE)

log = logging.getLogger(__name__)


class _Line(NamedTuple):
    number: int
    fields: list[str]
    first_cell: int  # how many of the fields it holds; 0 if the line has no cells


def read_lexicon(path: FilePath) -> Lexicon:
    """Read lines of `word [probability] phone ...`. ARPAbet loses its stress digits."""
    lines = list(_lines(Path(path)))
    if not lines:
        raise BrogueError(f"{path} has no entries: write a word and its phones on each line")
    if titles := _title_lines(lines):
        log.warning("%s: %r is taken as a title", path, " ".join(lines[0].fields))
    ends_in_arpabet = all(_is_arpabet(line.fields[-1:]) for line in lines[titles:])
    rows = [_row(line, ends_in_arpabet, path) for line in lines[titles:]]
    is_arpabet = _is_arpabet({phone for _, way in rows for phone in way.phones})
    costs: dict[str, dict[tuple[str, ...], float]] = {}
    for word, way in rows:
        spoken = without_stress(way.phones) if is_arpabet else way.phones
        ways = costs.setdefault(word, {})
        ways[spoken] = min(way.cost, ways.get(spoken, math.inf))
    return Lexicon(
        {word: tuple(map(Pronunciation._make, ways.items())) for word, ways in costs.items()}
    )


def _is_arpabet(phones: Iterable[str]) -> bool:
    return set(without_stress(phones)) <= ARPABET | NON_SPEECH_PHONES


def _lines(path: Path) -> Iterator[_Line]:
    texts = [COMMENT.sub("", line).strip() for line in read_text(path).split("\n")]
    # A spreadsheet puts its separator on every line, but perhaps for a title.
    filled = [text for text in texts if text]
    body = filled[len(filled) > 1 :]
    separator = next((sign for sign in "\t;,|" if all(sign in text for text in body)), "\t")
    for index, cells in records(texts, separator):
        if cells is None:
            raise BrogueError(f"{path}, line {index + 1}: {MISQUOTED}")
        if cells := _parted([cell for cell in cells if cell]):
            first_cell = len(cells[0].split()) if len(cells) > 1 else 0
            yield _Line(index + 1, " ".join(cells).split(), first_cell)


def _parted(cells: list[str]) -> list[str]:
    """CMUdict has two spaces after the word, where others have a tab."""
    word, _, phones = "".join(cells[:1]).partition("  ")
    is_phrase = " " in word and not _is_arpabet(word.split()[-1:])
    is_parted = len(cells) == 1 and phones and is_phrase and _is_arpabet(phones.split())
    return [word, phones] if is_parted else cells


def _title_lines(lines: list[_Line]) -> int:
    """Those down to the names of the columns, or with words where all the others have ARPAbet."""
    for count, line in enumerate(lines[: min(MAX_TITLE_LINES, len(lines) - 1)], 1):
        if _is_arpabet(line.fields[-1:]):
            return 0
        is_heading = len(line.fields) > 1 and HEADING.fullmatch(line.fields[-1])
        has_words = any(len(field) > LONGEST_ARPABET for field in lines[0].fields[1:])
        if is_heading or (has_words and all(_is_arpabet(one.fields[-1:]) for one in lines[count:])):
            return count
    return 0


def _row(line: _Line, is_arpabet: bool, path: FilePath) -> tuple[str, Pronunciation]:
    count = 1
    while count < len(line.fields) - 1 and _continues_word(line, count, is_arpabet):
        count += 1
    word = folded(VARIANT_NUMBER.sub("", " ".join(line.fields[:count])))
    return word, _pronunciation(line.fields[count:], f"{path}, line {line.number}: {word!r}")


def _continues_word(line: _Line, index: int, is_arpabet: bool) -> bool:
    """Whether this field is a further word of an entry such as "new york"."""
    field = line.fields[index]
    if NUMBER.fullmatch(field):
        return False
    if line.first_cell or not is_arpabet:
        return index < line.first_cell
    letters = VARIANT_NUMBER.sub("", field)
    is_like_a_word = len(letters) > LONGEST_ARPABET or (
        letters[-1].islower() and line.fields[-1].isupper()
    )
    return is_like_a_word and not _is_arpabet([field]) and not letters[-1].isdigit()


def _pronunciation(fields: list[str], where: str) -> Pronunciation:
    probability = 1.0
    if fields and PROBABILITY.fullmatch(fields[0]):
        probability, fields = float(fields[0].replace(",", ".")), fields[1:]
        if len(fields) >= SILENCE_COLUMNS and all(map(NUMBER.fullmatch, fields[:SILENCE_COLUMNS])):
            fields = fields[SILENCE_COLUMNS:]
        if fields and "." in fields[0] and NUMBER.fullmatch(fields[0]):
            raise BrogueError(f"{where} has stray numbers: give one probability, or MFA's four")
    if not fields:
        raise BrogueError(f"{where} has no phones: write them after it, with spaces between")
    if not 0 < probability <= 1:
        raise BrogueError(f"{where} has probability {probability:g}: give one above 0, up to 1")
    return Pronunciation(tuple(fields), abs(math.log(probability)))
