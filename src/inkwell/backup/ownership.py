"""Root can write in any data folder, but would leave files there that the server cannot change."""

import os
from pathlib import Path

from inkwell.domain.errors import Conflict


def is_root_in_anothers(folder: Path) -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0 and folder.exists() and folder.stat().st_uid != 0


def require_owner(folder: Path) -> None:
    if is_root_in_anothers(folder):
        owner = folder.stat().st_uid
        raise Conflict(
            f"{folder} belongs to user {owner}, who could not write what root restores. Nothing was changed. "
            f"Run the restore as that user: sudo -u '#{owner}' inkwell restore ..."
        )
