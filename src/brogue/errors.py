"""The one exception that a user can cause."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class BrogueError(Exception):
    """A mistake in the input. The message names the file, the cause and the remedy."""


def some(names: Iterable[object], most: int = 8) -> str:
    """Join the first few names for a one-line message."""
    listed = [str(name) for name in names]
    rest = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import of an optional library into advice."""
    try:
        yield
    except ImportError as error:
        raise BrogueError(
            f"{purpose} needs the package {error.name}: install Brogue with its [{extra}] extra"
        ) from error
