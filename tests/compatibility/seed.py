"""Made-up memories for the scenarios to start from.

They are written as files so that their ids are fixed, since ids break ties in order. Their times are
long past, so the calendar changes no answer about them.
"""

import hashlib
import json
import os

NAMES = {}  # what the names of calls say in place of these ids
_MODIFIED = 1_620_000_000


def _id(name):
    entry_id = f"00000000-0000-4000-8000-{len(NAMES) + 1:012}"
    NAMES[entry_id] = name
    return entry_id


SHOP, BLOG, OLD_RETRY, RETRY, TIMEOUT, POOL = map(
    _id, ["SHOP", "BLOG", "OLD_RETRY", "RETRY", "TIMEOUT", "POOL"]
)
DEPLOY, SQUASH, FEED = map(_id, ["DEPLOY", "SQUASH", "FEED"])
NOBODY, FLAWED, CROWDED = map(_id, ["NOBODY", "FLAWED", "CROWDED"])
# In two parts, so that scanners of this repository do not take it for real.
CREDENTIAL = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xY1z3C"
SCHEMA = {
    "version": 1,
    "limits": {"max_degree": 3},
    "edges": ["supports", "related_to"],
    "types": {
        "service": {"required": ["resource"], "membership": "none", "membership_target": True},
        "incident": {"body": ["Impact", "Cause"], "membership": "required"},
    },
}


def _entry(entry_id, title, entry_type, content, day="2021-01-04", **more):
    times = {"valid_at": f"{day}T09:00:00+00:00", "recorded_at": f"{day}T10:00:00+00:00"}
    fields = {"id": entry_id, "title": title, "type": entry_type, **times, **more}
    head = "".join(f"{name}: {json.dumps(value)}\n" for name, value in fields.items())
    return {f"{entry_id}.md": f"---\n{head}---\n\n{content}\n"}


def _numbered(number):
    return f"00000000-0000-4000-9000-{number:012}"


SOUND = {
    **_entry(SHOP, "Shop", "hub", "**What it does:** Sells books.\n**Stack:** Python.", "2021-01-01",
             resource="https://git.example/acme/shop", tags=["billing"]),
    **_entry(BLOG, "Blog", "hub", "**What it does:** Posts news.\n**Stack:** Hugo.", "2021-01-02",
             resource="/srv/blog"),
    **_entry(OLD_RETRY, "Payments retry three times", "decision",
             "**Context:** The gateway drops calls.\n**Chosen:** Retry three times.", "2021-02-01",
             part_of=[SHOP], tags=["billing", "retry"], superseded_by=RETRY, author="build-bot"),
    **_entry(RETRY, "Payments retry with backoff", "decision",
             f"**Context:** Fixed retries caused [a timeout](kb://{TIMEOUT}#caused:supports).\n"
             "**Chosen:** Retry with exponential backoff.", "2021-03-01",
             part_of=[SHOP], tags=["billing", "retry"], supersedes=OLD_RETRY, author="build-bot",
             recorded_at="2021-03-10T10:00:00+00:00"),
    **_entry(TIMEOUT, "Checkout timeout under load", "diagnostic",
             f"**Symptom:** Checkout hangs.\n**Root cause:** The [pool](kb://{POOL}#depends_on) ran dry.\n"
             "**Fix:** Fewer calls at once.", "2021-02-20", part_of=[SHOP], tags=["billing", "database"]),
    **_entry(POOL, "One connection pool for each worker", "pattern",
             "**Proof-of-concept:** `Pool(size=4)` <script>alert(1)</script>\n\n- naïve café\n- 数据库",
             "2021-01-15", part_of=[SHOP, BLOG], tags=["database"]),
    **_entry(DEPLOY, "Deploy the shop", "procedure",
             f"**When to use:** After a merge.\n**Steps:** Tag, check the [retry rule](kb://{OLD_RETRY}), push.",
             "2021-02-10", part_of=[SHOP], tags=["release"]),
    **_entry(SQUASH, "Squash on merge", "preference", "**Preference:** Squash.\n**Scope:** Every repository.",
             "2021-01-20", tags=["git"]),
    **_entry(FEED, "Offer an Atom feed", "idea",
             f"**Candidate:** A feed of new books from kb://{SHOP}.\n**Status:** Open.", "2021-04-01",
             part_of=[BLOG]),
    "notes/Office wifi.md": "# Office wifi\n\nThe router is behind the printer.\n",
}  # fmt: skip

# Something for each of doctor's checks but `high_degree`, which is the crowd's.
BROKEN = {
    **SOUND,
    "broken.md": "---\ntitle: [never closed\n---\nText.\n",
    "copy.md": SOUND[f"{SQUASH}.md"],
    **_entry(FLAWED, "Leaky", "integration", f"Token {CREDENTIAL}, see kb://{NOBODY}.", tags=["idea"]),
    **_entry(_numbered(1), "Lost successor", "idea", "Gone.", superseded_by=NOBODY),
    **_entry(_numbered(2), "Misplaced", "preference", "Tabs.", part_of=[SHOP], resource="two words"),
    **_entry(_numbered(3), "Astray", "snippet", "**Problem it solves:** None.", part_of=[NOBODY, SQUASH]),
    **_entry(_numbered(4), "Logs rotate weekly", "memo", "The server logs rotate weekly on Sunday night."),
    **_entry(_numbered(5), "Logs rotate weekly", "memo", "On Sunday night the server logs rotate weekly."),
}

# More than a reply has room for.
CROWD = _entry(CROWDED, "Crowded", "pattern", "**Proof-of-concept:** All link here.")
for _number in range(1, 56):
    _title = f"Crowd {_number:02} {'x' * 480}"
    CROWD |= _entry(_numbered(_number), _title, "snippet", f"**Problem it solves:** kb://{CROWDED} {_number}")

FIXED = {*NAMES, *map(_numbered, range(1, 56))} | {
    hashlib.sha256(text.encode()).hexdigest()[:16]
    for files in (SOUND, BROKEN, CROWD)
    for text in files.values()
}


def write(folder, files):
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        os.utime(path, (_MODIFIED, _MODIFIED))


def plant(memory, files=SOUND):
    write(memory / "entries", files)
    return memory
