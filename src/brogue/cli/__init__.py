"""The `brogue` command: a module for each subcommand.

Each imports its heavy libraries when it runs, so that `brogue recognize` starts quickly.
"""

import logging
import sys

import typer

from brogue.cli import (
    adapt,
    align,
    compare,
    contexts,
    evaluate,
    info,
    listen,
    recognize,
    serve,
    train_digits,
    train_lm,
    train_phones,
)
from brogue.cli.output import complain
from brogue.errors import BrogueError

app = typer.Typer(
    help="Recognize telephone digits and short grammars in any accent, and train the models.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
train = typer.Typer(help="Train a model.", no_args_is_help=True)

app.command()(recognize.recognize)
app.command()(listen.listen)
app.command()(serve.serve)
app.command()(evaluate.evaluate)
app.add_typer(train, name="train")
train.command("digits")(train_digits.train_digits)
train.command("phones")(train_phones.train_phones)
train.command("lm")(train_lm.train_lm)
app.command(cls=compare.CompareCommand)(compare.compare)
app.command()(adapt.adapt)
app.command()(adapt.enroll)
app.command()(contexts.contexts)
app.command()(align.align)
app.command()(info.info)


def main() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("brogue").setLevel(logging.INFO)
    try:
        app()
    except BrogueError as error:
        complain(error)
        sys.exit(1)
