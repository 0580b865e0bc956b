"""Writing the audit log. A change commits with its row."""

from sqlalchemy.orm import Session

from inkwell.accounts.models import AuditEvent, Team


def audit(
    session: Session, actor: str, action: str, team: Team | None, target: str = "", detail: str = ""
) -> None:
    team_id, team_name = (team.id, team.name) if team else (None, "")
    session.add(
        AuditEvent(
            team_id=team_id, team_name=team_name, actor=actor, action=action, target=target, detail=detail
        )
    )
