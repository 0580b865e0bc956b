"""Recognises credentials in text, so that they are never stored or logged."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from inkwell.domain.errors import SecretDetected
from inkwell.domain.wording import label

# Not \b: a CJK character is a word character too, and a key may follow one directly. In pasted JSON, URLs
# and logs it may also follow an escape: \n, %3D or a colour code.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-Fa-f]{2})|(?<=[\[;]\dm)|(?<=[\[;]\d\dm))"

_TOKENS = {
    "Inkwell key": r"ink_[\w-]{40,}",
    "AWS access key": r"(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])",
    "GitHub token": r"gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{40,}",
    "GitLab token": r"gl(?:pat|dt|rt|ptt)-[\w-]{20,}",
    "Slack token": r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{16,}",
    "Slack webhook": r"hooks\.slack\.com/services/T\w+/B\w+/\w{20,}",
    "Discord webhook": r"discord(?:app)?\.com/api/webhooks/\d+/[\w-]{50,}",
    "Stripe key": r"[sr]k_(?:live|test)_[A-Za-z0-9]{20,}|whsec_[A-Za-z0-9]{30,}",
    "Anthropic key": r"sk-ant-[\w-]{30,}",
    "OpenAI key": r"sk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{30,}|[A-Za-z0-9]{32,})",
    "Google key": r"AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w-]{40,}",
    "Hugging Face token": r"hf_[A-Za-z0-9]{34,}",
    "Groq key": r"gsk_[A-Za-z0-9]{48,}",
    "xAI key": r"xai-[A-Za-z0-9]{60,}",
    "npm token": r"npm_[A-Za-z0-9]{36,}",
    "PyPI token": r"pypi-AgE[\w-]{50,}",
    "SendGrid key": r"SG\.[\w-]{22}\.[\w-]{43}",
    "DigitalOcean token": r"do[opr]_v1_[a-f0-9]{64}",
    "Docker token": r"dckr_pat_[\w-]{27,}",
    "Shopify token": r"shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}",
    "Vault token": r"hvs\.[\w-]{24,}",
    "age secret key": r"AGE-SECRET-KEY-1[A-Z0-9]{58}",
    "Azure storage key": r"AccountKey=[A-Za-z0-9+/]{86}==",
    "JSON web token": r"eyJ[\w-]{10,400}\.eyJ[\w-]{10,}\.[\w-]{20,}",
    "AWS secret key": r"(?i:secret[_ ]?access[_ ]?key)[\"' ]{0,3}[:=][\"' ]{0,3}[A-Za-z0-9/+]{40}",
}
_TOKEN = re.compile(_START + "(?:" + "|".join(f"({pattern})" for pattern in _TOKENS.values()) + ")", re.ASCII)
_TOKEN_ANYWHERE = re.compile("|".join(_TOKENS.values()), re.ASCII)  # several times quicker
_TOKEN_KINDS = list(_TOKENS)
# Every token and private key has 20 such characters in a row. Ruling that out is far quicker than the patterns.
_RUNS = bytes(bool(re.match(rb"[\w+/-]", bytes([byte]))) for byte in range(256))
_LONG_RUN = bytes([True]) * 20
# The header alone is only a mention: key material has to follow it.
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----[\s\S]{0,200}?([A-Za-z0-9+/]{32,})(?:[\sA-Za-z0-9+/=]|\\n)*"
)
_IN_URL = r"[^\x00-\x20\"'`|\\\x7f-\U0010ffff{}]"  # ASCII that no JSON, table or prose ends a URL with
_URL_PASSWORDS = (
    # In scheme://user:password@host. What starts as host:port is not that, nor is an image's tag and digest.
    re.compile(
        rf"://(?P<user>{_IN_URL.format(':/?#')}{{0,256}}):(?!\d{{1,5}}[/?#,;)\]])"
        rf"(?P<password>{_IN_URL.format('@')}{{1,256}})@(?!sha\d+:)"
    ),
    re.compile(
        rf"[?&;](?P<user>password|passwd|pwd)=(?P<password>{_IN_URL.format('&;,)')}{{6,256}})", re.IGNORECASE
    ),
)
_FILLER = re.compile(r"example|placeholder|redacted|dummy|your[_-]|x{6}|\*{3}|(.)\1{7}", re.IGNORECASE)
_PASSWORD_STAND_IN = re.compile(
    r"[$#]?[<{\[(].*|\$(?:env:)?(?:[a-z_]+\d?|(?-i:[A-Z0-9_]+))|%\(?\w+\)?s?%?|[.*x]+|(?-i:[A-Z]+(?:_[A-Z0-9]+)+)"
    r"|(?:(?:[a-z]+[_-])*|my|your|the|db|some)(?:pass(?:word|wd)?|pwd?|secret|token|(?:api)?key|change[_-]?me)",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Secret:
    kind: str
    start: int
    end: int


def find_secrets(text: str) -> Iterator[Secret]:
    has_long_run = _LONG_RUN in text.encode("ascii", "replace").translate(_RUNS)
    for match in _TOKEN.finditer(text) if has_long_run and _TOKEN_ANYWHERE.search(text) else ():
        if not _FILLER.search(match[0]) and not _is_plain_words(match[0]):
            yield Secret(_TOKEN_KINDS[(match.lastindex or 1) - 1], *match.span())
    for match in _PRIVATE_KEY.finditer(text) if has_long_run else ():
        if len(set(match[1])) > 4:
            yield Secret("private key", *match.span())
    for pattern in _URL_PASSWORDS if "://" in text else ():
        for match in pattern.finditer(text):
            if _is_a_password(match["password"].rstrip("."), match["user"]):
                yield Secret("password in a URL", *match.span("password"))


def _is_a_password(written: str, user: str) -> bool:
    if written in ("", user) or _PASSWORD_STAND_IN.fullmatch(written) or _FILLER.search(written):
        return False
    # With a slash it is more likely a path, unless it looks like base64.
    return "/" not in written or all(re.search(kind, written) for kind in ("[a-z]", "[A-Z]", "[0-9]"))


def _is_plain_words(token: str) -> bool:
    """A long snake_case or kebab-case name that merely starts like a token."""
    return re.fullmatch(r"[a-z]{1,14}(?:[_-](?:[a-z]{1,14}|[A-Z]{1,14})){3,}", token) is not None


def redact(text: str) -> str:
    pieces, done = [], 0
    for secret in sorted(find_secrets(text), key=lambda secret: secret.start):
        if secret.start >= done:
            pieces += [text[done : secret.start], f"[{secret.kind}]"]
        done = max(done, secret.end)
    return "".join(pieces) + text[done:]


def refuse_secrets(**fields: str) -> None:
    """Raises SecretDetected, which names the field and the kind but never the value."""
    for field, text in fields.items():
        if secret := next(find_secrets(text), None):
            raise SecretDetected(
                f"The {field} holds a credential ({secret.kind}), so nothing was stored. Say where the secret "
                "is kept, not what it is. force does not override this; the operator's INKWELL_ALLOW_SECRETS does.",
                for_people=f"{label(field)} holds a credential ({secret.kind}), so nothing was stored. "
                "Say where the secret is kept, not what it is.",
                kind=secret.kind,
            )
