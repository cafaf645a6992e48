"""`brogue recognize`"""

import sys
from dataclasses import asdict
from functools import partial
from typing import Annotated

import typer

from brogue.cli import options
from brogue.cli.output import complain, print_json
from brogue.errors import BrogueError
from brogue.parallel import each
from brogue.recognizer import Recognizer
from brogue.result import Result


def recognize(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="`-` is standard input.")],
    model: options.ModelName = "default",
    grammar: options.GrammarName = None,
    lm: options.NGram = None,
    threshold: options.Threshold = 0.5,
    channel: Annotated[
        int | None, typer.Option(help="Hear only this channel, counted from 1.", show_default="all")
    ] = None,
    sample_rate: Annotated[
        int | None, typer.Option(metavar="HZ", help="The rate of audio that has no header.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Print each file's value, or `nomatch` or `noinput`."""
    recognizer = options.recognizer(model, grammar, lm, threshold)
    work = partial(_attempt, recognizer, sample_rate, channel)
    label = "Recognizing" if len(files) > 1 and not sys.stdout.isatty() else None
    failed = False
    for file, outcome in zip(files, each(work, files, label=label), strict=True):
        if isinstance(outcome, BrogueError):
            complain(outcome)
            failed = True
        elif as_json:
            print_json({"file": file, **asdict(outcome)})
        else:
            answer = outcome.status if outcome.value is None else outcome.value
            print(f"{file}\t{answer}" if len(files) > 1 else answer, flush=True)
    if failed:
        raise typer.Exit(1)


def _attempt(
    recognizer: Recognizer, sample_rate: int | None, channel: int | None, file: str
) -> Result | BrogueError:
    try:
        source = sys.stdin.buffer if file == "-" else file
        return recognizer.recognize(source, sample_rate, channel=channel)
    except BrogueError as error:
        return error
