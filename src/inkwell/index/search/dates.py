"""The dates that a query names, which an entry's text seldom holds but its `valid_at` does."""

import calendar
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

import numpy as np

from inkwell.domain.times import MONTHS
from inkwell.index.numbers import Ints, Scores

_NAMES = "|".join(f"{month[:3]}(?:{month[3:]})?" for month in MONTHS)
_DAY = r"[0-3]?\d(?=(?:st|nd|rd|th)?\b)"
_SPELLINGS = [
    re.compile(spelling, re.IGNORECASE)
    for spelling in (
        r"\b(?P<year>\d{4})-(?P<month>\d\d)(?:-(?P<day>\d\d))?\b",
        rf"\b(?:(?P<day>{_DAY})\w* (?:of )?)?(?P<month>{_NAMES}),? (?P<year>\d{{4}})\b",
        rf"\b(?P<month>{_NAMES}) (?P<day>{_DAY})\w*,? ?(?P<year>\d{{4}})\b",
    )
]
_REACH = 15  # days; a fact is often written down a little after it happened


@dataclass(frozen=True, slots=True)
class Period:
    first: int  # ordinals of days
    last: int
    written: str


def periods_in(query: str) -> list[Period]:
    periods = []
    for found in (found for spelling in _SPELLINGS for found in spelling.finditer(query)):
        year, name = int(found["year"]), found["month"].casefold()
        with suppress(ValueError):
            month = int(name) if name.isdigit() else [month[:3] for month in MONTHS].index(name[:3]) + 1
            days = [int(found["day"])] * 2 if found["day"] else [1, calendar.monthrange(year, month)[1]]
            first, last = (date(year, month, day).toordinal() for day in days)
            periods.append(Period(first, last, found[0]))
    return periods


def nearness(periods: list[Period], days: Ints) -> Scores:
    """1 within a period, and fading to 0 around it."""
    near = np.zeros(len(days))
    for period in periods:
        near = np.maximum(near, 1 - np.maximum(period.first - days, days - period.last).clip(0) / _REACH)
    return near
