"""`inkwell audit` and `inkwell status`."""

from collections.abc import Iterator

import click

from inkwell.cli.admin.running import command, table
from inkwell.domain.figures import stamp
from inkwell.operations.admin.audit import Events, as_csv, list_events
from inkwell.operations.admin.instance import InstanceState, show_instance


def _events(reply: Events) -> Iterator[str]:
    if click.get_current_context().params["as_csv"]:
        yield from as_csv(reply["events"]).splitlines()
    else:
        yield from table(
            reply["events"],
            "Nothing matches.",
            time_utc=lambda event: stamp(event["at"]),
            team=lambda event: (event["team"] or "") + (" (deleted)" if event["team_deleted"] else ""),
            actor="actor",
            by=lambda event: f"key {event['actor_key']}" if event["actor_key"] else event["actor_kind"] or "",
            **{name: name for name in ("action", "target", "detail")},
        )
    for earlier in reply["earlier_teams"]:
        click.echo(f"For a deleted team of that name, use --team {earlier['id']}", err=True)
    if reply["next_cursor"]:
        click.echo(f"For older events, add --cursor {reply['next_cursor']}", err=True)


def _state(state: InstanceState) -> Iterator[str]:
    for name, value in state.items():
        text = ", ".join(f"{key} {part}" for key, part in value.items()) if isinstance(value, dict) else value
        yield f"{name}: {text}"


audit = command(list_events, _events, own=[click.option("--csv", "as_csv", is_flag=True, help="Print CSV")])
status = command(show_instance, _state, prepare=lambda instance, _: instance.memories.models.wait())
