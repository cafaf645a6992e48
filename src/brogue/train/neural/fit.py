"""Fit the networks by gradient descent, with checkpoints that a later run carries on from."""

import copy
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from brogue.train.neural.encoder import STRIDE, Encoder, move_toward
from brogue.train.neural.examples import Example, Examples
from brogue.train.neural.student import DELAY, Student, distillation_loss
from brogue.util.files import replacing_from_memory
from brogue.util.parallel import each

log = logging.getLogger(__name__)

Loss = Callable[[Sequence[Tensor], list[Example]], Tensor]
CHECKPOINT_STEPS = 100
AVERAGE_EVERY = 10
STUDENT_PASSES = 2  # over each batch: it is cheap, and starts from nothing
# It must tell a bark from a word with no look-ahead, so once it knows speech it gets extra noises.
STUDENT_NOISES, NOISES_FROM_STEP = 4, 700
STUDENT_RATE = 2e-3
STUDENT_CTC_WEIGHT = 0.3


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float = 4e-5  # much more, and the encoder forgets the accents that it knows
    output_rate: float = 1.5e-3
    batch_seconds: float = 40
    held_steps: int = 2000  # before the rates begin to fall
    seed: int = 0

    def share_of_rate(self, step: int) -> float:
        """Warm up, hold, and then fall. Averaging the weights does the rest, wherever it stops."""
        return min((step + 1) / min(100, 0.1 * self.steps), 1, self.held_steps / (step + 1))


class Learner[Module: nn.Module]:
    """A network in training, and the average of its weights over the last eighth of its steps."""

    def __init__(self, module: Module, optimizers: Sequence[torch.optim.Optimizer]) -> None:
        self.module, self.average, self._optimizers = module, copy.deepcopy(module), optimizers
        self._rates = [group["lr"] for one in optimizers for group in one.param_groups]
        self._steps = 0

    def descend(self, cost: Tensor, share_of_rate: float) -> None:
        cost.backward()
        nn.utils.clip_grad_norm_(self.module.parameters(), 5.0, foreach=True)
        groups = (group for one in self._optimizers for group in one.param_groups)
        for group, rate in zip(groups, self._rates, strict=True):
            group["lr"] = share_of_rate * rate
        for optimizer in self._optimizers:
            optimizer.step()
            optimizer.zero_grad()
        self._steps += 1
        if self._steps <= 8 * AVERAGE_EVERY or self._steps % AVERAGE_EVERY == 0:
            move_toward(self.average, self.module, min(1, 8 * AVERAGE_EVERY / self._steps))

    def state(self) -> dict[str, Any]:
        return {"steps": self._steps, "parts": [part.state_dict() for part in self._parts()]}

    def resume(self, state: dict[str, Any]) -> None:
        self._steps = state["steps"]
        for part, saved in zip(self._parts(), state["parts"], strict=True):
            part.load_state_dict(saved)

    def _parts(self) -> list[Any]:
        return [self.module, self.average, *self._optimizers]


def fit(
    encoder: Encoder,
    student: Student | None,
    examples: Examples,
    loss: Loss,
    schedule: Schedule,
    checkpoint: Path,
) -> None:
    """Train the encoder in place, and any student on what the encoder makes of the same audio."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    teacher = _encoder_learner(encoder.to(device), schedule)
    pupil = _student_learner(student.to(device)) if student else None
    learners: list[Learner[Any]] = [teacher, pupil] if pupil else [teacher]
    for first in range(_resume(learners, checkpoint, device), schedule.steps, CHECKPOINT_STEPS):
        steps = range(first, min(first + CHECKPOINT_STEPS, schedule.steps))
        # Made in a burst, since Torch wants every core to itself.
        batches = list(each(partial(_batch, examples, schedule), steps))
        lessons, costs = [], []
        for step, batch in zip(steps, batches, strict=True):
            scores, share = _forward(encoder, batch), schedule.share_of_rate(step)
            cost = loss(scores, batch) / schedule.batch_seconds
            teacher.descend(cost, share)
            lessons.append((step, batch, [clip.detach() for clip in scores], share))
            costs.append(cost.item())
        if pupil:
            rng = np.random.default_rng([schedule.seed, first, 1])
            for step, batch, taught, share in lessons * STUDENT_PASSES:
                noises = examples.without_speech(STUDENT_NOISES * (step >= NOISES_FROM_STEP), rng)
                blanks = [_blanks(len(one.features) // STRIDE, taught[0]) for one in noises]
                batch, taught = noises + batch, blanks + taught
                cost = _student_loss(pupil.module, batch, taught, loss) / schedule.batch_seconds
                pupil.descend(cost, share)
        log.info("Step %d of %d: loss %.3f", steps.stop, schedule.steps, np.mean(costs))
        with replacing_from_memory(checkpoint) as file:
            torch.save({"done": steps.stop, "learners": [one.state() for one in learners]}, file)
    for learner in learners:
        learner.module.cpu().load_state_dict(learner.average.state_dict())


def _encoder_learner(encoder: Encoder, schedule: Schedule) -> Learner[Encoder]:
    body = [weight for name, weight in encoder.named_parameters() if not name.startswith("output")]
    groups: list[dict[str, Any]] = [
        {"params": body, "lr": schedule.rate},
        {"params": encoder.output.parameters(), "lr": schedule.output_rate},
    ]
    return Learner(encoder, [torch.optim.Adam(groups, betas=(0.9, 0.98), fused=True)])


def _student_learner(student: Student) -> Learner[Student]:
    """Muon, for the hidden matrices, trains a new network in far fewer steps than Adam."""
    layers = (".expand.weight", ".contract.weight", "first.weight", "second.weight")
    named = dict(student.named_parameters())
    hidden = [weight for name, weight in named.items() if name.endswith(layers)]
    rest = [weight for name, weight in named.items() if not name.endswith(layers)]
    muon = torch.optim.Muon(hidden, STUDENT_RATE, 0.05, adjust_lr_fn="match_rms_adamw")
    return Learner(student, [muon, torch.optim.Adam(rest, STUDENT_RATE, fused=True)])


def _student_loss(
    student: Student, batch: list[Example], taught: list[Tensor], loss: Loss
) -> Tensor:
    """The student's last frames for each clip come out while it hears the start of the next."""
    logits, speech = (late.roll(-DELAY, 0) for late in _forward(student, batch))
    scores = logits.log_softmax(-1).split([len(clip) for clip in taught])
    imitation = distillation_loss(logits, speech, torch.cat(taught))
    return imitation + STUDENT_CTC_WEIGHT * loss(scores, batch)


def _blanks(frames: int, like: Tensor) -> Tensor:
    """The log probabilities of an encoder that is sure that nothing is said."""
    scores = like.new_full((frames, like.shape[1]), -14.0)
    scores[:, -1] = 0
    return scores


def _batch(examples: Examples, schedule: Schedule, step: int) -> list[Example]:
    return examples.batch(schedule.batch_seconds, np.random.default_rng([schedule.seed, step]))


def _resume(learners: list[Learner[Any]], checkpoint: Path, device: torch.device) -> int:
    if not checkpoint.exists():
        return 0
    saved = torch.load(checkpoint, map_location=device, weights_only=True)
    for learner, state in zip(learners, saved["learners"], strict=True):
        learner.resume(state)
    return int(saved["done"])


def _forward(network: Encoder | Student, batch: list[Example]) -> tuple[Tensor, ...]:
    device = network.output.bias.device
    clips = [torch.from_numpy(example.features).to(device) for example in batch]
    # Without hardware for it, bfloat16 is slower than single precision.
    native = device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
    with torch.autocast(device.type, torch.bfloat16, enabled=native):
        outputs: tuple[Tensor, ...] = network(clips)
    return outputs
