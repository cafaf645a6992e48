"""A comparison's figures as the paper's tables, and as plots."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from brogue.evaluation.report import Plot, Table, new_figure, write_report
from brogue.studies.accents.summary import Figures

LEGEND = (
    "Accuracy is the percentage of strings with no error when their length is known, with a 95% "
    "interval. The arc count is how many arcs the search visits for a string. Speed is seconds of "
    "audio for each second of one core. p is the chance of so large a gap from UNIV in wrong "
    "strings if the two were equally good."
)

COLUMNS: dict[str, Callable[[Figures], str]] = {
    "size, MB": lambda row: f"{row['model_megabytes']:.2f}",
    "string accuracy": lambda row: "{:.1f} ({:.1f}–{:.1f})".format(
        row["string_accuracy"], *row["interval"]
    ),
    "wrong": lambda row: str(row["wrong_strings"]),
    "p": lambda row: f"{row['p_against_univ']:.3f}",
    "arc count": lambda row: f"{row['arc_count']:.0f}",
    "× real time": lambda row: f"{row['times_real_time']:.0f}",
    "accent right": lambda row: (
        "" if row["accent_accuracy"] is None else f"{row['accent_accuracy']:.1f}"
    ),
}


def tables(summary: Figures) -> list[Table]:
    """One for each test accent, one of averages, and one of what each technique brings."""
    systems = summary["systems"]
    columns = ["string accuracy", "arc count", "× real time", "accent right"]
    by_accent = [
        _table(
            f"Accent {accent}: {figures['strings']} strings",
            {name: system["accents"][accent] for name, system in systems.items()},
            columns,
        )
        for accent, figures in systems["UNIV"]["accents"].items()
    ]
    without = {f"without {name}": figures for name, figures in summary["univ_without"].items()}
    return [
        *by_accent,
        _table("Average of the accents", systems, list(COLUMNS)),
        _table(
            "What each technique brings",
            {"UNIV": systems["UNIV"], **without},
            ["string accuracy", "wrong", "p", "arc count"],
        ),
    ]


def plots(summary: Figures) -> list[Plot]:
    return [_accuracy_plot(summary["systems"]), _effort_plot(summary["systems"])]


def write_comparison(path: Path, summary: Figures) -> None:
    write_report(path, "Accent systems side by side", [LEGEND, *plots(summary), *tables(summary)])


def _table(title: str, rows: Figures, columns: list[str]) -> Table:
    cells = [[name, *(COLUMNS[column](row) for column in columns)] for name, row in rows.items()]
    return Table(title, ["system", *columns], cells)


def _accuracy_plot(systems: Figures) -> Plot:
    figure = new_figure(height=1 + 0.5 * len(systems))
    axes = figure.subplots()
    accents = list(systems["UNIV"]["accents"])
    marks = []
    for accent, shift in zip(accents, np.linspace(-0.2, 0.2, len(accents)), strict=True):
        rows = [system["accents"][accent] for system in systems.values()]
        places = np.arange(len(rows)) + shift
        marks += axes.plot([row["string_accuracy"] for row in rows], places, "o")
        low, high = np.transpose([row["interval"] for row in rows])
        axes.hlines(places, low, high, marks[-1].get_color())
    axes.set_yticks(range(len(systems)), list(systems), parse_math=False)
    axes.set(xlabel="string accuracy, %", ylim=(len(systems) - 0.5, -0.5))
    legend = figure.legend(marks, accents, title="test accent", loc="outside right upper")
    for text in legend.get_texts():
        text.set_parse_math(False)
    return Plot("String accuracy on each accent, with 95% intervals", figure)


def _effort_plot(systems: Figures) -> Plot:
    figure = new_figure(height=1 + 0.3 * len(systems))
    axes = figure.subplots()
    axes.barh(range(len(systems)), [system["arc_count"] for system in systems.values()])
    axes.set_yticks(range(len(systems)), list(systems), parse_math=False)
    axes.set(xlabel="arcs visited for a string", ylim=(len(systems) - 0.5, -0.5))
    return Plot("Search effort, averaged over the accents", figure)
