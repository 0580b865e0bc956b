import re
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest

from inkwell.domain.principal import COMMAND_LINE
from tests.support.clients import Agent, bearer
from tests.support.operations import Tools
from tests.support.servers import server_thread
from tests.support.service import http_client, live_service

_CUT_OFF = re.compile(r"net::ERR_|status of (40[0134]|429|503)")


@pytest.fixture(scope="package")
def service(tmp_path_factory):
    with live_service(tmp_path_factory.mktemp("dashboard")) as service:
        yield service


@dataclass
class Team:
    name: str
    key: str
    api: httpx.Client
    agent: Agent
    entries_folder: Path

    def get(self, path, **query):
        return self.api.get(path, params=query).raise_for_status().json()

    def add(self, title, content="**Candidate:** Yes.\n**Status:** Open.", **fields):
        """The id of a new entry, written over MCP."""
        fields = {"entry_type": "idea", "force": True, **fields}
        return self.agent.call("remember", title=title, content=content, **fields)["id"]

    def recall(self, entry_id):
        return self.agent.call("recall", entry_id=entry_id)

    def id_of(self, title):
        (found,) = [hit for hit in self.get("/titles", q=title)["results"] if hit["title"] == title]
        return found["id"]


def new_team(service, *, demo=False):
    name, key = service.team()
    access = service.instance.access_as(COMMAND_LINE, name)
    if demo:
        Tools(service.instance, access).demo({})
    api = http_client(f"{service.url}/api", headers=bearer(key))
    return Team(name, key, api, Agent(service.url, key), access.folder / "entries")


@pytest.fixture
def team(service):
    return new_team(service)


@pytest.fixture(scope="package")
def demo(service):
    """Shared, so only for reading."""
    return new_team(service, demo=True)


@pytest.fixture
def open_page(browser, service):
    with _watched_pages(browser, service.url) as open_page:
        yield open_page


@pytest.fixture
def open_single_users_page(browser, tmp_path):
    """Serves `tmp_path` with these settings. The page closes first, as it may still be loading something."""
    with ExitStack() as stack:

        def open_page(path, **settings):
            server = stack.enter_context(server_thread(tmp_path, enable_dashboard=True, **settings))
            return stack.enter_context(_watched_pages(browser, server.url))(None, path)

        yield open_page


@contextmanager
def _watched_pages(browser, url):
    """Any console error fails the test, except for the HTTP statuses that it expects.

    So does a dialog, or a request to anywhere but the server.
    """
    contexts, problems = [], []

    def open_page(key, path, *, expecting=(), script="", **options):
        context = browser.new_context(base_url=url, **{"reduced_motion": "reduce", **options})
        contexts.append(context)
        if key:
            context.request.post("/login", form={"api_key": key}, max_redirects=0)

        def note(message):
            # It is polled at any moment, also once the test has ended a login or a share.
            if "/api/activity" in message.location["url"] and _CUT_OFF.search(message.text):
                return
            if message.type == "error" and not any(f"status of {code}" in message.text for code in expecting):
                problems.append(message.text)

        context.on("console", note)
        context.on("weberror", lambda error: problems.append(error.error))
        context.on("dialog", problems.append)
        context.on("request", lambda request: request.url.startswith(url) or problems.append(request.url))
        page = context.new_page()
        page.add_init_script(script)
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not problems
