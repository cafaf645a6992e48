"""Each network in training: its optimizers, and the losses that it is given."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from brogue.train.neural import losses
from brogue.train.neural.batch import Batch, Heard
from brogue.train.neural.encoder import Encoder
from brogue.train.neural.live import DELAY, LiveNetwork

HIDDEN_WEIGHT = 5.0  # gives about the gradient that the teacher's scores do
TAUGHT_CTC_WEIGHT = 0.3  # beside a teacher, which cannot be learnt by heart as transcripts can
MAX_GRADIENT = 5.0


class Learner(ABC):
    def __init__(self, module: nn.Module, optimizers: Sequence[torch.optim.Optimizer]) -> None:
        self.module, self._optimizers = module, optimizers
        self._rates = [group["lr"] for one in optimizers for group in one.param_groups]

    @abstractmethod
    def cost(
        self, batch: Batch, phone_loss: losses.PhoneLoss, taught: Heard | None
    ) -> tuple[Tensor, Heard]:
        """The cost of the batch, and what the learners after this one are to imitate."""

    def descend(self, cost: Tensor, share_of_rate: float) -> None:
        cost.backward()
        nn.utils.clip_grad_norm_(self.module.parameters(), MAX_GRADIENT, foreach=True)
        groups = (group for one in self._optimizers for group in one.param_groups)
        for group, rate in zip(groups, self._rates, strict=True):
            group["lr"] = share_of_rate * rate
        for optimizer in self._optimizers:
            optimizer.step()
            optimizer.zero_grad()

    @property
    def parts(self) -> list[Any]:
        """What a checkpoint must hold."""
        return [self.module, *self._optimizers]


class EncoderLearner(Learner):
    """It learns from transcripts, and from any teacher's scores and last hidden layer."""

    def __init__(
        self, encoder: Encoder, rate: float, output_rate: float, teacher: Encoder | None = None
    ) -> None:
        self._encoder, self._teacher = encoder, teacher
        heads = nn.ModuleList([encoder.output])
        if teacher:
            self._predict = nn.Linear(encoder.output.in_features, teacher.output.in_features)
            heads.append(self._predict.to(encoder.output.bias.device))
        body = [one for name, one in encoder.named_parameters() if not name.startswith("output")]
        groups: list[dict[str, Any]] = [
            {"params": body, "lr": rate},
            {"params": heads.parameters(), "lr": output_rate},
        ]
        adam = torch.optim.Adam(groups, betas=(0.9, 0.98), fused=True)
        super().__init__(nn.ModuleList([encoder, heads]), [adam])

    def cost(
        self, batch: Batch, phone_loss: losses.PhoneLoss, taught: Heard | None
    ) -> tuple[Tensor, Heard]:
        if self._teacher is None:
            scores, hidden = self._encoder(batch)
            return phone_loss(scores), Heard(scores.detach(), hidden.detach())
        with torch.no_grad():
            taught = taught or self._teacher(batch)
        scores, hidden = self._encoder(batch)
        cost = losses.divergence(scores, taught.scores)
        cost += HIDDEN_WEIGHT * losses.hidden_error(self._predict(hidden), taught.hidden)
        return cost + TAUGHT_CTC_WEIGHT * phone_loss(scores), taught


class LiveLearner(Learner):
    """Muon, for the hidden matrices, trains a new network in far fewer steps. It needs bfloat16."""

    def __init__(self, live: LiveNetwork, rate: float, with_muon: bool) -> None:
        layers = (".expand.weight", ".contract.weight", "first.weight", "second.weight")
        rest = dict(live.named_parameters())
        optimizers: list[torch.optim.Optimizer] = []
        if with_muon:
            hidden = [rest.pop(name) for name in list(rest) if name.endswith(layers)]
            optimizers.append(torch.optim.Muon(hidden, rate, 0.05, adjust_lr_fn="match_rms_adamw"))
        super().__init__(live, [*optimizers, torch.optim.Adam(rest.values(), rate, fused=True)])

    def cost(
        self, batch: Batch, phone_loss: losses.PhoneLoss, taught: Heard | None
    ) -> tuple[Tensor, Heard]:
        """Its last frames for each clip come out while it hears the start of the next."""
        assert taught is not None
        logits, speech = (late.roll(-DELAY, 0) for late in self.module(batch))
        cost = losses.divergence(logits, taught.scores)
        cost += losses.detection_loss(speech, taught.scores)
        return cost + TAUGHT_CTC_WEIGHT * phone_loss(logits.log_softmax(-1)), taught
