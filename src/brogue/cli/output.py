"""Results go to standard output; everything else goes to standard error.

File names, transcripts and models are users' text, so all of it is made `printable` here.
"""

import json
import logging
import sys
from collections.abc import Iterable

from brogue.evaluation.report import Table, printable
from brogue.recognition.result import Result


class _Formatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return printable(record.message)


def log_progress() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    logging.basicConfig(handlers=[handler])
    logging.getLogger("brogue").setLevel(logging.INFO)


def answer(result: Result) -> str:
    return result.status if result.value is None else result.value


def complain(*problems: object) -> None:
    """A line for each, and for each bad row of a `CorpusError`."""
    for problem in problems:
        for line in getattr(problem, "problems", [problem]):
            print(f"brogue: {printable(line)}", file=sys.stderr)


def print_line(*cells: object) -> None:
    """With a tab between cells, and none inside one."""
    print(*map(printable, cells), sep="\t", flush=True)


def print_json(content: object) -> None:
    print(json.dumps(content), flush=True)


def print_table(table: Table) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table as RichTable
    from rich.text import Text

    def text(cell: object) -> Text:
        return Text(printable(cell))

    drawn = RichTable(box=box.SIMPLE_HEAD, collapse_padding=True)
    for number, name in enumerate(table.columns):
        side = "left" if number < table.text_columns else "right"
        drawn.add_column(text(name), justify=side, overflow="fold")  # type: ignore[arg-type]
    for row in table.rows:
        drawn.add_row(*map(text, row))
    print_line(table.title)
    Console(width=None if sys.stdout.isatty() else 200).print(drawn)
    if table.note:
        print_line(table.note)
        print()


def print_parts(parts: Iterable[Table | str]) -> None:
    for part in parts:
        print_table(part) if isinstance(part, Table) else print_line(part)
