"""Things that a visitor does on a page."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

STALE = "Someone else changed this in the meantime"


def in_days(days):
    return (datetime.now(UTC) + timedelta(days=days)).date().isoformat()


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def follow(within, name):
    within.get_by_role("link", name=name, exact=True).click()


def heading(page):
    return page.get_by_role("heading", level=1)


def toast(page):
    return page.locator(".toast")


def settled(page):
    expect(page.locator("canvas")).to_have_attribute("data-settled", "true")


def visit(page, path):
    """As by a link: quicker than loading the page again."""
    page.evaluate("(path) => import('/static/dashboard/address.js').then((it) => it.navigate(path))", path)
    expect(page.locator("main")).not_to_have_attribute("aria-busy", "true")
