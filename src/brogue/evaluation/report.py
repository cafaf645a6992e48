"""Tables and plots, as one HTML file that needs nothing else."""

import base64
import io
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from rapidfuzz.distance import Levenshtein

from brogue.errors import needs_extra
from brogue.util.files import FilePath, check_output, replacing
from brogue.util.kinds import Kind

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Control characters, what breaks a line or turns its direction, and a file name's stray bytes.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
MAX_LABEL = 32  # characters on a plot's axis


@dataclass(frozen=True)
class Marked:
    """Text in which a report highlights some tokens."""

    tokens: Sequence[str]
    marks: Sequence[bool]
    separator: str

    def __str__(self) -> str:
        return self.separator.join(self.tokens)


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | Marked]]  # one whose first cell is empty goes with the one above
    note: str = ""
    text_columns: int = 1  # the first few; the rest hold numbers


@dataclass(frozen=True)
class Plot:
    title: str
    figure: Figure

    @property
    def address(self) -> str:
        """A data address. As an image, an SVG can run no script."""
        from matplotlib import rc_context

        picture = io.BytesIO()
        # The browser draws the text, in scripts that matplotlib's font lacks too.
        with rc_context({"svg.fonttype": "none"}), warnings.catch_warnings(action="ignore"):
            self.figure.savefig(picture, format="svg", bbox_inches="tight", metadata={"Date": None})
        return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()


def printable(text: object) -> str:
    """With an escape, such as `\\x1b`, for each character that a terminal would obey."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def label(text: str) -> str:
    """A user's text for a plot: short enough, and never taken for mathematics."""
    text = printable(text)
    return (text if len(text) <= MAX_LABEL else f"…{text[1 - MAX_LABEL :]}").replace("$", r"\$")


def percent(rate: float | None, interval: Sequence[float] = ()) -> str:
    """A rate and its interval, with as many decimals as tell the interval's ends apart."""
    if rate is None or not interval:
        return "" if rate is None else f"{rate:.1f}"
    low, high = interval
    places = next((places for places in range(1, 6) if round(low, places) < round(high, places)), 1)
    return f"{rate:.{places}f} ({low:.{places}f}–{high:.{places}f})"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def differences(
    first: Sequence[str], second: Sequence[str], separator: str, same: Mapping[str, str] = {}
) -> tuple[Marked, Marked]:
    """Both, with what the other lacks marked. Tokens that `same` maps to one name are equal."""
    marks = [False] * len(first), [False] * len(second)
    for edit in Levenshtein.editops(
        *([same.get(one, one) for one in row] for row in (first, second))
    ):
        if edit.tag != "insert":
            marks[0][edit.src_pos] = True
        if edit.tag != "delete":
            marks[1][edit.dest_pos] = True
    return Marked(first, marks[0], separator), Marked(second, marks[1], separator)


def new_figure(width: float = 7, height: float = 3.6) -> Figure:
    """A figure that belongs to no window and no global state. Sizes are in inches."""
    with needs_extra("report", "a plot"):
        from matplotlib.figure import Figure

    return Figure((width, height), layout="constrained")


def check_report(path: Path | None, inputs: Iterable[FilePath | None] = ()) -> None:
    """Find out before the work starts whether its report, if one is wanted, can be written."""
    if path:
        check_output(path, Kind.HTML, inputs)
        with needs_extra("report", "--report"):
            import_module("matplotlib"), import_module("jinja2")


def write_report(
    path: Path,
    title: str,
    parts: Sequence[str | Table | Plot],
    facts: Mapping[str, object] = {},
    terms: Mapping[str, str] = {},
) -> None:
    """What was tested, then paragraphs, tables and plots, then a glossary. All text is escaped."""
    from jinja2 import Template

    source = files("brogue").joinpath("data/report.html").read_text(encoding="utf-8")
    template = Template(source, autoescape=True, finalize=printable, trim_blocks=True)
    page = template.render(title=title, parts=parts, facts=facts, terms=terms)
    with replacing(path, Kind.HTML) as unfinished:
        unfinished.write_text(page, encoding="utf-8")
