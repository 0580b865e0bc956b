"""A note in the data folder that its accounts are in PostgreSQL.

Without it, a process that lacks the database's URL would use admin.db: it would revoke a key that goes on working,
back up stale accounts, or let a revoked key in.
"""

import os
from pathlib import Path

from inkwell.domain.errors import ConfigurationError
from inkwell.settings import Settings
from inkwell.store.failures import storage_errors

_NAME = "postgresql.txt"
_TEXT = (
    "This folder's accounts are in PostgreSQL. While this file exists, Inkwell needs INKWELL_DATABASE_URL.\n"
)


def mark_as_postgresql(folder: Path) -> None:
    with storage_errors(f"write {_NAME} in the data folder"):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _NAME).write_text(_TEXT)


def require_database_url(settings: Settings) -> None:
    marker = settings.data_path / _NAME
    if not settings.database_url and os.path.exists(marker):
        raise ConfigurationError(
            f"The accounts of {settings.data_path} are in PostgreSQL. Set INKWELL_DATABASE_URL as the server has it. "
            f"To use admin.db instead, which lacks every later change and revocation, delete {marker}."
        )
