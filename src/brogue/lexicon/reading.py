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
from brogue.lexicon.tags import without_tags
from brogue.lexicon.text import folded
from brogue.util.files import FilePath, read_text
from brogue.util.tables import MAX_TITLE_LINES, MISQUOTED, SEPARATORS, column_named, picked, records

COMMENT = re.compile(r"^\s*;;;.*|(?:^|\s)#(?:\s.*|$)")
VARIANT_NUMBER = re.compile(r"(?<=.)\(\d+\)$")
PROBABILITY = re.compile(r"-?(?:\d+[.,]\d*|\.\d+|[01]|\d(?=[eE]))(?:[eE][-+]?\d+)?", re.ASCII)
NUMBER = re.compile(r"[\d.,]*\d\.?(?:[eE][-+]?\d+)?")
SILENCE_COLUMNS = 3  # after the probability, in MFA's dictionaries and Kaldi's lexiconp_silprob
# Kaldi lexicons give these to words such as <unk>, beside a phone set that is otherwise ARPAbet.
NON_SPEECH_PHONES = frozenset(["SIL", "SPN", "NSN", "LAU"])
LIKE_ARPABET = re.compile(r"(?:[A-Z]{1,3}|[a-z]{1,2}|axr|[bdgptk]cl)\d?")
HEADINGS = [
    re.compile(f"({names})s?", re.IGNORECASE)
    for names in (
        "word|entry|term|grapheme|spelling|phrase|name|text",
        "probability|prob|weight",
        "pronunciation|phone|phoneme|transcription|arpabet",
    )
]

log = logging.getLogger(__name__)


class _Line(NamedTuple):
    where: str
    cells: list[str]


class _Entry(NamedTuple):
    where: str
    word: str
    way: Pronunciation


def read_lexicon(path: FilePath) -> Lexicon:
    """Read lines of `word [probability] phone ...`. ARPAbet loses its stress digits."""
    lines = _body(list(_lines(Path(path))))
    if not lines:
        raise BrogueError(f"{path} has no entries: write a word and its phones on each line")
    entries = [_entry(line) for line in lines]
    is_arpabet = _has_arpabet(entries)
    costs: dict[str, dict[tuple[str, ...], float]] = {}
    for _, word, way in entries:
        spoken = without_stress(way.phones) if is_arpabet else way.phones
        ways = costs.setdefault(word, {})
        ways[spoken] = min(way.cost, ways.get(spoken, math.inf))
    return Lexicon(
        {word: tuple(map(Pronunciation._make, ways.items())) for word, ways in costs.items()}
    )


def _is_arpabet(phones: Iterable[str]) -> bool:
    return all(phone in ARPABET or phone in NON_SPEECH_PHONES for phone in without_stress(phones))


def _has_arpabet(entries: list[_Entry]) -> bool:
    """One stray word among ARPAbet must not make all of it another phone set."""
    others = [entry for entry in entries if not _is_arpabet(entry.way.phones)]
    for where, word, way in others if 2 * len(others) < len(entries) else ():
        strays = [phone for phone in way.phones if not LIKE_ARPABET.fullmatch(phone)]
        if strays and without_tags(word).strip():
            raise BrogueError(f"{where}: {strays[0]!r} is not a phone: use ARPAbet, as elsewhere")
    return not others


def _lines(path: Path) -> Iterator[_Line]:
    texts = [COMMENT.sub("", line).strip(" ") for line in read_text(path).split("\n")]
    # A spreadsheet puts its separator on nearly every line, and no phone set uses one as often.
    filled = [text for text in texts if text.strip()][:1000]
    counts = {sign: sum(sign in text for text in filled) for sign in SEPARATORS}
    separator = next((sign for sign, count in counts.items() if count > len(filled) / 2), "\t")
    for index, cells in records(texts, separator):
        if cells is None:
            raise BrogueError(f"{path}, line {index + 1}: {MISQUOTED}")
        if any(cells):
            yield _Line(f"{path}, line {index + 1}", cells)


def _body(lines: list[_Line]) -> list[_Line]:
    """The lines below any title and header, with only the columns that matter, in order."""
    for top, (where, cells) in enumerate(lines[:MAX_TITLE_LINES]):
        headings = cells if len(cells) > 1 else cells[0].split()
        word, probability, phones = (column_named(headings, name) for name in HEADINGS)
        if phones is not None and word is not None and len(cells) > 1:
            columns = [column for column in (word, probability, phones) if column is not None]
            return [_Line(at, picked(row, *columns)) for at, row in lines[top + 1 :]]
        if _ends_in_arpabet(lines[top]):
            break
        rest = lines[top + 1 :]
        is_prose = len(list(filter(None, cells))) == 1 and any(
            len(one) > 3 for one in " ".join(cells).split()[1:]
        )
        if rest and (phones or (is_prose and all(map(_ends_in_arpabet, rest)))):
            log.warning("%s is taken as a title", where)
            return rest
    return lines


def _ends_in_arpabet(line: _Line) -> bool:
    return _is_arpabet(" ".join(line.cells).split()[-1:])


def _entry(line: _Line) -> _Entry:
    cells = [cell for cell in line.cells if cell]
    if not (fields := " ".join(cells).split()):
        raise BrogueError(f"{line.where} has no word and no phones: write them, or remove it")
    most = len(cells[0].split()) if len(cells) > 1 else _word_count(cells[0], fields)
    count = next((at for at in range(1, most) if NUMBER.fullmatch(fields[at])), most)
    word = folded(VARIANT_NUMBER.sub("", " ".join(fields[:count])))
    return _Entry(line.where, word, _pronunciation(fields[count:], f"{line.where}: {word!r}"))


def _word_count(text: str, fields: list[str]) -> int:
    """In a line with no columns, as "new york N UW1 Y AO1 R K": only ARPAbet shows the end."""
    if len(fields) < 3 or _is_arpabet(fields[1:2]) or not _is_arpabet(fields[-1:]):
        return 1
    word, _, phones = text.partition("  ")  # as in CMUdict
    if phones and _is_arpabet(phones.split()):
        return len(word.split())
    count = 1
    for field in fields[1:-1]:
        letters = VARIANT_NUMBER.sub("", field).replace("'", "")
        is_unlike_phones = len(letters) > 3 or (letters[-1:].islower() and fields[-1].isupper())
        if _is_arpabet([field]) or not (letters.isalpha() and is_unlike_phones):
            break
        count += 1
    return count


def _pronunciation(fields: list[str], where: str) -> Pronunciation:
    probability = 1.0
    if fields and PROBABILITY.fullmatch(fields[0]):
        probability, fields = float(fields[0].replace(",", ".")), fields[1:]
        if len(fields) >= SILENCE_COLUMNS and all(map(NUMBER.fullmatch, fields[:SILENCE_COLUMNS])):
            fields = fields[SILENCE_COLUMNS:]
    if not fields:
        raise BrogueError(f"{where} has no phones: write them after it, with spaces between")
    if any("." in field and NUMBER.fullmatch(field) for field in fields):
        raise BrogueError(f"{where} has stray numbers: give one probability, or MFA's four")
    if not 0 < probability <= 1:
        raise BrogueError(f"{where} has probability {probability:g}: give one above 0, up to 1")
    return Pronunciation(tuple(fields), abs(math.log(probability)))
