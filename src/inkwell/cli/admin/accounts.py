"""`inkwell members` and `inkwell people`."""

from collections.abc import Iterator

import click

from inkwell.accounts.links import LinkState
from inkwell.cli.admin.running import command, table, when
from inkwell.domain.figures import relative
from inkwell.operations.admin import members as in_team
from inkwell.operations.admin import people as in_instance
from inkwell.operations.admin.links import IssuedLink

_CANCELLED = "Cancelled the invitation for {name}."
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


members = click.Group(
    help="List, invite and remove a team's people.",
    commands={
        "list": command(in_team.list_members, _members),
        "invite": command(in_team.invite_member, _link, "name", own=_PUBLIC_URL),
        "cancel": command(in_team.cancel_invitation, _CANCELLED, "invitation"),
        "set-role": command(in_team.set_role, "{name} has the {role} role.", "person", "role"),
        "remove": command(in_team.remove_member, "Removed {name} from the team.", "person"),
    },
)
people = click.Group(
    help="Manage accounts, operators and password resets.",
    commands={
        "list": command(in_instance.list_people, _people),
        "invite-operator": command(in_instance.invite_operator, _link, "name", own=_PUBLIC_URL),
        "cancel": command(in_instance.cancel_operator_invitation, _CANCELLED, "invitation"),
        "set-operator": command(in_instance.set_operator, _operator, "person", "is_operator"),
        "reset-password": command(in_instance.reset_password, _link, "person", own=_PUBLIC_URL),
        "remove": command(in_instance.remove_person, "Removed the account of {name}.", "person"),
    },
)
