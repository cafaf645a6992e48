"""Linear discriminant analysis, and the rotation (MLLT) that suits diagonal Gaussians."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

MLLT_PASSES = 20
PRIOR_FRAMES = 50  # a rare class's covariance leans on the pooled one


@dataclass(frozen=True, eq=False)
class Scatter:
    """Sums over the frames of each class."""

    counts: np.ndarray
    sums: np.ndarray
    products: np.ndarray  # of x xᵀ: a matrix for each class, or one for them all

    @classmethod
    def of(cls, frames: np.ndarray, classes: np.ndarray, count: int, *, pooled: bool) -> Self:
        """Frames of class -1 are left out."""
        size = frames.shape[1]
        sums, products = np.zeros((count, size)), np.zeros((1 if pooled else count, size, size))
        for number, rows in rows_by_class(classes):
            own = frames[rows]
            sums[number] = own.sum(axis=0)
            products[0 if pooled else number] += own.T @ own
        return cls(np.bincount(classes[classes >= 0], minlength=count), sums, products)

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.counts + other.counts, self.sums + other.sums, self.products + other.products
        )

    @property
    def means(self) -> np.ndarray:
        return self.sums / np.maximum(self.counts, 1)[:, None]

    @property
    def within(self) -> np.ndarray:
        """The covariance of frames about their classes' means."""
        within = (self.products.sum(axis=0) - self.sums.T @ self.means) / self.counts.sum()
        # A feature that never varies must not look infinitely discriminating.
        return within + np.diag(1e-4 * np.diag(within) + 1e-8)


def rows_by_class(classes: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each class that occurs, other than -1, with its rows."""
    order = np.argsort(classes, kind="stable")
    numbers, starts = np.unique(classes[order], return_index=True)
    groups = zip(numbers.tolist(), np.split(order, starts)[1:], strict=True)
    return ((number, rows) for number, rows in groups if number >= 0)


def lda(scatter: Scatter, dimension: int) -> np.ndarray:
    """Columns that part the classes best, each with unit variance within a class."""
    shares = scatter.counts / scatter.counts.sum()
    whitening = np.linalg.inv(np.linalg.cholesky(scatter.within)).T
    centred = (scatter.means - shares @ scatter.means) @ whitening
    _, directions = np.linalg.eigh(centred.T * shares @ centred)
    return whitening @ directions[:, ::-1][:, :dimension]


def mllt(scatter: Scatter) -> np.ndarray:
    """Columns along which the classes are likeliest as diagonal Gaussians.

    Each column in turn has a closed form given the others: Gales's semi-tied covariances.
    """
    size = scatter.sums.shape[1]
    spread = scatter.products - scatter.sums[:, :, None] * scatter.means[:, None, :]
    spread += PRIOR_FRAMES * scatter.within
    covariances = spread.reshape(-1, size * size) / (scatter.counts + PRIOR_FRAMES)[:, None]
    shares = scatter.counts / scatter.counts.sum()
    rows = np.eye(size)
    for _ in range(MLLT_PASSES):
        variances = (rows[:, :, None] * rows[:, None, :]).reshape(size, -1) @ covariances.T
        inverses = np.linalg.inv((shares / variances @ covariances).reshape(size, size, size))
        for row, inverse in enumerate(inverses):
            cofactors = np.linalg.inv(rows)[:, row]
            rows[row] = inverse @ cofactors / np.sqrt(cofactors @ inverse @ cofactors)
    return rows.T
