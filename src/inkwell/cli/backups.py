"""Commands that copy an instance's data: backup, restore and copy-database."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import click

from inkwell.accounts import copying
from inkwell.accounts.database import AdminDatabase
from inkwell.backup.archive import read_archive
from inkwell.backup.making import make_backup
from inkwell.backup.ownership import require_owner
from inkwell.backup.restoring import Restored, Verified, describe, restore_backup
from inkwell.cli.logs import configure_logging
from inkwell.cli.opening import open_instance
from inkwell.cli.options import data_path_option, json_option, settings_from, team_option
from inkwell.cli.output import progress_bar, show
from inkwell.domain.errors import InvalidArgument, NotFound, Unavailable
from inkwell.domain.text import clean
from inkwell.replication.marker import mark_as_postgresql

_PATH = click.Path(path_type=Path, readable=False)


@click.command()
@click.option("--dest", required=True, type=_PATH, metavar="DIR", help="The folder to write the archive to.")
@click.option("--keep", type=click.IntRange(1), metavar="N", help="Then remove all but the newest N there.")
@team_option
@data_path_option
@json_option
def backup(dest: Path, keep: int | None, team: str | None, as_json: bool, **flags: Any) -> None:
    """Write a .tar.gz of entries, history and accounts. The server may keep running."""
    configure_logging(quiet=True)
    with progress_bar() as progress:
        reply = make_backup(settings_from(**flags), dest.expanduser().absolute(), team, keep, progress)
    for warning in reply["warnings"]:
        click.echo(f"Warning: {clean(warning)}", err=True)
    show(reply, as_json, lambda made: [made["path"]])


@click.command()
@click.argument("archive", type=_PATH)
@click.option("--replace", is_flag=True, help="Replace existing data. Its files are kept under replaced/.")
@click.option("--person", metavar="NAME", help="Only this person's own space, by name or id.")
@click.option("--check", is_flag=True, help="Only verify the archive.")
@team_option
@data_path_option
@json_option
def restore(
    archive: Path,
    replace: bool,
    check: bool,
    team: str | None,
    person: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Verify a backup, then restore all of it, one team or one person's space. The server may keep running."""
    configure_logging(quiet=True)
    if team and person:
        raise InvalidArgument("Give --team or --person, not both. Restore one after the other.")
    manifest = read_archive(archive)
    if check:
        show(describe(manifest), as_json, _verified)
        return
    settings = settings_from(**flags, embedding_model="none")
    require_owner(settings.data_path)
    with ExitStack() as stack:
        try:
            instance = stack.enter_context(open_instance(settings))
        except Unavailable as error:
            raise Unavailable(
                f"{error.message} To restore over a damaged admin.db, stop the server and move admin.db* away first."
            ) from error
        reply = restore_backup(instance, archive, manifest, team=team, person=person, replace=replace)
    show(reply, as_json, _restored)


@click.command("copy-database")
@click.option("--to", metavar="URL", help="The database to fill. [default: INKWELL_DATABASE_URL]")
@data_path_option
@json_option
def copy_database(to: str | None, as_json: bool, **flags: Any) -> None:
    """Copy admin.db into an empty PostgreSQL database. Stop the server first."""
    configure_logging(quiet=True)
    settings = settings_from(**flags, database_url=to)
    if not settings.database_url:
        raise InvalidArgument("Name the database to fill, in INKWELL_DATABASE_URL or with --to.")
    if not (settings.data_path / "admin.db").is_file():
        raise NotFound(f"{settings.data_path} has no admin.db. Point --data-path at the data folder.")
    with closing(copying.open_in(settings.data_path)) as source, closing(AdminDatabase(settings)) as target:
        rows = copying.copy_database(source, target)
        if not target.is_sqlite:
            mark_as_postgresql(settings.data_path)
    show({"rows": rows}, as_json, _copied)


def _verified(reply: Verified) -> Iterator[str]:
    yield f"The backup is whole: {reply['files']} files, made {reply['created_at']} by Inkwell {reply['inkwell']}."
    if reply["teams"]:
        yield f"Teams: {', '.join(reply['teams'])}"
    if reply["personal_spaces"]:
        yield f"Personal spaces: {reply['personal_spaces']}"


def _restored(reply: Restored) -> Iterator[str]:
    yield f"Restored the backup of {reply['created_at']}."
    for memory in reply["restored"]:
        yield f"  {memory['name']}: {memory['entry_files']} entry files"
    for space in reply["restored_spaces"]:
        yield f"  the space of {space['name']}: {space['entry_files']} entry files"
    for name in reply["erased_spaces"]:
        yield f"The space of {name} was erased after the backup, and stays so. --person would bring it back."
    for name in reply["displaced_teams"]:
        yield f"Another team had the name {name}. Its keys no longer work; the backup's keys do."
    if reply["replaced_files"]:
        yield f"The replaced files are in {reply['replaced_files']}. Delete that folder once you are satisfied."


def _copied(reply: dict[str, dict[str, int]]) -> Iterator[str]:
    rows = reply["rows"]
    yield f"Copied {rows['teams']} teams, {rows['api_keys']} keys and {rows['people']} people."
    yield "The server and commands now need INKWELL_DATABASE_URL. admin.db is no longer used, and can be removed."
