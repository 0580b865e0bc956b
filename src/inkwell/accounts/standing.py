"""Whether someone who was let in a while ago still may act. A call can wait long for a thread or a lock."""

from sqlalchemy.orm import Session

from inkwell.accounts.models import Login
from inkwell.accounts.principals import behind
from inkwell.domain.access import CredentialEnded
from inkwell.domain.principal import COMMAND_LINE, Principal


def as_of_now(session: Session, who: Principal, admin_key: str) -> Principal:
    """The same principal, with the roles that they hold now. Raises CredentialEnded."""
    if who is COMMAND_LINE:
        return who
    backed = session.get(Login, who.login_hash) if who.login_hash else Login(**who.backing())
    current = behind(session, backed, admin_key) if backed else None
    if current is None:
        raise CredentialEnded
    return current.through(who.login_hash)
