"""A team's people, as its owners manage them. `person` is a name or an id."""

from typing import Annotated

from sqlalchemy import select
from sqlalchemy.orm import contains_eager
from typing_extensions import TypedDict

from inkwell.accounts.keys import KeyState, key_state, keys_of, keys_shown_to
from inkwell.accounts.links import LinkState, roles_changed
from inkwell.accounts.makers import Maker, makers_of
from inkwell.accounts.models import Membership, Person
from inkwell.domain.errors import Conflict, Forbidden, NotFound
from inkwell.domain.request import about
from inkwell.domain.roles import OWNER, WRITER
from inkwell.operations.admin import links
from inkwell.operations.admin.call import AdminCall, Label, MemberRole, OnTeam
from inkwell.operations.admin.expected import require_expected
from inkwell.operations.admin.people import Account, Removed, account, find_person
from inkwell.operations.declaration import operation


class NewMember(OnTeam):
    name: Label
    role: MemberRole = WRITER


class OnTeamInvitation(OnTeam):
    invitation: str


class OnMember(OnTeam):
    person: str


class RoleChange(OnMember):
    role: MemberRole
    expected: Annotated[object, about('The role that they have now, or "none"')] = None


class Member(Account):
    role: str


class LeaversKey(KeyState, Maker):
    pass


class Members(TypedDict):
    count: int
    members: list[Member]
    invitations: list[LinkState]
    leavers_keys: list[LeaversKey]  # working, and made by someone who has left the team


@operation(OWNER, "GET /teams/{team}/members")
def list_members(call: AdminCall, request: OnTeam) -> Members:
    """List the members and the open invitations."""
    members = [_state(member) for member in _members(call)]
    working = [key for key in keys_of(call.session, call.team) if key.works]
    makers = makers_of(call.session, working)
    return {
        "count": len(members),
        "members": members,
        "invitations": links.invitations(call),
        "leavers_keys": [
            {**key_state(key), **makers[key.id]} for key in working if makers[key.id]["maker_left"]
        ],
    }


@operation(OWNER, "POST /teams/{team}/invitations", status=201)
def invite_member(call: AdminCall, request: NewMember) -> links.IssuedLink:
    """Make a one-time link to join the team."""
    return links.invite(call, request.name, request.role)


@operation(OWNER, "DELETE /teams/{team}/invitations/{invitation}")
def cancel_invitation(call: AdminCall, request: OnTeamInvitation) -> links.CancelledLink:
    """Cancel an invitation, given its id."""
    return links.cancel(call, request.invitation)


@operation(OWNER, "PUT /teams/{team}/members/{person}")
def set_role(call: AdminCall, request: RoleChange) -> Member:
    """Change a member's role, or add an existing account."""
    # Only an operator can add one. Owners invite, and so learn of nobody else.
    known = find_person(call.session, request.person) if call.who.is_operator else None
    if known and not call.session.get(Membership, (call.team.id, known.id)):
        member, action = Membership(team=call.team, person=known), "member.added"
    else:
        member, action = find_member(call, request.person), "member.changed"
    found = f"already has the {member.role} role in" if member.role else "is no longer a member of"
    require_expected(
        request.expected,
        found=member.role or "none",
        wanted=request.role,
        otherwise=f"{member.person.name} {found} {call.team.name}, so nothing changed. Check the list of members.",
    )
    if member.role != request.role:
        _keep_an_owner(call, member)
        member.role = request.role
        call.session.add(member)
        roles_changed(call.session, member.person)
        call.audit(action, member.person.name, request.role)
    return _state(member)


@operation(OWNER)
def change_role(call: AdminCall, request: RoleChange) -> Member:
    """Only for a member, so that a page left open lets no leaver back in."""
    try:
        find_member(call, request.person)
    except NotFound:
        raise NotFound(
            f"That person is no longer a member of {call.team.name}, so nothing changed. Invite them again."
        ) from None
    return set_role.handler(call, request)


@operation(OWNER, "DELETE /teams/{team}/members/{person}")
def remove_member(call: AdminCall, request: OnMember) -> Removed:
    """Take someone out of the team, which ends their personal keys for it."""
    member = find_member(call, request.person)
    _keep_an_owner(call, member)
    leaving = member.person
    call.session.delete(member)
    roles_changed(call.session, leaving)
    call.audit("member.removed", leaving.name)
    made = [key for key in keys_shown_to(call.session, leaving.id) if key["team"] == call.team.name]
    return {"name": leaving.name, "removed": True, "keys_made": made}


@operation(OWNER)
def reset_members_password(call: AdminCall, request: OnMember) -> links.IssuedLink:
    """Make a one-time link to set a new password."""
    who, person = call.who, find_member(call, request.person).person
    if not who.is_operator:
        raise Forbidden(
            f"A reset link would open the personal space of {person.name}, so only an operator can make one. Ask one."
        )
    if person.id == who.person_id:
        raise Conflict("That is your own account. Change its password on your account page.")
    return links.offer_reset(call, person)


def _keep_an_owner(call: AdminCall, leaving: Membership) -> None:
    if leaving.role != OWNER or call.who.is_operator:
        return
    if sum(member.role == OWNER for member in _members(call)) == 1:
        raise Conflict("The team would be left without an owner. Make someone else an owner first.")


def _members(call: AdminCall) -> list[Membership]:
    query = select(Membership).join(Person).options(contains_eager(Membership.person))
    return list(call.session.scalars(query.where(Membership.team_id == call.team.id).order_by(Person.name)))


def find_member(call: AdminCall, name_or_id: str) -> Membership:
    known = find_person(call.session, name_or_id)
    member = call.session.get(Membership, (call.team.id, known.id)) if known else None
    if member is None:
        raise NotFound(f"Team {call.team.name} has no member of that name or id. Invite them.")
    return member


def _state(member: Membership) -> Member:
    return {**account(member.person, member.created_at), "role": member.role}
