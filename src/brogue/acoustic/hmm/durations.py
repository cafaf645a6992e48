"""How long each tied state lasts."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from brogue.util.storage import is_array, require, storable


@storable("Durations")
@dataclass(frozen=True, eq=False)
class Durations:
    """Costs of staying in a state and of leaving it, by the frames spent there so far.

    The last column holds for any longer time, so one column is an ordinary HMM's self-loop and
    more give each state a duration distribution of any shape.
    """

    stay: np.ndarray
    leave: np.ndarray

    def check(self) -> None:
        is_table = is_array(self.stay, "f", None, None) and self.stay.size
        require(
            is_table and is_array(self.leave, "f", *self.stay.shape), "the durations' tables differ"
        )

    @classmethod
    def from_chances(cls, leaving: np.ndarray) -> Self:
        leaving = leaving.astype(np.float32)
        return cls(-np.log1p(-leaving), -np.log(leaving))

    @classmethod
    def neutral(cls, state_count: int) -> Self:
        return cls.from_chances(np.full((state_count, 1), 0.5))

    def select(self, states: np.ndarray) -> Self:
        return type(self)(self.stay[states], self.leave[states])
