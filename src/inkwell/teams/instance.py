"""A multi-tenant Inkwell: turns credentials into access to one team's memory."""

from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

from sqlalchemy import select

from inkwell.accounts.bearers import key_bearer, oauth_bearer
from inkwell.accounts.database import AdminDatabase
from inkwell.accounts.links import end_links_of_earlier_admin_keys
from inkwell.accounts.logins import Logins
from inkwell.accounts.models import ApiKey, Team
from inkwell.accounts.principals import COMMAND_LINE, Principal
from inkwell.domain.access import Access
from inkwell.domain.errors import ConfigurationError, Forbidden
from inkwell.domain.roles import READER, WRITER, at_least
from inkwell.domain.team_names import is_team_name
from inkwell.domain.times import now
from inkwell.replication.marker import require_database_url
from inkwell.replication.replica import Replica
from inkwell.settings import Settings
from inkwell.teams.fair_use import FairUse
from inkwell.teams.open_memories import OpenMemories
from inkwell.teams.sweeper import Sweeper
from inkwell.teams.workspace import Workspace
from inkwell.usage.call import Call
from inkwell.usage.recorder import UsageRecorder

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_LAST_USE_PRECISION = timedelta(minutes=1)


class Instance:
    """Every method may block, and raises Unavailable while the admin database is down."""

    def __init__(self, settings: Settings, memories: OpenMemories) -> None:
        self.settings = settings
        self.memories = memories
        require_database_url(settings)
        self.database = AdminDatabase(settings)
        self.replica = None if self.database.is_sqlite else Replica(settings, self.database)
        if self.replica:
            memories.coordinator_for = self.replica.coordinator
        self.sweeper = Sweeper(self.database, memories, settings.index_path)
        self.usage = UsageRecorder(settings, self.database)
        self.logins = Logins(self.database, settings)
        self.fair_use = FairUse(settings)
        self.observers: list[Callable[[Call], None]] = []
        self.public_url = settings.public_url or f"http://127.0.0.1:{settings.port}"
        self.mcp_url = f"{self.public_url}/mcp"
        # OAuth 2.1 forbids plain HTTP anywhere but on loopback.
        address = urlsplit(self.public_url)
        self.offers_oauth = settings.enable_oauth and (
            address.scheme == "https" or address.hostname in _LOOPBACK
        )

    def access(self, token: str) -> Access | None:
        """For a team key or an OAuth access token. Counts as one of the team's requests."""
        bearer = key_bearer(self.database, token)
        if bearer is None and self.offers_oauth:
            bearer = oauth_bearer(self.database, token, self.mcp_url, self.settings.admin_api_key)
        if bearer is None:
            return None
        self._admit(bearer.team)
        if not bearer.last_used_at or now() - bearer.last_used_at > _LAST_USE_PRECISION:
            self.usage.credential_used(bearer.credential_id)
        return self._access(bearer.team, bearer.author, bearer.role)

    def access_as(self, who: Principal, team_name: str) -> Access:
        """An operator gets into a suspended team too, and uses none of its rate."""
        with self.database.reading() as session:
            team = who.team(session, team_name, READER)
        if not who.is_operator:
            self._admit(team)
        if who.key_id:
            self.usage.credential_used(who.key_id)
        return self._access(team, who.name, who.role_in(team.id) or READER)

    def access_as_operator(self, team_name: str) -> Access:
        return self.access_as(COMMAND_LINE, team_name)

    def workspace(self, access: Access) -> Workspace:
        return Workspace(access, self.memories, self.usage, self.observers)

    def folder(self, team: Team) -> Path:
        if not is_team_name(team.folder):
            raise ConfigurationError(
                f"The admin database gives team {team.name} a folder that is not a plain name under teams/. "
                "The operator must mend its row in the teams table."
            )
        return self.settings.data_path / "teams" / team.folder

    def start(self) -> None:
        """What a server needs and a one-off command does not."""
        end_links_of_earlier_admin_keys(self.database, self.settings.admin_api_key)
        self._make_unused_folders()
        self.memories.start()
        self.sweeper.start()
        if self.replica:
            self.replica.start()

    def close(self) -> None:
        """The memories belong to the caller."""
        self.sweeper.close()
        if self.replica:
            self.replica.close()
        self.usage.close()
        self.database.close()

    def _make_unused_folders(self) -> None:
        """Copies drop empty folders. A used team's missing folder stays missing, so that its loss is noticed."""
        used = select(ApiKey.team_id).where(ApiKey.last_used_at.is_not(None))
        with self.database.reading() as session:
            teams = session.scalars(select(Team).where(Team.id.not_in(used))).all()
        for team in teams:
            with suppress(OSError, ConfigurationError):  # its first call will report it
                (self.folder(team) / "entries").mkdir(parents=True, exist_ok=True)

    def _admit(self, team: Team) -> None:
        if team.status != "active":
            raise Forbidden(
                f"Team {team.name} is {team.status}. Its memory is kept; ask the operator to resume it."
            )
        self.fair_use.count_request(team)

    def _access(self, team: Team, author: str, role: str) -> Access:
        return Access(
            team_id=team.id,
            team_name=team.name,
            folder=self.folder(team),
            author=author,
            can_write=at_least(role, WRITER),
            quota=self.fair_use.quota(team),
        )
