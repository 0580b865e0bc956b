"""Inserts many rows with few statements."""

import sqlite3
from collections.abc import Sequence
from itertools import chain

_MOST_ROWS = 1000


def insert(db: sqlite3.Connection, table: str, rows: Sequence[Sequence[object]]) -> None:
    """Each statement hands the interpreter's lock over, and beside a busy thread has to queue for it."""
    if not rows:
        return
    width = len(rows[0])
    most = min(_MOST_ROWS, db.getlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER) // width)
    one, start = f"({', '.join('?' * width)})", 0
    while start < len(rows):
        # Powers of two, so that the connection has few statements to keep.
        count = 1 << min(most, len(rows) - start).bit_length() - 1
        # With OR FAIL, SQLite keeps no journal for the statement. A failure ends the transaction anyway.
        statement = f"INSERT OR FAIL INTO {table} VALUES {', '.join([one] * count)}"
        db.execute(statement, list(chain.from_iterable(rows[start : start + count])))
        start += count
