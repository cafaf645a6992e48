"""Fit the encoder by gradient descent, with checkpoints that a later run carries on from."""

import copy
import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from brogue.acoustic.network import CHUNK, POSITION_CHUNKS
from brogue.train.neural.encoder import Encoder
from brogue.train.neural.examples import Example, Examples
from brogue.util.files import replacing_from_memory
from brogue.util.parallel import each

log = logging.getLogger(__name__)

Loss = Callable[[tuple[Tensor, ...], list[Example]], Tensor]
CHECKPOINT_STEPS = 100
AVERAGE_EVERY = 10
LIVE_SHARE = 0.3  # of the clips


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float = 4e-5  # much more, and the encoder forgets the accents that it knows
    output_rate: float = 1.5e-3
    batch_seconds: float = 40
    seed: int = 0

    def rates(self, step: int) -> tuple[float, float]:
        """Warm up, hold, and fall to a tenth over the second half."""
        warm = (step + 1) / min(200, 0.1 * self.steps)
        share = min(warm, 1, 0.1 + 1.8 * (1 - step / self.steps))
        return share * self.rate, share * self.output_rate


def fit(
    encoder: Encoder, examples: Examples, loss: Loss, schedule: Schedule, checkpoint: Path
) -> Encoder:
    """Return a running average of the weights, which does better than the last step's."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    encoder = copy.deepcopy(encoder).to(device)
    average = copy.deepcopy(encoder)
    body = [weight for name, weight in encoder.named_parameters() if not name.startswith("output")]
    groups = [{"params": body}, {"params": list(encoder.output.parameters())}]
    optimizer = torch.optim.Adam(groups, betas=(0.9, 0.98), fused=True)
    parts: dict = {"encoder": encoder, "average": average, "optimizer": optimizer}
    for first in range(_resume(parts, checkpoint, device), schedule.steps, CHECKPOINT_STEPS):
        steps, losses = range(first, min(first + CHECKPOINT_STEPS, schedule.steps)), []
        # Made in a burst, since Torch wants every core to itself.
        batches = list(each(partial(_batch, examples, schedule), steps))
        for step, (batch, rng) in zip(steps, batches, strict=True):
            cost = loss(_forward(encoder, batch, rng), batch) / schedule.batch_seconds
            _descend(encoder, optimizer, cost, schedule.rates(step))
            losses.append(cost.item())
            if (done := step + 1) % AVERAGE_EVERY == 0 or done == schedule.steps:
                average.move_toward(encoder, min(1, 8 * AVERAGE_EVERY / done))  # the last eighth
        log.info("Step %d of %d: loss %.3f", done, schedule.steps, np.mean(losses))
        with replacing_from_memory(checkpoint) as file:
            states = {name: part.state_dict() for name, part in parts.items()}
            torch.save({"done": done, **states}, file)
    return average.cpu()


def _batch(
    examples: Examples, schedule: Schedule, step: int
) -> tuple[list[Example], np.random.Generator]:
    """A step's examples, and the generator for its other choices."""
    rng = np.random.default_rng([schedule.seed, step])
    return examples.batch(schedule.batch_seconds, rng), rng


def _descend(
    encoder: Encoder, optimizer: torch.optim.Optimizer, cost: Tensor, rates: tuple[float, float]
) -> None:
    cost.backward()
    torch.nn.utils.clip_grad_norm_(encoder.parameters(), 5.0, foreach=True)
    for group, rate in zip(optimizer.param_groups, rates, strict=True):
        group["lr"] = rate
    optimizer.step()
    optimizer.zero_grad()


def _resume(parts: dict, checkpoint: Path, device: torch.device) -> int:
    if not checkpoint.exists():
        return 0
    saved = torch.load(checkpoint, map_location=device, weights_only=True)
    for name, part in parts.items():
        part.load_state_dict(saved[name])
    return int(saved["done"])


def _forward(
    encoder: Encoder, batch: list[Example], rng: np.random.Generator
) -> tuple[Tensor, ...]:
    device = encoder.output.bias.device
    clips = [torch.from_numpy(example.features).to(device) for example in batch]
    live = rng.random(len(clips)) < LIVE_SHARE
    # Half the live clips start late, as speech does in a long call.
    room = [max(1, POSITION_CHUNKS - len(clip) // CHUNK) for clip in clips]
    positions = rng.integers(room) * live * (rng.random(len(room)) < 0.5) * (CHUNK // 2)
    # Without hardware for it, bfloat16 is slower than single precision.
    native = device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
    with torch.autocast(device.type, torch.bfloat16, enabled=native):
        return encoder(clips, positions.tolist(), live.tolist())
