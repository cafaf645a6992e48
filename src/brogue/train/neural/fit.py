"""Fit networks by gradient descent, with checkpoints that a later run carries on from."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from brogue.lexicon import Lexicon
from brogue.train.neural.batch import Batch
from brogue.train.neural.examples import Example, Examples
from brogue.train.neural.learners import Learner
from brogue.train.neural.losses import PhoneLoss, Targets, targets_of
from brogue.util.files import replacing_from_memory
from brogue.util.parallel import each

log = logging.getLogger(__name__)

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
ON_GPU = DEVICE.type == "cuda"
# Without hardware for it, bfloat16 is far slower than single precision.
HAS_BFLOAT16 = ON_GPU or torch.cpu._is_avx512_bf16_supported()
CHECKPOINT_STEPS = 2000 if ON_GPU else 100


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float = 4e-5  # much more, and with no teacher Whisper forgets the accents that it knows
    output_rate: float = 1.5e-3
    batch_seconds: float = 40
    seed: int = 0

    def share_of_rate(self, step: int) -> float:
        """Warm up, hold until half way, and then fall to nothing."""
        return min((step + 1) / min(200, 0.1 * self.steps), 1, 2 * (1 - step / self.steps))


def fit(
    learners: Sequence[Learner],
    examples: Examples,
    lexicon: Lexicon,
    schedule: Schedule,
    checkpoint: Path,
) -> None:
    """Train the learners' networks in place, all on the same audio. They must be on DEVICE.

    The lexicon's entries must hold every word of the examples.
    """
    parts = [part for learner in learners for part in learner.parts]
    targets, done = targets_of(lexicon), 0
    if checkpoint.exists():
        done, states = torch.load(checkpoint, map_location=DEVICE, weights_only=True)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    for first in range(done, schedule.steps, CHECKPOINT_STEPS):
        steps = range(first, min(first + CHECKPOINT_STEPS, schedule.steps))
        made = each(partial(_examples, examples, schedule), steps)
        # On a processor they are made in a burst, since Torch wants every core to itself.
        costs = [
            _step(learners, clips, targets, schedule, step)
            for clips, step in zip(made if ON_GPU else list(made), steps, strict=True)
        ]
        log.info(
            "Step %d of %d: loss %.3f", steps.stop, schedule.steps, float(sum(costs)) / len(steps)
        )
        with replacing_from_memory(checkpoint) as file:
            torch.save((steps.stop, [part.state_dict() for part in parts]), file)


def _examples(examples: Examples, schedule: Schedule, step: int) -> list[Example]:
    return examples.batch(schedule.batch_seconds, np.random.default_rng([schedule.seed, step]))


def _step(
    learners: Sequence[Learner],
    clips: list[Example],
    targets: Targets,
    schedule: Schedule,
    step: int,
) -> Tensor:
    """Return the first learner's cost for each second of audio."""
    batch = Batch.of([clip.features for clip in clips], DEVICE)
    phone_loss, taught, costs = PhoneLoss(clips, batch, targets), None, []
    for learner in learners:
        with torch.autocast(DEVICE.type, torch.bfloat16, enabled=HAS_BFLOAT16):
            cost, taught = learner.cost(batch, phone_loss, taught)
        costs.append(cost / schedule.batch_seconds)
        learner.descend(costs[-1], schedule.share_of_rate(step))
    return costs[0].detach()
