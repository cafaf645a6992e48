"""The live network: small, causal, and distilled from the encoder while that trains."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from brogue.acoustic.features.logmel import BANDS
from brogue.acoustic.network import OVERLAP
from brogue.train.neural.encoder import STRIDE

CHUNK = 16  # frames of features that a live call gives it at a time
DELAY = 3  # frames of scores: it names a phone once it has heard this much more
WIDTH = 192
DEPTH = 5
TAPS = 7  # frames that a block sees
# A frame is speech if the encoder hears a phone from this many frames before it to this many after.
SPEECH_REACH = (1, 2)
TEMPERATURE = 2.0


class Block(nn.Module):
    """A causal depthwise convolution and a feed-forward layer, as in ConvNeXt."""

    def __init__(self) -> None:
        super().__init__()
        self.taps = nn.Parameter(torch.randn(TAPS, WIDTH) / TAPS)
        self.norm = nn.LayerNorm(WIDTH)
        self.expand = nn.Linear(WIDTH, 3 * WIDTH)
        self.contract = nn.Linear(3 * WIDTH, WIDTH)

    def forward(self, hidden: Tensor) -> Tensor:
        past = functional.pad(hidden, (0, 0, TAPS - 1, 0)).T[None]
        mixed = functional.conv1d(past, self.taps.T[:, None], groups=WIDTH)[0].T
        return hidden + self.contract(functional.gelu(self.expand(self.norm(mixed))))


class Student(nn.Module):
    def __init__(self, outputs: int) -> None:
        super().__init__()
        self.first = nn.Linear((OVERLAP + STRIDE) * BANDS, 2 * WIDTH)
        self.second = nn.Linear(2 * WIDTH, WIDTH)
        self.blocks = nn.ModuleList(Block() for _ in range(DEPTH))
        self.norm = nn.LayerNorm(WIDTH)
        self.output = nn.Linear(WIDTH, outputs)
        self.speech = nn.Linear(WIDTH, 1)

    def forward(self, clips: list[Tensor]) -> tuple[Tensor, Tensor]:
        """Logits of the outputs and of speech, DELAY frames late, for clips heard end to end."""
        frames = torch.cat([clip.unfold(0, OVERLAP + STRIDE, STRIDE).mT for clip in clips])
        hidden = self.second(functional.gelu(self.first(frames.flatten(1)))).float()
        for block in self.blocks:
            hidden = block(hidden)
        hidden = self.norm(hidden)
        return self.output(hidden).float(), self.speech(hidden).float()[:, 0]


def distillation_loss(logits: Tensor, speech: Tensor, taught: Tensor) -> Tensor:
    """How far frames of the student's logits are from the encoder's log probabilities."""
    ours, theirs = ((scores / TEMPERATURE).log_softmax(-1) for scores in (logits, taught))
    divergence = functional.kl_div(ours, theirs, reduction="sum", log_target=True)
    phones = functional.pad(1 - taught[:, -1].exp(), SPEECH_REACH)
    is_speech = phones.unfold(0, sum(SPEECH_REACH) + 1, 1).amax(1)
    detection = functional.binary_cross_entropy_with_logits(speech, is_speech, reduction="sum")
    return TEMPERATURE * divergence + detection
