"""`brogue train phones`"""

from typing import Annotated

from typer import Option

from brogue.cli import options
from brogue.cli.inputs import files_read
from brogue.lexicon import read_lexicon
from brogue.util.files import check_output
from brogue.util.kinds import Kind
from brogue.util.parallel import cluster

BY_DATA = "to suit the data"


def train_phones(
    manifests: options.Corpora,
    out: options.OutModel,
    lexicon: options.LexiconFile = None,
    sample_rate: Annotated[
        int | None,
        Option(metavar="HZ", help="To listen at.", show_default="the corpus's, up to 16000"),
    ] = None,
    states: Annotated[int | None, Option(min=1, help="Tied states.", show_default=BY_DATA)] = None,
    gaussians: Annotated[
        int | None, Option(min=1, max=256, help="In each state.", show_default=BY_DATA)
    ] = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Train a large-vocabulary model of phones in context. Run it again to resume."""
    from brogue.corpus import read_corpus
    from brogue.train import phones
    from brogue.train.calibrate import calibrated
    from brogue.train.workspace import workspace_for

    utterances = read_corpus(*manifests)
    check_output(out, Kind.MODEL, files_read(lexicon, *manifests, corpus=utterances))
    words = read_lexicon(lexicon) if lexicon else None
    settings = phones.Settings(states, gaussians)
    with cluster(scheduler), workspace_for(out) as workspace:
        model = phones.train_phones(
            utterances, workspace, lexicon=words, sample_rate=sample_rate, settings=settings
        )
        calibrated(model, utterances).save(out)
