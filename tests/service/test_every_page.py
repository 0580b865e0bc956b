"""What holds for every page: axe-core's rules in both colour schemes, and a phone's width."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.service.tour import Tour
from tests.support.programs import node_with_packages

_AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
_SERIOUS = """async (options) => (await axe.run({ resultTypes: ["violations"], ...options })).violations
  .filter(({ impact }) => ["serious", "critical"].includes(impact))
  .map(({ id, nodes }) => `${id}: ${nodes.slice(0, 3).map(({ html }) => html.slice(0, 120)).join(" ")}`)"""
# The graph's legend is a strip to swipe.
_CONTROLS = "main, .tabs a, main :is(h1, button, input, select, textarea, .button):not(.legend *)"
_OFF_SCREEN = """(controls) => [...document.querySelectorAll(controls)]
  .filter((it) => it.checkVisibility() && (it.getBoundingClientRect().right > innerWidth + 1
    || it.matches("main") && it.scrollWidth > it.clientWidth + 1))
  .map((it) => `off screen: ${it.outerHTML.slice(0, 120)}`)"""


@pytest.fixture(scope="module")
def service_settings(provider):
    return provider.settings


def faults_of(page):
    page.evaluate(_AXE.read_text())
    page.set_viewport_size({"width": 1280, "height": 720})
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("html")).to_have_attribute("data-theme", scheme)
        # Only colours differ between the schemes.
        only = {"runOnly": ["color-contrast", "link-in-text-block"]} if scheme == "light" else {}
        yield from (f"{scheme}, {fault}" for fault in page.evaluate(_SERIOUS, only))
    page.set_viewport_size({"width": 390, "height": 800})
    yield from page.evaluate(_OFF_SCREEN, _CONTROLS)
    page.set_viewport_size({"width": 1280, "height": 720})


def test_no_page_has_a_serious_fault_or_a_control_beyond_a_phones_edge(service, open_page):
    node_with_packages()
    faults = [f"{name}: {fault}" for name, page in Tour(service).walk(open_page) for fault in faults_of(page)]
    assert not faults, "\n".join(faults)


def test_the_checks_see_a_faulty_page(open_page):
    node_with_packages()
    page = open_page("/login")
    page.locator("main").evaluate("""(main) => {
      main.append(document.createElement("button"));
      main.lastChild.style.width = "500px";
      main.querySelector("h1").style.color = "var(--line)";
    }""")
    found = " ".join(faults_of(page))
    assert all(
        word in found
        for word in ("button-name", "dark, color-contrast", "light, color-contrast", "off screen")
    )


def test_the_scheme_follows_the_system_until_someone_chooses_the_other(open_page):
    page = open_page("/login")
    switch, root = page.get_by_role("button", name="Switch between dark and light"), page.locator("html")
    page.emulate_media(color_scheme="light")
    switch.click()
    page.reload()
    expect(root).to_have_attribute("data-theme", "dark")
    switch.click()
    expect(root).to_have_attribute("data-theme", "light")
    page.emulate_media(color_scheme="dark")
    expect(root).to_have_attribute("data-theme", "dark")
