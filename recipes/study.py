"""What the two accent studies share: their arguments and their output."""

import argparse
import json
from pathlib import Path

from brogue.cli.output import log_progress, print_table
from brogue.evaluation.report import check_report
from brogue.studies.accents import presentation
from brogue.studies.accents.comparison import Comparison
from brogue.studies.accents.summary import summarize


def arguments(description: str | None) -> tuple[Path, Path]:
    """The folder of corpora, and the folder for the results."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    log_progress()
    check_report(options.out / "report.html")
    return options.corpora, options.out


def publish(comparison: Comparison, corpora: str, out: Path) -> None:
    summary = summarize(comparison)
    presentation.write_comparison(out / "report.html", summary, {"corpora": corpora})
    (out / "summary.json").write_text(json.dumps(summary, indent=1))
    for name, plot in zip(("accuracy", "effort"), presentation.plots(summary), strict=True):
        plot.figure.savefig(out / f"{name}.png", dpi=110)
    for table in presentation.tables(summary):
        print_table(table)
