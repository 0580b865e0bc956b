"""Loading the example, and taking out nothing but the example."""

from datetime import timedelta

from inkwell.domain.principal import COMMAND_LINE
from inkwell.domain.times import now
from inkwell.operations.demo.rows import id_of, the_example
from inkwell.usage.call import Call


def test_removing_the_example_spares_every_entry_that_holds_something_typed(team):
    team.api.post("/example", json={}).raise_for_status()
    rows = [row for row in the_example()["entries"] if row["type"] == "decision"]
    current = [id_of(row["key"]) for row in rows if not row.keys() & {"superseded_by", "forgotten"}]
    tagged, sourced, asked, reverted, copied = current[:5]
    for entry_id, fields in (
        (tagged, {"tags": ["mine"]}),
        (sourced, {"resource": "/srv/mine"}),
        (asked, {"asked_as": ["What did I mean?"]}),
        (reverted, {"content": "My own words."}),
        (reverted, {"content": team.recall(reverted)["content"]}),
    ):
        team.api.patch(f"/entries/{entry_id}", json=fields).raise_for_status()
    copy = team.entries_folder / "notes.md"
    copy.write_text((team.entries_folder / f"{copied}.md").read_text() + "\nMy own words.\n")

    team.api.delete("/example").raise_for_status()
    left = team.get("/entries", include_superseded=True)["entries"]
    assert {entry["id"] for entry in left} == {tagged, sourced, asked, reverted, copied}
    assert copy.exists()
    assert team.get("/example") == {"entries": 0}


def test_removing_the_example_leaves_usage_as_it_was(service, team):
    access, misses = service.instance.access_as(COMMAND_LINE, team.name), the_example()["misses"]
    for days_ago in (60, 2, 1, 0):
        for tool, query in (
            ("search", misses[0]["query"]),
            ("search", "~ours"),
            ("recall", ""),
            ("list", ""),
        ):
            service.instance.usage.record(Call(now() - timedelta(days=days_ago), access, tool, query=query))
    service.instance.usage.store().dismiss(access.team_id, "~ours")

    def usage():
        report = service.instance.usage.report(access.team_id, days=90)
        calls = [day for day in report.calls if day.tool not in ("import", "forget")]
        return calls, report.misses, report.total_misses

    before = usage()
    team.api.post("/example", json={}).raise_for_status()
    assert service.instance.usage.store().dismiss(access.team_id, misses[1]["query"]) == misses[1]["count"]
    assert usage() != before
    team.api.delete("/example").raise_for_status()
    assert usage() == before
