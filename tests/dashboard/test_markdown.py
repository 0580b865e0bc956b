from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkwell.domain.limits import CONTENT_BYTES
from inkwell.domain.markdown import render_markdown

ID = "6f1d0c1e-52b7-4c39-9a55-0d8f6f0a1b22"
NAMES = {ID: {"id": ID, "title": 'A "<b>" title'}}
TAGS = "p a br em strong s code pre blockquote ul ol li hr h1 h2 h3 h4 h5 h6 table thead tbody tr th td"
PIECES = [
    *"[]()<>!`*\"'\n |#&\\",
    *("[x](", "![x](", "[x]: ", "[x]", "```", "\n|:-:|\n", "<script>", "<img src=x onerror=a()>", "&#106;"),
    *(
        "javascript:a()",
        "data:image/png;base64,AA",
        "//far.example",
        "https://far.example/a.png",
        f"kb://{ID}",
    ),
]


def elements(markdown):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(render_markdown(markdown, NAMES))
    return found


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_no_text_yields_anything_that_runs_or_loads(markdown):
    for tag, attributes in elements(markdown):
        assert tag in TAGS.split()
        assert set(attributes) <= {"href", "class", "title", "rel", "target", "start"}
        assert attributes.get("href", "https://").startswith(("https://", "/entries/"))


@pytest.mark.parametrize(
    "markdown",
    [
        "[x](javascript:a())",
        "[x](&#106;avascript:a())",
        "<vbscript:a>",
        "![x](data:image/png;base64,AA)",
        "[x](/logout)",
        "<a href=https://far.example>x</a>",
    ],
)
def test_a_link_of_another_kind_stays_text(markdown):
    assert elements(markdown) == [("p", {})]


def test_an_image_becomes_a_link_to_it():
    assert [tag for tag, _ in elements("![chart](https://far.example/a.png)")] == ["p", "a"]


def test_a_table_is_aligned_without_a_style_attribute():
    assert ("th", {"class": "align-right"}) in elements("| a |\n|--:|\n| 1 |")


def test_links_to_entries_open_them_and_a_bare_one_shows_the_title():
    markdown = f"[label](kb://{ID.upper()}#uses) kb://{ID} `kb://{ID}` kb://{ID[:-1]}0"
    links = [(link["href"], link["class"]) for tag, link in elements(markdown) if tag == "a"]
    assert links == [(f"/entries/{ID}", "kb")] * 2 + [(f"/entries/{ID[:-1]}0", "kb dangling")]
    assert ">A &quot;&lt;b&gt;&quot; title</a>" in render_markdown(markdown, NAMES)


@pytest.mark.parametrize(
    "markdown",
    [
        ("|a" * 200 + "\n" + "|-" * 200 + "\n" + "a\n" * 200 + "\n") * 5,
        f"[a]: https://far.example/{'b' * 5000}\n\n" + "[a] " * 1000,
        "![" * 20_000,
    ],
    ids=["filled-in cells", "a repeated reference", "unclosed brackets"],
)
def test_a_text_that_costs_too_much_to_render_stays_plain(markdown):
    assert render_markdown(f"{markdown}<b>", NAMES) == f"<pre>{markdown}&lt;b&gt;</pre>"


def test_an_ordinary_text_of_the_largest_size_is_rendered():
    paragraph = (
        f"**Fix:** Run `make` again, as [the runbook](kb://{ID}) says, and wait for the queue to drain.\n\n"
    )
    times = CONTENT_BYTES // len(paragraph)
    assert render_markdown(paragraph * times, NAMES).count("<strong>") == times
