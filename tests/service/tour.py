"""Leads a browser to every page and dialog in turn, each with something to show."""

from playwright.sync_api import expect

from inkwell.domain.principal import COMMAND_LINE
from inkwell.operations.demo.rows import id_of, the_example
from inkwell.web.admin.screens import PAGES
from inkwell.web.dashboard.page import VIEW_PATHS
from tests.dashboard.pages import press, settled
from tests.spaces.company import Company
from tests.support.operations import Tools
from tests.support.service import Connector, unique


class Tour:
    """Each leg yields the name of what its page shows at that moment."""

    def __init__(self, service):
        self.service, self.company = service, Company(service)
        self.team = self.company.shop
        Tools(service.instance, service.instance.access_as(COMMAND_LINE, self.team)).demo({})
        self.operator = service.person(None, "operator")
        for team in (self.team, self.company.legal):
            service.admin.set_role(team, self.operator.id, "owner")
        self.company.key_of(self.operator)
        self.connector = Connector(service.url)
        self.connector.connect(self.company.ana.person, self.team)
        self.invitation = service.admin.invite_member(self.team, unique("guest"))["url"]
        service.admin.remove_person(service.person(self.team, "reader").id)

    def dashboard(self, page):
        rows = the_example()["entries"]
        edited, replaced = (
            id_of(next(row["key"] for row in rows if key in row)) for key in ("edit", "superseded_by")
        )

        def show(path, query="", team=self.team):
            page.goto(f"{path}?team={team}&{query}")
            _drawn(page)

        for path in VIEW_PATHS:
            show(path.format(id=edited))
            if path == "/":
                settled(page)
            yield path
        show("/", f"entry={edited}")
        settled(page)
        yield "graph with its panel"
        show("/entries", "q=kafka&tags=kafka&as_of=2099-01-01")
        yield "search with filters"
        show(f"/entries/{replaced}")
        yield "old version"
        show(f"/entries/{edited}")
        for button in ("Delete", "Move to…"):
            press(page, button)
            yield from _dialog(page, f"dialog of {button}")
        show(f"/entries/{id_of('no such key')}")
        yield "missing entry"
        show("/", team=self.company.legal)
        expect(page.locator(".copyable")).to_be_visible()
        yield "empty memory"

    def console(self, page):
        for screen in PAGES:
            page.goto(screen.path.format(team=self.team, person=self.company.ana.person.id))
            yield screen.path
        page.goto(f"/admin/teams/{self.team}/keys")
        page.get_by_role("button", name="Rotate").first.click()
        yield from _dialog(page, "dialog of Rotate")
        page.get_by_label("New key's name").fill(unique("laptop"))
        press(page, "Create key")
        expect(page.locator("#new-key")).to_be_visible()
        yield "new key"
        page.goto("/admin/people")
        press(page.get_by_role("row").filter(has_text=self.company.ana.person.name), "Reset password")
        page.get_by_role("dialog").get_by_role("button").last.click()
        expect(page.locator("#new-link")).to_be_visible()
        yield "new link"
        page.goto(self.connector.authorize().headers["location"])
        yield "consent"
        for path in ("/logout", "/admin/nothing", "/authorize?client_id=unknown"):
            page.goto(path)
            yield path

    def strangers(self, page):
        for path in ("/login", "/join"):
            page.goto(path)
            yield path
        page.goto("/login")
        page.get_by_label("Team key or admin key").fill("wrong")
        press(page, "Use the key")
        expect(page.get_by_role("alert")).to_be_visible()
        yield "refused login"
        page.goto(self.invitation)
        expect(page.get_by_role("button", name="Make my account")).to_be_visible()
        yield "invitation"

    def walk(self, open_page):
        """Yields each name with its page."""
        inside, outside = open_page("/logout", person=self.operator), open_page("/login")
        for leg, page in ((self.dashboard, inside), (self.console, inside), (self.strangers, outside)):
            page.emulate_media(reduced_motion="reduce")
            for name in leg(page):
                yield name, page


def _drawn(page):
    expect(page.locator("main > *").first).to_be_visible()
    expect(page.locator("main [aria-busy=true], main[aria-busy=true], .loading")).to_have_count(0)


def _dialog(page, name):
    expect(page.get_by_role("dialog")).to_be_visible()
    yield name
    page.keyboard.press("Escape")
