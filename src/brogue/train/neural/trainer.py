"""Train a neural model from Whisper's encoder, alone or taught by a larger one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import torch

from brogue.acoustic.network import Network
from brogue.corpus import Utterance, vocabulary_of
from brogue.errors import BrogueError, some
from brogue.lexicon import Lexicon
from brogue.model import Model
from brogue.train.augment import Telephone
from brogue.train.checks import check_has_words
from brogue.train.neural.batch import Batch
from brogue.train.neural.encoder import Encoder
from brogue.train.neural.examples import Examples, Source
from brogue.train.neural.export import restore_live
from brogue.train.neural.fit import DEVICE, HAS_BFLOAT16, Schedule, fit
from brogue.train.neural.learners import EncoderLearner, LiveLearner
from brogue.train.neural.live import LiveNetwork
from brogue.train.neural.pruning import prune
from brogue.train.neural.topology import neural_model
from brogue.train.workspace import Workspace, identity

LONGEST_SECONDS = 120  # attention over a training clip takes memory by the square of its length
EPOCHS = 12
PRUNING_SECONDS = 400
NEW_LIVE_RATE, TRAINED_LIVE_RATE = 2e-3, 2e-4


@dataclass(frozen=True)
class Teacher:
    """A larger Whisper. It is fine-tuned first, and then labels all the audio, frame by frame."""

    whisper: str
    schedule: Schedule
    fine_layers: int


@dataclass(frozen=True)
class Settings:
    whisper: str = "openai/whisper-base"  # a Hugging Face name or a folder
    schedule: Schedule | None = None  # by default, EPOCHS passes over the data
    fine_layers: int = 1  # which run at twice the frame rate of the rest
    teacher: Teacher | None = None
    line: Telephone = field(default_factory=Telephone)
    live: Network | None = field(default=None, repr=False)  # to start from, with the same phones


def train_neural(
    sources: Sequence[Source], lexicon: Lexicon, workspace: Workspace, settings: Settings
) -> Model:
    """Confidence is not calibrated. Clips without a transcript are of use only with a teacher."""
    utterances = [utterance for source in sources for utterance in source.utterances]
    check_has_words(utterances)
    check_lengths(utterances)
    known = lexicon.resolved(vocabulary_of(utterances))
    seconds = sum(utterance.duration for utterance in utterances)
    steps = max(300, round(EPOCHS * seconds / Schedule.batch_seconds))
    schedule = settings.schedule or Schedule(steps)
    shares = [source.share for source in sources]
    run = workspace.inside(identity(utterances), shares, lexicon, repr(settings), settings.live)
    torch.manual_seed(schedule.seed)
    outputs = len(lexicon.phones) + 1
    encoder = Encoder.from_whisper(settings.whisper, outputs, settings.fine_layers)
    live = restore_live(settings.live) if settings.live else LiveNetwork(outputs)
    examples = Examples(sources, settings.line, workspace)
    sample = examples.batch(PRUNING_SECONDS, np.random.default_rng(schedule.seed))
    prune(encoder, Batch.of([example.features for example in sample]))
    teacher = _fine_tuned(settings.teacher, examples, known, run) if settings.teacher else None
    live_rate = TRAINED_LIVE_RATE if settings.live else NEW_LIVE_RATE
    learners = [
        EncoderLearner(encoder.to(DEVICE), schedule.rate, schedule.output_rate, teacher),
        LiveLearner(live.to(DEVICE), live_rate, with_muon=HAS_BFLOAT16 and not settings.live),
    ]
    fit(learners, examples, known, schedule, run.folder / "checkpoint")
    origin = f"{seconds / 3600:.1f} hours, {schedule.steps} steps, from {settings.whisper}"
    return replace(neural_model(encoder.cpu(), live.cpu(), lexicon), about={"trained on": origin})


def check_lengths(utterances: Sequence[Utterance]) -> None:
    if long := [one.origin for one in utterances if one.duration > LONGEST_SECONDS]:
        raise BrogueError(f"cut these into pieces of under {LONGEST_SECONDS} s: {some(long)}")


def _fine_tuned(teacher: Teacher, examples: Examples, lexicon: Lexicon, run: Workspace) -> Encoder:
    outputs, schedule = len(lexicon.phones) + 1, teacher.schedule
    encoder = Encoder.from_whisper(teacher.whisper, outputs, teacher.fine_layers).to(DEVICE)
    learner = EncoderLearner(encoder, schedule.rate, schedule.output_rate)
    fit([learner], examples.transcribed(), lexicon, schedule, run.folder / "teacher-checkpoint")
    return encoder
