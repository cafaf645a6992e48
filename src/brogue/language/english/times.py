"""The `time` builtin. Its tags name what each part says, as in `hour=9`, `minutes=-15`."""

from collections.abc import Callable, Iterable

from brogue.language.english.digits import RARE_COST, RESPELLED_COST
from brogue.language.english.numerals import digit_by_digit, two_digits, under_hundred
from brogue.language.expansion import Expansion, Phrase, choice, one_of, optional, series

PERIODS = {
    "a": "a m, in the morning, this morning",
    "p": "p m",
    "afternoon": "in the afternoon, this afternoon",
    "evening": "in the evening, this evening",
    "night": "at night, in the night, tonight",
}
RESPELLED_PERIODS = {"a": "am", "p": "pm"}
# In India they come first: "evening five thirty".
LEADING_PERIODS = {"a": "morning", **{name: name for name in ("afternoon", "evening", "night")}}
# The hours at which a later period does not mean p.m.: "two at night" is in the morning.
NOT_PM = {
    "afternoon": {11: "a"},
    "evening": {12: "a"},
    "night": {12: "a", 1: "a", 2: "a", 3: "a", 4: "?"},
}


def time() -> Expansion:
    hour = _numbers("hour", range(1, 13), _plain)
    minutes = _numbers("minutes", range(1, 60), two_digits)
    o_clock = choice([one_of("o'clock"), one_of("o clock", cost=RESPELLED_COST)])
    clock = choice(
        [
            series(hour, optional(choice([minutes, o_clock]))),
            series(_offset(), hour, optional(one_of("o'clock", cost=RARE_COST))),
            series(one_of("half", "minutes=30", RARE_COST), hour),
        ]
    )
    noon = choice([one_of("noon, midday", "noon=12"), one_of("midnight", "noon=0")])
    rare = Phrase(cost=RARE_COST)
    period = choice([_periods(PERIODS), _periods(RESPELLED_PERIODS, RESPELLED_COST)])
    return choice(
        [
            series(optional(series(rare, _periods(LEADING_PERIODS))), clock, optional(period)),
            series(optional(choice([_offset(), one_of("twelve, twelve o'clock")])), noon),
            series(rare, _military(), optional(series(rare, period))),
            series(rare, hour, choice([_military_minutes(), minutes]), one_of("hours", "clock=24")),
            series(rare, hour, one_of("hundred, hours", "clock=24")),
            series(rare, rare, _digit_by_digit(), optional(period)),
        ]
    )


def _offset() -> Expansion:
    """As in "ten past" and "a quarter to"."""
    fives = _numbers("minutes", (5, 10, 20, 25), _plain)
    others = _numbers("minutes", range(1, 60), _plain, RARE_COST)
    counted = series(choice([fives, others]), optional(one_of("minutes, minute")))
    span = choice(
        [counted, one_of("quarter, a quarter", "minutes=15"), one_of("a minute", "minutes=1")]
    )
    side = choice([one_of("past, after"), one_of("to, till, of, before", "side=before")])
    return choice([series(span, side), one_of("half past", "minutes=30")])


def _military() -> Expansion:
    """Hours that only the 24-hour clock has: "oh nine thirty", "fourteen hundred hours"."""
    hour = choice(
        [_numbers("hour", [*range(10), *range(13, 25)], two_digits), one_of("zero", "hour=0")]
    )
    minutes = choice([_military_minutes(), _numbers("minutes", range(1, 60), two_digits)])
    rest = choice([series(minutes, optional(one_of("hours"))), one_of("hours, o'clock")])
    return series(hour, Phrase(tag="clock=24"), rest)


def _military_minutes() -> Expansion:
    return one_of("hundred, oh oh, zero zero, double oh, double zero")


def _digit_by_digit() -> Expansion:
    hours = _numbers("hour", range(24), lambda hour: digit_by_digit(f"{hour:02}"))
    minutes = _numbers("minutes", range(60), lambda minute: digit_by_digit(f"{minute:02}"))
    return series(choice([hours, _numbers("hour", range(1, 10), _plain)]), minutes)


def _plain(number: int) -> list[str]:
    return [under_hundred(number)]


def _numbers(
    name: str, numbers: Iterable[int], ways: Callable[[int], list[str]], cost: float = 0.0
) -> Expansion:
    return choice(one_of(",".join(ways(number)), f"{name}={number}", cost) for number in numbers)


def _periods(phrases: dict[str, str], cost: float = 0.0) -> Expansion:
    return choice(one_of(said, f"period={period}", cost) for period, said in phrases.items())


def time_value(tags: list[str]) -> str | None:
    said = dict(tag.split("=") for tag in tags)
    offset = int(said.get("minutes", 0)) * (-1 if "side" in said else 1)
    named_hour = int(said.get("hour") or said["noon"])
    hour, minute = divmod((60 * named_hour + offset) % (24 * 60), 60)
    half = said.get("period", "?")
    if "noon" in said:
        half = "a" if hour < 12 else "p"
    elif not 1 <= named_hour <= 12 or ("clock" in said and half == "?"):
        opposite = ("p", "afternoon", "evening") if hour < 12 else ("a",)
        is_contradicted = half in opposite or (named_hour == 24 and minute > 0)
        return None if is_contradicted else f"{hour:02}{minute:02}h"
    hour = hour % 12 or 12
    if half in NOT_PM:
        half = NOT_PM[half].get(hour, "p")
    return f"{hour:02}{minute:02}{half}"
