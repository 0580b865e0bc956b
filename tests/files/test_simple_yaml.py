"""The short way through frontmatter gives just what the YAML parser would."""

from hypothesis import example, given, settings
from hypothesis import strategies as st

from inkwell.domain.text import clean
from inkwell.store import frontmatter
from inkwell.store.simple_yaml import simple_fields

TEXT = st.text("ab1_ -.,:#'\"\\[]{}()/+&*!|>%@`~?\té語😀\xa0\u2028\ufeff", max_size=6).map(clean)
SCALAR = st.one_of(
    TEXT,
    st.text("ab1é -./()+", min_size=1, max_size=6),
    TEXT.map(lambda text: f'"{text}"'),
    TEXT.map(lambda text: "'" + text.replace("'", "''") + "'"),
)
VALUE = SCALAR | st.lists(SCALAR, max_size=3).map(lambda items: f"[{', '.join(items)}]")
SOURCE = st.lists(VALUE, min_size=1, max_size=2).map(lambda values: "".join(f"a_b: {v}\n" for v in values))


def parsed(source):
    front = frontmatter.Frontmatter(source, [], 1, "")
    frontmatter._read_fields(front, source)
    return front.fields


@settings(max_examples=500)
@given(SOURCE)
@example("title: a\n  b\n")
@example("tags: [a - b, '', \"c, d\"]\n")
def test_what_it_takes_it_reads_as_the_parser_does(source):
    if (fields := simple_fields(source)) is not None:
        assert fields == parsed(source)


def test_it_takes_what_inkwell_writes():
    source = "title: 'It''s 😀: #1'\ntags: [a b, c]\npart_of: []\nvalid_at: '2026-01-01T00:00:00+00:00'\n"
    assert simple_fields(source) == parsed(source)
