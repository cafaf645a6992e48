"""`brogue train neural`"""

from typing import Annotated

from typer import Option

from brogue.acoustic.features.logmel import RATE
from brogue.acoustic.network import Network
from brogue.cli import options
from brogue.cli.inputs import files_read
from brogue.errors import BrogueError, needs_extra
from brogue.lexicon import Lexicon, read_lexicon
from brogue.model import load_model
from brogue.util.files import check_output
from brogue.util.kinds import Kind
from brogue.util.parallel import cluster

CHECK_SHARE = 0.05  # of the speakers, kept out to calibrate confidence on


def train_neural(
    manifests: options.Corpora,
    out: options.OutModel,
    lexicon: options.LexiconFile = None,
    sample_rate: Annotated[int, Option(metavar="HZ", hidden=True)] = RATE,
    steps: Annotated[int | None, Option(min=1, show_default="12 passes over the data")] = None,
    whisper: Annotated[
        str, Option(help="The encoder to start from: a Hugging Face name or a folder.")
    ] = "openai/whisper-base",
    scheduler: options.Scheduler = None,
) -> None:
    """Fine-tune Whisper's encoder as a streaming phone scorer. Run it again to resume."""
    from brogue.corpus import hold_out, read_corpus, vocabulary_of
    from brogue.train.calibrate import calibrated
    from brogue.train.estimate.verification import fitting
    from brogue.train.workspace import workspace_for

    if sample_rate != RATE:
        raise BrogueError(f"a neural model listens at {RATE} Hz: leave out --sample-rate")
    corpus = read_corpus(*manifests)
    check_output(out, Kind.MODEL, files_read(lexicon, *manifests, corpus=corpus))
    with needs_extra("neural", "training a network"):
        from brogue.train.neural import trainer
        from brogue.train.neural.examples import Source
        from brogue.train.neural.fit import Schedule
    words = read_lexicon(lexicon) if lexicon else Lexicon(english=True)
    live = None
    with cluster(scheduler), workspace_for(out) as workspace:
        if lexicon is None:  # there is a model of English to check the transcripts with
            words.require(sorted(vocabulary_of(corpus)))
            english = load_model("default")
            assert isinstance(english.scorer, Network)
            corpus, live = fitting(english, corpus, workspace), english.scorer.live
        utterances, check = hold_out(corpus, CHECK_SHARE)
        settings = trainer.Settings(whisper, Schedule(steps) if steps else None, live=live)
        model = trainer.train_neural([Source(utterances, 1)], words, workspace, settings)
        calibrated(model, check or utterances).save(out)
