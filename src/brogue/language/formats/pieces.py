"""What the grammar formats have in common."""

import math
import re
from collections.abc import Sequence

from brogue.errors import BrogueError
from brogue.language import spoken
from brogue.language.expansion import (
    NULL,
    VOID,
    Choice,
    Expansion,
    GrammarError,
    Phrase,
    Reference,
    Repeat,
    choice,
    one_of,
    series,
)
from brogue.lexicon.text import words_of

GARBAGE = Repeat(
    choice(spoken.fillers(spoken.HESITATIONS, spoken.OPENERS, spoken.CLOSERS)), 0, None
)
ZERO = one_of("zero, oh")
SPECIAL_RULES: dict[str, Expansion] = {"NULL": NULL, "VOID": VOID, "GARBAGE": GARBAGE}
SCRIPT = re.compile(r"""(\bout\b|\$)[\w.]*\s*\+?=|\brules\.|=\s*["']|=.*;""")
LITERAL_SCRIPT = re.compile(
    r"""(?:out|\$)\s*=\s*(?:"([^"]*)"|'([^']*)'|(-?[\d.]+|true|false))\s*;?"""
)
REPEAT = re.compile(r"\s*([0-9]{1,18})\s*(?:(-)\s*([0-9]{1,18})?\s*)?")


def phrase(text: str, line: int, value: str | None = None) -> Expansion:
    """Written text as it is said. The numeral 0 may be "zero" or "oh"."""
    try:
        words = tuple(words_of(text.replace("&", " and ")))
    except BrogueError as error:
        raise GrammarError(str(error), line) from error
    if "0" not in text:
        return Phrase(words, value, line=line)
    said = (ZERO if word == "zero" else Phrase((word,), line=line) for word in words)
    return series(*said, Phrase(tag=value))


def tag(text: str, line: int) -> Phrase:
    """A script that only assigns a literal, as `out = "yes"` does, is that literal."""
    if literal := LITERAL_SCRIPT.fullmatch(text.strip()):
        return Phrase(tag="".join(literal.groups("")), line=line, assigns=True)
    if SCRIPT.search(text):
        advice = "write a literal value, or no tag to pass on those of the rules inside"
        raise GrammarError(f"scripts in tags are not run: {advice}", line)
    return Phrase(tag=text.strip(), line=line)


def weighted(options: Sequence[Expansion], weights: Sequence[float]) -> Expansion:
    """The likeliest option costs nothing, and one with no weight at all cannot be said."""
    if len(set(weights)) == 1 and weights[0] > 0:
        return options[0] if len(options) == 1 else choice(options)
    top = max(weights, default=0)
    kept = [(option, weight) for option, weight in zip(options, weights, strict=True) if weight]
    costs = (math.log(top) - math.log(weight) for _, weight in kept)
    return Choice(tuple(option for option, _ in kept), tuple(costs))


def weight(text: str, line: int) -> float:
    if not re.fullmatch(r"\s*([0-9]{1,30}\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?[fF]?\s*", text):
        raise GrammarError(f"a weight is a number of 0 or more, not {text!r}", line)
    return float(text.strip().rstrip("fF"))


def repeat(item: Expansion, times: str, line: int) -> Repeat:
    if not (found := REPEAT.fullmatch(times)):
        raise GrammarError(f"write a repeat as 3, 1-3 or 1-, not {times!r}", line)
    least = int(found[1])
    most = int(found[3]) if found[3] else None if found[2] else least
    if most is not None and most < least:
        raise GrammarError(f"the repeat {times} runs backwards", line)
    return Repeat(item, least, most, line)


def reference(uri: str, line: int) -> Reference:
    """Other files and addresses are never fetched."""
    if not uri.startswith(("#", "builtin:")):
        raise GrammarError(f"cannot refer to {uri}, outside this file: copy its rules in", line)
    return Reference(uri.removeprefix("#"), line)


def define(rules: dict[str, Expansion], name: str, expansion: Expansion, line: int) -> None:
    if name in rules or name in SPECIAL_RULES:
        raise GrammarError(f"the rule {name} is already defined: rename one", line)
    rules[name] = expansion


def root_of(root: Reference | None, public: list[str], rules: dict[str, Expansion]) -> Expansion:
    """With no root, any public rule may be said."""
    names = public or list(rules)
    if root is None and not public and len(names) != 1:
        raise GrammarError("no rule is public or the root: mark the one to listen for", 1)
    return root or choice(map(Reference, names))


def check_mode(mode: str, line: int) -> None:
    if mode != "voice":
        raise GrammarError(f"the mode is {mode}, but only voice grammars can be heard", line)
