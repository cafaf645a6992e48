"""CSV and TSV manifests, from spreadsheets and from Common Voice."""

import csv
from collections.abc import Iterator
from pathlib import Path

from brogue.corpus.rows import BadRow, Row, Rows, cell_names
from brogue.errors import BrogueError
from brogue.util.files import read_text

SEPARATORS = "\t,;|"
MAX_TITLE_LINES = 20


def read_table(path: Path) -> Rows:
    lines = read_text(path).split("\n")
    folder = path.absolute().parent
    folders = (folder, folder / "clips")
    try:
        top, separator, names = _find_header(lines)
    except BrogueError as error:
        yield BadRow(str(path), str(error))
        return
    for offset, cells in _records(lines[top + 1 :], separator):
        origin = f"{path}:{top + 2 + offset}"
        if cells is None:
            yield BadRow(origin, "a quotation mark is out of place: close or double it")
        elif any(cells[len(names) :]):
            advice = f"remove the stray {separator!r}, or in CSV quote its cell"
            yield BadRow(origin, f"{len(cells)} cells under {len(names)} headings: {advice}")
        elif any(cells):
            named = {name: cell for name, cell in zip(names, cells, strict=False) if name}
            yield Row(origin, named, folders)


def _find_header(lines: list[str]) -> tuple[int, str, tuple[str, ...]]:
    """The first line and separator that give both an audio and a text column."""
    for top, line in enumerate(lines[:MAX_TITLE_LINES]):
        for separator in SEPARATORS:
            _, headings = next(_records([line], separator))
            names = cell_names(tuple(headings or ()))
            if "audio" in names and "text" in names:
                return top, separator, names
    raise BrogueError(
        "no header row names the audio and the transcript: "
        "add one such as audio,text, or name a JSON Lines manifest .jsonl"
    )


def _records(lines: list[str], separator: str) -> Iterator[tuple[int, list[str] | None]]:
    """Each record after the index of its first line; None for one that cannot be parsed."""
    if separator == "\t":
        # Common Voice never quotes cells, and its sentences have stray quotation marks.
        yield from enumerate([_unquoted(cell) for cell in line.split("\t")] for line in lines)
        return
    ended = (line + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
    while (index := reader.line_num) < len(lines):
        try:
            yield index, [cell.strip() for cell in next(reader)]
        except csv.Error:
            yield index, None


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"').strip() if is_quoted else cell
