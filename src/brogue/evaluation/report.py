"""Tables and plots, as one HTML file that needs nothing else."""

import base64
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from brogue.util.files import replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Control characters, what breaks a line or turns its direction, and a file name's stray bytes.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    """With an escape, such as `\\x1b`, for each character that a terminal would obey."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Plot:
    title: str
    figure: Figure

    @property
    def address(self) -> str:
        """A data address. As an image, an SVG can run no script."""
        picture = io.BytesIO()
        self.figure.savefig(picture, format="svg", bbox_inches="tight", metadata={"Date": None})
        return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()


def new_figure(width: float = 7, height: float = 3.6) -> Figure:
    """A figure that belongs to no window and no global state. Sizes are in inches."""
    from matplotlib.figure import Figure

    return Figure((width, height), layout="constrained")


def write_report(path: Path, title: str, parts: Sequence[str | Table | Plot]) -> None:
    """Write paragraphs, tables and plots in order. All text is escaped."""
    from jinja2 import Template

    source = files("brogue").joinpath("data/report.html").read_text(encoding="utf-8")
    page = Template(source, autoescape=True).render(title=title, parts=parts)
    with replacing(path) as unfinished:
        unfinished.write_text(page, encoding="utf-8")
