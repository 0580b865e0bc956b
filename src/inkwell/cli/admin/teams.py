"""Commands on whole teams."""

import sys
from collections.abc import Iterator
from typing import Any

import click

from inkwell.cli.admin.running import command, limits, table, when
from inkwell.domain.figures import number, size
from inkwell.operations.admin import teams


def _teams(reply: teams.Teams) -> Iterator[str]:
    return table(
        reply["teams"],
        "There are no teams. Add one with `inkwell add-team NAME`.",
        name="name",
        status="status",
        entries=lambda team: number(team["entries"]),
        disk=lambda team: size(team["bytes"]),
        calls_30d=lambda team: number(team["calls_30d"]),
        last_activity=when("last_activity_at"),
    )


def _confirm(_: object, arguments: dict[str, Any]) -> None:
    if arguments["confirm"] is None:
        if not sys.stdin.isatty():
            raise click.UsageError("Nothing was deleted. Repeat the team's name in --confirm.")
        arguments["confirm"] = click.prompt("There is no undo. Type the team's name to delete it", err=True)


add_team = command(
    teams.create_team, "Created team {name}. Its key is shown only this once:\n{api_key}", "name"
)
list_teams = command(teams.list_teams, _teams)
revoke_team = command(
    teams.revoke_team, "Revoked team {name} and all its keys. Its entries are kept.", "team"
)
suspend_team = command(teams.suspend_team, "Team {name} is {status}.", "team")
resume_team = command(teams.resume_team, "Team {name} is {status}.", "team", without=["expected"])
delete_team = command(teams.delete_team, "Deleted team {name}.", "team", prepare=_confirm)
quota = command(teams.set_quota, limits, "team", without=["expected"])
