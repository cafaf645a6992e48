"""Reading corpora in any format, and reporting every bad row at once."""

import os
from collections.abc import Iterable
from pathlib import Path

from brogue.audio import SUFFIXES
from brogue.corpus.checking import Needs, RowChecker
from brogue.corpus.folder import read_folder
from brogue.corpus.jsonlines import read_json_lines
from brogue.corpus.kaldi import read_kaldi
from brogue.corpus.rows import BadRow, Row, Rows
from brogue.corpus.table import read_table
from brogue.corpus.utterance import Utterance
from brogue.errors import BrogueError
from brogue.util.files import reason, text_suffix

JSON_SUFFIXES = (".jsonl", ".json", ".ndjson", ".manifest")


class CorpusError(BrogueError):
    """Everything that is wrong with a corpus, one problem a line."""

    def __init__(self, problems: Iterable[str]) -> None:
        self.problems = list(problems)
        super().__init__(self.problems)  # pickling rebuilds an exception from its arguments

    def __str__(self) -> str:
        return "\n".join(self.problems)


def read_corpus(*paths: str | os.PathLike, needs: Needs = "text") -> list[Utterance]:
    """The utterances of some manifests or folders, or a `CorpusError` if any row is bad.

    Every row `needs` its "text"; or an "answer", which is text, a value or slots; or only "audio".
    """
    utterances, problems = survey_corpus(*paths, needs=needs)
    if problems:
        raise CorpusError(problems)
    return utterances


def survey_corpus(
    *paths: str | os.PathLike, needs: Needs = "text"
) -> tuple[list[Utterance], list[str]]:
    """The good utterances, and a line for each bad row or unreadable manifest."""
    checker = RowChecker(needs)
    utterances: list[Utterance] = []
    problems: list[str] = []
    for path in map(Path, paths):
        try:
            outcomes = [_checked(row, checker) for row in _rows(path)]
        except BrogueError as error:
            outcomes = [str(error)]
        except OSError as error:
            outcomes = [f"cannot read {path}: {reason(error)}"]
        for outcome in outcomes or [f"{path} holds no utterances: check the path"]:
            if isinstance(outcome, Utterance):
                utterances.append(outcome)
            else:
                problems.append(" ".join(outcome.splitlines()))
    return utterances, problems


def _rows(path: Path) -> Rows:
    if path.is_dir():
        return read_kaldi(path) if (path / "wav.scp").exists() else read_folder(path)
    suffix = text_suffix(path)
    if suffix in SUFFIXES:
        raise BrogueError(f"{path} is audio, not a corpus: give a manifest or a folder")
    return read_json_lines(path) if suffix in JSON_SUFFIXES else read_table(path)


def _checked(row: Row | BadRow, checker: RowChecker) -> Utterance | str:
    if isinstance(row, BadRow):
        return f"{row.origin}: {row.cause}"
    try:
        return checker.utterance(row)
    except BrogueError as error:
        return f"{row.origin}: {error}"
