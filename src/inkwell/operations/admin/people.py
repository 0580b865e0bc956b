"""The people of an instance, as its operators manage them. `person` is a name or an id."""

from datetime import datetime
from typing import Annotated

from sqlalchemy import delete, select
from sqlalchemy.orm import Session, selectinload
from typing_extensions import TypedDict

from inkwell.accounts import inputs
from inkwell.accounts.keys import TeamKey, keys_shown_to
from inkwell.accounts.leavers import remove_account
from inkwell.accounts.links import LinkState, roles_changed
from inkwell.accounts.models import FormerPerson, Membership, Person
from inkwell.accounts.principals import RESERVED_NAMES
from inkwell.domain.errors import Conflict, NotFound
from inkwell.domain.request import about
from inkwell.domain.roles import OPERATOR
from inkwell.domain.times import iso, iso_or_none
from inkwell.operations.admin import links
from inkwell.operations.admin.call import AdminCall, AdminRequest, Label, checked
from inkwell.operations.declaration import operation
from inkwell.teams.left_spaces import left_spaces
from inkwell.teams.lost_accounts import AccountsLost, accounts_are_lost


class OnPerson(AdminRequest):
    person: str


class OperatorChange(OnPerson):
    is_operator: Annotated[bool, checked(inputs.switch)]


class NewPerson(AdminRequest):
    name: Label


class NewAccount(NewPerson):
    space: Annotated[object, about("The id of a former person's space, to take it over")] = None


class OnInvitation(AdminRequest):
    invitation: str


class Account(TypedDict):
    id: str
    name: str
    created_at: str
    last_login_at: str | None


class PersonState(Account):
    is_operator: bool
    teams: dict[str, str]


class People(TypedDict):
    count: int
    people: list[PersonState]
    invitations: list[LinkState]


class Removed(TypedDict):
    name: str
    removed: bool
    keys_made: list[TeamKey]  # they have seen these, which go on working


@operation(OPERATOR, "GET /people")
def list_people(call: AdminCall, request: AdminRequest) -> People:
    """List the accounts, and the open invitations for operators."""
    query = select(Person).options(selectinload(Person.memberships).joinedload(Membership.team))
    people = [person_state(person) for person in call.session.scalars(query.order_by(Person.name))]
    return {"count": len(people), "people": people, "invitations": links.invitations(call)}


@operation(OPERATOR, "POST /people", status=201)
def add_person(call: AdminCall, request: NewAccount) -> PersonState:
    """Make an account with no password, for a reset link or the identity provider to open."""
    name = inputs.plain_name(request.name)
    if name in RESERVED_NAMES or find_person(call.session, name):
        raise Conflict(f"The name {name!r} is taken. Check the list of people, or choose another.")
    data_folder = call.instance.settings.data_path
    if accounts_are_lost(call.session, data_folder):
        raise AccountsLost  # a restore would then bring back no people
    person = Person(name=name, password_hash="")
    if request.space is not None:
        if request.space not in [space.id for space in left_spaces(call.session, data_folder)]:
            raise NotFound("No former person's space has that id. Check the list of former people.")
        person.id = str(request.space)
        call.session.execute(delete(FormerPerson).where(FormerPerson.id == person.id))
    call.session.add(person)
    call.session.flush()
    call.audit("person.added", name, f"with the space {person.id}" if request.space else "")
    return person_state(person)


@operation(OPERATOR, "POST /invitations", status=201)
def invite_operator(call: AdminCall, request: NewPerson) -> links.IssuedLink:
    """Make a one-time link to become an operator."""
    return links.invite(call, request.name, OPERATOR)


@operation(OPERATOR, "DELETE /invitations/{invitation}")
def cancel_operator_invitation(call: AdminCall, request: OnInvitation) -> links.CancelledLink:
    """Cancel an operator's invitation, given its id."""
    return links.cancel(call, request.invitation)


@operation(OPERATOR, "PATCH /people/{person}")
def set_operator(call: AdminCall, request: OperatorChange) -> PersonState:
    """Give or take the operator role."""
    person = _someone_else(call, request.person)
    if person.is_operator != request.is_operator:
        person.is_operator, person.operator_by_group = request.is_operator, False
        roles_changed(call.session, person)
        call.audit("operator.added" if person.is_operator else "operator.removed", person.name)
    return person_state(person)


@operation(OPERATOR, "POST /people/{person}/reset", status=201)
def reset_password(call: AdminCall, request: OnPerson) -> links.IssuedLink:
    """Make a one-time link to set a new password."""
    return links.offer_reset(call, _someone_else(call, request.person))


@operation(OPERATOR, "DELETE /people/{person}")
def remove_person(call: AdminCall, request: OnPerson) -> Removed:
    """Remove an account, with its memberships, keys, logins, connections and links. Its space stays."""
    person = _someone_else(call, request.person)
    made = keys_shown_to(call.session, person.id)
    remove_account(call.session, call.who.actor, person)
    return {"name": person.name, "removed": True, "keys_made": made}


def named_person(call: AdminCall, name_or_id: str) -> Person:
    person = find_person(call.session, name_or_id)
    if person is None:
        if former := call.session.get(FormerPerson, inputs.plain_name(name_or_id)):
            raise NotFound(f"The account of {former.name} has been removed. Look under Former people.")
        raise NotFound("Nobody has that name or id. Check the list of people.")
    return person


def find_person(session: Session, name_or_id: str) -> Person | None:
    """By id first, so that nobody can stand in for another by taking their id as a name."""
    wanted = inputs.plain_name(name_or_id)
    return session.get(Person, wanted) or session.scalar(select(Person).where(Person.name == wanted))


def account(person: Person, since: datetime) -> Account:
    last_login = iso_or_none(person.last_login_at)
    return {"id": person.id, "name": person.name, "created_at": iso(since), "last_login_at": last_login}


def _someone_else(call: AdminCall, name_or_id: str) -> Person:
    person = named_person(call, name_or_id)
    if person.id == call.who.person_id:
        raise Conflict("That is your own account. Ask another operator, or use the admin key.")
    return person


def person_state(person: Person) -> PersonState:
    teams = dict(sorted((membership.team.name, membership.role) for membership in person.memberships))
    return {**account(person, person.created_at), "is_operator": person.is_operator, "teams": teams}
