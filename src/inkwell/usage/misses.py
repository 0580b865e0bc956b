"""Unanswered searches are counted by day and query, so that a period has its own figure."""

from datetime import date

SEPARATOR = "\n"  # a query is folded, and so has none of its own
UNLISTED = ""  # in place of the queries that were dismissed or crowded out


def miss_key(day: date, query: str) -> str:
    return day.isoformat() + SEPARATOR + query


def query_in(key: str) -> str:
    """An earlier release's key has no day. All its searches count for the day of the last one."""
    return key.rpartition(SEPARATOR)[2]
