"""What a team's owners may do to its memory as a whole: change its schema, and take a copy."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from inkwell.accounts.models import Team
from inkwell.accounts.operations import Operations, Reply
from inkwell.accounts.principals import Principal
from inkwell.domain.errors import InvalidArgument
from inkwell.domain.roles import OWNER
from inkwell.domain.text import clean
from inkwell.memory.memory import Memory
from inkwell.teams.instance import Instance
from inkwell.transfer.archive import write_archive


class Contents(Operations):
    def __init__(self, instance: Instance, who: Principal) -> None:
        super().__init__(instance.database, who)
        self._instance = instance

    def schema(self, team: str) -> Reply:
        with self._open(team) as (found, memory):
            return {
                "text": memory.schema_text(),
                "custom": (self._instance.folder(found) / "schema.json").exists(),
            }

    def save_schema(self, team: str, schema: object) -> Reply:
        """`schema` is JSON text, or the object itself."""
        if not isinstance(schema, str | dict):
            raise InvalidArgument("schema must be the schema's JSON object, or its text.")
        text = schema if isinstance(schema, str) else json.dumps(schema, indent=2, ensure_ascii=False) + "\n"
        return self._replace_schema(team, clean(text), "schema.saved")

    def reset_schema(self, team: str) -> Reply:
        return self._replace_schema(team, None, "schema.reset")

    def export(self, team: str, archive: IO[bytes]) -> None:
        with self._open(team) as (found, memory):
            write_archive(memory, archive)
        self._audit_now("memory.exported", found)

    def _replace_schema(self, team: str, text: str | None, action: str) -> Reply:
        with self._open(team) as (found, memory):
            memory.save_schema(text)
        self._audit_now(action, found)
        return self.schema(team)

    @contextmanager
    def _open(self, team: str) -> Iterator[tuple[Team, Memory]]:
        with self.database.reading() as session:
            found = self.who.team(session, team, OWNER)
        access = self._instance.access_as(self.who, team)
        with self._instance.memories.lease(access.team_id, access.folder) as memory:
            yield found, memory

    def _audit_now(self, action: str, team: Team) -> None:
        with self.database.writing() as session:
            self.audit(session, action, team, team.name)
