"""The `date` builtin. One table of layouts gives both what can be said and what it means.

A layout has a letter for each part: `d`, `m` and `y` as numbers, `Y` a year with its century,
`M` a month's name, `D` a day as any number, and `T` and `O` a day and a month as ordinals.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from brogue.language.calendar import YEARS, Date, DateRange
from brogue.language.english.digits import RARE_COST, VALUES
from brogue.language.english.numerals import (
    cardinals,
    digit_by_digit,
    in_pairs,
    ordinals,
    two_digits,
)
from brogue.language.expansion import Expansion, Network, Phrase, choice, one_of, optional, series
from brogue.lexicon.numbers import DIGIT_NAMES

MONTHS = """january jan, february feb, march, april, may, june, july, august, september sept,
    october, november, december""".split(",")
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
# Words are read by the first group of layouts that fits them. If they fit it in two ways, as
# "oh three oh five" does when no order is given, they have no value.
NAMED = ["DMY MDY YMD TOY TmY", "MY", "DM MD TO", "DMy MDy TOy Tmy", "My", "M T"]
ORDERS = {
    None: [*NAMED, "dmY mdY Ymd", "mY", "dmy mdy dm md my Y"],
    "dmy": [*NAMED, "dmY Ymd", "dmy dm", "mY", "my", "Y"],
    "mdy": [*NAMED, "mdY Ymd", "mdy md", "mY", "my", "Y"],
    "ymd": [*NAMED, "Ymd", "ymd md", "Ym", "Y"],
    "my": ["MY mY", "My my"],
}
KEY_COUNTS = {None: (8,), "dmy": (6, 8), "mdy": (6, 8), "ymd": (6, 8), "my": (4, 6)}
FIELDS = dict(zip("dDTmMOyY", ["day"] * 3 + ["month"] * 3 + ["year"] * 2, strict=True))
SEPARATORS = "slash, stroke, dash, dot"
# What may come before a part.
LINKS = {"D": "the", "T": "the", "M": "of", "O": "of the", "y": "of", "Y": "of, in, the year"}
LINK_WORDS = frozenset(" ".join([SEPARATORS, *LINKS.values()]).replace(",", "").split())
UNLIKELY_YEAR_COST = 3.0

type Ways = dict[tuple[str, ...], tuple[int, float]]  # words, and their number and cost


@dataclass(frozen=True)
class Dates:
    order: str | None
    range: DateRange

    def grammar(self) -> Expansion:
        """A state for each ending of a layout, so that layouts share their years."""
        layouts = " ".join(ORDERS[self.order]).split()
        endings = sorted({layout[at:] for layout in layouts for at in range(len(layout) + 1)})
        states = {ending: 2 * place + 1 for place, ending in enumerate(endings)}
        arcs: list[tuple[int, int, Expansion]] = []
        for ending, state in states.items():
            if ending in layouts:
                arcs.append((0, state + 1, _opening(ending)))
            if ending:
                arcs.append((state, state + 1, _link(ending[0])))
                arcs.append((state + 1, states[ending[1:]], self._part(ending[0])))
        return Network(tuple(arcs), {states[""]: 0.0})

    def value(self, words: list[str]) -> str | None:
        weekday = WEEKDAYS.index(words[0]) if words[0] in WEEKDAYS else None
        said = tuple(words[weekday is not None :])
        is_digits = all(VALUES.get(word, 10) < 10 for word in said)
        ranked: dict[tuple[bool, bool, int], set[Date]] = {}
        for rank, layouts in enumerate(ORDERS[self.order]):
            for layout in layouts.split():
                for parts in _readings(said, layout):
                    numbers = {FIELDS[part]: _ways(part)[way][0] for part, way in parts.items()}
                    date = Date(weekday=weekday, **numbers)
                    # Digit by digit, "one two" is 12. And "June twenty eighty" is not in 2080.
                    is_unpadded = is_digits and any(len(way) == 1 for way in parts.values())
                    is_unlikely = "Y" in parts and not date.day and not self._is_likely(date.year)
                    ranked.setdefault((is_unpadded, is_unlikely, rank), set()).add(date)
        best = ranked[min(ranked)] if ranked else set()
        return self.range.value(best.pop()) if len(best) == 1 else None

    def keyed_value(self, keys: list[str]) -> str | None:
        return self.value([DIGIT_NAMES[key] for key in keys])

    def _is_likely(self, year: int | None) -> bool:
        return year in self.range.likely_years()

    def _part(self, part: str) -> Expansion:
        unlikely = set(YEARS) - set(self.range.likely_years())
        return choice(
            Phrase(words, cost=cost + UNLIKELY_YEAR_COST * (number in unlikely))
            for words, (number, cost) in _ways(part).items()
        )


def _opening(layout: str) -> Expansion:
    """Dates in numbers, and parts on their own, are rarer than a day with its month's name."""
    rarity = (len(layout) == 1) + 2 * ("M" not in layout)
    weekday = optional(one_of(",".join(WEEKDAYS), cost=RARE_COST))
    article = optional(one_of("the"))
    return series(
        Phrase(cost=RARE_COST * rarity),
        *([weekday] if set(layout) & set("dDT") else []),
        *([article] if layout[0] in "DT" else []),
    )


def _link(part: str) -> Expansion:
    links = [one_of(SEPARATORS, cost=RARE_COST)] if part in "dmyY" else []
    if part in LINKS:
        links.append(one_of(LINKS[part], cost=RARE_COST if part in "yY" else 0.0))
    return choice(links) if part == "O" else optional(choice(links))


def _readings(words: tuple[str, ...], layout: str) -> Iterator[dict[str, tuple[str, ...]]]:
    """Each way to share the words among the layout's parts."""
    while words and words[0] in LINK_WORDS:
        words = words[1:]
    if not layout and not words:
        yield {}
    for cut in range(1, len(words) + 1) if layout else ():
        if words[:cut] in _ways(layout[0]):
            for rest in _readings(words[cut:], layout[1:]):
                yield {layout[0]: words[:cut], **rest}


@cache
def _ways(part: str) -> Ways:
    days, months = range(1, 32), range(1, 13)
    match part:
        case "M":
            return _table(months, lambda month: MONTHS[month - 1].split()[1:], RARE_COST) | _table(
                months, lambda month: MONTHS[month - 1].split()[:1]
            )
        case "T" | "O":
            return _table(days if part == "T" else months, ordinals)
        case "D":
            numbers = {words: (day, cost + RARE_COST) for words, (day, cost) in _ways("d").items()}
            return numbers | _ways("T")
        case "d" | "m":
            counted = days if part == "d" else months
            usual = _table(counted, cardinals) | _table(counted, two_digits)
            return _table(counted, _padded, RARE_COST) | usual
        case "y":
            return _table(range(100), _padded, 2 * RARE_COST) | _table(
                range(100), two_digits, RARE_COST
            )
    return (
        _table(YEARS, lambda year: digit_by_digit(str(year)), 2 * RARE_COST)
        | _table(YEARS, _counted_year, RARE_COST)
        | _table(YEARS, lambda year: in_pairs(str(year)))
        | _table(range(2000, 2020), cardinals)
    )


def _table(numbers: Iterable[int], ways: Callable[[int], list[str]], cost: float = 0.0) -> Ways:
    return {tuple(way.split()): (number, cost) for number in numbers for way in ways(number)}


def _padded(number: int) -> list[str]:
    return digit_by_digit(f"{number:02}")


def _counted_year(year: int) -> list[str]:
    """As in "nineteen hundred and five" and "two thousand twenty"."""
    return [way for way in cardinals(year) if way.startswith(("nineteen", "two"))]
