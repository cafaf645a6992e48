"""`brogue evaluate`"""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from brogue.cli import options
from brogue.cli.output import complain, print_json, print_table
from brogue.engine import Engine
from brogue.errors import BrogueError
from brogue.parallel import cluster
from brogue.recognizer import Recognizer
from brogue.report import Plot, Table, new_figure, write_report

if TYPE_CHECKING:
    from brogue.corpus import Utterance
    from brogue.evaluation import Evaluation

MOST_MISTAKES = 200  # listed in a report


def evaluate(
    manifests: options.Corpora,
    model: options.ModelName = "default",
    grammar: options.GrammarName = None,
    lm: options.NGram = None,
    threshold: options.Threshold = 0.5,
    known_length: Annotated[
        bool, typer.Option("--known-length", help="Tell the grammar each transcript's length.")
    ] = False,
    as_json: options.AsJson = False,
    report: options.Report = None,
    trn: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write ref.trn and hyp.trn for sclite here.")
    ] = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Measure string, word and digit error on transcribed speech."""
    from brogue import corpus, evaluation

    utterances, problems = corpus.survey_corpus(*manifests)
    recognizer = options.recognizer(model, grammar, lm, threshold)
    if known_length and lm:
        raise BrogueError("--known-length needs a builtin grammar, not --lm")
    by_length = _by_length(recognizer, grammar or "digits", threshold)
    with cluster(scheduler):
        tested = evaluation.evaluate(
            utterances, by_length if known_length else lambda _: recognizer.engine
        )
    for problem in (problems := problems + tested.problems):
        complain(problem)
    if not tested.trials:
        raise BrogueError("there is nothing to evaluate")

    summary = tested.summary()
    if recognizer.ngram:
        sentences = [trial.utterance.words for trial in tested.trials]
        summary["perplexity"], summary["unknown_words"] = recognizer.ngram.perplexity(sentences)
    summary["accents"] = {name: part.summary() for name, part in tested.by_accent().items()}
    if as_json:
        print_json(summary)
    else:
        print_table(_table(summary))
    if report:
        parts = [_table(summary), _plot(summary), _mistakes(tested)]
        write_report(report, f"Brogue's errors with the model {Path(model).name}", parts)
    if trn:
        _write_trn(trn, tested)
    if problems:
        raise typer.Exit(1)


def _by_length(
    recognizer: Recognizer, grammar: str, threshold: float
) -> Callable[["Utterance"], Engine]:
    from brogue.scoring import spoken_digits

    name = grammar.partition("?")[0]

    @cache
    def engine(length: int) -> Engine:
        return Recognizer(recognizer.model, f"{name}?length={length}", None, threshold).engine

    def engine_for(utterance: "Utterance") -> Engine:
        words = utterance.words
        length = len(words if name.endswith("words") else spoken_digits(words))
        return engine(length) if length else recognizer.engine

    return engine_for


def _groups(summary: dict[str, Any]) -> dict[str, dict[str, Any]]:
    return {"all": summary, **(summary["accents"] if len(summary["accents"]) > 1 else {})}


def _table(summary: dict[str, Any]) -> Table:
    def with_interval(group: dict[str, Any], name: str) -> str:
        return "{:.1f} ({:.1f}–{:.1f})".format(group[name], *group[f"{name}_interval"])

    rows = [
        [
            accent,
            str(group["strings"]),
            with_interval(group, "string_error"),
            with_interval(group, "word_error"),
            "{substitutions}/{deletions}/{insertions}".format(**group),
            "" if group["digit_error"] is None else f"{group['digit_error']:.1f}",
            f"{group['refused']:.1f}",
        ]
        for accent, group in _groups(summary).items()
    ]
    title = f"Percent wrong (95% interval), at {summary['times_real_time']:.0f}× real time a core"
    if "perplexity" in summary:
        title += "; perplexity {perplexity:.0f}, {unknown_words:.1f}% unknown".format(**summary)
    columns = ["accent", "clips", "strings", "words", "sub/del/ins", "digits", "refused"]
    return Table(title, columns, rows)


def _plot(summary: dict[str, Any]) -> Plot:
    groups = _groups(summary)
    figure = new_figure(height=1 + 0.35 * len(groups))
    axes = figure.subplots()
    for row, group in enumerate(groups.values()):
        axes.plot(group["string_error_interval"], [row, row], color="tab:blue")
        axes.plot(group["string_error"], row, "o", color="tab:blue")
    axes.set_yticks(range(len(groups)), list(groups), parse_math=False)
    axes.set(xlabel="string error, %", xlim=(0, None), ylim=(len(groups) - 0.5, -0.5))
    return Plot("String error by accent, with 95% intervals", figure)


def _mistakes(tested: "Evaluation") -> Table:
    rows = [
        [
            trial.utterance.id,
            " ".join(trial.utterance.words),
            trial.result.text or f"({trial.result.status})",
            f"{trial.result.confidence:.2f}",
        ]
        for trial in tested.trials
        if not trial.is_right
    ]
    title = f"Mistakes ({min(len(rows), MOST_MISTAKES)} of {len(rows)})"
    return Table(title, ["clip", "said", "heard", "confidence"], rows[:MOST_MISTAKES])


def _write_trn(folder: Path, tested: "Evaluation") -> None:
    from brogue.scoring import write_trn

    ids = [trial.utterance.id for trial in tested.trials]
    write_trn(folder / "ref.trn", ids, [trial.utterance.words for trial in tested.trials])
    write_trn(folder / "hyp.trn", ids, [trial.result.text for trial in tested.trials])
