"""The graph, judged by what it draws on the canvas."""

import re
from itertools import combinations
from math import dist

import pytest
from playwright.sync_api import expect

from tests.dashboard.pages import follow, heading, press, settled, visit

# Notes the discs and the lines of text of the latest frame.
RECORDER = """(() => {
  const canvas = CanvasRenderingContext2D.prototype;
  const watch = (name, note) => {
    const real = canvas[name];
    canvas[name] = function (...values) { note(this, ...values); return real.apply(this, values); };
  };
  watch("clearRect", () => { window.drawn = { circles: [], texts: [] }; });
  watch("arc", (pen, x, y, r) =>
    drawn.circles.push({ x, y, r, alpha: pen.globalAlpha, colour: `${pen.fillStyle}` }));
  watch("fillText", (pen, text, x, y) => {
    const { width } = pen.measureText(text);
    drawn.texts.push({ text, y, width, x: x - width * { left: 0, center: 0.5, right: 1 }[pen.textAlign] });
  });
})()"""


@pytest.fixture
def open_graph(open_page):
    def open_graph(team, path="/", **options):
        page = open_page(team.key, path, script=RECORDER, **options)
        if team.get("/example")["entries"]:
            # Its bar comes with a reply of its own, and moves the canvas.
            expect(page.get_by_label("Example", exact=True)).to_be_visible()
            page.evaluate("new Promise(requestAnimationFrame)")
        settled(page)
        return page

    return open_graph


def frame(page):
    return page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(drawn))))")


def bright_nodes(page):
    return [circle for circle in frame(page)["circles"] if circle["alpha"] == 1 and circle["r"] < 30]


def place(circle):
    return circle["x"], circle["y"]


def test_it_opens_fitted_with_a_cluster_a_project_and_labels_apart(demo, open_graph):
    page = open_graph(demo)
    size, nodes = page.locator("canvas").bounding_box(), bright_nodes(page)
    assert len(nodes) == demo.get("/entries")["total"]
    assert len({node["colour"] for node in nodes}) == len(demo.get("/schema")["types"])
    assert all(0 < node["x"] < size["width"] and 0 < node["y"] < size["height"] for node in nodes)
    discs = [circle for circle in frame(page)["circles"] if circle["r"] > 30]
    assert len(discs) == 5  # four projects, and the entries in none
    assert all(dist(place(a), place(b)) > a["r"] + b["r"] for a, b in combinations(discs, 2))
    assert all(any(dist(place(node), place(disc)) < disc["r"] for disc in discs) for node in nodes)
    texts = frame(page)["texts"]
    assert {"Tallyhouse", "Ferrymail", "Mosslight", "Quarrywatch"} < {each["text"] for each in texts}
    for a, b in combinations(texts, 2):
        assert abs(a["y"] - b["y"]) >= 11 or a["x"] + a["width"] <= b["x"] or b["x"] + b["width"] <= a["x"]


def test_the_pointer_drags_pans_zooms_inspects_and_opens(demo, open_graph):
    page = open_graph(demo)
    top = page.locator("canvas").bounding_box()["y"]

    def hub():
        return max(bright_nodes(page), key=lambda node: node["r"])

    def drag(x, y, by):
        page.mouse.move(x, y + top)
        page.mouse.down()
        page.mouse.move(x + by, y + top, steps=3)
        page.mouse.up()

    start = hub()
    drag(*place(start), 30)
    page.wait_for_function("(x) => drawn.circles.some((c) => Math.abs(c.x - x) < 0.1)", arg=start["x"] + 30)
    drag(3, 200, -2)  # too little to be a drag
    drag(3, 200, 20)
    assert hub()["x"] == pytest.approx(start["x"] + 50, abs=1)
    page.mouse.move(hub()["x"], hub()["y"] + top)
    page.mouse.wheel(0, -200)
    page.wait_for_function(
        "(r) => drawn.circles.some((c) => c.alpha === 1 && c.r > r && c.r < 30)", arg=start["r"]
    )
    title = page.locator(".panel h2")
    page.mouse.click(hub()["x"], hub()["y"] + top)
    expect(title).to_have_text("Ferrymail")
    press(page, "Close")
    press(page, "Fit to the view")
    page.mouse.dblclick(hub()["x"], hub()["y"] + top)
    expect(heading(page)).to_have_text("Ferrymail")


def test_the_legend_and_a_search_light_their_entries(demo, open_graph):
    page = open_graph(demo)
    chip = page.get_by_role("button", name="diagnostic")
    chip.click()
    assert len(bright_nodes(page)) == demo.get("/entries", entry_type="diagnostic")["total"]
    chip.click()
    page.get_by_role("searchbox").fill("dkim")
    hits = page.locator(".panel .entry-link")
    expect(hits.first).to_contain_text("DKIM")
    assert len(bright_nodes(page)) == hits.count()
    follow(page, "Rotating DKIM keys")
    follow(page, "Neighbourhood")
    expect(page.locator(".status")).to_contain_text("3 entries")  # its hub, and the snippet it uses


def test_the_keyboard_reaches_entries(demo, open_graph):
    page = open_graph(demo)
    page.locator("canvas").press("n")
    expect(page.locator(".panel h2")).to_have_text("Ferrymail")
    page.keyboard.press("Escape")
    expect(page.locator(".panel")).to_be_hidden()
    page.keyboard.press("n")
    page.keyboard.press("Enter")
    expect(heading(page)).to_have_text("Ferrymail")


def test_a_memory_too_large_to_draw_opens_as_hubs_that_expand(demo, open_graph):
    page = open_graph(demo)
    page.route(
        "**/api/graph?*",
        lambda route: route.continue_(url=re.sub(r"max_nodes=\d+", "max_nodes=50", route.request.url)),
    )
    follow(page, "Graph")
    expect(page.locator(".status")).to_contain_text("double-click a hub")
    settled(page)
    folded = len(bright_nodes(page))
    members = demo.get("/entries", part_of=demo.id_of("Ferrymail"))["total"]
    page.locator("canvas").press("n")
    press(page, f"Expand {members}")
    expect(page.get_by_role("button", name="Collapse")).to_be_visible()
    press(page, "Close")
    press(page, "Fit to the view")
    assert len(bright_nodes(page)) == folded + members < 50


def test_back_goes_to_the_node_before_and_to_the_layout_that_was_left(team, open_graph):
    hub = team.add("Sea", entry_type="hub")
    third = team.add("Third", part_of=[hub])
    second = team.add("Second", f"kb://{third}", part_of=[hub])
    first = team.add("First", f"kb://{second}")
    page = open_graph(team, f"/?entry={first}")
    title = page.locator(".panel h2")
    for name in ("Second", "Third"):
        follow(page.locator(".panel .prose"), name)
        expect(title).to_have_text(name)
    for name in ("Second", "First"):
        page.go_back()
        expect(title).to_have_text(name)

    def places():
        settled(page)
        return [value for circle in frame(page)["circles"] for value in (*place(circle), circle["r"])]

    press(page, "Fit to the view")
    places()
    node, top = (
        max(bright_nodes(page), key=lambda node: node["x"]),
        page.locator("canvas").bounding_box()["y"],
    )
    page.mouse.move(node["x"], node["y"] + top)
    page.mouse.down()
    page.mouse.move(node["x"] - 60, node["y"] + top + 40)
    page.mouse.up()
    page.wait_for_function("(x) => drawn.circles.some((c) => Math.abs(c.x - x) < 1)", arg=node["x"] - 60)
    press(page, "Zoom out")
    frame(page)
    left = places()
    follow(page, "Open")
    expect(heading(page)).to_have_text("First")
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(title).to_have_text("First")
        assert places() == pytest.approx(left, abs=1)


def test_a_link_to_a_node_that_is_gone_says_what_became_of_it(team, open_graph):
    old, deleted = team.add("Walrus"), team.add("Narwhal")
    new = team.add("Walrus again", entry_id=old, supersede=True)
    team.agent.call("forget", entry_id=deleted)
    page = open_graph(team, f"/?entry={old}", expecting=[404])
    panel = page.locator(".panel")
    expect(panel.locator("h2")).to_have_text("Walrus again")
    expect(panel).to_contain_text("“Walrus” has been superseded. This is the current version.")
    expect(page).to_have_url(re.compile(new))
    visit(page, f"/?entry={deleted}")
    expect(panel).to_contain_text("“Narwhal” was deleted")
    visit(page, "/?entry=00000000-0000-4000-8000-000000000000")
    expect(panel).to_contain_text("is not here")
    visit(page, f"/?around={deleted}")
    expect(page.locator(".cover")).to_contain_text("“Narwhal” was deleted")
    follow(page, "Show the whole graph")
    expect(page.locator(".status")).to_contain_text("1 entry")


def test_an_old_version_is_marked_and_its_buttons_keep_it(team, open_graph):
    old = team.add("Walrus", valid_at="2020-01-01")
    team.add("Walrus again", entry_id=old, supersede=True, valid_at="2021-01-01")
    page = open_graph(team, f"/?include_superseded=true&as_of=2022-01-01&entry={old}")
    expect(page.locator(".legend .key")).to_have_text("superseded or expired1")
    follow(page, "Neighbourhood")
    expect(page.get_by_role("link", name="Show the whole graph")).to_be_visible()
    expect(page.locator(".panel h2")).to_have_text("Walrus")
    expect(page.locator(".panel .notice")).to_have_text("Superseded by Walrus again.")
    follow(page, "Open")
    expect(heading(page)).to_have_text("Walrus")


def test_a_picked_hub_keeps_its_node_under_its_current_name(team, open_graph):
    old = team.add("Sea", entry_type="hub")
    team.add("Walrus", part_of=[old])
    team.add("Camel")
    team.add("Ocean", entry_type="hub", entry_id=old, supersede=True)
    page = open_graph(team, f"/?part_of={old}")
    assert {each["text"] for each in frame(page)["texts"]} == {"Ocean", "Walrus"}
    expect(page.get_by_label("Hub").locator("option")).to_have_text(["All hubs", "Ocean"])
    expect(page.get_by_label("Hub").locator(":checked")).to_have_text("Ocean")


def test_down_and_enter_lead_from_the_search_box_to_the_hits(demo, open_graph):
    page = open_graph(demo)
    box, hits = page.get_by_role("searchbox"), page.locator(".panel .hits a")
    box.fill("dkim")
    box.press("ArrowDown")
    expect(hits.first).to_be_focused()
    page.keyboard.press("ArrowUp")
    expect(box).to_be_focused()
    box.fill("Gaple")
    box.press("Enter")
    expect(page.locator(".panel h2")).to_have_text("Gapless invoice numbers")
    page.go_back()
    expect(hits.first).to_have_text("Gapless invoice numbers")


def test_on_a_tablet_the_panel_leaves_the_controls_free(demo, open_graph):
    path = f"/?entry={demo.id_of('Ferrymail')}&include_superseded=true"
    page = open_graph(demo, path, viewport={"width": 768, "height": 600})
    expect(page.locator(".panel h2")).to_have_text("Ferrymail")
    top, panel, bottom = (
        page.locator(f".graph > .{part}").bounding_box() for part in ("top", "panel", "bottom")
    )
    assert top["y"] + top["height"] <= panel["y"] < panel["y"] + panel["height"] <= bottom["y"]
