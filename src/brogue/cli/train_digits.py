"""`brogue train digits`"""

from typing import Annotated

from typer import Option

from brogue.cli import options
from brogue.cli.inputs import files_read
from brogue.util.files import check_output
from brogue.util.kinds import Kind
from brogue.util.parallel import cluster

Epochs = Annotated[int, Option(min=0, help="Of MCE training. 0 stops at maximum likelihood.")]


def train_digits(
    manifests: options.Corpora,
    out: options.OutModel,
    sample_rate: Annotated[int, Option(metavar="HZ", help="To listen at.")] = 8000,
    epochs: Epochs = 6,
    plp: Annotated[
        bool, Option("--plp", help="Use projected PLP cepstra: more robust, but not the paper's.")
    ] = False,
    scheduler: options.Scheduler = None,
) -> None:
    """Train a model of whole words: digits, or any small vocabulary. Run it again to resume."""
    from brogue.corpus import read_corpus
    from brogue.train import digits
    from brogue.train.calibrate import calibrated
    from brogue.train.workspace import workspace_for

    utterances = read_corpus(*manifests)
    check_output(out, Kind.MODEL, files_read(*manifests, corpus=utterances))
    settings = digits.Settings(epochs=epochs, perceptual=plp)
    with cluster(scheduler), workspace_for(out) as workspace:
        model = digits.train_digits(
            utterances, workspace, sample_rate=sample_rate, settings=settings
        )
        calibrated(model, utterances).save(out)
