"""Remove the feed-forward units that telephone speech hardly uses."""

from collections.abc import Iterable
from functools import partial
from typing import cast

import torch
from torch import Tensor, nn

from brogue.train.neural.batch import Batch
from brogue.train.neural.encoder import Encoder, Layer

KEPT_VARIANCE = 0.99  # of each layer's output
UNITS_IN_BLOCK = 64  # matrix products are fastest on whole blocks


@torch.no_grad()
def prune(encoder: Encoder, batch: Batch) -> None:
    """In place, judging by how the units respond to this audio."""
    hooks = [
        layer.contract.register_forward_hook(partial(_prune_layer, layer))
        for layer in cast(Iterable[Layer], encoder.layers)
    ]
    encoder(batch)
    for hook in hooks:
        hook.remove()


def _prune_layer(layer: Layer, contract: nn.Linear, inputs: tuple[Tensor], _: Tensor) -> None:
    expand, (activity,) = layer.expand, inputs
    variance, order = (activity.var(0) * contract.weight.square().sum(0)).sort(descending=True)
    needed = int((variance.cumsum(0) < KEPT_VARIANCE * variance.sum()).sum())
    kept, dropped = order.tensor_split([(needed // UNITS_IN_BLOCK + 1) * UNITS_IN_BLOCK])
    contract.bias.add_(contract.weight[:, dropped] @ activity.mean(0)[dropped])
    contract.weight = nn.Parameter(contract.weight[:, kept].contiguous())
    expand.weight, expand.bias = nn.Parameter(expand.weight[kept]), nn.Parameter(expand.bias[kept])
