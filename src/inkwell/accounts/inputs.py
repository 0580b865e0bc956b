"""Checks what people type, which arrives as JSON values, form fields or flags."""

import math
import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime, time, timedelta
from decimal import Decimal

from inkwell.domain.errors import InvalidArgument, LimitExceeded
from inkwell.domain.secrets import refuse_secrets
from inkwell.domain.team_names import is_team_name
from inkwell.domain.text import fold, normalize, one_line
from inkwell.domain.times import now, parse_iso

_LONGEST_NAME = 80
_TURNS_TEXT = re.compile("[\u202a-\u202e\u2066-\u2069]")
# Draw nothing, like the format characters, but are marks or letters.
_BLANKS = re.compile("[\u034f\u115f\u1160\u2800\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_LARGEST_NUMBER = 10**15
_AS_GOOD_AS_NEVER = timedelta(days=36500)  # further dates overflow in arithmetic, and in other time zones
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_POWERS = {"": 0, "k": 1, "m": 2, "g": 3, "t": 4}


def team_name(value: object) -> str:
    if not isinstance(value, str) or not is_team_name(value):
        raise InvalidArgument(
            "A team's name is 1 to 64 lower-case letters, digits, - and _, "
            "and starts with a letter or digit, such as payments-eu."
        )
    refuse_secrets(name=value)
    return value


def label(value: object) -> str:
    """A name that is only ever shown."""
    name = shown(value) if isinstance(value, str) else ""
    if not plain_name(name):
        raise InvalidArgument("The name is missing. Give one as text.")
    if len(name) > _LONGEST_NAME:
        raise LimitExceeded(f"The name has {len(name):,} characters. Shorten it to {_LONGEST_NAME}.")
    refuse_secrets(name=name)
    return name


def shown(text: str) -> str:
    """One line that cannot turn itself, or the words after it, around."""
    return one_line(_TURNS_TEXT.sub("", text))


def plain_name(text: str) -> str:
    """The form in which names are compared, and people's are stored: without what the eye would miss."""
    letters = _BLANKS.sub("", normalize("NFKC", one_line(text)[: _LONGEST_NAME * 20]))
    return fold("".join(letter for letter in letters if unicodedata.category(letter) != "Cf"))


def role(value: object, options: Sequence[str]) -> str:
    if not isinstance(value, str) or value not in options:
        raise InvalidArgument(f"The role must be one of: {', '.join(options)}.")
    return value


def switch(value: object, field: str) -> bool:
    if str(value).lower() not in ("true", "false"):
        raise InvalidArgument(f"{field} must be true or false.")
    return str(value).lower() == "true"


def whole_number(value: object, field: str) -> int:
    digits = re.sub(r"(?<=\d)[,_ ](?=\d{3}\b)", "", str(value).strip())
    if not re.fullmatch(r"[0-9]{1,16}", digits) or int(digits) > _LARGEST_NUMBER:
        raise InvalidArgument(f"{field} must be a whole number from 0 to {_LARGEST_NUMBER:,}.")
    return int(digits)


def byte_count(value: object, field: str) -> int:
    """A number of bytes, or a size such as `500 MB` (powers of 1000) or `2GiB` (of 1024)."""
    size = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]{1,9})?) ?(?:([kmgt])(i?)b?|b)", str(value).strip().lower())
    if size:
        # Never rounded down to 0, which would mean no limit.
        value = math.ceil(Decimal(size[1]) * (1024 if size[3] else 1000) ** _POWERS[size[2] or ""])
    try:
        return whole_number(value, field)
    except InvalidArgument:
        raise InvalidArgument(
            f"{field} must be a number of bytes, or a size such as 500 MB or 2 GiB."
        ) from None


def limit(value: object, field: str) -> int | None:
    """None stands for the instance's default."""
    if value in (None, "", "default"):
        return None
    return byte_count(value, field) if field == "max_bytes" else whole_number(value, field)


def duration(value: object, field: str) -> timedelta:
    span = _span(str(value))
    if span is None:
        raise InvalidArgument(f"{field} must be 0 or a length of time such as 30m, 24h or 7d.")
    return span


def instant(value: object, field: str, *, bare_date: time = time.min) -> datetime:
    try:
        return parse_iso(str(value), bare_date=bare_date)
    except ValueError:
        raise InvalidArgument(f"{field} must be an ISO date or timestamp, such as 2030-01-31.") from None


def expiry(value: object) -> datetime | None:
    """Nothing for never, a length of time from now, or a date, which counts through its end in UTC."""
    if value in (None, "", "never"):
        return None
    try:
        span = _span(str(value))
        at = instant(value, "expires", bare_date=time.max) if span is None else now() + span
    except InvalidArgument:
        raise InvalidArgument(
            "expires must be a length of time such as 90d, or a date such as 2030-01-31."
        ) from None
    if at <= now():
        raise InvalidArgument(
            "expires is not in the future. Give a later time, or none for a key that lasts."
        )
    return min(at, now() + _AS_GOOD_AS_NEVER)


def _span(text: str) -> timedelta | None:
    if text.strip() == "0":
        return timedelta()
    span = re.fullmatch(r"([0-9]{1,5}) ?([smhdw])", text.strip().lower())
    return timedelta(seconds=int(span[1]) * _SECONDS[span[2]]) if span else None
