"""A team's keys. `key` is a key's id, or the name of a working one."""

from datetime import datetime
from typing import Annotated, Self

from pydantic import BeforeValidator
from typing_extensions import TypedDict

from inkwell.accounts import inputs, keys
from inkwell.accounts.audit_log import audit
from inkwell.accounts.keys import IssuedKey, KeyState, key_detail, key_state
from inkwell.accounts.makers import Maker, makers_of
from inkwell.accounts.models import ApiKey
from inkwell.domain.errors import Conflict, InvalidArgument
from inkwell.domain.request import Arguments, about
from inkwell.domain.roles import OWNER, WRITER
from inkwell.domain.times import now
from inkwell.operations.admin.call import AdminCall, AgentRole, Label, OnTeam
from inkwell.operations.admin.members import find_member
from inkwell.operations.declaration import operation

Expiry = Annotated[datetime | None, BeforeValidator(inputs.expiry), about("Such as 90d or 2030-01-31")]


class NewKey(OnTeam):
    name: Label = ""
    role: AgentRole = WRITER
    expires: Expiry = None
    person: Annotated[
        str | None,
        BeforeValidator(lambda name: None if name is None else inputs.label(name)),
        about("The member whom it acts as, with their own space"),
    ] = None

    @classmethod
    def parse(cls, arguments: Arguments) -> Self:
        if "name" not in arguments and arguments.get("person") is None:
            raise InvalidArgument("The field name is missing. Add it.")
        return super().parse(arguments)


class OnKey(OnTeam):
    key: str


class Rotation(OnKey):
    overlap: Annotated[object, about("How long the old key keeps working")] = "24h"


class ListedKey(KeyState, Maker):
    pass


class Keys(TypedDict):
    count: int
    keys: list[ListedKey]


class RotatedKey(IssuedKey):
    previous: KeyState


@operation(OWNER, "GET /teams/{team}/keys")
def list_keys(call: AdminCall, request: OnTeam) -> Keys:
    """List the keys, working ones first."""
    found = sorted(keys.keys_of(call.session, call.team), key=lambda key: not key.works)
    makers = makers_of(call.session, found)
    return {"count": len(found), "keys": [{**key_state(key), **makers[key.id]} for key in found]}


@operation(OWNER, "POST /teams/{team}/keys", status=201)
def create_key(call: AdminCall, request: NewKey) -> IssuedKey:
    """Make a key. Its name, or its person's, signs the entries it writes."""
    person = find_member(call, request.person).person if request.person else None
    name = keys.spare_name(call.session, call.team, person) if person and not request.name else request.name
    if person:
        keys.require_say_over(call.who, person.id)
    return keys.issue_key(call.session, call.who, call.team, name, request.role, request.expires, person)


@operation(OWNER, "POST /teams/{team}/keys/{key}/rotate", status=201)
def rotate_key(call: AdminCall, request: Rotation) -> RotatedKey:
    """Replace a key with one of the same name, role, person and lifetime."""
    old = keys.find_key(call.session, call.team, request.key)
    ends = now() + inputs.duration(request.overlap, "overlap")
    if old.status != "active":
        raise Conflict(f"That key is {old.status}. Rotate a key that is active, or create a new one.")
    expires_at = old.expires_at and now() + (old.expires_at - old.created_at)
    old.rotated_at, old.expires_at = now(), min(ends, old.expires_at or ends)
    new = keys.insert_key(call.session, call.who, call.team, old.name, old.role, expires_at, old.person)
    call.audit(
        "key.rotated", old.name, key_detail(old.person, f"old key ends {old.expires_at:%Y-%m-%d %H:%M} UTC")
    )
    return {**new, "previous": key_state(old)}


@operation(OWNER, "POST /teams/{team}/keys/{key}/revoke")
def revoke_key(call: AdminCall, request: OnKey) -> KeyState:
    """End a key at once, given its name or id."""
    key = keys.find_key(call.session, call.team, request.key)
    end_key(call, key)
    return key_state(key)


def end_key(call: AdminCall, key: ApiKey) -> None:
    if not key.revoked_at:
        keys.revoke_key(call.session, key)
        audit(call.session, call.who.actor, "key.revoked", key.team, key.name, key_detail(key.person))
