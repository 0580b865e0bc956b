"""The line in which an imported note keeps the path that it had, so that its old name still finds it."""

import json
import re

from inkwell.domain import limits
from inkwell.domain.text import one_line
from inkwell.index.documents import SOURCE_PATH

_FENCE = b"\n---\n"
_LINE = re.compile(rf'\n{SOURCE_PATH}: ".*"$'.encode(), re.MULTILINE)


def with_source_path(data: bytes, path: str) -> bytes:
    """`data` is as `encode` writes it."""
    line = f"\n{SOURCE_PATH}: {json.dumps(one_line(path), ensure_ascii=False)}".encode()
    fits = (
        data.index(_FENCE) + len(line) <= limits.FRONTMATTER_BYTES and len(data + line) <= limits.FILE_BYTES
    )
    return data.replace(_FENCE, line + _FENCE, 1) if path and fits else data


def without_source_path(data: bytes) -> bytes:
    head, fence, body = data.partition(_FENCE)
    return _LINE.sub(b"", head) + fence + body
