"""`brogue align`"""

import logging
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from brogue.cli import options
from brogue.cli.inputs import files_read
from brogue.cli.output import complain
from brogue.lexicon import read_lexicon
from brogue.model import load_model
from brogue.util.files import check_output, replacing
from brogue.util.kinds import Kind
from brogue.util.parallel import cluster

if TYPE_CHECKING:
    from brogue.align import Aligned, Ctm, Failure

TIERS = ("words", "phones")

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
    from brogue.align import Ctm, align_corpus
    from brogue.corpus import survey_corpus

    aligner = load_model(model)
    if lexicon:
        entries = {**aligner.lexicon.entries, **read_lexicon(lexicon).entries}
        aligner = replace(aligner, lexicon=replace(aligner.lexicon, entries=entries))
    utterances, problems = survey_corpus(*manifests)
    complain(*problems)
    if not utterances:
        raise typer.Exit(1)
    inputs = files_read(model, lexicon, *manifests, corpus=utterances)
    for tier in TIERS:
        check_output(out / f"{tier}.ctm", Kind.CTM, inputs)
    for utterance in utterances:
        own = files_read(lexicon, *manifests, corpus=[utterance])
        check_output(out / f"{utterance.id}.TextGrid", Kind.TEXTGRID, own)
    with cluster(scheduler):
        written = _write(align_corpus(aligner, utterances, force=force), Ctm(utterances), out)
    log.info("Aligned %d of %d in %s", written, len(utterances) + len(problems), out)
    if problems or written < len(utterances):
        raise typer.Exit(1)


def _write(outcomes: Iterable[Aligned | Failure], ctm: Ctm, folder: Path) -> int:
    """What the folder holds of other utterances stays, in the CTM files as in the TextGrids."""
    from brogue.align import Failure, write_textgrid

    written = []
    with ExitStack() as stack:

        @cache
        def opened(tier: str) -> TextIO:
            unfinished = stack.enter_context(replacing(folder / f"{tier}.ctm", Kind.CTM))
            return stack.enter_context(unfinished.open("w", encoding="utf-8"))

        for outcome in outcomes:
            utterance = outcome.utterance
            if outcome.complaint:
                complain(f"{utterance.origin}: {utterance.audio.name}: {outcome.complaint}")
            if not isinstance(outcome, Failure):
                write_textgrid(outcome, folder / f"{utterance.id}.TextGrid")
                for tier in TIERS:
                    opened(tier).writelines(ctm.lines(utterance, getattr(outcome, tier)))
                written.append(utterance)
        for tier in TIERS if written else ():
            if (path := folder / f"{tier}.ctm").is_file():
                with path.open(encoding="utf-8", errors="replace") as earlier:
                    opened(tier).writelines(ctm.lines_outside(written, earlier))
    return len(written)
