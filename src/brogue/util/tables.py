"""Tables as spreadsheets save them, with any separator and quoting."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from brogue.errors import BrogueError

SEPARATORS = "\t;|,"  # the one that is least likely to be part of a cell comes first
MAX_TITLE_LINES = 20
MISQUOTED = "a quotation mark is out of place: close or double it"

_PHRASE_HEADING = re.compile(
    r"(phrase|utterance|text|word|say|spoken|synonym|input|name|key|option|department)s?", re.I
)
_VALUE_HEADING = re.compile(
    r"(value|result|output|return|meaning|intent|tag|id|code|number|extension)s?", re.I
)
_SINGLE_QUOTED = re.compile(rf"'.*'\s*(?:[{SEPARATORS}]|$)")


class Pair(NamedTuple):
    line: int
    phrase: str
    value: str | None  # None where the row has one cell


def read_pairs(text: str) -> list[Pair]:
    """The rows of a table of phrases and values, without its header and any title above that."""
    lines = ["" if line.lower().startswith(("# ", "sep=")) else line for line in text.split("\n")]
    quote = "'" if any(map(_SINGLE_QUOTED.match, lines)) else '"'
    separator = _separator(lines, quote)
    rows = []
    for index, cells in records(lines, separator, quote):
        if cells is None:
            raise BrogueError(f"line {index + 1}: {MISQUOTED}")
        if any(cells):
            rows.append((index + 1, cells))
    rows, columns = _under_header(rows)
    return [_pair(line, cells, columns, separator) for line, cells in rows]


def records(
    lines: list[str], separator: str, quote: str = '"'
) -> Iterator[tuple[int, list[str] | None]]:
    """Each record after the index of its first line; None for one that cannot be parsed."""
    if separator == "\t":
        # Common Voice never quotes cells, and its sentences have stray quotation marks.
        yield from enumerate(
            [_unquoted(cell, quote) for cell in line.split("\t")] for line in lines
        )
        return
    ended = (line.rstrip() + "\n" for line in lines)
    reader = csv.reader(
        ended, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True
    )
    while (index := reader.line_num) < len(lines):
        try:
            yield index, [cell.strip() for cell in next(reader)]
        except csv.Error:
            yield index, None


def _unquoted(cell: str, quote: str) -> str:
    cell = cell.strip()
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == quote
    return cell[1:-1].replace(2 * quote, quote).strip() if is_quoted else cell


def _separator(lines: list[str], quote: str) -> str:
    """The one that splits the most rows."""

    def rows_split(separator: str) -> int:
        unquoted = (re.sub(f"{quote}[^{quote}]*{quote}", "", line) for line in lines[:1000])
        return sum(separator in line for line in unquoted)

    return max(SEPARATORS, key=rows_split)


type _Rows = list[tuple[int, list[str]]]


def _under_header(rows: _Rows) -> tuple[_Rows, list[int]]:
    """The rows of data, and which columns hold their phrase and value."""
    for top, (_, cells) in enumerate(rows[:MAX_TITLE_LINES]):
        if sum(map(bool, cells)) > 1:  # the first row of two cells is the header, if any is
            phrase, value = (
                column_named(cells, name) for name in (_PHRASE_HEADING, _VALUE_HEADING)
            )
            if phrase is not None and value is not None:
                return [(line, picked(row, phrase, value)) for line, row in rows[top + 1 :]], [0, 1]
            break
    if rows and "".join(rows[0][1]).lower() in ("phrase", "phrases"):
        rows = rows[1:]
    filled = sorted({column for _, cells in rows for column, cell in enumerate(cells) if cell})
    return rows, filled[:2]


def column_named(headings: list[str], name: re.Pattern[str]) -> int | None:
    return next((at for at, heading in enumerate(headings) if name.fullmatch(heading)), None)


def picked(cells: list[str], *columns: int) -> list[str]:
    return [cells[column] if column < len(cells) else "" for column in columns]


def _pair(line: int, cells: list[str], columns: list[int], separator: str) -> Pair:
    if any(cells[columns[-1] + 1 :]):
        raise BrogueError(
            f"line {line}: it has more than a phrase and a value: quote a cell that holds "
            f"{separator!r}, or head the two columns `phrase` and `value`"
        )
    phrase, *value = picked(cells, *columns)
    if not phrase:
        raise BrogueError(f"line {line}: the value {value[0]!r} has no phrase: write one")
    return Pair(line, phrase, "".join(value) or None)
