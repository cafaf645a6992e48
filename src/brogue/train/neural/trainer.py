"""Train a neural model from Whisper's encoder."""

import copy
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from brogue.acoustic.network import Network
from brogue.corpus import Utterance, vocabulary_of
from brogue.errors import BrogueError, some
from brogue.lexicon import Lexicon
from brogue.model import Model
from brogue.train.augment import Telephone
from brogue.train.checks import check_has_words
from brogue.train.neural.encoder import FINE_LAYERS, Encoder, move_toward
from brogue.train.neural.examples import Examples, Source
from brogue.train.neural.export import restore
from brogue.train.neural.fit import Schedule, fit
from brogue.train.neural.losses import PhoneLoss
from brogue.train.neural.pruning import prune
from brogue.train.neural.student import Student
from brogue.train.neural.topology import neural_model
from brogue.train.workspace import Workspace, identity

LONGEST_SECONDS = 120  # attention over a training clip takes memory by the square of its length
EPOCHS = 12
PRUNING_SECONDS = 400


def train_neural(
    sources: Sequence[Source],
    lexicon: Lexicon,
    workspace: Workspace,
    steps: int | None = None,
    start: str | Network = "openai/whisper-base",
    retreat: float = 0.0,
) -> Model:
    """Start from a Whisper, or a network with the same phones. Confidence is not calibrated.

    The encoder's weights end that share, `retreat`, of the way back to where they began, which
    brings back what the new data lacks.
    """
    utterances = [utterance for source in sources for utterance in source.utterances]
    check_has_words(utterances)
    check_lengths(utterances)
    loss = PhoneLoss(lexicon.resolved(vocabulary_of(utterances)))
    seconds = sum(utterance.duration for utterance in utterances)
    schedule = Schedule(steps or max(300, round(EPOCHS * seconds / Schedule.batch_seconds)))
    if isinstance(start, Network):  # it is near a minimum already, and large steps only shake it
        schedule = replace(schedule, rate=2e-5, output_rate=1e-4, held_steps=1000)
    torch.manual_seed(schedule.seed)
    outputs = len(lexicon.phones) + 1
    encoder = Encoder.from_whisper(start, outputs) if isinstance(start, str) else restore(start)
    encoder.fine_layers, student = FINE_LAYERS, Student(outputs)
    shares = [source.share for source in sources]
    run = workspace.inside(identity(utterances), shares, lexicon, schedule, start)
    examples = Examples(sources, Telephone(), workspace)
    prune(encoder, examples.batch(PRUNING_SECONDS, np.random.default_rng(schedule.seed)))
    untrained = copy.deepcopy(encoder)
    fit(encoder, student, examples, loss, schedule, run.folder / "checkpoint")
    move_toward(encoder, untrained, retreat)
    origin = start if isinstance(start, str) else "an earlier network"
    about = {"trained on": f"{seconds / 3600:.1f} hours, {schedule.steps} steps, from {origin}"}
    return replace(neural_model(encoder, student, lexicon), about=about)


def check_lengths(utterances: Sequence[Utterance]) -> None:
    if long := [one.origin for one in utterances if one.duration > LONGEST_SECONDS]:
        raise BrogueError(f"cut these into pieces of under {LONGEST_SECONDS} s: {some(long)}")
