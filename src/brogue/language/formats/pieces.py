"""Weights, repeats and references, which the grammar formats have in common."""

import math
import re
from collections.abc import Sequence

from brogue.language.expansion import (
    Choice,
    Expansion,
    GrammarError,
    Link,
    Reference,
    Repeat,
    choice,
)

MAX_REPEATS = 1000
REPEAT = re.compile(r"\s*+([0-9]{1,18})\s*+(?:(-)\s*+([0-9]{1,18})?\s*)?")
NUMBER = re.compile(r"\s*+([0-9]{1,30}+\.?[0-9]*+|\.[0-9]++)([eE][-+]?[0-9]{1,2})?[fF]?\s*")


def weighted(options: Sequence[Expansion], weights: Sequence[float]) -> Expansion:
    """The likeliest option costs nothing, and one with no weight at all cannot be said."""
    if len(set(weights)) == 1 and weights[0] > 0:
        return options[0] if len(options) == 1 else choice(options)
    top = max(weights, default=0)
    kept = [(option, weight) for option, weight in zip(options, weights, strict=True) if weight]
    costs = (math.log(top) - math.log(weight) for _, weight in kept)
    return Choice(tuple(option for option, _ in kept), tuple(costs))


def weight(text: str, line: int) -> float:
    if (number := _number(text)) == math.inf:
        raise GrammarError(f"a weight is a number of 0 or more, not {text!r}", line)
    return number


def repeat(item: Expansion, times: str, probability: str | None, line: int) -> Repeat:
    if not (found := REPEAT.fullmatch(times)):
        raise GrammarError(f"write a repeat as 3, 1-3 or 1-, not {times!r}", line)
    least = int(found[1])
    most = int(found[3]) if found[3] else None if found[2] else least
    if most is not None and most < least:
        raise GrammarError(f"the repeat {times} runs backwards", line)
    if max(least, most or 0) > MAX_REPEATS:
        raise GrammarError(f"a repeat can be at most {MAX_REPEATS}", line)
    if probability is not None and _number(probability) > 1:
        raise GrammarError(f"a repeat's probability is from 0 to 1, not {probability!r}", line)
    return Repeat(item, least, most, line, None if probability is None else _number(probability))


def reference(uri: str, media_type: str, line: int) -> Reference | Link:
    uri = uri.strip()
    return Reference(uri[1:], line) if uri.startswith("#") else Link(uri, line, media_type)


def _number(text: str) -> float:
    return float(text.strip().rstrip("fF")) if NUMBER.fullmatch(text) else math.inf
