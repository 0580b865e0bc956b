"""`inkwell members` and `inkwell people`."""

import sys
from collections.abc import Iterator
from typing import Any

import click

from inkwell.accounts.keys import TeamKey
from inkwell.accounts.links import LinkState
from inkwell.cli.admin.running import command, limits, table, when
from inkwell.domain.figures import number, relative, size
from inkwell.operations.admin import members as in_team
from inkwell.operations.admin import people as in_instance
from inkwell.operations.admin import spaces
from inkwell.operations.admin.links import IssuedLink

_CANCELLED = "Cancelled the invitation for {name}."
_STILL_WORKING = "They made these keys, which still work. Rotate or revoke them:"
_PUBLIC_URL = [click.option("--public-url", metavar="URL", help="The server's address, for the link")]


def _members(reply: in_team.Members) -> Iterator[str]:
    empty = "The team has no members."
    yield from table(reply["members"], empty, name="name", role="role", last_login=when("last_login_at"))
    yield from _invitations(reply["invitations"])


def _people(reply: in_instance.People) -> Iterator[str]:
    yield from table(
        reply["people"],
        "Nobody has an account.",
        name="name",
        operator=lambda person: "yes" if person["is_operator"] else "no",
        last_login=when("last_login_at"),
        teams=lambda person: ", ".join(f"{team} ({role})" for team, role in person["teams"].items()),
    )
    yield from _invitations(reply["invitations"])


def _invitations(links: list[LinkState]) -> Iterator[str]:
    if links:
        yield ""
        yield from table(links, "", invitation="id", name="name", role="role", expires=when("expires_at"))


def _link(link: IssuedLink) -> Iterator[str]:
    yield f"Send this to {link['name']} privately. It works once, and expires {relative(link['expires_at'])}:"
    yield link["url"]


def _operator(person: in_instance.PersonState) -> Iterator[str]:
    yield f"{person['name']} is {'an' if person['is_operator'] else 'not an'} operator."


def _keys(heading: str, keys: list[TeamKey]) -> Iterator[str]:
    if keys:
        yield heading
        yield from table(keys, "", team="team", id="id", name="name", last_used=when("last_used_at"))


def _removed_member(reply: in_instance.Removed) -> Iterator[str]:
    yield f"Removed {reply['name']} from the team."
    yield from _keys(_STILL_WORKING, reply["keys_made"])


def _removed_person(reply: in_instance.Removed) -> Iterator[str]:
    yield f"Removed the account of {reply['name']}."
    yield "Their own space is kept, for `inkwell people export` and `inkwell people erase`."
    yield from _keys(_STILL_WORKING, reply["keys_made"])


def _person(person: spaces.PersonInFull) -> Iterator[str]:
    yield f"{person['name']} ({person['id']})"
    yield f"Own space: {number(person['entries'])} entries, {size(person['bytes'])}"
    yield from limits(person)
    yield from _keys("Personal keys:", person["keys"])
    yield from _keys("Team keys that they made:", person["keys_made"])


def _former(reply: spaces.Leavers) -> Iterator[str]:
    return table(
        reply["former_people"],
        "No former person's space is left.",
        id="id",
        name="name",
        removed=lambda person: relative(person["removed_at"]) if person["removed_at"] else "",
        entries=lambda person: number(person["entries"]),
        disk=lambda person: size(person["bytes"]),
        keys_made=lambda person: ", ".join(f"{key['name']} ({key['team']})" for key in person["keys_made"]),
    )


def _confirm(_: object, arguments: dict[str, Any]) -> None:
    if arguments["confirm"] is None:
        if not sys.stdin.isatty():
            raise click.UsageError("Nothing was erased. Repeat the person's name in --confirm.")
        arguments["confirm"] = click.prompt("There is no undo. Type their name to erase the space", err=True)


members = click.Group(
    help="List, invite and remove a team's people.",
    commands={
        "list": command(in_team.list_members, _members),
        "invite": command(in_team.invite_member, _link, "name", own=_PUBLIC_URL),
        "cancel": command(in_team.cancel_invitation, _CANCELLED, "invitation"),
        "set-role": command(
            in_team.set_role, "{name} has the {role} role.", "person", "role", without=["expected"]
        ),
        "remove": command(in_team.remove_member, _removed_member, "person"),
    },
)
people = click.Group(
    help="Manage accounts, operators, password resets and people's own spaces.",
    commands={
        "list": command(in_instance.list_people, _people),
        "add": command(in_instance.add_person, "Added {name}, with no password and no team yet.", "name"),
        "invite-operator": command(in_instance.invite_operator, _link, "name", own=_PUBLIC_URL),
        "cancel": command(in_instance.cancel_operator_invitation, _CANCELLED, "invitation"),
        "set-operator": command(in_instance.set_operator, _operator, "person", "is_operator"),
        "reset-password": command(in_instance.reset_password, _link, "person", own=_PUBLIC_URL),
        "remove": command(in_instance.remove_person, _removed_person, "person"),
        "show": command(spaces.show_person, _person, "person"),
        "quota": command(spaces.set_personal_quota, limits, "person", without=["expected"]),
        "export": command(spaces.export_space_to_file, "Exported to {path}", "person", "destination"),
        "former": command(spaces.list_former_people, _former),
        "erase": command(spaces.erase_space, "Erased the space of {name}.", "person", prepare=_confirm),
    },
)
