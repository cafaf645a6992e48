"""Look words up in the bundled CMU Pronouncing Dictionary."""

import gzip
from bisect import bisect_left, insort
from functools import cache
from importlib.resources import files

# Words that callers say and the dictionary lacks.
ADDITIONS = ["nought N AO1 T", "erm ER1 M"]


@cache
def entries() -> list[str]:
    """Lines of `word PHONE ...`, sorted by word: bisecting them beats parsing them all."""
    packed = files("brogue").joinpath("data/cmudict.txt.gz").read_bytes()
    lines = gzip.decompress(packed).decode().splitlines()
    for line in ADDITIONS:
        insort(lines, line)
    return lines


def stressed_pronunciations(word: str) -> list[list[str]]:
    """ARPAbet with stress digits, commonest first; empty for an unknown word."""
    lines = entries()
    first = bisect_left(lines, word + " ")
    last = bisect_left(lines, word + "!")
    return [line.split()[1:] for line in lines[first:last]]
