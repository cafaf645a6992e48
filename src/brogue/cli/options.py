"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from brogue.errors import BrogueError
from brogue.recognition.recognizer import Recognizer

Corpora = Annotated[
    list[Path],
    Argument(
        metavar="MANIFEST...",
        help="JSON Lines, CSV or TSV; a Kaldi data folder; or a folder of audio with .txt files.",
    ),
]
ModelName = Annotated[str, Option("--model", help="`default`, `gmm` or a model file.")]
GrammarName = Annotated[
    str | None,
    Option(
        "--grammar",
        help="A builtin such as `digits?length=10`, or a grammar file.",
        show_default="digits",
    ),
]
NGram = Annotated[Path | None, Option("--lm", help="An ARPA n-gram, in place of a grammar.")]
Threshold = Annotated[
    float, Option("--threshold", help="Refuse answers less sure than this. 0 refuses none.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Report = Annotated[Path | None, Option("--report", help="Also write an HTML report to this file.")]
LexiconFile = Annotated[
    Path | None, Option(help="In CMUdict or Kaldi form.", show_default="English")
]
OutModel = Annotated[Path, Option("--out", help="The model file to write.")]
Scheduler = Annotated[
    str | None,
    Option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, not on this machine."),
]


def recognizer(model: str, grammar: str | None, lm: Path | None, threshold: float) -> Recognizer:
    if grammar is not None and lm:
        raise BrogueError("--lm replaces the grammar: give --grammar or --lm, not both")
    return Recognizer(model, "digits" if grammar is None else grammar, lm, threshold)
