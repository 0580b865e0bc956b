"""The fixtures that an earlier release wrote, and how to open them on any date.

They were written under a clock set years back. Every window (retention, the last 30 days, cleanup after
90) has closed already, so none can close later. Keys that should work end in 2099 or never.
"""

import hashlib
import json
import os
import re
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

FIXTURES = Path(__file__).with_name("fixtures") / "bda3b2b"
FACTS = json.loads((FIXTURES / "facts.json").read_text("utf-8"))
FOR_EVER = {"audit_retention_days": 0, "usage_retention_days": 0}

_WRITTEN = datetime.fromisoformat(FACTS["written_at"])


def copy_to(folder):
    """The data folder, with its OAuth grant prolonged: no setting lifts the 90 days."""
    shutil.copytree(FIXTURES / "data", folder)
    for path in folder.rglob("*.md"):  # git keeps no file times
        os.utime(path, (_WRITTEN.timestamp(),) * 2)
    prolonged = "expires_at = '2099' || substr(expires_at, 5)"
    _execute(folder, f"UPDATE oauth_grants SET {prolonged}", f"UPDATE oauth_tokens SET {prolonged}")
    return folder


def make_usage_recent(folder):
    """Moves a copy's usage to yesterday, since no report reaches back more than a year."""
    days = (datetime.now(UTC) - _WRITTEN).days - 1
    hour, last_at = (
        f"{name} = date({name}, '{days} days') || substr({name}, 11)" for name in ("hour", "last_at")
    )
    _execute(folder, f"UPDATE usage_calls SET {hour}, {last_at}", f"UPDATE usage_misses SET {last_at}")


def _execute(folder, *statements):
    """No release has migrated the copy yet, so these tables never change."""
    with closing(sqlite3.connect(folder / "admin.db")) as database, database:
        for statement in statements:
            database.execute(statement)


def fixed_values():
    """The ids, key hints and revisions in the data folder."""
    files = [path.read_bytes() for path in (FIXTURES / "data").rglob("*") if path.is_file()]
    ids = re.findall(rb"(?=([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}))", b" ".join(files))
    return {
        *(found.decode() for found in ids),
        *(key["api_key"][:8] for key in FACTS["keys"]),
        *(hashlib.sha256(data).hexdigest()[:16] for data in files),
    }
