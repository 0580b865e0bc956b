"""The search tables, and every write to them."""

import json
import sqlite3
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import accumulate

from inkwell.index.inserting import insert
from inkwell.index.models import Embedder
from inkwell.index.search.analysis import TERM_PUNCTUATION, term_text
from inkwell.index.search.circles import hub_bits
from inkwell.index.search.likeness import fingerprint
from inkwell.index.search.passages import cut
from inkwell.index.search.prose import searchable
from inkwell.index.search.records import Document
from inkwell.index.search.sources import Source, short_hash
from inkwell.index.search.topics import Topic

# Raise this whenever the tables, the analysis or the embedded text change.
FORMAT = 9

SCHEMA = (
    # An entry's terms run: title and other names; tags, hubs, questions and details, which end its head; each passage.
    # The `_end` columns count terms. `passage_ends` does so too, and is empty for an entry of one passage.
    # `passages` gives their places in the content, and is empty for an entry that is not cut.
    """CREATE TABLE search_documents (
        row INTEGER PRIMARY KEY,
        id_order INTEGER NOT NULL,
        digest INTEGER NOT NULL,
        current INTEGER NOT NULL,
        title_end INTEGER NOT NULL,
        head_end INTEGER NOT NULL,
        body_end INTEGER NOT NULL,
        passage_count INTEGER NOT NULL,
        day INTEGER NOT NULL,
        hubs INTEGER NOT NULL,
        type INTEGER NOT NULL,
        valid_from INTEGER NOT NULL,
        fingerprint INTEGER NOT NULL,
        hub_titles TEXT NOT NULL,
        heading TEXT NOT NULL,
        passage_ends TEXT NOT NULL,
        passages TEXT NOT NULL
    )""",
    "CREATE INDEX search_documents_by_digest ON search_documents (digest)",
    "CREATE INDEX search_documents_by_fingerprint ON search_documents (fingerprint)",
    "CREATE TABLE search_topics (row INTEGER PRIMARY KEY, leading TEXT NOT NULL, others TEXT NOT NULL)",
    f"""CREATE VIRTUAL TABLE search_terms
        USING fts5(terms, columnsize=0, tokenize="ascii tokenchars '{TERM_PUNCTUATION}'")""",
    "CREATE VIRTUAL TABLE search_postings USING fts5vocab(search_terms, instance)",
    "CREATE VIRTUAL TABLE search_vocabulary USING fts5vocab(search_terms, row)",
    # The latest changes, from which each process brings its memory up to date.
    "CREATE TABLE search_changes (seq INTEGER PRIMARY KEY AUTOINCREMENT, removed TEXT NOT NULL)",
    # `passages` is one signed byte a dimension, one passage after another.
    """CREATE TABLE search_vectors (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        digest INTEGER NOT NULL,
        model TEXT NOT NULL,
        passages BLOB NOT NULL,
        UNIQUE (digest, model)
    )""",
    "CREATE TABLE search_models (model TEXT PRIMARY KEY, name TEXT NOT NULL) WITHOUT ROWID",
    # The schema's labels, which were left out of the terms.
    "CREATE TABLE search_labels (label TEXT PRIMARY KEY) WITHOUT ROWID",
)

# An entry's row of search_documents, its terms and its topic, all without its row number.
Analysed = tuple[tuple[int | str, ...], str, tuple[str, str]]

_type_hash = lru_cache(short_hash)
_CHANGES_KEPT = 256
_VECTORS_PER_SWEEP = 256


def update(db: sqlite3.Connection, removed: Sequence[int], added: Sequence[Document]) -> None:
    if removed:
        gone = [(row,) for row in removed]
        db.executemany("DELETE FROM search_documents WHERE row = ?", gone)
        db.executemany("DELETE FROM search_terms WHERE rowid = ?", gone)
        db.executemany("DELETE FROM search_topics WHERE row = ?", gone)
        _note_change(db, removed)
    if added:
        template = labels(db)
        add(db, [(document.row, analyse(document, template)) for document in added])


def add(db: sqlite3.Connection, added: Sequence[tuple[int, Analysed]]) -> None:
    if added:
        insert(db, "search_documents", [(row, *columns) for row, (columns, _, _) in added])
        insert(db, "search_topics", [(row, *topic) for row, (_, _, topic) in added])
        insert(db, "search_terms (rowid, terms)", [(row, terms) for row, (_, terms, _) in added])
        _note_change(db, ())


def _note_change(db: sqlite3.Connection, removed: Sequence[int]) -> None:
    seq = db.execute(
        "INSERT INTO search_changes (removed) VALUES (?)", (",".join(map(str, removed)),)
    ).lastrowid
    db.execute("DELETE FROM search_changes WHERE seq <= ? - ?", (seq, _CHANGES_KEPT))


def analyse(document: Document, template: Collection[str]) -> Analysed:
    source, content, passages = Source.of(document), document.content, cut(document.content)
    # A passage is indexed with the headings that stand before it.
    ends = [*(passage.end for passage in passages[:-1]), len(content)]
    parts = (
        " ".join((document.title, *document.names)),
        " ".join((*document.tags, *sorted(document.hub_titles), *document.asked_as, document.details)),
        *(searchable(content[start:end], template) for start, end in zip([0, *ends], ends, strict=False)),
    )
    texts = list(map(term_text, parts))
    title_end, head_end, *passage_ends = accumulate(text.count(" ") for text in texts)
    columns = (
        int(document.id[:8] + document.id[-7:], 16),  # ids made by hand or by time share a start
        source.digest(),
        int(document.current),
        *(title_end, head_end, passage_ends[-1], len(passages)),
        document.valid_at.toordinal() if document.valid_at else 0,
        hub_bits(document.hub_titles),
        _type_hash(document.type),
        document.valid_from,
        fingerprint(content),
        document.hubs,
        source.heading,
        ",".join(map(str, passage_ends)) if len(passages) > 1 else "",
        json.dumps(passages, ensure_ascii=False) if passages != [(0, len(content), "")] else "",
    )
    return columns, "".join(texts), Topic.of(document, "".join(texts[2:])).columns()


def labels(db: sqlite3.Connection) -> set[str]:
    return {label for (label,) in db.execute("SELECT label FROM search_labels")}


def set_labels(db: sqlite3.Connection, template: Collection[str]) -> None:
    db.execute("DELETE FROM search_labels")
    db.executemany("INSERT INTO search_labels VALUES (?)", [(label,) for label in template])


def store_vectors(db: sqlite3.Connection, model: Embedder, passages: dict[int, bytes]) -> None:
    """Skips text that was removed, and perhaps purged, while it was being embedded."""
    db.execute("INSERT OR REPLACE INTO search_models VALUES (?, ?)", (model.identity, model.name))
    stored = db.executemany(
        """INSERT OR IGNORE INTO search_vectors (digest, model, passages)
           SELECT ?1, ?2, ?3 WHERE EXISTS (SELECT 1 FROM search_documents WHERE digest = ?1)""",
        [(digest, model.identity, vectors) for digest, vectors in passages.items()],
    ).rowcount
    (seq,) = db.execute("SELECT coalesce(max(seq), 0) FROM search_vectors").fetchone()
    # Counting takes longer as they grow, so it is done less often.
    if seq % max(_VECTORS_PER_SWEEP, 1 << seq.bit_length() >> 4) < stored:
        counts = (
            "SELECT (SELECT count(*) FROM search_vectors) > 1.25 * (SELECT count(*) FROM search_documents)"
        )
        if db.execute(counts).fetchone()[0]:
            _drop_unused_vectors(db)


def models_with_vectors(db: sqlite3.Connection) -> list[tuple[str, str, int]]:
    """Each one's name, identity and number of texts, the fullest first."""
    return db.execute(
        """SELECT name, model, count(*) FROM search_vectors JOIN search_models USING (model)
           GROUP BY model ORDER BY 3 DESC"""
    ).fetchall()


def name_of_model(db: sqlite3.Connection, identity: str) -> str:
    return str(db.execute("SELECT name FROM search_models WHERE model = ?", (identity,)).fetchone()[0])


def _drop_unused_vectors(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM search_vectors WHERE digest NOT IN (SELECT digest FROM search_documents)")


def scrub(db: sqlite3.Connection) -> None:
    _drop_unused_vectors(db)
    # A deletion only adds a marker that repeats the terms. Rebuilding writes the segments afresh.
    db.execute("INSERT INTO search_terms (search_terms) VALUES ('rebuild')")
