"""Single-user mode: the data folder is itself the one memory."""

from dataclasses import replace

from inkwell.accounts.guess_tally import GuessTally
from inkwell.accounts.local_logins import SINGLE_USER, LocalLogins
from inkwell.accounts.login_times import LoginTimes
from inkwell.domain.access import LOCAL_TEAM, Access, CredentialEnded
from inkwell.domain.errors import ConfigurationError
from inkwell.domain.principal import Principal
from inkwell.domain.roles import WRITER
from inkwell.settings import Settings
from inkwell.store.durable import make_folder
from inkwell.teams.crew import Crew
from inkwell.teams.host import Host
from inkwell.usage.query_log import QueryLog
from inkwell.usage.recorder import UsageRecorder


class SingleUser(Host):
    logins: LocalLogins

    def __init__(self, settings: Settings, crew: Crew | None = None) -> None:
        try:
            make_folder(settings.data_path, private=True)
        except OSError as error:
            raise ConfigurationError(
                f"Cannot create the data folder {settings.data_path}: {error.strerror}. "
                "Point --data-path or INKWELL_DATA_PATH at a folder that this user may write."
            ) from error
        super().__init__(settings, UsageRecorder(settings), crew)
        self.access = Access(LOCAL_TEAM, LOCAL_TEAM, settings.data_path, author="", role=WRITER)
        self.logins = LocalLogins(settings, self.crew.shared(LoginTimes), self.crew.shared(GuessTally))
        self.anyone = None if settings.api_key else SINGLE_USER
        if settings.query_log:
            self.observers.append(QueryLog(settings.query_log))

    def by_token(self, token: str, address: str = "") -> Access | None:
        return self.access if self.logins.guesses.is_right(token, address, self.settings.api_key) else None

    def enter(self, who: Principal, team: str | None) -> tuple[Access, list[str]]:
        def role_now() -> str:
            if self.logins.has_ended(who):
                raise CredentialEnded
            return self.access.role

        return replace(self.access, role_now=role_now), []

    def active_memories(self) -> list[Access]:
        return [self.access]

    def start(self) -> None:
        """With the memory open, so that its index is brought up to date ahead of the first call."""
        with self.memories.lease(LOCAL_TEAM, self.access.folder):
            super().start()
