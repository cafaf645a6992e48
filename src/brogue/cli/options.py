"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from brogue.errors import BrogueError
from brogue.language.base import kind_of
from brogue.language.english import ENGLISH
from brogue.recognition.recognizer import DEFAULT_THRESHOLD, Recognizer

Corpora = Annotated[
    list[Path],
    Argument(
        metavar="MANIFEST",
        help="JSON Lines, CSV or TSV; a Kaldi data folder; or a folder of audio with .txt files.",
    ),
]
ModelName = Annotated[str, Option("--model", help="`default`, `gmm` or a model file.")]
Grammars = Annotated[
    list[str] | None,
    Option(
        "--grammar",
        help="A builtin such as `digits?length=10`, or a grammar file. Repeat it to hear several.",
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


def recognizer(
    model: str, grammars: list[str] | str | None, lm: Path | None, threshold: float
) -> Recognizer:
    given = [grammars] if isinstance(grammars, str) else grammars or []
    if given and lm:
        raise BrogueError("--lm replaces the grammar: give --grammar or --lm, not both")
    if lm and threshold not in (0, DEFAULT_THRESHOLD):
        raise BrogueError(
            "nothing lies outside an n-gram, so none is refused: leave out --threshold"
        )
    if len(given) > 1:
        return Recognizer(model, threshold=threshold, grammars=named_grammars(given))
    return Recognizer(model, given[0] if given else None, lm, threshold)


def named_grammars(grammars: list[str]) -> dict[str, str]:
    """Each goes by its builtin's name or its file's stem. Those that share one go as written."""
    names = [kind_of(one) if ENGLISH.is_builtin(one) else Path(one).stem for one in grammars]
    pairs = zip(names, grammars, strict=True)
    return {name if names.count(name) == 1 else grammar: grammar for name, grammar in pairs}
