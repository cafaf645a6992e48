"""`brogue align`"""

import logging
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from brogue.cli import options
from brogue.cli.output import complain
from brogue.lexicon import read_lexicon
from brogue.model import load_model
from brogue.util.files import replacing
from brogue.util.parallel import cluster

if TYPE_CHECKING:
    from brogue.align import Aligned, Failure

log = logging.getLogger(__name__)


def align(
    manifests: options.Corpora,
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the TextGrid and CTM files.")],
    model: options.ModelName = "default",
    lexicon: Annotated[
        Path | None, typer.Option(help="Pronunciations that add to or replace the model's.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Write the times even if a transcript fits badly.")
    ] = False,
    scheduler: options.Scheduler = None,
) -> None:
    """Find the times of words and phones: a TextGrid for each utterance, and two CTM files."""
    from brogue.align import align_corpus
    from brogue.corpus import survey_corpus

    aligner = load_model(model)
    if lexicon:
        entries = {**aligner.lexicon.entries, **read_lexicon(lexicon).entries}
        aligner = replace(aligner, lexicon=replace(aligner.lexicon, entries=entries))
    utterances, problems = survey_corpus(*manifests)
    for problem in problems:
        complain(problem)
    if not utterances:
        raise typer.Exit(1)
    with cluster(scheduler):
        written = _write(align_corpus(aligner, utterances, force=force), out)
    log.info("Aligned %d of %d in %s", written, len(utterances) + len(problems), out)
    if problems or written < len(utterances):
        raise typer.Exit(1)


def _write(outcomes: Iterable[Aligned | Failure], folder: Path) -> int:
    from brogue.align import Failure, ctm_lines, write_textgrid

    written = 0
    with (
        replacing(folder / "words.ctm") as words_path,
        replacing(folder / "phones.ctm") as phones_path,
        words_path.open("w", encoding="utf-8") as words,
        phones_path.open("w", encoding="utf-8") as phones,
    ):
        for outcome in outcomes:
            utterance = outcome.utterance
            if outcome.complaint:
                complain(f"{utterance.origin}: {utterance.audio.name}: {outcome.complaint}")
            if not isinstance(outcome, Failure):
                write_textgrid(outcome, folder / f"{utterance.id}.TextGrid")
                words.writelines(ctm_lines(utterance, outcome.words))
                phones.writelines(ctm_lines(utterance, outcome.phones))
                written += 1
    return written
