"""The `brogue` command: a module for each subcommand, imported only when it is asked for."""

import gc
import io
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, ClassVar

import typer
from typer.core import TyperGroup

from brogue.cli.output import complain, log_progress
from brogue.errors import BrogueError
from brogue.util.files import reason
from brogue.util.parallel import prefer_processes

INTERRUPTED = 130


class _LazyGroup(TyperGroup):
    functions: ClassVar[dict[str, str]]  # each command's `module.function`

    def list_commands(self, ctx: Any) -> list[str]:
        return [*self.functions, *self.commands]

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name in self.commands:
            return self.commands[cmd_name]
        if cmd_name not in self.functions:
            choices = ", ".join(self.list_commands(ctx))
            raise BrogueError(f"there is no command {cmd_name}: choose from {choices}")
        module_name, function = self.functions[cmd_name].split(".")
        module = import_module(f"{__name__}.{module_name}")
        parser = getattr(module, f"{cmd_name.title()}Command", None)  # if it needs its own
        alone = typer.Typer(add_completion=False)
        alone.command(cmd_name, cls=parser)(getattr(module, function))
        return typer.main.get_command(alone)


class _Commands(_LazyGroup):
    functions: ClassVar = {
        "recognize": "recognize.recognize",
        "listen": "listen.listen",
        "parse": "parse.parse",
        "serve": "serve.serve",
        "evaluate": "evaluate.evaluate",
        "align": "align.align",
        "adapt": "adapt.adapt",
        "enroll": "adapt.enroll",
        "compare": "compare.compare",
        "contexts": "contexts.contexts",
        "info": "info.info",
    }


class _Trainers(_LazyGroup):
    functions: ClassVar = {
        "digits": "train_digits.train_digits",
        "phones": "train_phones.train_phones",
        "neural": "train_neural.train_neural",
        "lm": "train_lm.train_lm",
    }


app = typer.Typer(
    cls=_Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)
app.add_typer(typer.Typer(cls=_Trainers, help="Train a model.", no_args_is_help=True), name="train")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"brogue {version('brogue')}")
        raise typer.Exit


@app.callback()
def _brogue(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    """Hear the answer to any question of a phone call, in any accent, and train the models."""


def main() -> None:
    log_progress()
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # closed by whoever started us
            setattr(sys, name, Path(os.devnull).open("r+"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A line at a time, so that a failed write is noticed while it can still be reported.
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    gc.freeze()  # or every collection, and the exit, walks all that numba has imported
    prefer_processes()
    status = _run()
    if status == INTERRUPTED:
        os._exit(status)  # a plain exit would wait for the threads to finish their recordings
    sys.exit(status)


def _run() -> int:
    """Whatever a user can cause ends in one line."""
    try:
        return app(prog_name="brogue", standalone_mode=False) or 0
    except KeyboardInterrupt:
        return INTERRUPTED
    except typer.TyperException as error:
        if message := error.format_message():  # none if the help has been printed instead
            command = getattr(getattr(error, "ctx", None), "command_path", "brogue")
            complain(f"{message} (see `{command} --help`)")
        return error.exit_code
    except BrogueError as error:
        complain(error)
    except MemoryError:
        complain("there is not enough memory: use shorter recordings or a smaller model")
    except OSError as error:
        complain(f"cannot use {error.filename or 'the output'}: {reason(error)}")
        sys.stdout = None  # what it still holds would fail again at exit
    return 1
