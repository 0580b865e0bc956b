"""JavaScript clients send half a surrogate pair when they cut an emoji, and the SDK's parser refuses the message."""

import re

_LONE = re.compile(rb"\\ud(?:[89ab]\w\w(?!\\ud[c-f]\w\w)|(?<!\\ud[89ab]\w\w\\ud)[c-f]\w\w)", re.IGNORECASE)
_BACKSLASH = b"\\\\"  # as JSON escapes it
_STAND_IN, _AS_INVALID = b"\xff", b"\xfe"  # UTF-8 has neither


def without_lone_surrogates(message: bytes) -> bytes:
    """The same JSON, of the same length, with U+FFFD in their place."""
    if b"\\ud" not in message and b"\\uD" not in message:
        return message
    # With no callback for each escape: this runs on the event loop, and a message can hold millions.
    masked = message.replace(_STAND_IN, _AS_INVALID).replace(_BACKSLASH, _STAND_IN)
    return _LONE.sub(rb"\\ufffd", masked).replace(_STAND_IN, _BACKSLASH)
