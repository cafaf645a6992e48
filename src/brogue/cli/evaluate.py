"""`brogue evaluate`"""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from brogue.cli import options
from brogue.cli.output import complain, print_json, print_table
from brogue.corpus import survey_corpus
from brogue.errors import BrogueError
from brogue.evaluation import trials
from brogue.evaluation.metrics import write_trn
from brogue.evaluation.report import Plot, Table, new_figure, write_report
from brogue.evaluation.trials import Evaluation, with_known_length
from brogue.util.parallel import cluster

MAX_MISTAKES = 200  # listed in a report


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
    if known_length and lm:
        raise BrogueError("--known-length needs a builtin grammar: leave out --lm")
    recognizer = options.recognizer(model, grammar, lm, threshold)
    by_length = None
    if known_length:
        by_length = with_known_length(recognizer.model, grammar or "digits", threshold)
    utterances, problems = survey_corpus(*manifests)
    for problem in problems:
        complain(problem)
    with cluster(scheduler):
        tested = trials.evaluate(utterances, by_length or (lambda _: recognizer.engine))
    for problem in tested.problems:
        complain(problem)
    if not tested.trials:
        raise typer.Exit(1)

    summary = tested.summary()
    if recognizer.ngram:
        sentences = [trial.utterance.words for trial in tested.trials]
        summary["perplexity"], summary["unknown_words"] = recognizer.ngram.perplexity(sentences)
    summary["accents"] = {name: part.summary() for name, part in tested.by_accent().items()}
    if as_json:
        print_json(summary)
    else:
        print_table(_table(summary))
        print(*_remarks(summary), sep="\n")
    if report:
        parts: list[str | Table | Plot] = [_table(summary), *_remarks(summary)]
        parts += [_plot(summary), _mistakes(tested)]
        write_report(report, f"Brogue's errors with the model {Path(model).name}", parts)
    if trn:
        _write_trn(trn, tested)
    if problems or tested.problems:
        raise typer.Exit(1)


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
    columns = ["accent", "clips", "strings", "words", "sub/del/ins", "digits", "refused"]
    return Table("Percent wrong (95% interval)", columns, rows)


def _remarks(summary: dict[str, Any]) -> list[str]:
    """What a table of errors does not show."""
    remarks = []
    if summary["refused"] and summary["wrong_when_accepted"] is not None:
        remarks.append("{wrong_when_accepted:.1f}% of the answers that were accepted are wrong.")
    if summary["outside_grammar"]:
        remarks.append(
            "Clips outside the grammar: {outside_grammar}, of which {false_accepts:.1f}% were "
            "accepted. Refusing one counts as a right string."
        )
    if "perplexity" in summary:
        remarks.append("Perplexity {perplexity:.1f}, with {unknown_words:.1f}% unknown words.")
    remarks.append("{audio_seconds:.0f} s of audio at {times_real_time:.0f}× real time on a core.")
    return [remark.format(**summary) for remark in remarks]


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


def _mistakes(tested: Evaluation) -> Table:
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
    title = f"Mistakes ({min(len(rows), MAX_MISTAKES)} of {len(rows)})"
    return Table(title, ["clip", "said", "heard", "confidence"], rows[:MAX_MISTAKES])


def _write_trn(folder: Path, tested: Evaluation) -> None:
    utterances = [trial.utterance for trial in tested.trials]
    # sclite takes what comes before the first hyphen or underscore as the speaker.
    ids = [re.sub(r"[\W_]", "", one.speaker) + f"-{one.id}" for one in utterances]
    write_trn(folder / "ref.trn", ids, [one.words for one in utterances])
    write_trn(folder / "hyp.trn", ids, [trial.result.text for trial in tested.trials])
