"""Opens the data folder for one command, whether or not a server runs on it."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

import click

from inkwell.cli.logs import configure_logging
from inkwell.cli.options import settings_from
from inkwell.domain.errors import InvalidArgument

if TYPE_CHECKING:
    from inkwell.memory.memory import Memory
    from inkwell.settings import Settings
    from inkwell.teams.instance import Instance
    from inkwell.teams.workspace import Workspace

_SILENT_SECONDS = 3
_WAITING = (
    "Preparing search by meaning: the first use downloads a model and embeds every entry. "
    "`--embedding-model none` goes without."
)


@contextmanager
def open_instance(settings: "Settings") -> Iterator["Instance"]:
    from inkwell.teams.instance import Instance
    from inkwell.teams.open_memories import OpenMemories

    memories = OpenMemories(settings)
    with closing(Instance(settings, memories)) as instance, closing(memories):
        yield instance


@contextmanager
def open_workspace(team: str | None, *, with_model: bool = False, **flags: Any) -> Iterator["Workspace"]:
    """`with_model` waits for the model and any missing vectors, which a server would see to in the background."""
    configure_logging(quiet=True)
    with _workspace(settings_from(**flags), team) as workspace:
        if with_model:
            with workspace.memory() as memory:
                _complete_vectors(memory)
        yield workspace


def holds_teams(settings: "Settings") -> bool:
    folder = settings.data_path
    return settings.multi_tenant or ((folder / "teams").is_dir() and not (folder / "entries").is_dir())


def _complete_vectors(memory: "Memory") -> None:
    notice = threading.Timer(_SILENT_SECONDS, lambda: click.echo(_WAITING, err=True))
    notice.start()
    try:
        memory.complete_vectors()
    finally:
        notice.cancel()


@contextmanager
def _workspace(settings: "Settings", team: str | None) -> Iterator["Workspace"]:
    if team:
        with open_instance(settings) as instance:
            yield instance.workspace(instance.access_as_operator(team))
        return
    if holds_teams(settings):
        raise InvalidArgument(
            f"{settings.data_path} holds teams. Name one with --team; `inkwell list-teams` lists them."
        )
    from inkwell.teams.local import LocalMemory

    with closing(LocalMemory(settings)) as memory:
        yield memory.workspace
