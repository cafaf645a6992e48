"""Lhotse's manifests: cuts, or supervisions with their recordings in a file beside them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from brogue.corpus.commands import command_cells
from brogue.corpus.rows import BadRow, Row, Rows, recipe_folders
from brogue.errors import BrogueError

type Record = dict[str, Any]
type Records = Iterable[tuple[str, Record | BrogueError]]  # each after its file:line


def is_lhotse(record: Record) -> bool:
    marks = ({"supervisions"}, {"tracks"}, {"sources", "id"}, {"recording_id", "start", "duration"})
    return any(mark <= record.keys() for mark in marks)


def read_lhotse(path: Path, read: Callable[[Path], Records]) -> Rows:
    """A row for each supervision. `read` gives the records of a file."""
    folders = recipe_folders(path.parent)
    recordings = cache(lambda: _recordings(path, read))
    for origin, record in read(path):
        if isinstance(record, BrogueError):
            yield BadRow(origin, str(record))
            continue
        if "sources" in record:
            raise BrogueError(f"{path} lists Lhotse's recordings: give the supervisions or cuts")
        known = recordings() if "recording_id" in record else {}
        try:
            yield from [Row(origin, cells, folders) for cells in _cells(record, known)]
        except BrogueError as error:
            yield BadRow(origin, str(error))
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            yield BadRow(origin, f"not as Lhotse writes it ({error!r:.80}): export it again")


def _recordings(supervisions: Path, read: Callable[[Path], Records]) -> dict[str, Record]:
    path = supervisions.with_name(supervisions.name.replace("supervisions", "recordings"))
    if path == supervisions or not path.is_file():
        raise BrogueError(
            f"{supervisions} has Lhotse's supervisions and no audio: put its recordings beside it, "
            "with `recordings` for `supervisions` in the name, or give the cuts"
        )
    return {str(one.get("id")): one for _, one in read(path) if isinstance(one, dict)}


def _cells(record: Record, recordings: Mapping[str, Record]) -> Iterator[dict[str, object]]:
    if "recording_id" in record:
        if (name := record["recording_id"]) not in recordings:
            raise BrogueError(f"{name} is not among the recordings: add it there")
        yield _supervised(record, recordings[name], 0)
        return
    if "recording" not in record:
        raise BrogueError("a cut that is mixed, padded or only features: save its audio first")
    if not record["supervisions"]:
        yield _supervised(record | {"start": 0}, record["recording"], record["start"])
    for supervision in record["supervisions"]:
        inherited = {"channel": record.get("channel", 0), "custom": record.get("custom")}
        yield _supervised(inherited | supervision, record["recording"], record["start"])


def _supervised(supervision: Record, recording: Record, offset: float) -> dict[str, object]:
    if any(
        change["name"] not in ("Resample", "Volume") for change in recording.get("transforms") or ()
    ):
        raise BrogueError("the recording is perturbed as Lhotse reads it: save its audio first")
    described = supervision.keys() & {"id", "text", "speaker", "duration", "gender", "language"}
    return {
        **(supervision.get("custom") or {}),
        **{name: supervision[name] for name in sorted(described)},
        **_source(recording, supervision.get("channel", 0)),
        "start": max(0, offset + supervision["start"]),
        "end": None,
    }


def _source(recording: Record, wanted: int | list[int]) -> dict[str, object]:
    """Lhotse numbers channels from 0, across all the files of a recording."""
    first, *others = wanted if isinstance(wanted, list) else [wanted]
    source = next((one for one in recording["sources"] if first in one["channels"]), None)
    if source is None:
        raise BrogueError(f"the recording has no channel {first}")
    if source["type"] not in ("file", "command"):
        raise BrogueError(f"the audio is of type {source['type']!r}: save it as files first")
    is_file = source["type"] == "file"
    cells = {"audio": source["source"]} if is_file else command_cells(source["source"])
    if len(source["channels"]) > 1 and not others:
        cells["channel"] = source["channels"].index(first) + 1
    return {"channel": None} | cells
