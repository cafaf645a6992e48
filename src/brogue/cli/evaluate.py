"""`brogue evaluate`"""

import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from brogue.cli import options
from brogue.cli.inputs import files_read
from brogue.cli.output import complain, print_json, print_parts
from brogue.corpus import Utterance, survey_corpus
from brogue.errors import BrogueError, some
from brogue.evaluation import presentation, trials
from brogue.evaluation.metrics import write_trn
from brogue.evaluation.references import by_row, with_known_length
from brogue.evaluation.report import check_report, write_report
from brogue.evaluation.trials import Trial
from brogue.util.files import FilePath, check_output
from brogue.util.kinds import Kind
from brogue.util.parallel import cluster

MAX_ERROR = 1.0
TRN_NAMES = ("ref.trn", "hyp.trn")

log = logging.getLogger(__name__)


def evaluate(
    manifests: options.Corpora,
    model: options.ModelName = "default",
    grammar: options.Grammars = None,
    lm: options.NGram = None,
    threshold: options.Threshold = 0.5,
    max_error: Annotated[
        float | None,
        typer.Option(
            metavar="PERCENT",
            help="Name the lowest threshold with at most this share of accepted answers wrong.",
            show_default=f"{MAX_ERROR:g}",
        ),
    ] = None,
    known_length: Annotated[
        bool, typer.Option("--known-length", help="Tell the grammar the length of each value.")
    ] = False,
    enroll: Annotated[
        bool, typer.Option("--enroll", help="First fit a Gaussian model to each speaker's clips.")
    ] = False,
    as_json: options.AsJson = False,
    report: options.Report = None,
    trn: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write ref.trn and hyp.trn for sclite here.")
    ] = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Measure errors and refusals on labelled speech, and choose a threshold.

    A row may have its own `grammar`, and the `value` or `slots` to expect.
    """
    names = grammar or ["digits"]
    if known_length and (lm or len(names) > 1):
        raise BrogueError("--known-length needs one builtin --grammar, and no --lm")
    if max_error is not None and not (0 <= max_error <= 100 and threshold and not lm):
        raise BrogueError(
            "--max-error is a percentage that a threshold must meet: "
            "give one from 0 to 100, without --lm or --threshold 0"
        )
    utterances, problems = survey_corpus(*manifests, needs="answer")
    inputs = files_read(model, lm, *names, *manifests, corpus=utterances)
    check_report(report, inputs)
    if trn:
        _check_trn(trn, utterances, inputs)

    own = sum(utterance.grammar is not None for utterance in utterances)
    default = None  # the model may know no digits
    if grammar or lm or own < len(utterances):
        default = options.recognizer(model, grammar, lm, threshold)
    recognizer_for = by_row(default.model if default else model, threshold, default)
    if known_length:
        recognizer_for = with_known_length(recognizer_for, names[0])
    if own and (grammar or lm):
        option = "--lm" if lm else "--grammar"
        log.warning("%s is not used for the %d rows that name their own grammar", option, own)
    complain(*problems)
    with cluster(scheduler):
        if enroll:
            from brogue.evaluation.enrolling import with_enrolment

            recognizer_for = with_enrolment(recognizer_for, utterances)
        tested = trials.evaluate(utterances, recognizer_for)
    complain(*tested.problems)
    if not tested.trials:
        raise typer.Exit(1)
    if {type(one.answer) for one in tested.trials if one.utterance.slots and one.answer} == {str}:
        log.warning("The rows expect slots and none was filled: give a grammar with tags")

    threshold = 0 if lm else threshold
    wanted = MAX_ERROR if max_error is None else max_error
    summary = presentation.figures(tested, threshold, wanted)
    transcribed = [trial for trial in tested.trials if trial.utterance.is_transcribed]
    if default and default.ngram and transcribed:
        sentences = [trial.utterance.words for trial in transcribed]
        summary["perplexity"], summary["unknown_words"] = default.ngram.perplexity(sentences)
    overview = presentation.overview(summary)
    if as_json:
        print_json(summary)
    else:
        print_parts(overview)
    if report:
        heard_with = [str(lm)] if lm else names
        heard_with = ["each row's own"] * bool(own) + heard_with * (own < len(utterances))
        facts = {
            "test": some(manifests, 20),
            "model": model + ", enrolled for each speaker" * enroll,
            "grammar": some(heard_with) + ", told each length" * known_length,
            "threshold": f"{threshold:g}",
        }
        if left_out := problems + tested.problems:
            facts["left out"] = f"{len(left_out)}: {some(left_out, 3)}"
        parts = [*overview, *presentation.details(tested, summary)]
        write_report(report, "Recognition errors", parts, facts, presentation.TERMS)
    if trn:
        _write_trn(trn, transcribed)
    if problems or tested.problems:
        raise typer.Exit(1)


def _check_trn(folder: Path, utterances: Sequence[Utterance], inputs: set[FilePath]) -> None:
    for name in TRN_NAMES:
        check_output(folder / name, Kind.TRN, inputs)
    if utterances and not any(one.is_transcribed for one in utterances):
        raise BrogueError("--trn writes transcripts, and no row has a text: leave it out")


def _write_trn(folder: Path, tested: Sequence[Trial]) -> None:
    utterances = [trial.utterance for trial in tested]
    # sclite takes what comes before the first hyphen or underscore as the speaker.
    ids = [re.sub(r"[\W_]", "", one.speaker) + f"-{one.id}" for one in utterances]
    write_trn(folder / TRN_NAMES[0], ids, [one.words for one in utterances])
    write_trn(folder / TRN_NAMES[1], ids, [trial.result.text for trial in tested])
