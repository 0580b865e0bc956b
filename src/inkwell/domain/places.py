"""Whether a hub's `resource` names the folder or the repository in which someone works."""

import re
from collections.abc import Sequence
from functools import lru_cache
from urllib.parse import unquote

_URL = re.compile(r"[a-z][a-z0-9+.-]+://(?:[^/]*@)?([^/:]+)(?::\d*/|[:/])/*([^?#]+).*")
_SCP_OR_BARE = re.compile(r"(?:[^/@]+@)?([\w-]+(?:\.[\w-]+)+|[\w-]{2,}(?=:))[:/]/?([^/?#][^?#]*).*")
# Where a host writes one repository's address in several ways: from, to.
_SPELLINGS = (
    (r"^(?:www|ssh|altssh)\.", ""),
    (r"^(github|gitlab)/", r"\1.com/"),  # github:team/app
    (r"^bitbucket/", "bitbucket.org/"),
    (r"(?:\.git)?(?:/(?:-/)?tree/(?:main|master))?$", ""),
    (r"^(?:dev\.azure|vs-ssh\.visualstudio)\.com/v3/", "dev.azure.com/"),
    (r"^([\w-]+)\.visualstudio\.com/(?:defaultcollection/)?", r"dev.azure.com/\1/"),
    (r"/_git/", "/"),
    # Bitbucket Server
    (
        r"^([^/]+)/(?:scm|projects(?=/[^/]+/repos/))/([^/]+)/(?:repos/)?([^/]+)(?:/browse)?$",
        r"\1/\2/\3",
    ),
)
_WEB_PORT = re.compile(r"https?://[^/]*:(\d+)/")
_PAGE_OR_PART = re.compile(r"[?#].*")
_HOME = re.compile(r"^(?:(?:[a-z]:)?/(?:home|users)/[^/]+|/root)(?=/|$)", re.IGNORECASE)


def closeness(resource: str, folder: str, remotes: Sequence[str]) -> tuple[int, int] | None:
    """None for no match. Best is the folder itself, then a remote, then the nearest folder around it."""
    if place := _folder(resource):
        here = _folder(folder)
        if place.startswith("~"):
            here = _HOME.sub("~", here)
        if here == place:
            return 3, 0
        too_wide = place == "~" or _HOME.fullmatch(place)
        return (1, place.count("/")) if here.startswith(f"{place}/") and not too_wide else None
    repositories = [_repository(remote) for remote in remotes]
    written = unquote(resource.lower())
    if not any(repository.rpartition("/")[2] in written for repository in repositories):
        return None  # quicker than reading each of thousands of addresses
    repository = _repository(resource)
    return (2, -repositories.index(repository)) if repository and repository in repositories else None


def _folder(text: str) -> str:
    if text.lower().startswith("file://"):
        text = re.sub(r"^/(?=[A-Za-z]:)", "", unquote(text[len("file://") :]))
    text = text.replace("\\", "/")
    if re.match(r"[A-Za-z]:/", text):
        return text.lower().rstrip("/")  # Windows ignores case
    return text.rstrip("/") if text.startswith(("/", "~")) else ""


def same_repository(one: str, other: str) -> bool:
    """Of two resources. Addresses that each name a port, a page or a part must name the same one."""
    for detail in (_WEB_PORT, _PAGE_OR_PART):
        if len({*detail.findall(one), *detail.findall(other)}) > 1:
            return False
    return bool(_repository(one)) and _repository(one) == _repository(other)


def repository_name(address: str) -> str:
    """`app`, of `git@host:team/app.git`. Empty for what is no address."""
    return _repository(address).rpartition("/")[2]


@lru_cache(maxsize=4096)  # an import compares each of its hubs with each one here
def _repository(text: str) -> str:
    """`git@host:team/app.git` and `https://host/team/app` are one repository."""
    text = text.strip().lower()
    parts = _URL.fullmatch(text) or _SCP_OR_BARE.fullmatch(text)
    address = f"{parts[1]}/{unquote(parts[2]).rstrip('/')}" if parts else ""
    for pattern, replacement in _SPELLINGS:
        address = re.sub(pattern, replacement, address, count=1)
    return address
