"""A team's life: creation, limits, suspension and deletion."""

import logging
import shutil
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

from sqlalchemy import delete, or_, select

from inkwell.accounts import inputs
from inkwell.accounts.keys import Keys, keys_of, revoke_key
from inkwell.accounts.models import Grant, Link, Team
from inkwell.accounts.operations import Operations, Reply, fields, listing
from inkwell.accounts.principals import Principal
from inkwell.accounts.team_return import remove_team
from inkwell.domain.errors import Conflict, InkwellError, InvalidArgument
from inkwell.domain.roles import OPERATOR, READER, WRITER
from inkwell.domain.times import iso, now
from inkwell.store.failures import storage_errors
from inkwell.teams.fair_use import LIMITS
from inkwell.teams.instance import Instance

log = logging.getLogger(__name__)

_KEEP = object()


class Teams(Operations):
    def __init__(self, instance: Instance, who: Principal) -> None:
        super().__init__(instance.database, who)
        self._instance = instance

    def list(self) -> Reply:
        with self.database.reading() as session:
            teams = self.who.teams(session)
        return listing("teams", self._with_figures(*teams))

    def show(self, team: str) -> Reply:
        with self.database.reading() as session:
            found = self.who.team(session, team, READER)
        return self._with_figures(found)[0]

    def create(self, name: object) -> Reply:
        """Comes with a writer key. A folder of that name is adopted, so a lost admin.db loses no entries."""
        self.who.require_operator()
        name = inputs.team_name(name)
        with self.database.writing() as session:
            if taken := session.scalar(select(Team).where(or_(Team.name == name, Team.folder == name))):
                remedy = "Choose another name" + (
                    "." if taken.status == "active" else ", or resume that team."
                )
                raise Conflict(f"A team named {taken.name} exists and is {taken.status}. {remedy}")
            team = Team(name=name, folder=name)
            session.add(team)
            session.flush()
            self.audit(session, "team.created", team, name)
            key = Keys(self.database, self.who).issue(session, team, "default", WRITER, None)
            with storage_errors("create the team's folder"):
                (self._instance.folder(team) / "entries").mkdir(parents=True, exist_ok=True)
            return self._describe(team) | {"api_key": key["api_key"]}

    def create_first(self, name: str) -> Reply | None:
        """Does nothing once there is a team."""
        with self.database.reading() as session:
            teams = self.who.teams(session)
        return None if teams else self.create(name)

    def suspend(self, team: str) -> Reply:
        with self.database.writing() as session:
            found = self.who.team(session, team, OPERATOR)
            if not found.suspended_at:
                found.suspended_at = now()
                self.audit(session, "team.suspended", found, team)
            return self._describe(found)

    def resume(self, team: str) -> Reply:
        """Also reopens a revoked team, whose keys stay revoked."""
        with self.database.writing() as session:
            found = self.who.team(session, team, OPERATOR)
            if found.status != "active":
                found.suspended_at = found.revoked_at = None
                self.audit(session, "team.resumed", found, team)
            return self._describe(found)

    def revoke(self, team: str) -> Reply:
        """Closes the team, and ends every key, grant and link for good. The entries stay."""
        with self.database.writing() as session:
            found = self.who.team(session, team, OPERATOR)
            for key in keys_of(session, found):
                revoke_key(session, key)
            for table in (Grant, Link):
                session.execute(delete(table).where(table.team_id == found.id))
            if not found.revoked_at:
                found.revoked_at = now()
                self.audit(session, "team.revoked", found, team)
            return self._describe(found)

    def set_quota(
        self, team: str, max_entries: object = _KEEP, max_bytes: object = _KEEP, max_rate: object = _KEEP
    ) -> Reply:
        """Each limit is a number, 0 for none, or nothing for the instance's default."""
        with self.database.writing() as session:
            found = self.who.team(session, team, OPERATOR)
            changes = []
            for name, value in zip(LIMITS, (max_entries, max_bytes, max_rate), strict=True):
                if value is not _KEEP and (limit := _limit(name, value)) != getattr(found, name):
                    setattr(found, name, limit)
                    changes.append(f"{name} {'default' if limit is None else limit}")
            if changes:
                self.audit(session, "quota.changed", found, team, ", ".join(changes))
            return self._describe(found)

    def delete(self, team: str, confirm: object = None) -> Reply:
        """Removes all but its audit log. Cut short, it leaves a suspended team to delete again."""
        with self.database.writing() as session:
            found = self.who.team(session, team, OPERATOR)
            if confirm != team:
                raise InvalidArgument(f"Nothing was deleted. Confirm by giving the team's name, {team}.")
            folder = self._instance.folder(found)
            found.suspended_at = found.suspended_at or now()
        self._remove_folder(found, folder)
        self._instance.usage.flush()
        with self.database.writing() as session:
            remove_team(session, found.id)
            self.audit(session, "team.deleted", found, team)
        return {"name": team, "deleted": True}

    def _remove_folder(self, team: Team, folder: Path) -> None:
        """Moved away in one step before the name is freed, so that a new team of this name inherits nothing."""
        memories, doomed = self._instance.memories, folder.with_name(f".deleted-{team.id}")
        with storage_errors("remove the team's folder"):
            if folder.is_dir():
                # Under the write lock: a write in progress, in any process, would make the folder again.
                with memories.lease(team.id, folder) as memory, memory.frozen():
                    folder.rename(doomed)
            memories.drop(team.id)
            for remains in (doomed, folder):  # writers that were waiting have made a new lock file
                if remains.is_symlink():
                    remains.unlink()
                elif remains.exists():
                    shutil.rmtree(remains)

    def _describe(self, team: Team) -> Reply:
        described = fields(team, "id", "name", "folder", "status", "created_at", "suspended_at", "revoked_at")
        return described | {
            "role": self.who.role_in(team.id),
            "quota": {name: self._instance.fair_use.limit(team, name) for name in LIMITS},
            "own_quota": fields(team, *LIMITS),
        }

    def _with_figures(self, *teams: Team) -> Sequence[Reply]:
        calls = self._instance.usage.store().calls_by_team(now() - timedelta(days=30))
        replies = []
        for team in teams:
            count, last_at = calls.get(team.id, (0, None))
            activity = {"calls_30d": count, "last_activity_at": last_at and iso(last_at)}
            replies.append(self._describe(team) | self._size(team) | activity)
        return replies

    def _size(self, team: Team) -> Reply:
        try:
            return fields(
                self._instance.memories.size(team.id, self._instance.folder(team)), "entries", "bytes"
            )
        except InkwellError as error:
            log.warning("Could not measure team %s: %s", team.name, error)
            return {"entries": None, "bytes": None}


def _limit(name: str, value: object) -> int | None:
    if value in (None, "", "default"):
        return None
    return inputs.byte_count(value, name) if name == "max_bytes" else inputs.whole_number(value, name)
