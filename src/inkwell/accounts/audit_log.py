"""Writing the audit log. A change commits with its row."""

from sqlalchemy.orm import Session

from inkwell.accounts.models import AuditEvent, Team
from inkwell.accounts.principals import RESERVED_NAMES
from inkwell.domain.actor import Actor


def audit(
    session: Session, actor: Actor | str, action: str, team: Team | None, target: str = "", detail: str = ""
) -> None:
    """A bare name is a person's or a reserved one. Where a key may be acting, pass `Principal.actor`."""
    if isinstance(actor, str):
        actor = Actor(actor, "system" if actor in RESERVED_NAMES else "person")
    team_id, team_name = (team.id, team.name) if team else (None, "")
    session.add(
        AuditEvent(
            team_id=team_id,
            team_name=team_name,
            action=action,
            target=target,
            detail=detail,
            **actor.columns(),
        )
    )
