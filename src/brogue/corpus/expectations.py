"""A row's own grammar, and the value or slots that it should give."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from brogue.corpus.rows import Row
from brogue.errors import BrogueError

_FILE_NAME = re.compile(r"(?!builtin:)[^?]*(?:\.\w+|[/\\][^?]*)")


class Expectations(NamedTuple):
    grammar: str | Path | tuple[str, ...] | None = None
    value: str | None = None
    slots: dict[str, object] | None = None


def expectations(row: Row, strict: bool) -> Expectations:
    """Unless `strict`, columns that only share these names, as in other toolkits, are no fault."""
    try:
        return Expectations(_grammar(row), _value(row), _slots(row))
    except BrogueError:
        if strict:
            raise
        return Expectations(value=_value(row))


def _cell(row: Row, name: str) -> object:
    cell = row.cells.get(name)
    return cell.strip() or None if isinstance(cell, str) else cell


def _parsed(cell: object) -> object:
    """A table writes a list or an object as JSON."""
    if isinstance(cell, str) and cell.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    return cell


def _grammar(row: Row) -> str | Path | tuple[str, ...] | None:
    match _parsed(_cell(row, "grammar")):
        case None:
            return None
        case str(name):
            return row.find(name) if _FILE_NAME.fullmatch(name) else name
        case [*phrases] if phrases and all(isinstance(phrase, str) for phrase in phrases):
            return tuple(map(str, phrases))
        case other:
            raise BrogueError(f"the grammar is {other!r}: give a builtin, a file or phrases")


def _value(row: Row) -> str | None:
    value = _cell(row, "value")
    return value if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False)


def _slots(row: Row) -> dict[str, object] | None:
    slots = _parsed(_cell(row, "slots"))
    if not isinstance(slots, dict | None):
        raise BrogueError(f'the slots are {slots!r}: write an object, such as {{"size": "large"}}')
    return slots or None
