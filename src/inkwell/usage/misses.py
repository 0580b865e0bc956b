"""Unanswered searches are counted by day and query, so that a period has its own figure."""

from datetime import date

SEPARATOR = "\n"  # a query is folded, and so has none of its own
UNLISTED = ""  # in place of the queries that were dismissed or crowded out
MADE_UP = "~"  # starts the keys of the example's searches


def miss_key(day: date, query: str, *, made_up: bool = False) -> str:
    return MADE_UP * made_up + day.isoformat() + SEPARATOR + query


def query_in(key: str) -> str:
    """An earlier release's key has no day. All its searches count for the day of the last one."""
    return key.rpartition(SEPARATOR)[2]


def is_made_up(key: str) -> bool:
    return key.startswith(MADE_UP) and SEPARATOR in key
