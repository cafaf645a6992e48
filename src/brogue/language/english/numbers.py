"""The `number` builtin. Each word's tag is its own number, and `amount` adds them up."""

from collections.abc import Iterable
from decimal import Decimal

from brogue.language.english.digits import RARE_COST, SINGLES, UNIT, digits, tagged
from brogue.language.expansion import (
    Counted,
    Expansion,
    Network,
    Phrase,
    Repeat,
    choice,
    one_of,
    optional,
    series,
)
from brogue.lexicon.numbers import TEENS, TENS

SCALES = {  # largest first
    "billion": 10**9,
    "crore, crores": 10**7,
    "million": 10**6,
    "lakh, lakhs": 10**5,
    "thousand, grand, k": 10**3,
}
USUAL_SCALES = ("million", "thousand")

DIGIT = choice(SINGLES)
PAIR = choice([*tagged(TEENS), series(choice(tagged(TENS)), optional(UNIT))])  # 10 to 99
SMALL = choice([UNIT, PAIR])
OH_FIVE = series(one_of("oh, zero"), UNIT)
AND = optional(one_of("and"))
HUNDRED = series(one_of("hundred", "*100"), optional(series(AND, SMALL)))
GROUP = choice([SMALL, series(UNIT, HUNDRED)])  # 1 to 999
A = one_of("a", "1")
POINT = one_of("point", ".")


def scale(names: str) -> Expansion:
    costs = {name: 0.0 if name in USUAL_SCALES else RARE_COST for name in names.split(", ")}
    return choice(Phrase((name,), f"*{SCALES[names]}", cost) for name, cost in costs.items())


def cardinal() -> Expansion:
    """From 1 to under a trillion: groups, each followed by a smaller scale than the last."""
    start, counted, needs_scale, end = range(4)
    one = choice([A, Phrase(tag="1", cost=3 * RARE_COST)])  # India has "hundred rupees"
    fraction = choice(
        [
            series(GROUP, POINT, Repeat(DIGIT, 1, 3)),
            series(GROUP, one_of("and a half", ".5")),
            one_of("half a", ".5"),
            one_of("quarter of a, a quarter of a, a quarter", ".25"),
        ]
    )
    arcs: list[tuple[int, int, Expansion]] = [
        (start, counted, choice([GROUP, series(one, HUNDRED)])),
        (start, needs_scale, one),
        (start, end, series(PAIR, HUNDRED)),
        (start, end, series(fraction, choice(map(scale, SCALES)))),
    ]
    counts, finals = [counted, needs_scale], [counted, end]
    for place, names in enumerate(SCALES):
        scaled, counted = end + 2 * place + 1, end + 2 * place + 2
        arcs += [(count, scaled, scale(names)) for count in counts]
        arcs.append((scaled, counted, series(AND, GROUP)))
        counts.append(counted)
        finals += [scaled, counted]
    return Network(tuple(arcs), dict.fromkeys(finals, 0.0))


def digit_by_digit(most: int | None = None) -> Expansion:
    return series(Phrase(tag="#"), Counted(tuple(digits()), 1, most))


def in_pairs() -> Expansion:
    """As in "two fifty" and "nineteen eighty four"."""
    return series(SMALL, Phrase(tag="*100", cost=2 * RARE_COST), choice([PAIR, OH_FIVE]))


def number() -> Expansion:
    whole = choice([cardinal(), digit_by_digit(), in_pairs()])
    decimals = series(POINT, choice([Repeat(DIGIT, 1, None), series(Phrase(cost=RARE_COST), PAIR)]))
    half = one_of("and a half", ".5", RARE_COST)
    sign = optional(one_of("minus, negative", "-", RARE_COST))
    return series(sign, choice([series(whole, optional(choice([decimals, half]))), decimals]))


def number_value(tags: list[str]) -> str:
    sign = "-" if tags[0] == "-" else ""
    return f"{sign}{amount(tags[len(sign) :]):f}"


def amount(tags: list[str]) -> Decimal:
    """`*` multiplies, and after `#` or `.` the digits are strung together."""
    point = next((at for at, tag in enumerate(tags) if tag.startswith(".")), len(tags))
    whole, after = tags[:point], tags[point:]
    decimals = _strung(tag.lstrip(".") for tag in after if not tag.startswith("*"))
    head = "".join(whole[1:]) if whole[:1] == ["#"] else str(_added_up(whole))
    exact = Decimal(f"{head}.{decimals}")
    if after and after[-1].startswith("*"):
        return (exact * int(after[-1][1:])).normalize()
    return exact


def _strung(tags: Iterable[str]) -> str:
    """After a point, "twenty five" is still 25."""
    numbers = [tag for tag in tags if tag]
    return str(sum(map(int, numbers))) if numbers and len(numbers[0]) == 2 else "".join(numbers)


def _added_up(tags: list[str]) -> int:
    total = group = 0
    for tag in tags:
        if tag == "*100":
            group *= 100
        elif tag.startswith("*"):
            total, group = total + group * int(tag[1:]), 0
        else:
            group += int(tag)
    return total + group
