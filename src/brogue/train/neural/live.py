"""The live network: small, causal, and distilled from a network that hears whole clips."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from brogue.acoustic.features.logmel import BANDS
from brogue.acoustic.network import OVERLAP
from brogue.train.neural.batch import STRIDE, Batch

CHUNK = 16  # frames of features that a live call gives it at a time
DELAY = 3  # frames of scores: it names a phone once it has heard this much more
WIDTH = 192
DEPTH = 5
TAPS = 7  # frames that a block sees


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


class LiveNetwork(nn.Module):
    def __init__(self, outputs: int) -> None:
        super().__init__()
        self.first = nn.Linear((OVERLAP + STRIDE) * BANDS, 2 * WIDTH)
        self.second = nn.Linear(2 * WIDTH, WIDTH)
        self.blocks = nn.ModuleList(Block() for _ in range(DEPTH))
        self.norm = nn.LayerNorm(WIDTH)
        self.output = nn.Linear(WIDTH, outputs)
        self.speech = nn.Linear(WIDTH, 1)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Logits of the outputs and of speech, DELAY frames late, for clips heard end to end."""
        hidden = self.second(functional.gelu(self.first(batch.windows.flatten(1)))).float()
        for block in self.blocks:
            hidden = block(hidden)
        hidden = self.norm(hidden)
        return self.output(hidden).float(), self.speech(hidden).float()[:, 0]
