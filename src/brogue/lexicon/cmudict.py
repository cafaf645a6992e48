"""Look words up in the bundled CMU Pronouncing Dictionary."""

import gzip
from bisect import bisect_left
from functools import cache
from importlib.resources import files
from itertools import pairwise

import numpy as np

# Words that callers say and the dictionary lacks.
ADDITIONS = {
    "nought": "N AO1 T",
    "erm": "ER1 M",
    "haitch": "HH EY1 CH",
    "lakh": "L AA1 K",
    "lakhs": "L AA1 K S",
    "crore": "K R AO1 R",
    "crores": "K R AO1 R Z",
    "paise": "P AY1 S EY0",
    "paisa": "P AY1 S AA0",
    "fiver": "F AY1 V ER0",
    "tenner": "T EH1 N ER0",
}
LINES_IN_BLOCK = 32


def entries() -> list[str]:
    """The dictionary's lines of `word PHONE ...`, sorted by word."""
    return b"".join(_blocks()).decode().splitlines()


def stressed_pronunciations(word: str) -> list[list[str]]:
    """ARPAbet with stress digits, commonest first; empty for an unknown word."""
    if word in ADDITIONS:
        return [ADDITIONS[word].split()]
    blocks, start = _blocks(), f"{word} ".encode(errors="replace")
    after = bisect_left(blocks, start)
    # A word's few lines may run on into the next block.
    lines = (b"\n" + b"".join(blocks[max(after - 1, 0) : after + 1])).split(b"\n" + start)[1:]
    return [line.partition(b"\n")[0].decode().split() for line in lines if " " not in word]


@cache
def _blocks() -> list[bytes]:
    """Runs of whole lines. Bisecting these takes a quarter of the memory of a string a line."""
    text = gzip.decompress(files("brogue").joinpath("data/cmudict.txt.gz").read_bytes())
    ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n")) + 1
    cuts = [0, *ends[LINES_IN_BLOCK:-1:LINES_IN_BLOCK].tolist(), len(text)]
    return [text[start:end] for start, end in pairwise(cuts)]
