"""The console's two ways to take a memory elsewhere: the Git tab and the export form."""

import tarfile

import pytest
from playwright.sync_api import expect

from tests.service.conftest import open_page  # noqa: F401
from tests.service.test_console_in_a_browser import press
from tests.support.clients import Agent
from tests.support.servers import ADMIN_KEY
from tests.support.service import live_service
from tests.sync.clones import inkwell


@pytest.fixture
def service(tmp_path):
    with live_service(tmp_path / "server", sync_minutes=0) as service:
        yield service


def test_an_operator_syncs_into_a_conflict_and_exports_a_part(service, host, there, open_page):  # noqa: F811
    team, key = service.team()
    agent = Agent(service.url, key)
    port = agent.call("remember", title="Port", content="It is 80.")["id"]
    tagged = agent.call("remember", title="Backups", content="Nightly.", tags=["ops"])["id"]
    page = open_page(f"/admin/teams/{team}/sync", ADMIN_KEY)
    alert = page.get_by_role("alert")
    expect(page.locator("main")).to_contain_text("not mirrored")
    assert not inkwell(service.settings.data_path, "sync", "--team", team, "--remote", host.url).returncode
    there.sync(), there.edit(port, content="It is 81."), there.sync()
    agent.call("remember", entry_id=port, content="It is 82.")
    page.reload()
    press(page, "Sync now")
    conflicts = page.get_by_role("list", name="Conflicts")
    expect(conflicts).to_have_text("Port Both sides changed its text. This side's is now another entry.")
    host.url.rename(host.folder / "away")
    press(page, "Sync now")
    expect(alert).to_be_visible()
    conflicts.get_by_role("link", name="another entry").click()
    expect(page.locator("main")).to_contain_text("It is 82.")

    page.goto(f"/admin/teams/{team}")
    for label, typed, refusal in [
        ("Only this hub", "Shop", "No hub has the title 'Shop'. This memory has no hub yet."),
        ("Only this type", "poem", "The schema has no type 'poem'. Use one of:"),
        ("Only these tags", "null", "“Only these tags” names nothing."),
    ]:
        page.get_by_label(label).fill(typed)
        press(page, "Download archive")
        expect(alert).to_contain_text(refusal)
        expect(page.get_by_label(label)).to_have_value(typed)
        page.get_by_label(label).clear()
    for tags, has_port in (("ops", False), ("", True)):
        page.get_by_label("Only these tags").fill(tags)
        with page.expect_download(timeout=10_000) as download:
            press(page, "Download archive")
        with tarfile.open(download.value.path()) as archive:
            names = " ".join(archive.getnames())
        assert tagged in names and (port in names) == has_port
