"""Makes a backup, and removes old ones."""

import os
import re
import sqlite3
import tempfile
from contextlib import nullcontext
from pathlib import Path

from typing_extensions import TypedDict

from inkwell import __version__
from inkwell.backup.accounts_copy import Owners, copy_accounts, folder_owners, only_team
from inkwell.backup.archive import ADMIN_DB, FOLDERS, ArchiveWriter, Manifest, is_person_id, writing_archive
from inkwell.backup.memory_copy import MemoryCopy
from inkwell.backup.ownership import is_root_in_anothers
from inkwell.domain.errors import Conflict, InvalidArgument, NotFound, StorageError
from inkwell.domain.team_names import PEOPLE_FOLDER, is_team_name
from inkwell.domain.times import iso, now
from inkwell.index.activity import Activities, Progress, no_progress
from inkwell.replication.marker import require_database_url
from inkwell.settings import Settings
from inkwell.store.durable import sync, sync_folder
from inkwell.store.scratch import scratch_folder
from inkwell.transfer.archive import SCHEMA
from inkwell.usage.recorder import empty_spool

_SCRATCH = ".inkwell-backup-"


class BackedUp(TypedDict):
    path: str
    created_at: str
    teams: list[str]
    personal_spaces: int
    files: int
    bytes: int
    removed: list[str]
    warnings: list[str]


def make_backup(
    settings: Settings,
    dest: Path,
    team: str | None = None,
    keep: int | None = None,
    progress: Progress = no_progress,
) -> BackedUp:
    """Each memory is whole as of one moment. The archive gets its name only once it is complete and on disk."""
    root = settings.data_path
    if not any((root / name).exists() for name in ("entries", "teams", ADMIN_DB)):
        raise NotFound(f"{root} holds no Inkwell data. Point --data-path or INKWELL_DATA_PATH at the folder.")
    if any(
        dest.resolve().is_relative_to((root / name).resolve()) for name in (*FOLDERS, "teams", PEOPLE_FOLDER)
    ):
        raise InvalidArgument(f"{dest} is among the files to back up. Give a --dest outside them.")
    require_database_url(settings)
    stem = f"inkwell-team-{team}" if team else "inkwell"
    manifest = Manifest(inkwell=__version__, created_at=now())
    try:
        dest.mkdir(parents=True, exist_ok=True)
        if not is_root_in_anothers(root):  # this may create admin.db
            empty_spool(settings)
        owners = folder_owners(settings)
        with scratch_folder(dest, _SCRATCH) as scratch:
            partial = scratch / "archive"
            partial.touch(mode=0o600)
            with partial.open("wb") as file:
                with writing_archive(file, manifest) as archive:
                    warnings = _fill(archive, settings, scratch, team, owners, progress)
                file.flush()
                sync(file.fileno())
            _require_same_owners(manifest, owners, folder_owners(settings))
            path = partial.replace(dest / f"{stem}-{manifest.created_at:%Y%m%dT%H%M%S.%f}Z.tar.gz")
        sync_folder(dest)
        gaps = _gaps(manifest, root, owners)
        warnings += [f"{gap}; no older backup was removed." for gap in gaps]
        removed = _remove_oldest(path, stem, keep) if keep and not gaps else []
    except (OSError, sqlite3.Error) as error:
        raise StorageError(
            f"The backup failed: {error}. Check that this user can write to {root} and to {dest}, "
            "and that there is room."
        ) from error
    return {
        "path": str(path),
        "created_at": iso(manifest.created_at),
        "teams": manifest.teams,
        "personal_spaces": len(manifest.people),
        "files": len(manifest.files),
        "bytes": path.stat().st_size,
        "removed": removed,
        "warnings": warnings,
    }


def _fill(
    archive: ArchiveWriter,
    settings: Settings,
    scratch: Path,
    team: str | None,
    owners: Owners,
    progress: Progress,
) -> list[str]:
    root, manifest = settings.data_path, archive.manifest
    accounts = copy_accounts(settings, scratch)
    if team:
        accounts, folder, manifest.sharing = only_team(team, scratch)
        manifest.teams = [folder]
    else:
        folders = {path.name for path in root.glob("teams/*/")} | owners.keys()
        manifest.teams = sorted(filter(is_team_name, folders))
        manifest.people = sorted(
            filter(is_person_id, (path.name for path in root.glob(f"{PEOPLE_FOLDER}/*/")))
        )
        manifest.single_user = os.path.lexists(root / "entries")
    if accounts:
        _add_file(archive, ADMIN_DB, accounts)
    if not manifest.single_user and (root / SCHEMA).is_file():
        _add_file(archive, SCHEMA, root / SCHEMA)
    warnings = []
    for prefix in manifest.prefixes:
        # The dashboard shows what is reported there. Files of root's would be in the server's way.
        shown = Activities(root / prefix / "index").running(progress)
        with (
            tempfile.TemporaryFile(dir=scratch) as spool,
            nullcontext(progress) if is_root_in_anothers(root) else shown as report,
        ):
            copy = MemoryCopy(root / prefix, spool, report, has_replicas=bool(settings.database_url))
            copy.take()
            copy.add_to(archive, prefix)
        warnings += [
            f"Left out {prefix}{path}, which is not an ordinary file." for path in sorted(copy.skipped)
        ]
    return warnings


def _require_same_owners(manifest: Manifest, before: Owners, after: Owners) -> None:
    """Or the archive would give one team's keys another team's entries."""
    for folder in manifest.teams:
        if folder in before and after.get(folder, before[folder]) != before[folder]:
            raise Conflict(
                f"Team {folder} was deleted and made anew during the backup. Run the backup again."
            )


def _gaps(manifest: Manifest, root: Path, owners: Owners) -> list[str]:
    """A backup made while a volume is away must not push out those that still have its data."""
    gaps = [
        f"{prefix}entries/ is missing, and this backup lacks it"
        for prefix in manifest.prefixes
        if not (prefix.startswith(PEOPLE_FOLDER) or (root / prefix / "entries").is_dir())
    ]
    if manifest.teams and not owners:
        gaps.append("The admin database is missing or has no team, so this backup has no keys")
    return gaps


def _add_file(archive: ArchiveWriter, name: str, path: Path) -> None:
    with path.open("rb") as file:
        status = os.fstat(file.fileno())
        archive.add(name, file, status.st_size, status.st_mtime)


def _remove_oldest(newest: Path, stem: str, keep: int) -> list[str]:
    ours = re.compile(rf"{re.escape(stem)}-\d{{8}}T\d{{6}}\.\d{{6}}Z\.tar\.gz")
    # The newest stays even if the clock has gone back.
    others = [path for path in newest.parent.iterdir() if ours.fullmatch(path.name) and path != newest]
    surplus = sorted(others, reverse=True)[keep - 1 :]
    for path in surplus:
        path.unlink(missing_ok=True)
    return [path.name for path in surplus]
