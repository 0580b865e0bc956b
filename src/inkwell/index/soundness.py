"""Whether an index's tables agree with each other, and with what its entries give when derived afresh."""

import sqlite3

from inkwell.domain.versions import NEVER, successions
from inkwell.index.catalog_tables import COUNTED, STORED_COLUMNS, stored_from
from inkwell.index.entry_rows import NewEntry

_NO_ENTRY = "NOT IN (SELECT row FROM entries)"
_UNLISTED = """SELECT 1 FROM {0} LEFT JOIN entries USING (row)
               WHERE {2} IS NULL OR NOT instr(char(10) || {2} || char(10), char(10) || {1} || char(10))"""
_STRAYS = (
    "SELECT 1 FROM entries WHERE NOT EXISTS (SELECT 1 FROM files WHERE files.id = entries.id)",
    _UNLISTED.format("entry_tags", "tag", "tags"),
    _UNLISTED.format("memberships", "hub", "part_of"),
    *(
        f"SELECT 1 FROM {table} WHERE row {_NO_ENTRY}"
        for table in ("links", "successions", "search_documents", "search_topics")
    ),
    f"SELECT 1 FROM search_terms WHERE rowid {_NO_ENTRY}",
)


def holds(db: sqlite3.Connection, row: int, entry: NewEntry) -> bool:
    """Whether the tables have just this for the row. `has_strays` looks for what they have besides."""
    rows, (columns, terms, topic) = entry.rows, entry.analysed
    found = db.execute(
        """SELECT entries.*, search_documents.*, search_topics.*, terms FROM entries
           JOIN search_documents USING (row) JOIN search_topics USING (row)
           JOIN search_terms ON search_terms.rowid = ?1 WHERE entries.row = ?1""",
        (row,),
    ).fetchone()
    links = "SELECT position, target, type, edge FROM links WHERE row = ? ORDER BY position"
    wanted = [
        *(("entry_tags WHERE tag = ?", (tag,)) for tag in rows.tags),
        *(("memberships WHERE hub = ?", (hub,)) for hub in rows.hubs),
        *(("successions WHERE older = ? AND newer = ?", pair) for pair in rows.successions),
    ]
    return (
        found == (row, *rows.columns, row, *columns, row, *topic, terms)
        and db.execute(links, (row,)).fetchall() == rows.links
        and all(
            db.execute(f"SELECT 1 FROM {where} AND row = ?", (*key, row)).fetchone() for where, key in wanted
        )
    )


def has_strays(db: sqlite3.Connection) -> bool:
    """Rows that no entry accounts for."""
    if any(db.execute(query).fetchone() for query in _STRAYS):
        return True
    chained = db.execute(f"SELECT {STORED_COLUMNS} FROM entries WHERE row IN (SELECT row FROM successions)")
    stated = sum(len(successions(stored_from(columns).entry)) for columns in chained)
    return bool(stated != db.execute("SELECT count(*) FROM successions").fetchone()[0])


def derived_ids(db: sqlite3.Connection) -> tuple[list[str], list[str]]:
    """The ids that are in a chain or stored as if they were, and those that are taken for hubs."""
    chained = db.execute(
        f"""SELECT id FROM versions UNION SELECT older FROM successions
            UNION SELECT id FROM entries WHERE NOT current OR valid_to != {NEVER} OR known_to != {NEVER}"""
    )
    hubs = db.execute("SELECT id FROM hubs UNION SELECT hub FROM memberships")
    return [id_ for (id_,) in chained], [id_ for (id_,) in hubs]


def totals_agree(db: sqlite3.Connection) -> bool:
    return bool(db.execute(f"SELECT (entries, bytes) = ({COUNTED}) FROM totals").fetchone()[0])


def postings_add_up(db: sqlite3.Connection) -> bool:
    """A checksum of FTS5's index against its texts. FTS5's own check would hold off every writer."""
    indexed = db.execute("SELECT term, sum(doc) FROM search_postings GROUP BY term")
    texts = db.execute("SELECT rowid, terms FROM search_terms")
    return sum(hash(term) * rows for term, rows in indexed) == sum(
        row * sum(map(hash, terms.split())) for row, terms in texts
    )
