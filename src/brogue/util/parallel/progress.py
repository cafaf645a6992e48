"""A progress bar on the terminal."""

import sys
import threading
from collections.abc import Iterator

# Held while a bar is showing: work inside that work would draw over it.
_terminal = threading.Lock()


def with_progress[R](results: Iterator[R], label: str | None, count: int | None) -> Iterator[R]:
    """Pass results through, counting them on standard error if that is a terminal."""
    if label is None or not sys.stderr.isatty() or not _terminal.acquire(blocking=False):
        yield from results
        return
    try:
        yield from _with_bar(results, label, count)
    finally:
        _terminal.release()


def _with_bar[R](results: Iterator[R], label: str, count: int | None) -> Iterator[R]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    # Output on the same terminal goes above the bar; piped output must stay in its pipe.
    bar = Progress(
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    )
    with bar:
        yield from bar.track(results, total=count, description=escape(label))
