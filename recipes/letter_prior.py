"""Count how letters follow each other in names, for the `spelling` builtin.

    pip install faker
    python -m recipes.letter_prior src/brogue/data/letter-prior.txt

The names are those of Faker's locales (MIT licence) that are in Latin letters.
"""

import argparse
import importlib
import pkgutil
import random
import zlib
from collections import defaultdict
from pathlib import Path
from string import ascii_lowercase

import numpy as np

from brogue.lexicon.text import unaccented

START = "^"
OUTCOMES = ascii_lowercase + "$"  # the last is the end
# How many callers have names from a locale, against one for each of the others.
WEIGHTS = {"en_US": 12, "en_GB": 8, "en_IN": 12, "en": 4, "en_NZ": 3, "en_PK": 3, "es_MX": 3}
NAME_LISTS = [f"first_{kind}" for kind in ("names", "romanized_names")]
NAME_LISTS += [f"last_{kind}" for kind in ("names", "romanized_names")]
DRAWS, HELD_OUT = 400_000, 10
PAIR_CONTEXTS = 300  # each adds 26 arcs to the grammar
SMOOTHING = 0.1  # the share that a context leaves to the shorter one


def names_by_locale() -> dict[str, list[str]]:
    package = importlib.import_module("faker.providers.person")
    names = {}
    for module in pkgutil.iter_modules(package.__path__):
        provider = importlib.import_module(f"{package.__name__}.{module.name}").Provider
        lists = (getattr(provider, kind, ()) for kind in NAME_LISTS)
        written = {
            unaccented(n.lower()) for one in lists if not isinstance(one, property) for n in one
        }
        plain = sorted(name for name in written if name.isascii() and name.isalpha())
        if len(plain) >= 100:
            names[module.name] = plain
    return names


def draw(names: dict[str, list[str]], is_held_out: bool) -> list[str]:
    """One name, or two from the same locale run together."""
    chance = random.Random(0)
    kept = {
        locale: [
            name for name in listed if (zlib.crc32(name.encode()) % HELD_OUT == 0) == is_held_out
        ]
        for locale, listed in names.items()
    }
    locales = chance.choices(list(kept), [WEIGHTS.get(locale, 1) for locale in kept], k=DRAWS)
    return ["".join(chance.choices(kept[locale], k=chance.choice((1, 2)))) for locale in locales]


def count(names: list[str]) -> dict[str, np.ndarray]:
    """What follows no letter, each letter and each pair."""
    counts: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(OUTCOMES)))
    for name in names:
        padded = f"{START}{name}$"
        for at in range(1, len(padded)):
            for context in {"", padded[at - 1], padded[max(at - 2, 0) : at]}:
                counts[context][OUTCOMES.index(padded[at])] += 1
    return counts


def estimate(counts: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """A trigram that keeps only the pairs that tell most, by relative entropy."""
    chances = {"": counts[""] / counts[""].sum()}
    for context in sorted(counts, key=len)[1:]:
        own = counts[context] / counts[context].sum()
        chances[context] = (1 - SMOOTHING) * own + SMOOTHING * chances[context[1:]]
    gains = {
        pair: counts[pair] @ np.log(chances[pair] / chances[pair[1]])
        for pair in counts
        if len(pair) == 2
    }
    pairs = sorted(gains, key=gains.__getitem__)[-PAIR_CONTEXTS:]
    return {
        context: -np.log(chances[context]) for context in [START, *ascii_lowercase, *sorted(pairs)]
    }


def perplexity(costs: dict[str, np.ndarray], counts: dict[str, np.ndarray]) -> float:
    longest = [context for context in counts if len(context) == 2 or context == START]
    total = sum(counts[context] @ costs.get(context, costs[context[-1]]) for context in longest)
    return float(np.exp(total / counts[""].sum()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    out = parser.parse_args().out
    names = names_by_locale()
    costs = estimate(count(draw(names, is_held_out=False)))
    rows = (" ".join([context, *(f"{cost:.1f}" for cost in row)]) for context, row in costs.items())
    out.write_text("\n".join(rows) + "\n")
    test = count(draw(names, is_held_out=True))
    print(f"{len(set().union(*names.values()))} names, perplexity {perplexity(costs, test):.1f}")


if __name__ == "__main__":
    main()
