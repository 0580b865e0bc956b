"""JSON Schemas of the REST replies, by operation. The tests hold real replies against them."""

from typing import Any

Shape = dict[str, Any]

TEXT: Shape = {"type": "string"}
TEXT_OR_NULL: Shape = {"type": ["string", "null"]}
COUNT: Shape = {"type": "integer"}
NUMBER: Shape = {"type": "number"}
FLAG: Shape = {"type": "boolean"}


def _list(item: Shape) -> Shape:
    return {"type": "array", "items": item}


def _map(value: Shape) -> Shape:
    return {"type": "object", "additionalProperties": value}


def _object(*bases: Shape, optional: dict[str, Shape] | None = None, **always: Shape) -> Shape:
    inherited = {name: shape for base in bases for name, shape in base["properties"].items()}
    return {
        "type": "object",
        "properties": inherited | always | (optional or {}),
        "required": [*(name for base in bases for name in base["required"]), *always],
    }


def _texts(names: str) -> dict[str, Shape]:
    return dict.fromkeys(names.split(), TEXT)


TEXTS = _list(TEXT)
ERROR = _object(error=TEXT, code=TEXT)

_TITLED = _object(id=TEXT, title=TEXT)
_NAMED = _object(_TITLED, type=TEXT)
_ITEM = _object(_NAMED, tags=TEXTS, optional={"superseded": FLAG, "current_id": TEXT_OR_NULL})
_FIELDS = _object(
    _NAMED,
    tags=TEXTS,
    part_of=TEXTS,
    optional=_texts("resource valid_at recorded_at author supersedes superseded_by"),
)
_VERSION = _object(_FIELDS, content=TEXT, revision=TEXT)
_HISTORY = _object(
    versions=_list(_object(_VERSION, current=FLAG, optional=_texts("forgotten_at"))),
    earlier_texts=_list(_object(_VERSION, replaced_at=TEXT)),
)
_RELATED = _list(
    _object(_NAMED, edge=TEXT, hops=COUNT, optional={"via": TEXTS, **_texts("current_id current_title")})
)
_RECALLED = _object(
    _VERSION,
    size=COUNT,
    last_modified=TEXT,
    relations=_object(
        out=_RELATED,
        out_total=COUNT,
        in_total=COUNT,
        optional={"in": _RELATED, "in_digest": _map(_object(count=COUNT, sample=_list(_TITLED)))},
    ),
    relations_truncated=FLAG,
    optional={"current_id": TEXT_OR_NULL, "history": _HISTORY},
)
_LIKE = _list(_object(_TITLED, score=NUMBER))
_ADVICE = _object(size=COUNT, warnings=TEXTS, suggested_links=_LIKE, possible_duplicates=_LIKE)
_CHANGED = _object(_TITLED, action=TEXT, revision=TEXT)
_REMEMBERED = _object(_CHANGED, _ADVICE, optional=_texts("previous_id"))
_RENDERED = _object(html=TEXT, names=_map(_NAMED))
_FINDINGS = _list(_object(id=TEXT, optional=_texts("reason path target_id current_id other_id tag")))
_READS = _list(_object(_NAMED, recalls=COUNT, hits=COUNT))

REPLIES: dict[str, Shape] = {
    "list": _object(
        count=COUNT, total=COUNT, next_cursor=TEXT_OR_NULL, entries=_list(_object(_ITEM, part_of=TEXTS))
    ),
    "remember": _REMEMBERED,
    "recall": _RECALLED,
    "amend": _REMEMBERED,
    "forget": _object(
        success=FLAG,
        id=TEXT,
        optional={
            "incoming": TEXTS,
            "purged": FLAG,
            "other_versions": TEXTS,
            **_texts("warning not_reached"),
        },
    ),
    "render": _object(_RECALLED, _RENDERED),
    "history": _HISTORY,
    "undo": _CHANGED,
    "retarget": _object(_REMEMBERED, retargeted=COUNT),
    "search": _object(
        count=COUNT,
        results=_list(_object(_ITEM, snippet=TEXT, score=NUMBER, hubs=TEXTS)),
        confidence={"enum": ["high", "low"]},
        optional={"degraded": TEXT, "truncated": FLAG},
    ),
    "titles": _object(count=COUNT, results=_list(_object(_NAMED, tags=TEXTS, hubs=TEXTS))),
    "tags": _object(count=COUNT, tags=_list(_object(tag=TEXT, count=COUNT))),
    "hubs": _object(count=COUNT, hubs=_list(_object(_NAMED, version_ids=TEXTS))),
    "graph": _object(
        nodes=_list(_object(_NAMED, tags=TEXTS, optional={"superseded": FLAG, "folded": COUNT})),
        edges=_list(_object(source_id=TEXT, target_id=TEXT, type=TEXT, edge=TEXT)),
        total=COUNT,
        collapsed=FLAG,
    ),
    "schema": _object(
        version=COUNT,
        limits=_object(max_degree=COUNT),
        edges=TEXTS,
        types=_map(
            _object(required=TEXTS, body=TEXTS, membership=TEXT, membership_target=FLAG, template=TEXT)
        ),
    ),
    "preview": _object(_ADVICE, _RENDERED, content=TEXT),
    "doctor": _object(
        entries_scanned=COUNT,
        max_degree=COUNT,
        checks=_map(_object(count=COUNT, ids=TEXTS, truncated=FLAG, optional={"details": _FINDINGS})),
    ),
    "findings": _object(
        entries_scanned=COUNT,
        groups=_list(_object(kind=TEXT, count=COUNT, findings=_FINDINGS, truncated=FLAG)),
        names=_map(_NAMED),
    ),
    "forgotten": _object(count=COUNT, entries=_list(_object(_FIELDS, forgotten_at=TEXT))),
    "analytics": _object(
        days=COUNT,
        total_entries=COUNT,
        entries_by_type=_map(COUNT),
        total_calls=COUNT,
        total_errors=COUNT,
        calls=_list(_object(day=TEXT, calls=COUNT, errors=COUNT, tools=_map(COUNT))),
        total_misses=COUNT,
        misses=_list(_object(query=TEXT, empty=COUNT, low_confidence=COUNT, last_at=TEXT)),
        most_recalled=_READS,
        total_never_recalled=COUNT,
        never_recalled=_READS,
    ),
    "session": _object(
        name=TEXT, team=TEXT_OR_NULL, team_id=TEXT, teams=TEXTS, can_write=FLAG, csrf_token=TEXT
    ),
}
