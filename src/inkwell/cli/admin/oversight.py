"""`inkwell audit` and `inkwell status`."""

from collections.abc import Iterator

import click

from inkwell.cli.admin.running import Admin, Reply, as_operator, table
from inkwell.cli.options import team_option
from inkwell.domain.figures import stamp


def _events(reply: Reply) -> Iterator[str]:
    if click.get_current_context().params["as_csv"]:
        from inkwell.accounts.audit_log import as_csv

        yield from as_csv(reply["events"]).splitlines()
    else:
        columns = {name: name for name in ("team", "actor", "action", "target", "detail")}
        yield from table(
            reply["events"], "Nothing matches.", time_utc=lambda event: stamp(event["at"]), **columns
        )
    if reply["next_cursor"]:
        click.echo(f"For older events, add --cursor {reply['next_cursor']}", err=True)


def _state(state: Reply) -> Iterator[str]:
    for name, value in state.items():
        text = ", ".join(f"{key} {part}" for key, part in value.items()) if isinstance(value, dict) else value
        yield f"{name}: {text}"


@click.command()
@team_option
@click.option("--actor", metavar="TEXT", help="Part of a key's or a person's name.")
@click.option("--action", metavar="TEXT", help="Part of an action, such as 'key.'.")
@click.option("--target", metavar="TEXT", help="Part of an entry's id, or of a name.")
@click.option("--since", metavar="DATE")
@click.option("--until", metavar="DATE")
@click.option("--limit", metavar="N", help="[default: 100]")
@click.option("--cursor", metavar="CURSOR", help="Go on from an earlier page.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@as_operator(_events)
def audit(admin: Admin, as_csv: bool, **filters: str | None) -> Reply:
    """Show who changed what, newest first."""
    return admin.audit.list(**{name: value for name, value in filters.items() if value is not None})


@click.command()
@as_operator(_state)
def status(admin: Admin) -> Reply:
    """Show the instance's version, model and defaults."""
    admin.instance.memories.models.start()
    admin.instance.memories.models.wait()
    return admin.state()
