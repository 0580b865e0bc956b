"""What a newcomer does after the README's first command."""

import re
import shlex

from playwright.sync_api import expect

from inkwell.operations.demo.rows import id_of, the_example
from tests.dashboard.pages import follow, press, settled
from tests.support.clients import Agent
from tests.support.servers import eventually, server_process


def test_a_newcomer_lands_on_the_memory_loads_the_example_and_connects_an_agent(browser, tmp_path):
    with server_process(tmp_path, "up") as server, browser.new_context() as context:
        eventually(lambda: "claude mcp add" in server.log)
        admin_key, team_key = (re.search(rf"{kind} key +(\S+)", server.log)[1] for kind in ("Admin", "Team"))
        page = context.new_page()
        page.goto(re.search(r"Dashboard +(\S+)", server.log)[1])
        page.get_by_label("Team key or admin key").fill(admin_key)
        press(page, "Use the key")
        expect(page.get_by_text("Nothing remembered yet")).to_be_visible()

        line = shlex.split(page.locator(".copyable pre").inner_text().replace("YOUR_KEY", team_key))
        assert line[:3] == ["claude", "mcp", "add"] and f"Authorization: Bearer {team_key}" in line
        agent = Agent(next(word for word in line if word.endswith("/mcp")).removesuffix("/mcp"), team_key)

        stale = context.new_page()
        stale.goto(page.url)
        expect(stale.get_by_role("button", name="Load the example")).to_be_visible()
        page.get_by_role("button", name="Load the example").dblclick()
        settled(page)
        loaded = agent.call("list")["total"]
        press(stale, "Load the example")
        settled(stale)
        assert agent.call("list")["total"] == loaded > 50

        follow(page.get_by_label("Example", exact=True), "Connect an agent")
        expect(page.get_by_role("heading", name="Codex")).to_be_visible()

        own = agent.call("remember", title="Lunch is at noon", content="In the big room.")["id"]
        last = next(row for row in reversed(the_example()["entries"]) if row["type"] == "idea")
        edited = agent.call("remember", entry_id=id_of(last["key"]), content="My own words.")["id"]
        press(page, "Remove the example")
        press(page.get_by_role("dialog"), "Remove")
        expect(page.get_by_label("Example", exact=True)).to_be_hidden()
        left = agent.call("list", include_superseded=True)["entries"]
        assert {entry["id"] for entry in left} == {own, edited}
        follow(page, "Usage")
        expect(page.get_by_role("heading", name="Usage")).to_be_visible()
        expect(page.get_by_text(the_example()["misses"][0]["query"])).to_have_count(0)
