"""Issues and cancels one-time links: in the call's team, or without one for the whole instance."""

from datetime import timedelta

from sqlalchemy import delete, select

from inkwell.accounts.links import LinkState, link_state
from inkwell.accounts.models import Link, Person
from inkwell.accounts.tokens import digest, new_token
from inkwell.domain.errors import LimitExceeded, NotFound
from inkwell.domain.times import now
from inkwell.operations.admin.call import AdminCall

_INVITATION_LIFETIME = timedelta(days=7)
_RESET_LIFETIME = timedelta(hours=24)
_MOST_INVITATIONS = 1000


class IssuedLink(LinkState):
    url: str


class CancelledLink(LinkState):
    cancelled: bool


def invite(call: AdminCall, name: str, role: str) -> IssuedLink:
    if len(_open(call)) >= _MOST_INVITATIONS:
        raise LimitExceeded(f"{_MOST_INVITATIONS:,} invitations are open already. Cancel some first.")
    call.audit("invitation.created", name, role)
    return _issue(call, Link(name=name, role=role, expires_at=now() + _INVITATION_LIFETIME))


def offer_reset(call: AdminCall, person: Person) -> IssuedLink:
    call.session.execute(delete(Link).where(Link.person_id == person.id))
    call.audit("password.reset_offered", person.name)
    return _issue(
        call, Link(name=person.name, role="", person_id=person.id, expires_at=now() + _RESET_LIFETIME)
    )


def cancel(call: AdminCall, invitation: str) -> CancelledLink:
    link = next((link for link in _open(call) if link.id == invitation), None)
    if link is None:
        raise NotFound("No open invitation has that id. It may have been used, or have expired.")
    call.session.delete(link)
    call.audit("invitation.cancelled", link.name)
    return {**link_state(link), "cancelled": True}


def invitations(call: AdminCall) -> list[LinkState]:
    return [link_state(link) for link in _open(call)]


def _issue(call: AdminCall, link: Link) -> IssuedLink:
    if call.named_team:
        call.named_team.refuse_if_revoked("links")
    token = new_token()
    link.team, link.token_hash = call.named_team, digest(token)
    link.issuer_id, link.admin_fingerprint = call.who.person_id, call.who.admin_fingerprint
    call.session.execute(delete(Link).where(Link.expires_at <= now()))
    call.session.add(link)
    call.session.flush()
    # In the fragment, which reaches no server's or proxy's log.
    return {**link_state(link), "url": f"{call.instance.public_url}/join#{token}"}


def _open(call: AdminCall) -> list[Link]:
    ours = Link.team_id == call.named_team.id if call.named_team else Link.team_id.is_(None)
    query = select(Link).where(ours, Link.person_id.is_(None), Link.expires_at > now())
    return list(call.session.scalars(query.order_by(Link.created_at)))
