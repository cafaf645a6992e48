"""Whisper's encoder, made to score phones."""

from pathlib import Path
from typing import Self, cast

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention.varlen import varlen_attn

from brogue.acoustic.features.logmel import BANDS
from brogue.errors import BrogueError
from brogue.train.neural.batch import Batch, Heard

HEAD_WIDTH = 64
WHISPER_BANDS = 80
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

    def forward(self, hidden: Tensor, batch: Batch) -> Tensor:
        hidden = hidden + self.combine(_attend(self.project(self.attention_norm(hidden)), batch))
        return hidden + self.contract(functional.gelu(self.expand(self.feed_norm(hidden))))


class Encoder(nn.Module):
    """The fine layers see a frame every 20 ms, as in Whisper. The rest see pairs averaged."""

    def __init__(self, width: int, depth: int, outputs: int, fine_layers: int) -> None:
        super().__init__()
        self.fine_layers = fine_layers
        # Two convolutions of three frames, written as the matrix products they are run as.
        self.first = nn.Linear(3 * BANDS, width)
        self.second = nn.Linear(3 * width, width)
        self.layers = nn.ModuleList(Layer(width) for _ in range(depth))
        self.norm = nn.LayerNorm(width)
        self.output = nn.Linear(width, outputs)

    def forward(self, batch: Batch) -> Heard:
        hidden = functional.gelu(self.first(_triples(batch.windows, 1)))
        hidden = functional.gelu(self.second(_triples(hidden, 2))).flatten(0, 1)
        positions = torch.stack([2 * batch.times, 2 * batch.times + 1], dim=1)
        angles = positions.view(-1, 1) * self.frequencies()
        hidden = hidden.float() + torch.cat([angles.sin(), angles.cos()], dim=1)
        for number, layer in enumerate(self.layers):
            if number == self.fine_layers:
                hidden = hidden.unflatten(0, (-1, 2)).mean(1)
            hidden = layer(hidden, batch)
        hidden = self.norm(hidden)
        return Heard(self.output(hidden).float().log_softmax(-1), hidden)

    def frequencies(self) -> Tensor:
        """Of the sinusoids that tell Whisper the time, in radians a frame."""
        return torch.logspace(0, -4, self.first.out_features // 2, device=self.first.bias.device)

    @classmethod
    def from_whisper(cls, source: str, outputs: int, fine_layers: int) -> Self:
        """Take the encoder from a Hugging Face model, named or in a folder."""
        local = Path(source, "model.safetensors")
        try:
            stored = load_file(local if local.exists() else hf_hub_download(source, local.name))
        except (OSError, ValueError, SafetensorError) as error:
            raise BrogueError(
                f"cannot get {local.name} from {source}: name a Whisper model or its folder"
            ) from error
        whisper = {name.removeprefix("model.encoder."): w for name, w in stored.items()}
        depth = sum(name.startswith("layers") and name.endswith("fc1.bias") for name in whisper)
        if depth <= fine_layers or "conv1.weight" not in whisper:
            raise BrogueError(f"{source} is not a Whisper model of over {fine_layers} layers")
        encoder = cls(len(whisper["conv1.bias"]), depth, outputs, fine_layers)
        encoder.load_state_dict(encoder.state_dict() | _renamed(whisper, depth))
        return encoder


@torch.no_grad()
def move_toward(network: nn.Module, other: nn.Module, share: float) -> None:
    """Interpolate between the weights of two networks of one shape."""
    for own, theirs in zip(network.parameters(), other.parameters(), strict=True):
        own.lerp_(theirs, share)


def _triples(windows: Tensor, step: int) -> Tensor:
    return windows.unfold(1, 3, step).mT.flatten(2).contiguous()


def _attend(projected: Tensor, batch: Batch) -> Tensor:
    """Each frame attends to its own clip."""
    rate = len(projected) // len(batch.times)
    heads = projected.unflatten(1, (3, -1, HEAD_WIDTH))
    if heads.is_cuda:
        offsets, longest = rate * batch.offsets, rate * int(batch.lengths.max())
        queries, keys, values = heads.unbind(1)
        attended = varlen_attn(queries, keys, values, offsets, offsets, longest, longest)
        return cast(Tensor, attended).flatten(1)
    # In single precision: for bfloat16, a processor needs new kernels for every length of clip.
    clips = heads.float().permute(1, 2, 0, 3)[:, None].split((rate * batch.lengths).tolist(), dim=3)
    with torch.autocast("cpu", enabled=False):
        pieces = [functional.scaled_dot_product_attention(*clip)[0] for clip in clips]
    return torch.cat(pieces, dim=1).transpose(0, 1).flatten(1)


def _on_our_bands(weight: Tensor) -> Tensor:
    """The latest Whispers have 128 mel bands. Each is taken to lie between two of the usual 80."""
    ours, theirs = (
        np.linspace(0, 1, count + 2)[1:-1] for count in (WHISPER_BANDS, weight.shape[1])
    )
    shares = np.array([np.interp(theirs, ours, band) for band in np.eye(WHISPER_BANDS)])
    return torch.from_numpy(shares).float() @ weight.float()


def _renamed(whisper: dict[str, Tensor], depth: int) -> dict[str, Tensor]:
    heard, unheard = _on_our_bands(whisper["conv1.weight"]).tensor_split([BANDS], dim=1)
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
