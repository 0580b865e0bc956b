"""Where this release deliberately answers otherwise than the recorded one.

Copy the call and the field from the failure. `*` stands for any text, and a field covers all below it:

    ("tools: search query=retry*", "json.results.*.score", "Titles weigh more."),

An added field needs no row.
"""

# (call, field, reason)
DELIBERATE = [
    (
        "tools: resources/read *",
        "error.code",
        "A missing resource is -32002 in the revision that this client speaks.",
    ),
    (
        "tools: remember * tags=[] resource= *",
        "json.warnings",
        "A warning names each value that was cleared.",
    ),
    ("rest: * PATCH /api/entries/FEED part_of=[] *", "json.warnings", "The same."),
    ("single-key: *login* PATCH /api/entries/*", "json.error", "One CSRF check, with the teams' wording."),
    ("single-*: *GET /metrics", "json.error", "It names the metrics key too."),
    (
        "cli-usage: connect *laude-*ode *",
        "json.text",
        "For all of a user's projects, not only the current one.",
    ),
    ("cli-admin: restore junk.tar.gz", "json.error", "The cause in brackets is tarfile's, no longer gzip's."),
    ("cli-usage: connect vscode *", "json.where", "For all of a user's projects, not only the current one."),
    ("cli-usage: connect chatgpt *", "json.where", "It needs developer mode."),
]
