"""The ARPA text format for back-off n-grams."""

import gzip
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from brogue.errors import BrogueError
from brogue.lexicon.text import folded
from brogue.util.files import read_text, replacing
from brogue.util.kinds import Kind

NATS = -math.log(10)  # the cost of one unit of an ARPA file's log10 probabilities
NEVER = -99.0  # how the format writes the log of 0
BLOCK_LINES = 50_000  # the fields of more would take much memory
HEADING = re.compile(r"\n[ \t]*\\(data\\|end\\|\d{1,3}-grams:)[ \t]*(?=\n)")
DATA = re.compile(r"\n[ \t]*\\data\\[ \t]*\n(?!\s*ngram\s+1\s*=\s*nr)")
COUNT = re.compile(r"ngram\s+(\d{1,3})\s*=\s*(\d{1,12})")


class Grams(NamedTuple):
    """The n-grams of one order. Costs are negative natural logs."""

    words: np.ndarray  # a row of indexes into the vocabulary for each
    cost: np.ndarray
    backoff_cost: np.ndarray


def read(path: Path) -> tuple[list[str], list[Grams]]:
    """The vocabulary, and the n-grams of each order from 1 up."""
    text = f"\n{folded(read_text(path))}\n"
    # The CMU toolkit's preamble explains the format, with headings of its own.
    start = data.start() if (data := DATA.search(text)) else 0
    _, *parts = HEADING.split(text[start:])
    headings, bodies = parts[::2], parts[1::2]
    _check_headings(path, headings)
    counts = {int(order): int(count) for order, count in COUNT.findall(bodies[0])}
    vocabulary: dict[str, int] = {}
    orders = []
    line = text.count("\n", 0, start) + bodies[0].count("\n") + 2
    for order, body in enumerate(bodies[1:-1], start=1):
        lines = body.split("\n")
        orders.append(_section(lines, order, vocabulary, path, line))
        line += len(lines)
        if (found := len(orders[-1].cost)) != counts.get(order, found):
            raise BrogueError(
                f"{path} announces {counts[order]} {order}-grams and lists {found}: "
                "copy it again, or correct the count"
            )
    if not vocabulary:
        raise BrogueError(f"{path} lists no words: make an n-gram with `brogue train lm`")
    return list(vocabulary), orders


def write(path: Path, vocabulary: Sequence[str], orders: Sequence[Grams]) -> None:
    lines = ["\\data\\"]
    lines += [f"ngram {order}={len(grams.cost)}" for order, grams in enumerate(orders, start=1)]
    for order, grams in enumerate(orders, start=1):
        lines += ["", f"\\{order}-grams:", *_lines(grams, np.array(vocabulary, object))]
    text = "\n".join([*lines, "", "\\end\\", ""]).encode()
    with replacing(path, Kind.ARPA) as unfinished:
        zipped = path.suffix.lower() == ".gz"
        unfinished.write_bytes(gzip.compress(text, compresslevel=4, mtime=0) if zipped else text)


def _check_headings(path: Path, headings: list[str]) -> None:
    if headings[:2] != ["data\\", "1-grams:"]:
        raise BrogueError(f"{path} is not an ARPA n-gram: make one with `brogue train lm`")
    if headings[-1] != "end\\":
        raise BrogueError(f"{path} is cut short, with no \\end\\ line: copy it again")
    if headings[1:-1] != [f"{order}-grams:" for order in range(1, len(headings) - 1)]:
        raise BrogueError(f"{path} has its sections out of order: list 1-grams, then 2-grams, ...")


def _section(
    lines: list[str], order: int, vocabulary: dict[str, int], path: Path, first_line: int
) -> Grams:
    blocks = []
    for start in range(0, len(lines), BLOCK_LINES):
        block = lines[start : start + BLOCK_LINES]
        try:
            blocks.append(_parsed(block, order, vocabulary))
        except ValueError, KeyError:
            for number, line in enumerate(block, first_line + start):
                _check_line(line, order, vocabulary, f"{path}, line {number}")
            raise
    return Grams(*map(np.concatenate, zip(*blocks, strict=True)))


def _parsed(lines: list[str], order: int, vocabulary: dict[str, int]) -> Grams:
    """Unigrams add their words to the vocabulary."""
    widths = np.fromiter(map(len, map(str.split, lines)), int, len(lines))
    widths = widths[widths > 0]
    if ((widths <= order) | (widths > order + 2)).any():
        raise ValueError
    fields, first = np.array(" ".join(lines).split(), object), np.cumsum(widths) - widths
    logs = np.zeros((2, len(first)))
    logs[0] = fields[first]
    logs[1, widths > order + 1] = fields[first[widths > order + 1] + order + 1]
    if not (logs < -NEVER).all():
        raise ValueError
    words = fields[first[:, None] + np.arange(1, order + 1)].ravel()
    for word in words if order == 1 else ():
        vocabulary.setdefault(word, len(vocabulary))
    numbers = np.fromiter(map(vocabulary.__getitem__, words), np.int32, len(words))
    return Grams(numbers.reshape(-1, order), *(NATS * np.maximum(logs, NEVER)).astype(np.float32))


def _check_line(line: str, order: int, vocabulary: dict[str, int], where: str) -> None:
    try:
        _parsed([line], order, vocabulary)
    except KeyError as error:
        raise BrogueError(f"{where}: {error} is not among the 1-grams: add it there") from None
    except ValueError:
        raise BrogueError(
            f"{where}: {line.strip()[:60]!r} is not a {order}-gram: write a log probability, "
            "the words, and a back-off weight if there is one"
        ) from None


def _lines(grams: Grams, vocabulary: np.ndarray) -> Iterator[str]:
    logs = np.maximum(np.array([grams.cost, grams.backoff_cost]) / NATS, NEVER).tolist()
    for words, log, backoff in zip(vocabulary[grams.words].tolist(), *logs, strict=True):
        yield f"{log:.6f}\t{' '.join(words)}" + (f"\t{backoff:.6f}" if backoff else "")
