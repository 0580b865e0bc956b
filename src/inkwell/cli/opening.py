"""Opens the data folder for one command, whether or not a server runs on it."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

import click

from inkwell.cli.logs import configure_logging
from inkwell.cli.options import settings_from
from inkwell.cli.output import progress_bar
from inkwell.domain.access import Access
from inkwell.domain.errors import InvalidArgument
from inkwell.domain.principal import COMMAND_LINE
from inkwell.memory.memory import Memory
from inkwell.settings import Settings
from inkwell.teams.host import Host
from inkwell.teams.single_user import SingleUser

if TYPE_CHECKING:
    from inkwell.teams.instance import Instance

_SILENT_SECONDS = 3
_WAITING = (
    "Preparing search by meaning: the first use downloads a model and embeds every entry. "
    "`--embedding-model none` goes without."
)


def open_instance(settings: Settings) -> closing["Instance"]:
    from inkwell.teams.instance import Instance  # late, as a single user's commands need no SQLAlchemy

    return closing(Instance(settings))


@contextmanager
def open_memory(team: str | None, *, with_model: bool, **flags: Any) -> Iterator[tuple[Host, Access]]:
    """`with_model` waits for the model and any missing vectors, which a server would see to in the background."""
    configure_logging(quiet=True)
    settings = settings_from(**flags)
    if not team and holds_teams(settings):
        raise InvalidArgument(
            f"{settings.data_path} holds teams. Name one with --team; `inkwell list-teams` lists them."
        )
    with open_instance(settings) if team else closing(SingleUser(settings)) as host:
        access, _ = host.enter(COMMAND_LINE, team)
        if with_model:
            with host.memories.lease(access.team_id, access.folder) as memory:
                _complete_vectors(memory)
        yield host, access


def holds_teams(settings: Settings) -> bool:
    folder = settings.data_path
    return settings.multi_tenant or ((folder / "teams").is_dir() and not (folder / "entries").is_dir())


def _complete_vectors(memory: Memory) -> None:
    notice = threading.Timer(_SILENT_SECONDS, lambda: click.echo(_WAITING, err=True))
    notice.start()
    try:
        with progress_bar() as progress:
            memory.upkeep.complete_vectors(progress)
    finally:
        notice.cancel()
