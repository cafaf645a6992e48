"""Read lexicon files in CMUdict's and Kaldi's forms."""

import logging
import math
import re
from collections.abc import Iterator
from pathlib import Path

from brogue.errors import BrogueError
from brogue.lexicon.classes import ARPABET, without_stress
from brogue.lexicon.lexicon import Lexicon, Pronunciation
from brogue.lexicon.text import folded
from brogue.util.files import FilePath, read_text

COMMENT = re.compile(r"^\s*;;;.*|(?:^|\s)#(?:\s.*|$)")
VARIANT_NUMBER = re.compile(r"(?<=.)\(\d+\)$")
PROBABILITY = re.compile(r"-?(?:\d+\.\d*|\.\d+|[01])(?:[eE][-+]?\d+)?")
# Kaldi lexicons give these to words such as <unk>, beside a phone set that is otherwise ARPAbet.
NON_SPEECH_PHONES = frozenset(["SIL", "SPN", "NSN", "LAU"])
LONGEST_ARPABET = 3  # signs, with the stress
SEPARATOR = re.compile('"?[;,]"?|^"|"$')
HEADING = re.compile("pronunciations?|phones|phonemes|transcription", re.IGNORECASE)

Row = tuple[str, Pronunciation]

log = logging.getLogger(__name__)


def read_lexicon(path: FilePath) -> Lexicon:
    """Read lines of `word [probability] phone ...`. ARPAbet loses its stress digits."""
    rows = list(_rows(Path(path)))
    if not rows:
        raise BrogueError(f"{path} has no entries: write a word and its phones on each line")
    if _has_title(rows):
        log.warning("%s: its first entry, %r, is taken as a title", path, rows.pop(0)[0])
    is_arpabet = _is_arpabet(rows)
    costs: dict[str, dict[tuple[str, ...], float]] = {}
    for word, way in rows:
        spoken = without_stress(way.phones) if is_arpabet else way.phones
        ways = costs.setdefault(word, {})
        ways[spoken] = min(way.cost, ways.get(spoken, math.inf))
    return Lexicon(
        {word: tuple(map(Pronunciation._make, ways.items())) for word, ways in costs.items()}
    )


def _is_arpabet(rows: list[Row]) -> bool:
    phones = {phone for _, way in rows for phone in way.phones}
    return set(without_stress(phones)) <= ARPABET | NON_SPEECH_PHONES


def _has_title(rows: list[Row]) -> bool:
    """Whether the first line names the columns, or has words where all the others have ARPAbet."""
    (_, first), *rest = rows
    has_words = any(len(phone) > LONGEST_ARPABET for phone in first.phones)
    is_heading = bool(HEADING.fullmatch(" ".join(first.phones)))
    return bool(rest) and (is_heading or (has_words and _is_arpabet(rest)))


def _rows(path: Path) -> Iterator[Row]:
    lines = [COMMENT.sub("", line).strip() for line in read_text(path).split("\n")]
    is_table = all(SEPARATOR.search(line) for line in lines if line)  # a spreadsheet saved it
    for number, line in enumerate(lines, 1):
        if fields := (SEPARATOR.sub(" ", line) if is_table else line).split():
            word = folded(VARIANT_NUMBER.sub("", fields[0]))
            yield word, _pronunciation(fields[1:], f"{path}, line {number}: {word!r}")


def _pronunciation(fields: list[str], where: str) -> Pronunciation:
    probability = 1.0
    if fields and PROBABILITY.fullmatch(fields[0]):
        probability, fields = float(fields[0]), fields[1:]
    if not fields:
        raise BrogueError(f"{where} has no phones: write them after it, with spaces between")
    if not 0 < probability <= 1:
        raise BrogueError(f"{where} has probability {probability:g}: give one above 0, up to 1")
    return Pronunciation(tuple(fields), abs(math.log(probability)))
