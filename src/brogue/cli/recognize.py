"""`brogue recognize`"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from itertools import chain
from typing import Annotated

import typer

from brogue.audio import Source
from brogue.cli import options
from brogue.cli.output import answer, complain, print_json, print_line
from brogue.errors import BrogueError
from brogue.recognition.result import Result
from brogue.util.parallel import cores, each

# Handing a short file to a worker costs a good part of recognizing it.
MAX_IN_BATCH = 32
BATCHES_A_CORE = 16  # at least, so that the workers end together


def recognize(
    files: Annotated[list[str], typer.Argument(metavar="FILE", help="`-` is standard input.")],
    model: options.ModelName = "default",
    grammar: options.Grammars = None,
    lm: options.NGram = None,
    threshold: options.Threshold = 0.5,
    channel: Annotated[
        int | None, typer.Option(help="Hear only this channel, counted from 1.")
    ] = None,
    sample_rate: Annotated[
        int | None, typer.Option(metavar="HZ", help="The rate of audio that has no header.")
    ] = None,
    encoding: Annotated[
        str | None,
        typer.Option(help="Of audio that has no header: pcm16, ulaw, alaw, gsm or g722."),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Print each file's value, or `nomatch` or `noinput`."""
    recognizer = options.recognizer(model, grammar, lm, threshold)
    attempt = partial(
        _attempts,
        partial(recognizer.recognize, sample_rate=sample_rate, channel=channel, encoding=encoding),
    )
    named = [file for file in files if file != "-"]
    size = min(len(named) // (BATCHES_A_CORE * cores()) + 1, MAX_IN_BATCH)
    batches = [named[first : first + size] for first in range(0, len(named), size)]
    label = "Recognizing" if len(files) > 1 and not sys.stdout.isatty() else None
    outcomes, failed = chain.from_iterable(each(attempt, batches, label=label)), False
    for file in files:
        outcome = attempt([sys.stdin.buffer])[0] if file == "-" else next(outcomes)
        if isinstance(outcome, BrogueError):
            complain(outcome)
            failed = True
        elif as_json:
            print_json({"file": file, **asdict(outcome)})
        elif len(files) > 1:
            print_line(file, answer(outcome))
        else:
            print_line(answer(outcome))
    if failed:
        raise typer.Exit(1)


def _attempts(
    hear: Callable[[Source], Result], batch: Sequence[Source]
) -> list[Result | BrogueError]:
    outcomes: list[Result | BrogueError] = []
    for source in batch:
        try:
            outcomes.append(hear(source))
        except BrogueError as error:
            outcomes.append(error)
    return outcomes
