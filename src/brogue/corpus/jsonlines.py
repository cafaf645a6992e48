"""JSON Lines manifests, as NeMo or Lhotse writes them."""

import json
from pathlib import Path

from brogue.corpus.lhotse import Record, Records, is_lhotse, read_lhotse
from brogue.corpus.rows import BadRow, Row, Rows, cell_names
from brogue.errors import BrogueError
from brogue.util.files import read_text


def read_json_lines(path: Path) -> Rows:
    folders = (path.absolute().parent,)
    for number, (origin, record) in enumerate(_records(path)):
        try:
            if isinstance(record, BrogueError):
                raise record
            cells = dict(zip(cell_names(tuple(record)), record.values(), strict=True))
        except BrogueError as error:
            yield BadRow(origin, str(error))
            continue
        if number == 0 and is_lhotse(record) and not isinstance(cells.get("audio"), str):
            yield from read_lhotse(path, _records)
            return
        yield Row(origin, cells, folders)


def _records(path: Path) -> Records:
    """The object on each line, or those of one array."""
    text = read_text(path)
    if text.lstrip().startswith(("[", "{\n")):
        whole = _parsed(text)
        if not isinstance(whole, list):
            raise BrogueError(
                f"{path} is not a JSON array or JSON Lines: write an object on each line"
            )
        return ((f"{path}, item {number}", _object(item)) for number, item in enumerate(whole, 1))
    lines = enumerate(text.split("\n"), 1)
    return ((f"{path}:{number}", _object(_parsed(line))) for number, line in lines if line.strip())


def _parsed(text: str) -> object:
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too large")
        return BrogueError(f"not valid JSON ({cause}): write one object on each line")
    if isinstance(parsed, dict) and isinstance(parsed.get("value"), float):
        parsed["value"] = json.loads(text, parse_float=str)["value"]  # 42.50 is not the value 42.5
    return parsed


def _object(parsed: object) -> Record | BrogueError:
    if isinstance(parsed, BrogueError):
        return parsed
    if not isinstance(parsed, dict):
        return BrogueError('not a JSON object: write {"audio_filepath": ..., "text": ...}')
    return parsed
