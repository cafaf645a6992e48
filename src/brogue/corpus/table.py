"""CSV and TSV manifests, from spreadsheets and from Common Voice."""

from pathlib import Path

from brogue.corpus.rows import BadRow, Row, Rows, cell_names
from brogue.errors import BrogueError
from brogue.util.files import read_text
from brogue.util.tables import MAX_TITLE_LINES, MISQUOTED, SEPARATORS, records


def read_table(path: Path) -> Rows:
    lines = read_text(path).split("\n")
    folder = path.absolute().parent
    folders = (folder, folder / "clips")
    try:
        top, separator, names = _find_header(lines)
    except BrogueError as error:
        yield BadRow(str(path), str(error))
        return
    for offset, cells in records(lines[top + 1 :], separator):
        origin = f"{path}:{top + 2 + offset}"
        if cells is None:
            yield BadRow(origin, MISQUOTED)
        elif any(cells[len(names) :]):
            advice = f"remove the stray {separator!r}, or in CSV quote its cell"
            yield BadRow(origin, f"{len(cells)} cells under {len(names)} headings: {advice}")
        elif any(cells):
            named = {name: cell for name, cell in zip(names, cells, strict=False) if name}
            yield Row(origin, named, folders)


def _find_header(lines: list[str]) -> tuple[int, str, tuple[str, ...]]:
    """The first line and separator that give a column of audio and one of what was said."""
    for top, line in enumerate(lines[:MAX_TITLE_LINES]):
        for separator in SEPARATORS:
            _, headings = next(records([line], separator))
            names = cell_names(tuple(headings or ()))
            if "audio" in names and not {"text", "value", "slots"}.isdisjoint(names):
                return top, separator, names
    raise BrogueError(
        "no header row names the audio and the transcript: "
        "add one such as audio,text, or name a JSON Lines manifest .jsonl"
    )
