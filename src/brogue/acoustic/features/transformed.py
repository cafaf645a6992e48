"""Another front end's features, mapped to suit one speaker."""

from dataclasses import dataclass

import numpy as np

from brogue.acoustic.features.base import FrontEnd
from brogue.util.storage import storable


@storable("Transformed")
@dataclass(frozen=True, eq=False)
class Transformed:
    inner: FrontEnd
    transform: np.ndarray  # a square matrix, then a column of offsets

    def __post_init__(self) -> None:
        if self.transform.shape != (self.dimension, self.dimension + 1):
            raise ValueError("the transform does not fit the features")

    @property
    def causal(self) -> bool:
        return self.inner.causal

    @property
    def stride(self) -> int:
        return self.inner.stride

    @property
    def window_seconds(self) -> float:
        return self.inner.window_seconds

    @property
    def sample_rate(self) -> int:
        return self.inner.sample_rate

    @property
    def dimension(self) -> int:
        return self.inner.dimension

    def __call__(self, samples: np.ndarray) -> np.ndarray:
        return affine(self.transform, self.inner(samples))


def affine(transform: np.ndarray, features: np.ndarray) -> np.ndarray:
    return (features @ transform[:, :-1].T + transform[:, -1]).astype(np.float32)
