"""Results go to standard output; everything else goes to standard error."""

import json
import logging
import sys

from brogue.evaluation.report import Table
from brogue.recognition.result import Result


def log_progress() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("brogue").setLevel(logging.INFO)


def answer(result: Result) -> str:
    return result.status if result.value is None else result.value


def complain(problem: object) -> None:
    for line in str(problem).splitlines():
        print(f"brogue: {line}", file=sys.stderr)


def print_json(content: object) -> None:
    print(json.dumps(content), flush=True)


def print_table(table: Table) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table as RichTable
    from rich.text import Text

    drawn = RichTable(title=Text(table.title), title_justify="left", box=box.SIMPLE_HEAD)
    for number, name in enumerate(table.columns):
        drawn.add_column(Text(name), justify="right" if number else "left", overflow="fold")
    for row in table.rows:
        drawn.add_row(*map(Text, row))
    Console(width=None if sys.stdout.isatty() else 200).print(drawn)
