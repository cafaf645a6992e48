"""A comparison's figures as the paper's tables, and as plots."""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from brogue.evaluation.report import Plot, Table, label, new_figure, p_value, percent, write_report
from brogue.studies.accents.summary import Figures

TERMS = {
    "string accuracy": "The percentage of strings with no error when their length is known, with a "
    "95% interval.",
    "wrong": "How many strings had an error.",
    "p": "The chance of so large a gap from UNIV in wrong strings, if the two were equally good.",
    "arc count": "How many arcs the search visits for a string.",
    "× real time": "Seconds of audio for each second of one core.",
    "accent right": "The percentage of strings whose accent the system picked rightly.",
    "… only": "A model trained on that accent alone.",
    "parallel": "Every accent's model searches, and the top score wins.",
    "classifier": "A classifier picks the accent whose model searches.",
    "MULTI": "One search, with each accent's pronunciation of each word.",
    "UNIV": "One model, trained on all the accents.",
    "string error training": "Minimum classification error (MCE) training against competing "
    "strings, after maximum likelihood.",
    "duration penalties": "A cost for each state that is left too soon or too late.",
}
AVERAGED = (
    "String accuracy and arc count are averaged, so each accent counts the same. "
    "The other columns pool all the strings."
)

COLUMNS: dict[str, Callable[[Figures], str]] = {
    "size, MB": lambda row: f"{row['model_megabytes']:.2f}",
    "string accuracy": lambda row: percent(row["string_accuracy"], row["interval"]),
    "wrong": lambda row: str(row["wrong_strings"]),
    "p": lambda row: p_value(row["p_against_univ"]),
    "arc count": lambda row: f"{row['arc_count']:.0f}",
    "× real time": lambda row: f"{row['times_real_time']:.0f}",
    "accent right": lambda row: percent(row["accent_accuracy"]),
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
        _table("Average of the accents", systems, list(COLUMNS), AVERAGED),
        _table(
            "What each technique brings",
            {"UNIV": systems["UNIV"], **without},
            ["string accuracy", "wrong", "p", "arc count"],
            "Averaged and pooled as above.",
        ),
    ]


def plots(summary: Figures) -> list[Plot]:
    return [_accuracy_plot(summary["systems"]), _effort_plot(summary["systems"])]


def write_comparison(path: Path, summary: Figures, facts: Mapping[str, object]) -> None:
    parts: list[Table | Plot] = [*plots(summary), *tables(summary)]
    write_report(path, "Accent systems side by side", parts, facts, TERMS)


def _table(title: str, rows: Figures, columns: list[str], note: str = "") -> Table:
    cells = [
        [name, *("" if (name, one) == ("UNIV", "p") else COLUMNS[one](row) for one in columns)]
        for name, row in rows.items()
    ]
    return Table(title, ["system", *columns], cells, note)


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
    axes.set_yticks(range(len(systems)), [*map(label, systems)])
    axes.set(xlabel="string accuracy, %", ylim=(len(systems) - 0.5, -0.5))
    figure.legend(marks, [*map(label, accents)], title="test accent", loc="outside right upper")
    return Plot("String accuracy on each accent, with 95% intervals", figure)


def _effort_plot(systems: Figures) -> Plot:
    figure = new_figure(height=1 + 0.3 * len(systems))
    axes = figure.subplots()
    axes.barh(range(len(systems)), [system["arc_count"] for system in systems.values()])
    axes.set_yticks(range(len(systems)), [*map(label, systems)])
    axes.set(xlabel="arcs visited for a string", ylim=(len(systems) - 0.5, -0.5))
    return Plot("Search effort, averaged over the accents", figure)
