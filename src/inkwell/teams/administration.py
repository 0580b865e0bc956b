"""Everything that can be administered, as one principal. The console, the JSON API and the CLI all call this."""

from contextlib import suppress

from sqlalchemy import func, select

from inkwell import __version__
from inkwell.accounts.audit_log import AuditLog
from inkwell.accounts.grants import Grants
from inkwell.accounts.keys import Keys
from inkwell.accounts.members import Members
from inkwell.accounts.migrate import revisions
from inkwell.accounts.models import Person, Team
from inkwell.accounts.operations import Reply
from inkwell.accounts.people import People
from inkwell.accounts.principals import Principal
from inkwell.domain.errors import InkwellError
from inkwell.teams.contents import Contents
from inkwell.teams.instance import Instance
from inkwell.teams.provisioning import Teams


class Administration:
    def __init__(self, instance: Instance, who: Principal) -> None:
        self.instance = instance
        self.who = who
        self.teams = Teams(instance, who)
        self.contents = Contents(instance, who)
        self.keys = Keys(instance.database, who)
        self.members = Members(instance.database, who, instance.public_url)
        self.people = People(instance.database, who, instance.public_url)
        self.grants = Grants(instance.database, who, instance.settings.admin_api_key)

    @property
    def audit(self) -> AuditLog:
        self.instance.usage.flush()
        return AuditLog(self.instance.database, self.who)

    def state(self) -> Reply:
        """The model and the open memories are those of the process that answers."""
        self.who.require_operator()
        instance, settings, models = self.instance, self.instance.settings, self.instance.memories.models
        with instance.database.reading() as session:
            teams, people = (
                session.scalar(select(func.count()).select_from(table)) for table in (Team, Person)
            )
        return {
            "version": __version__,
            "mcp_url": instance.mcp_url,
            "oauth": instance.offers_oauth,
            "teams": teams,
            "people": people,
            "model": {"loaded": models.embedder is not None, "status": models.status},
            "index": {
                "open_bases": instance.memories.count,
                "max_open_bases": settings.max_open_bases,
                "pending_vectors": self._pending_vectors(),
            },
            "database": {"engine": instance.database.url.get_backend_name(), "revision": revisions()[-1]},
            "default_quota": instance.fair_use.defaults,
            "retention_days": {
                "audit": settings.audit_retention_days,
                "usage": settings.usage_retention_days,
                "history": settings.history_retention_days,
            },
        }

    def _pending_vectors(self) -> int:
        pending = 0
        for memory in self.instance.memories.all():
            with suppress(InkwellError):  # closed meanwhile
                pending += memory.pending_vectors()
        return pending
