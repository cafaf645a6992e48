"""Whisper's encoder, made to score phones."""

from pathlib import Path
from typing import Self

import torch
from huggingface_hub import hf_hub_download
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from brogue.acoustic.features.logmel import BANDS
from brogue.errors import BrogueError

STRIDE = 4
HEAD_WIDTH = 64
WHISPER_BANDS = 80
# The first layer sees a frame every 20 ms, as in Whisper. The rest see pairs of frames averaged,
# which nearly halves the work.
FINE_LAYERS = 1
# What Whisper's bands above 4 kHz hold for telephone speech at an ordinary level.
EMPTY_BAND = -0.55


class Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention_norm = nn.LayerNorm(width)
        self.project = nn.Linear(width, 3 * width)  # queries, keys and values
        self.combine = nn.Linear(width, width)
        self.feed_norm = nn.LayerNorm(width)
        self.expand = nn.Linear(width, 4 * width)
        self.contract = nn.Linear(4 * width, width)

    def forward(self, hidden: Tensor, lengths: list[int]) -> Tensor:
        """`hidden` holds clips of these lengths end to end, with no padding."""
        projected = self.project(self.attention_norm(hidden)).split(lengths)
        hidden = hidden + self.combine(torch.cat(list(map(_attend, projected))))
        return hidden + self.contract(functional.gelu(self.expand(self.feed_norm(hidden))))


class Encoder(nn.Module):
    def __init__(
        self, width: int, depth: int, outputs: int, fine_layers: int = FINE_LAYERS
    ) -> None:
        super().__init__()
        self.fine_layers = fine_layers
        # Two convolutions of three frames, written as the matrix products they are run as.
        self.first = nn.Linear(3 * BANDS, width)
        self.second = nn.Linear(3 * width, width)
        self.layers = nn.ModuleList(Layer(width) for _ in range(depth))
        self.norm = nn.LayerNorm(width)
        self.output = nn.Linear(width, outputs)

    def forward(self, clips: list[Tensor]) -> tuple[Tensor, ...]:
        """Log probabilities for each clip, which is OVERLAP frames and then whole strides."""
        hidden = functional.gelu(self.first(torch.cat([_triples(clip, 1) for clip in clips])))
        pieces = hidden.split([len(clip) - 2 for clip in clips])
        hidden = functional.gelu(self.second(torch.cat([_triples(piece, 2) for piece in pieces])))
        lengths = [len(clip) // STRIDE * 2 for clip in clips]
        positions = torch.cat([torch.arange(length) for length in lengths])
        angles = positions.to(hidden.device)[:, None] * self.frequencies()
        hidden = hidden.float() + torch.cat([angles.sin(), angles.cos()], dim=1)
        for number, layer in enumerate(self.layers):
            if number == self.fine_layers:
                hidden = hidden.unflatten(0, (-1, 2)).mean(1)
                lengths = [length // 2 for length in lengths]
            hidden = layer(hidden, lengths)
        return self.output(self.norm(hidden)).float().log_softmax(-1).split(lengths)

    def frequencies(self) -> Tensor:
        """Of the sinusoids that tell Whisper the time, in radians a frame."""
        return torch.logspace(0, -4, self.first.out_features // 2, device=self.first.bias.device)

    @classmethod
    def from_whisper(cls, source: str, outputs: int) -> Self:
        """Take the encoder from a Hugging Face model, named or in a folder."""
        local = Path(source, "model.safetensors")
        try:
            stored = load_file(local if local.exists() else hf_hub_download(source, local.name))
        except (OSError, ValueError, SafetensorError) as error:
            raise BrogueError(
                f"cannot get {local.name} from {source}: name a Whisper model or its folder"
            ) from error
        whisper = {name.removeprefix("model.encoder."): w.float() for name, w in stored.items()}
        depth = sum(name.startswith("layers") and name.endswith("fc1.bias") for name in whisper)
        if depth <= FINE_LAYERS or whisper["conv1.weight"].shape[1] != WHISPER_BANDS:
            raise BrogueError(f"{source} is not a Whisper model with {WHISPER_BANDS} mel bands")
        encoder = cls(len(whisper["conv1.bias"]), depth, outputs)
        encoder.load_state_dict(encoder.state_dict() | _renamed(whisper, depth))
        return encoder


@torch.no_grad()
def move_toward(network: nn.Module, other: nn.Module, share: float) -> None:
    """Interpolate between the weights of two networks of one shape."""
    for own, theirs in zip(network.parameters(), other.parameters(), strict=True):
        own.lerp_(theirs, share)


def _triples(frames: Tensor, step: int) -> Tensor:
    return torch.cat([frames[lag : lag + len(frames) - 2 : step] for lag in range(3)], dim=1)


def _attend(projected: Tensor) -> Tensor:
    """In single precision: for bfloat16, a processor needs new kernels for every length of clip."""
    heads = projected.float().view(1, len(projected), 3, -1, HEAD_WIDTH).permute(2, 0, 3, 1, 4)
    with torch.autocast(projected.device.type, enabled=False):
        return functional.scaled_dot_product_attention(*heads)[0].transpose(0, 1).flatten(1)


def _renamed(whisper: dict[str, Tensor], depth: int) -> dict[str, Tensor]:
    heard, unheard = whisper["conv1.weight"].tensor_split([BANDS], dim=1)
    weights = {
        "first.weight": heard.transpose(1, 2).flatten(1),
        "first.bias": whisper["conv1.bias"] + EMPTY_BAND * unheard.sum((1, 2)),
        "second.weight": whisper["conv2.weight"].transpose(1, 2).flatten(1),
        "second.bias": whisper["conv2.bias"],
    }
    names = {
        "attention_norm": "self_attn_layer_norm",
        "combine": "self_attn.out_proj",
        "feed_norm": "final_layer_norm",
        "expand": "fc1",
        "contract": "fc2",
    }
    no_bias = torch.zeros_like(whisper["conv1.bias"])  # Whisper's keys have none
    for part in ("weight", "bias"):
        weights[f"norm.{part}"] = whisper[f"layer_norm.{part}"]
        for layer in (f"layers.{number}" for number in range(depth)):
            for ours, theirs in names.items():
                weights[f"{layer}.{ours}.{part}"] = whisper[f"{layer}.{theirs}.{part}"]
            projections = [
                whisper.get(f"{layer}.self_attn.{p}_proj.{part}", no_bias) for p in "qkv"
            ]
            weights[f"{layer}.project.{part}"] = torch.cat(projections)
    return weights
