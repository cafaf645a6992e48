"""Which dates exist, which a question allows, and in which century a short year falls."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from brogue.language.expansion import GrammarError

YEARS = range(1900, 2100)
# With no range given, a date is likely to be a living person's birth or a card's expiry.
LIKELY_YEARS_BACK, LIKELY_YEARS_AHEAD = 99, 15
LEAP_YEAR = 2000
FIXED = re.compile(r"([0-9]{4})(?:-?([0-9]{2})(?:-?([0-9]{2}))?)?")
# A plus in an address arrives as a space.
RELATIVE = re.compile(r"today(?:\s*([-+ ])\s*([0-9]{1,4})([dmy]))?", re.IGNORECASE)


class Date(NamedTuple):
    """As much of a date as was said."""

    year: int | None = None  # under 100 if the century was not said
    month: int | None = None
    day: int | None = None
    weekday: int | None = None  # Monday is 0

    def span(self) -> tuple[date, date]:
        """The first and last days that it may mean. A ValueError if there are none."""
        year = LEAP_YEAR if self.year is None else self.year
        first, last = self.month or 1, self.month or 12
        last_day = self.day or monthrange(year, last)[1]
        return date(year, first, self.day or 1), date(year, last, last_day)


@dataclass(frozen=True)
class DateRange:
    """Its ends stay as they were written, so that `today` moves on while a server runs."""

    earliest: str | None = None
    latest: str | None = None

    def __post_init__(self) -> None:
        first, last = self._ends()
        if first > last:
            raise GrammarError("min is after max: swap them")

    def likely_years(self) -> range:
        first, last = self._ends()
        this_year = date.today().year
        return range(
            first.year if self.earliest else min(this_year, last.year) - LIKELY_YEARS_BACK,
            1 + (last.year if self.latest else max(this_year, first.year) + LIKELY_YEARS_AHEAD),
        )

    def value(self, said: Date) -> str | None:
        """`yyyymmdd`, with `?` for what is not known. None unless it exists within the range."""
        rest = "".join(f"{part:02}" if part else "??" for part in (said.month, said.day))
        if said.year is None:
            return f"????{rest}" if self._holds(said) else None
        years = [year for year in YEARS if said.year in (year, year % 100)]
        if not (self.earliest or self.latest) and said.year < 100:
            years = [year for year in years if year in self.likely_years()]
        years = [year for year in years if self._holds(said._replace(year=year))]
        if len(years) > 1 and said.day and not (self.earliest or self.latest):  # else an expiry
            return f"??{said.year:02}{rest}"
        nearest = min(years, key=lambda year: abs(year - date.today().year), default=None)
        return f"{nearest}{rest}" if nearest else None

    def _holds(self, said: Date) -> bool:
        try:
            first, last = said.span()
        except ValueError:
            return False
        if said.year is None:
            return True
        earliest, latest = self._ends()
        is_its_weekday = first < last or said.weekday in (None, first.weekday())
        return is_its_weekday and first <= latest and earliest <= last

    def _ends(self) -> tuple[date, date]:
        return (
            _span("min", self.earliest or str(YEARS[0]))[0],
            _span("max", self.latest or str(YEARS[-1]))[1],
        )


def _span(name: str, text: str) -> tuple[date, date]:
    try:
        if found := RELATIVE.fullmatch(text):
            count = int(found[2] or 0) * (-1 if found[1] == "-" else 1)
            return (_from_today(count, (found[3] or "d").lower()),) * 2
        if (found := FIXED.fullmatch(text)) and int(found[1]) in YEARS:
            numbers = [int(number) for number in found.groups() if number]
            if all(numbers):
                return Date(*numbers).span()
    except ValueError:
        pass
    raise GrammarError(
        f"{name} cannot be {text}: give a date from {YEARS[0]} to {YEARS[-1]} as 1984, "
        "1984-05 or 1984-05-03, or one such as today, today-18y, today+6m or today+30d"
    )


def _from_today(count: int, unit: str) -> date:
    today = date.today()
    if unit == "d":
        return today + timedelta(count)
    year, month = divmod(12 * today.year + today.month - 1 + count * (12 if unit == "y" else 1), 12)
    return date(year, month + 1, min(today.day, monthrange(year, month + 1)[1]))
