"""Train a neural model from Whisper's encoder."""

from collections.abc import Sequence
from dataclasses import replace

import torch

from brogue.corpus import Utterance, vocabulary_of
from brogue.errors import BrogueError, some
from brogue.lexicon import Lexicon
from brogue.model import Model
from brogue.train.augment import Telephone
from brogue.train.checks import check_has_words
from brogue.train.neural.encoder import Encoder
from brogue.train.neural.examples import Examples, Source
from brogue.train.neural.fit import Schedule, fit
from brogue.train.neural.losses import PhoneLoss
from brogue.train.neural.topology import neural_model
from brogue.train.workspace import Workspace, identity

LONGEST_SECONDS = 120  # attention over a training clip takes memory by the square of its length
EPOCHS = 12


def train_neural(
    sources: Sequence[Source],
    lexicon: Lexicon,
    workspace: Workspace,
    steps: int | None = None,
    whisper: str = "openai/whisper-base",
    retreat: float = 0.0,
) -> Model:
    """The model's confidence is not yet calibrated.

    The weights end that share, `retreat`, of the way back to Whisper's. After long training this
    brings back accents that the data lacks.
    """
    utterances = [utterance for source in sources for utterance in source.utterances]
    check_has_words(utterances)
    check_lengths(utterances)
    loss = PhoneLoss(lexicon.resolved(vocabulary_of(utterances)))
    seconds = sum(utterance.duration for utterance in utterances)
    schedule = Schedule(steps or max(300, round(EPOCHS * seconds / Schedule.batch_seconds)))
    torch.manual_seed(schedule.seed)
    encoder = Encoder.from_whisper(whisper, outputs=len(lexicon.phones) + 1)
    shares = [source.share for source in sources]
    run = workspace.inside(identity(utterances), shares, lexicon, schedule, whisper)
    examples = Examples(sources, Telephone(), workspace)
    trained = fit(encoder, examples, loss, schedule, run.folder / "checkpoint")
    trained.move_toward(encoder, retreat, output=False)
    about = {"trained on": f"{seconds / 3600:.1f} hours, {schedule.steps} steps, from {whisper}"}
    return replace(neural_model(trained, lexicon), about=about)


def check_lengths(utterances: Sequence[Utterance]) -> None:
    if long := [one.origin for one in utterances if one.duration > LONGEST_SECONDS]:
        raise BrogueError(f"cut these into pieces of under {LONGEST_SECONDS} s: {some(long)}")
