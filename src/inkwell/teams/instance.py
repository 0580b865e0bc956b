"""A multi-tenant Inkwell: turns credentials into access to a team's memory, and to the spaces beside it."""

import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from sqlalchemy import select

from inkwell.accounts.bearers import Bearer, key_bearer, oauth_bearer
from inkwell.accounts.database import AdminDatabase
from inkwell.accounts.links import end_links_of_earlier_admin_keys
from inkwell.accounts.logins import Logins
from inkwell.accounts.models import ApiKey, Team
from inkwell.accounts.principals import find_team, teams_of
from inkwell.accounts.sharing import shared_with
from inkwell.accounts.sign_on.lapse import apply_lapse_days
from inkwell.accounts.standing import as_of_now
from inkwell.domain.access import Access, CredentialEnded
from inkwell.domain.actor import Actor
from inkwell.domain.errors import ConfigurationError, Forbidden, NotFound
from inkwell.domain.ids import parse_id
from inkwell.domain.principal import COMMAND_LINE, Holder, Principal
from inkwell.domain.roles import READER, WRITER, lesser
from inkwell.domain.team_names import PEOPLE_FOLDER, PERSONAL, is_team_name
from inkwell.domain.times import now
from inkwell.replication.marker import require_database_url
from inkwell.replication.replica import Replica
from inkwell.settings import Settings
from inkwell.store.git_notes import write_ignore_file
from inkwell.teams.crew import Crew
from inkwell.teams.fair_use import FairUse
from inkwell.teams.host import Host
from inkwell.teams.lost_accounts import AccountsLost, accounts_are_lost, folders_without_a_team
from inkwell.teams.sweeper import Sweeper
from inkwell.usage.recorder import UsageRecorder

log = logging.getLogger(__name__)

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_LAST_USE_PRECISION = timedelta(minutes=1)
_TEAM_GONE = (
    "The team was deleted, or you were removed from it, while this call waited. "
    "Nothing changed. Check the list of teams."
)


class _Standing(NamedTuple):
    role: str  # in the credential's own team
    holder: Holder | None


class Instance(Host):
    """Every method may block, and raises Unavailable while the admin database is down."""

    logins: Logins

    def __init__(self, settings: Settings, crew: Crew | None = None) -> None:
        require_database_url(settings)
        self.database = AdminDatabase(settings)
        super().__init__(settings, UsageRecorder(settings, self.database), crew)
        self.replica = None if self.database.is_sqlite else Replica(settings, self.database)
        if self.replica:
            self.memories.coordinator_for = self.replica.coordinator
        self.logins = Logins(self.database, settings)
        self.fair_use = FairUse(settings, self.crew)
        self.public_url = settings.public_url or f"http://127.0.0.1:{settings.port}"
        self.mcp_url = f"{self.public_url}/mcp"
        # OAuth 2.1 forbids plain HTTP anywhere but on loopback.
        address = urlsplit(self.public_url)
        self.offers_oauth = settings.enable_oauth and (
            address.scheme == "https" or address.hostname in _LOOPBACK
        )

    def by_token(self, token: str, address: str = "") -> Access | None:
        """A team key or an OAuth access token. Counts as one of the team's requests."""
        bearer = self._bearer(token)
        if bearer is None:
            self._require_accounts()  # a client that is told its token is wrong throws it away
            return None
        self._admit(bearer.team)
        if not bearer.last_used_at or now() - bearer.last_used_at > _LAST_USE_PRECISION:
            self.usage.credential_used(bearer.credential_id)
        again = partial(self._standing_of_token, token, bearer.team.id)
        return self._access(bearer.team, bearer.actor, _Standing(bearer.role, bearer.holder), again)

    def access_as(self, who: Principal, team_name: str) -> Access:
        """An operator gets into a suspended team too, and uses none of its rate."""
        with self.database.reading() as session:
            team = find_team(session, who, team_name, READER)
        if not who.is_operator:
            self._admit(team)
        if who.key_id:
            self.usage.credential_used(who.key_id)
        again = partial(self._standing_of_principal, who, team.id)
        return self._access(team, who.actor, _Standing(who.role_in(team.id) or READER, who.holder), again)

    def enter(self, who: Principal, team: str | None) -> tuple[Access, list[str]]:
        with self.database.reading() as session:
            teams = sorted(teams_of(session, who), key=lambda team: team.status != "active")
        if not team and not teams:
            raise NotFound(
                "You are in no team yet. An operator can create one at /admin, and its owners can invite you."
            )
        names = [team.name for team in teams if who.is_operator or team.status == "active"]
        return self.access_as(who, team or teams[0].name), names

    def active_memories(self) -> list[Access]:
        with self.database.reading() as session:
            teams = teams_of(session, COMMAND_LINE)
        return [
            self._in_team(team, "", WRITER)
            for team in teams
            if team.status == "active" and is_team_name(team.folder)
        ]

    def folder(self, team: Team) -> Path:
        if not is_team_name(team.folder):
            raise ConfigurationError(
                f"The admin database gives team {team.name} a folder that is not a plain name under teams/. "
                "The operator must mend its row in the teams table."
            )
        return self.settings.data_path / "teams" / team.folder

    def personal_folder(self, person_id: str) -> Path:
        """It is made when the person first uses it."""
        if parse_id(person_id) != person_id:
            raise ConfigurationError("The admin database gives a person an id that is no UUID. Mend its row.")
        return self.settings.data_path / PEOPLE_FOLDER / person_id

    def ping(self) -> None:
        super().ping()
        self.database.ping()
        self._require_accounts()

    def accounts_are_lost(self) -> bool:
        with self.database.reading() as session:
            return accounts_are_lost(session, self.settings.data_path)

    def start(self) -> None:
        if self.crew.is_first:
            self._report_folders_without_a_team()
            end_links_of_earlier_admin_keys(self.database, self.settings.admin_api_key)
            apply_lapse_days(self.database, self.settings.oidc_lapse_days)
            self._make_unused_folders()
            write_ignore_file(self.settings.data_path)
            if self.replica:
                self.replica.start()
        super().start()
        self.memories.workers.append(Sweeper(self.database, self.memories))

    def close(self) -> None:
        super().close()
        if self.replica:
            self.replica.close()
        self.database.close()

    def _require_accounts(self) -> None:
        if self.accounts_are_lost():
            raise AccountsLost

    def _report_folders_without_a_team(self) -> None:
        with self.database.reading() as session:
            folders = ", ".join(folders_without_a_team(session, self.settings.data_path))
        if self.accounts_are_lost():
            log.error("Not ready. %s The folders are: %s", AccountsLost().message, folders)
        elif folders:
            log.warning(
                "No team has these folders in teams/: %s. `inkwell add-team FOLDER` adopts one.", folders
            )

    def _make_unused_folders(self) -> None:
        """Copies drop empty folders. A used team's missing folder stays missing, so that its loss is noticed."""
        used = select(ApiKey.team_id).where(ApiKey.last_used_at.is_not(None))
        with self.database.reading() as session:
            teams = session.scalars(select(Team).where(Team.id.not_in(used))).all()
        for team in teams:
            with suppress(OSError, ConfigurationError):  # its first call will report it
                (self.folder(team) / "entries").mkdir(parents=True, exist_ok=True)

    def _bearer(self, token: str) -> Bearer | None:
        bearer = key_bearer(self.database, token)
        if bearer is None and self.offers_oauth:
            return oauth_bearer(self.database, token, self.mcp_url, self.settings.admin_api_key)
        return bearer

    def _standing_of_token(self, token: str, team_id: str) -> _Standing:
        bearer = self._bearer(token)
        if bearer is None:
            with self.database.reading() as session:
                raise CredentialEnded if session.get(Team, team_id) else NotFound(_TEAM_GONE)
        _require_active(bearer.team)
        return _Standing(bearer.role, bearer.holder)

    def _standing_of_principal(self, who: Principal, team_id: str) -> _Standing:
        with self.database.reading() as session:
            who, team = as_of_now(session, who, self.settings.admin_api_key), session.get(Team, team_id)
        role = who.role_in(team_id)
        if team is None or role is None:
            raise NotFound(_TEAM_GONE)
        if not who.is_operator:
            _require_active(team)
        return _Standing(role, who.holder)

    def _admit(self, team: Team) -> None:
        _require_active(team)
        self.fair_use.count_request(team)

    def _access(
        self, team: Team, actor: Actor, standing: _Standing, again: Callable[[], _Standing]
    ) -> Access:
        author = actor.name

        def role_now_in(space_id: str) -> str:
            for space in self._others(team, author, again().holder):
                if space.team_id == space_id:
                    return space.role
            raise NotFound("That space went out of your reach while this call waited. Nothing changed.")

        others = self._others(team, author, standing.holder)
        return replace(
            self._in_team(team, author, standing.role),
            role_now=lambda: again().role,
            actor_kind=actor.kind,
            credential_id=actor.credential_id,
            others=tuple(replace(space, role_now=partial(role_now_in, space.team_id)) for space in others),
        )

    def _others(self, team: Team, author: str, holder: Holder | None) -> Iterator[Access]:
        if holder:
            folder, quota = self.personal_folder(holder.id), self.fair_use.personal_quota(holder)
            yield Access(holder.id, PERSONAL, folder, author, holder.ceiling, quota, is_personal=True)
        for shared in shared_with(self.database, team.id):
            role = lesser(holder.roles.get(shared.id, READER), holder.ceiling) if holder else READER
            with suppress(ConfigurationError):  # its own calls report that, and it must not stop this team's
                yield self._in_team(shared, author, role)

    def _in_team(self, team: Team, author: str, role: str) -> Access:
        return Access(team.id, team.name, self.folder(team), author, role, self.fair_use.quota(team))


def _require_active(team: Team) -> None:
    if team.status != "active":
        raise Forbidden(
            f"Team {team.name} is {team.status}. Its memory is kept; ask the operator to resume it."
        )
