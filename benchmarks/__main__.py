"""Time every feature at its usual size and at ten times that, and print a Markdown table.

python -m benchmarks CORPORA [--only PATTERN] [--small] [--list]

Each figure comes from a new process. A Python row has one core and leaves out start-up. A command
has two cores and is timed from start to exit. A server shares two cores with its one client.
"""

import os
import re
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from benchmarks.cases import Case, all_cases
from benchmarks.inputs import Inputs
from benchmarks.measuring import Cost, at_command_line, on_cores
from benchmarks.peers import PEERS
from brogue.model import SAMPLE

GROWTH = 10
COLUMNS = (
    *("feature", "through", "size", "time", "memory"),
    *(f"time at {GROWTH}×", f"memory at {GROWTH}×", "growth in time"),
    *("two cores against one", "speed against a peer"),
)


@dataclass(frozen=True)
class Bench:
    inputs: Inputs
    only_small: bool
    cpu_time: bool

    def figures(self, case: Case) -> list[str]:
        small = self._measure(case, case.size)
        large = ["", "", "", ""] if self.only_small else self._large_figures(case, small)
        against = ""
        if case.peer:
            name, measure = case.peer
            against = f"{self._ratio(measure(case.size), small)} {name}"
        return [*self._time_and_memory(small), *large, against]

    def _large_figures(self, case: Case, small: Cost) -> list[str]:
        large, gain = self._measure(case, GROWTH * case.size), ""
        if (size := case.batch_size) and not self.cpu_time:
            on_two = large if size == GROWTH * case.size else self._measure(case, size)
            gain = f"{self._ratio(self._measure(case, size, cores=1), on_two)} at {size:,}"
        return [*self._time_and_memory(large), self._ratio(large, small), gain]

    def _measure(self, case: Case, size: int, cores: int = 2) -> Cost:
        os.environ["XDG_CACHE_HOME"] = str(self.inputs.new_path())  # no graph is compiled yet
        with on_cores(cores):
            return case.measure(size)

    def _seconds(self, cost: Cost) -> float:
        return cost.cpu_seconds if self.cpu_time else cost.seconds

    def _time_and_memory(self, cost: Cost) -> list[str]:
        seconds = self._seconds(cost)
        time = f"{seconds:.1f} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"
        return [time, f"{cost.megabytes:.0f} MB"]

    def _ratio(self, one: Cost, other: Cost) -> str:
        ratio = self._seconds(one) / self._seconds(other)
        return f"{ratio:.{2 if ratio < 2 else 1}f}×"


def print_row(cells: Iterable[str]) -> None:
    print("|", " | ".join(cell.replace("|", "/") for cell in cells), "|", flush=True)


def print_cases(bench: Bench, cases: list[Case]) -> bool:
    """Whether all succeeded. One that fails gets its error in its row, and the rest still run."""
    print_row(COLUMNS)
    print_row("---" for _ in COLUMNS)
    succeeded = True
    for case in cases:
        try:
            figures = bench.figures(case)
        except Exception as error:
            figures, succeeded = [f"failed: {error!r}"], False
        print_row([case.feature, case.way, f"{case.size:,} {case.unit}", *figures])
    return succeeded


def main(
    corpora: Path,
    only: Annotated[str, Option(help="Run the cases whose names hold this pattern.")] = "",
    small: Annotated[bool, Option("--small", help="Leave out the large sizes.")] = False,
    show: Annotated[bool, Option("--list", help="Name the cases and stop.")] = False,
    peer: Annotated[str, Option(help=f"For digits: {', '.join(PEERS)}.")] = "PocketSphinx TIDIGITS",
    cpu_time: Annotated[
        bool, Option("--cpu-time", help="Count processor time, which suits a busy machine.")
    ] = False,
) -> None:
    if peer not in PEERS:
        raise typer.BadParameter(f"choose --peer from {', '.join(PEERS)}")
    with tempfile.TemporaryDirectory(prefix="brogue-benchmark-") as scratch:
        inputs = Inputs(corpora.resolve(), Path(scratch))
        cases = [case for case in all_cases(inputs, peer) if re.search(only, case.name)]
        if not cases:
            raise typer.BadParameter("no case has such a name: see --list")
        if show:
            return print(*(case.name for case in cases), sep="\n")
        # Brogue's cache moves for each run, and downloaded weights must not move with it.
        downloads = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "huggingface"
        os.environ.setdefault("HF_HOME", str(downloads))
        at_command_line("recognize", SAMPLE)  # the first run after installing compiles the search
        if not print_cases(Bench(inputs, small, cpu_time), cases):
            raise typer.Exit(1)


if __name__ == "__main__":
    typer.run(main)
