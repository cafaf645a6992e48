"""JSON Lines manifests, as NeMo writes them."""

import json
from pathlib import Path

from brogue.corpus.rows import BadRow, Row, Rows, cell_names, numbered_lines
from brogue.errors import BrogueError


def read_json_lines(path: Path) -> Rows:
    folders = (path.absolute().parent,)
    for number, (origin, line) in enumerate(numbered_lines(path)):
        if number == 0 and (line == "{" or line.startswith("[")):
            raise BrogueError(f"{path} is one JSON document: write one object on each line")
        try:
            yield Row(origin, _cells(line), folders)
        except BrogueError as error:
            yield BadRow(origin, str(error))


def _cells(line: str) -> dict[str, object]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too large")
        raise BrogueError(f"not valid JSON ({cause}): write one object on each line") from error
    if not isinstance(record, dict):
        raise BrogueError('not a JSON object: write {"audio_filepath": ..., "text": ...}')
    if isinstance(record.get("value"), float):  # 42.50 is not the value 42.5
        record["value"] = json.loads(line, parse_float=str)["value"]
    return dict(zip(cell_names(tuple(record)), record.values(), strict=True))
