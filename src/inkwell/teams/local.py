"""Single-user mode: one workspace on the data folder itself, with no login."""

from collections.abc import Callable

from inkwell.domain.access import LOCAL_TEAM, Access
from inkwell.domain.errors import ConfigurationError
from inkwell.settings import Settings
from inkwell.store.durable import make_folder
from inkwell.teams.open_memories import OpenMemories
from inkwell.teams.workspace import Workspace
from inkwell.usage.call import Call
from inkwell.usage.query_log import QueryLog
from inkwell.usage.recorder import UsageRecorder


class LocalMemory:
    def __init__(self, settings: Settings) -> None:
        try:
            make_folder(settings.data_path, private=True)
        except OSError as error:
            raise ConfigurationError(
                f"Cannot create the data folder {settings.data_path}: {error.strerror}. "
                "Point --data-path or INKWELL_DATA_PATH at a folder that this user may write."
            ) from error
        self.settings = settings
        self.memories = OpenMemories(settings)
        self.usage = UsageRecorder(settings)
        self.observers: list[Callable[[Call], None]] = (
            [QueryLog(settings.query_log)] if settings.query_log else []
        )
        access = Access(LOCAL_TEAM, LOCAL_TEAM, settings.data_path, author="", can_write=True)
        self.workspace = Workspace(access, self.memories, self.usage, self.observers)

    def start(self) -> None:
        """Load the model and bring the index up to date in the background, ahead of the first call."""
        with self.workspace.memory():
            self.memories.start()

    def close(self) -> None:
        self.memories.close()
        self.usage.close()
