"""Who may use each route and tool of a multi-tenant server. A route without a row here fails the suite.

`{team}`, `{key}`, `{person}`, `{invitation}`, `{grant}`, `{entry_id}` and the other attributes of `Targets` in
test_access_matrix.py are filled in, in paths, queries and bodies alike.
"""

from dataclasses import dataclass, field

from inkwell.web.dashboard.page import VIEW_PATHS

# By browser login. The colleague is a second writer. The subscriber owns a team that this one is shared with, and the
# outsider one that it is not. "revoked" logged in with a key that was then revoked, and "personal key login" with the
# personal key of someone who is an owner and an operator.
OPERATOR = {"operator"}
OWNERS = OPERATOR | {"owner"}
WRITERS = OWNERS | {"writer", "colleague", "personal key login"}
MEMBERS = WRITERS | {"reader"}
LOGGED_IN = MEMBERS | {"outsider", "subscriber"}
ACCOUNTS = LOGGED_IN - {"personal key login"}
# By bearer token.
ADMIN_KEY = {"admin key"}
WRITER_KEY = {"writer key", "personal key"}
TEAM_KEYS = WRITER_KEY | {"reader key"}
OAUTH_TOKEN = {"oauth token"}
OTHER_TEAMS_KEYS = {"outsider key", "subscriber key"}
EVERYONE = (
    LOGGED_IN
    | ADMIN_KEY
    | TEAM_KEYS
    | OAUTH_TOKEN
    | OTHER_TEAMS_KEYS
    | {"anonymous", "revoked", "revoked key"}
)

# For the dashboard's routes, asked with ?team={team}.
MAY_READ = MEMBERS | TEAM_KEYS | ADMIN_KEY
MAY_WRITE = WRITERS | WRITER_KEY | ADMIN_KEY


@dataclass(frozen=True)
class Rule:
    allowed: set[str]
    form: dict | None = None
    json: dict | None = None
    query: dict = field(default_factory=dict)
    url: str = ""  # where the registered path will not do as it is
    status: int | None = None  # what the allowed get, where that is not success


_SCHEMA = '{{"types": {{"idea": {{}}}}}}'
_TEAM, _API = "/admin/teams/{team}", "/admin/api/teams/{team}"
_AGENTS = TEAM_KEYS | OAUTH_TOKEN | OTHER_TEAMS_KEYS
_PING = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}

ROUTES = {
    "* /mcp": Rule(_AGENTS, json=_PING),
    "* /mcp/": Rule(_AGENTS, json=_PING),
    "* /static": Rule(EVERYONE, url="/static/inkwell.css"),
    # Getting in
    "GET /login": Rule(EVERYONE),
    "POST /login": Rule(EVERYONE, form={"api_key": "{revoked_key}"}, status=401),
    "GET /logout": Rule(LOGGED_IN),
    "POST /logout": Rule(LOGGED_IN),
    "GET /join": Rule(EVERYONE),
    "POST /join": Rule(EVERYONE, form={"link": "{link}"}),
    # This server has no identity provider; see test_sign_on.py.
    "GET /login/sso": Rule(EVERYONE, status=404),
    "GET /login/sso/callback": Rule(EVERYONE, status=404),
    "POST /login/sso/join": Rule(EVERYONE, form={"link": "{link}"}, status=404),
    "POST /login/sso/link": Rule(LOGGED_IN, status=404),
    # OAuth
    "GET /.well-known/oauth-authorization-server": Rule(EVERYONE),
    "GET /.well-known/oauth-protected-resource": Rule(EVERYONE),
    "GET /.well-known/oauth-protected-resource/mcp": Rule(EVERYONE),
    "POST /register": Rule(EVERYONE, json={"redirect_uris": ["https://client.example/callback"]}),
    "GET /authorize": Rule(EVERYONE, status=400),
    "POST /token": Rule(EVERYONE, form={"grant_type": "refresh_token"}, status=401),
    "POST /revoke": Rule(EVERYONE, form={"token": "x"}, status=401),
    "GET /consent": Rule(LOGGED_IN, url="{consent}"),
    "POST /consent": Rule(
        MEMBERS & ACCOUNTS, url="{consent}", form={"team": "{team}", "role": "reader", "decision": "allow"}
    ),
    # The console
    "GET /admin": Rule(LOGGED_IN),
    "GET /admin/account": Rule(LOGGED_IN),
    "POST /admin/account": Rule(LOGGED_IN, form={"password": "a", "password_again": "b"}, status=400),
    "POST /admin/account/export": Rule(ACCOUNTS),
    "GET /admin/connect": Rule(LOGGED_IN),
    "POST /admin/connect": Rule(
        MEMBERS & ACCOUNTS - OPERATOR, form={"for_team": "{team}", "name": "{new_name}"}
    ),
    "POST /admin/connect/{key}/revoke": Rule({"writer"}, url="/admin/connect/{writers_own_key}/revoke"),
    "GET /admin/instance": Rule(OPERATOR),
    "GET /admin/audit": Rule(OPERATOR),
    "GET /admin/audit.csv": Rule(OPERATOR),
    "GET /admin/people": Rule(OPERATOR),
    "POST /admin/people/invite": Rule(OPERATOR, form={"name": "{new_name}"}),
    "POST /admin/people/{invitation}/cancel": Rule(
        OPERATOR, url="/admin/people/{operator_invitation}/cancel"
    ),
    "POST /admin/people/{person}/operator": Rule(OPERATOR, form={"is_operator": "true"}),
    "POST /admin/people/{person}/reset": Rule(OPERATOR),
    "POST /admin/people/{person}/remove": Rule(OPERATOR),
    "POST /admin/people/add": Rule(OPERATOR, form={"name": "{new_name}"}),
    "GET /admin/people/{person}": Rule(OPERATOR),
    "POST /admin/people/{person}/quota": Rule(OPERATOR, form={"max_entries": "5"}),
    "POST /admin/people/{person}/export": Rule(OPERATOR),
    "GET /admin/former-people": Rule(OPERATOR),
    "POST /admin/former-people/{person}/export": Rule(OPERATOR, url="/admin/former-people/{leaver}/export"),
    "POST /admin/former-people/{person}/erase": Rule(
        OPERATOR, url="/admin/former-people/{leaver}/erase", form={"confirm": "{leaver}"}
    ),
    "POST /admin/teams": Rule(OPERATOR, form={"name": "{new_name}"}),
    f"GET {_TEAM}": Rule(MEMBERS),
    f"POST {_TEAM}/suspend": Rule(OPERATOR),
    f"POST {_TEAM}/resume": Rule(OPERATOR),
    f"POST {_TEAM}/revoke": Rule(OPERATOR),
    f"POST {_TEAM}/quota": Rule(OPERATOR, form={"max_entries": "5"}),
    f"POST {_TEAM}/delete": Rule(OPERATOR, form={"confirm": "{team}"}),
    f"POST {_TEAM}/export": Rule(OWNERS),
    f"GET {_TEAM}/audit": Rule(OWNERS),
    f"GET {_TEAM}/audit.csv": Rule(OWNERS),
    f"GET {_TEAM}/keys": Rule(OWNERS),
    f"POST {_TEAM}/keys": Rule(OWNERS, form={"name": "{new_name}"}),
    f"POST {_TEAM}/keys/{{key}}/rotate": Rule(OWNERS),
    f"POST {_TEAM}/keys/{{key}}/revoke": Rule(OWNERS),
    f"GET {_TEAM}/members": Rule(OWNERS),
    f"POST {_TEAM}/members/invite": Rule(OWNERS, form={"name": "{new_name}"}),
    f"POST {_TEAM}/members/add": Rule(OPERATOR, form={"person": "{stranger}", "role": "reader"}),
    f"POST {_TEAM}/members/{{invitation}}/cancel": Rule(OWNERS),
    f"POST {_TEAM}/members/{{person}}/role": Rule(OWNERS, form={"role": "writer"}),
    f"POST {_TEAM}/members/{{person}}/reset": Rule(OPERATOR),
    f"POST {_TEAM}/members/{{person}}/remove": Rule(OWNERS),
    f"GET {_TEAM}/grants": Rule(MEMBERS),
    f"POST {_TEAM}/grants/{{grant}}/revoke": Rule(OWNERS),
    f"GET {_TEAM}/sharing": Rule(MEMBERS),
    f"POST {_TEAM}/sharing/add": Rule(OWNERS, form={"other": "{other}"}),
    f"POST {_TEAM}/sharing/remove": Rule(OWNERS, form={"other": "{reading_team}"}),
    f"POST {_TEAM}/sharing/leave": Rule(OWNERS, form={"other": "{shared_team}"}),
    f"GET {_TEAM}/sync": Rule(OWNERS),
    f"POST {_TEAM}/sync/now": Rule(OWNERS, status=409),
    f"GET {_TEAM}/schema": Rule(OWNERS),
    f"POST {_TEAM}/schema/save": Rule(OWNERS, form={"schema": _SCHEMA}),
    f"POST {_TEAM}/schema/reset": Rule(OWNERS),
    # The admin API
    "GET /admin/api/instance": Rule(ADMIN_KEY),
    "GET /admin/api/audit": Rule(ADMIN_KEY),
    "GET /admin/api/audit.csv": Rule(ADMIN_KEY),
    "GET /admin/api/people": Rule(ADMIN_KEY),
    "POST /admin/api/people": Rule(ADMIN_KEY, json={"name": "{new_name}"}),
    "PATCH /admin/api/people/{person}": Rule(ADMIN_KEY, json={"is_operator": True}),
    "DELETE /admin/api/people/{person}": Rule(ADMIN_KEY),
    "POST /admin/api/people/{person}/reset": Rule(ADMIN_KEY),
    "GET /admin/api/people/{person}": Rule(ADMIN_KEY),
    "PATCH /admin/api/people/{person}/quota": Rule(ADMIN_KEY, json={"max_entries": 5}),
    "GET /admin/api/people/{person}/export": Rule(ADMIN_KEY),
    "GET /admin/api/former-people": Rule(ADMIN_KEY),
    "DELETE /admin/api/former-people/{person}": Rule(
        ADMIN_KEY, url="/admin/api/former-people/{leaver}", query={"confirm": "{leaver}"}
    ),
    "POST /admin/api/invitations": Rule(ADMIN_KEY, json={"name": "{new_name}"}),
    "DELETE /admin/api/invitations/{invitation}": Rule(
        ADMIN_KEY, url="/admin/api/invitations/{operator_invitation}"
    ),
    "GET /admin/api/teams": Rule(ADMIN_KEY),
    "POST /admin/api/teams": Rule(ADMIN_KEY, json={"name": "{new_name}"}),
    f"GET {_API}": Rule(ADMIN_KEY),
    f"DELETE {_API}": Rule(ADMIN_KEY, query={"confirm": "{team}"}),
    f"POST {_API}/suspend": Rule(ADMIN_KEY),
    f"POST {_API}/resume": Rule(ADMIN_KEY),
    f"POST {_API}/revoke": Rule(ADMIN_KEY),
    f"PATCH {_API}/quota": Rule(ADMIN_KEY, json={"max_entries": 5}),
    f"GET {_API}/export": Rule(ADMIN_KEY),
    f"GET {_API}/sync": Rule(ADMIN_KEY),
    f"POST {_API}/sync": Rule(ADMIN_KEY, status=409),
    f"GET {_API}/schema": Rule(ADMIN_KEY),
    f"PUT {_API}/schema": Rule(ADMIN_KEY, json={"schema": _SCHEMA}),
    f"DELETE {_API}/schema": Rule(ADMIN_KEY),
    f"GET {_API}/keys": Rule(ADMIN_KEY),
    f"POST {_API}/keys": Rule(ADMIN_KEY, json={"name": "{new_name}"}),
    f"POST {_API}/keys/{{key}}/rotate": Rule(ADMIN_KEY),
    f"POST {_API}/keys/{{key}}/revoke": Rule(ADMIN_KEY),
    f"GET {_API}/members": Rule(ADMIN_KEY),
    f"PUT {_API}/members/{{person}}": Rule(ADMIN_KEY, json={"role": "writer"}),
    f"DELETE {_API}/members/{{person}}": Rule(ADMIN_KEY),
    f"POST {_API}/invitations": Rule(ADMIN_KEY, json={"name": "{new_name}"}),
    f"DELETE {_API}/invitations/{{invitation}}": Rule(ADMIN_KEY),
    f"GET {_API}/readers": Rule(ADMIN_KEY),
    f"PUT {_API}/readers/{{other}}": Rule(ADMIN_KEY),
    f"DELETE {_API}/readers/{{other}}": Rule(ADMIN_KEY, url=f"{_API}/readers/{{reading_team}}"),
    f"GET {_API}/grants": Rule(ADMIN_KEY),
    f"POST {_API}/grants/{{grant}}/revoke": Rule(ADMIN_KEY),
}

_ENTRY, _ENTRY_URL = "/api/entries/{id}", "/api/entries/{entry_id}"
_NOTE = {"title": "{new_name}", "content": "Noted.", "entry_type": "idea", "force": True}


def _memory(allowed, query=None, **parts):
    return Rule(allowed, query={"team": "{team}", **(query or {})}, **parts)


ROUTES |= {
    "GET /healthz": Rule(EVERYONE),
    "GET /readyz": Rule(EVERYONE),
    "GET /metrics": Rule(ADMIN_KEY),
    # The dashboard
    **{f"GET {path}": _memory(MAY_READ, url=path.replace("{id}", "{entry_id}")) for path in VIEW_PATHS},
    "GET /api/session": _memory(MAY_READ),
    "GET /api/connect": _memory(MAY_READ),
    "GET /api/example": _memory(MAY_READ),
    "POST /api/example": _memory(MAY_WRITE, json={}, status=409),
    "DELETE /api/example": _memory(MAY_WRITE),
    "GET /api/openapi.json": _memory(MAY_READ),
    "GET /api/entries": _memory(MAY_READ),
    "POST /api/entries": _memory(MAY_WRITE, json=_NOTE),
    "POST /api/drafts": _memory(MAY_WRITE, json={**_NOTE, "draft_id": "{new_name}"}),
    f"GET {_ENTRY}": _memory(MAY_READ, url=_ENTRY_URL),
    f"PATCH {_ENTRY}": _memory(MAY_WRITE, url=_ENTRY_URL, json={"content": "Amended."}),
    f"DELETE {_ENTRY}": _memory(MAY_WRITE, url=_ENTRY_URL),
    f"GET {_ENTRY}/rendered": _memory(MAY_READ, url=f"{_ENTRY_URL}/rendered"),
    f"GET {_ENTRY}/history": _memory(MAY_READ, url=f"{_ENTRY_URL}/history"),
    f"POST {_ENTRY}/undo": _memory(MAY_WRITE, url="/api/entries/{forgotten_id}/undo"),
    f"POST {_ENTRY}/resolve": _memory(
        MAY_WRITE, url=f"{_ENTRY_URL}/resolve", json={"verdict": "still_holds"}
    ),
    f"POST {_ENTRY}/reinstate": _memory(MAY_WRITE, url="/api/entries/{superseded_id}/reinstate"),
    f"POST {_ENTRY}/retarget": _memory(MAY_WRITE, url="/api/entries/{outdated_linker_id}/retarget"),
    "GET /api/search": _memory(MAY_READ, {"q": "walrus"}),
    "GET /api/tags/matching": _memory(MAY_READ),
    "GET /api/titles": _memory(MAY_READ, {"q": "walrus"}),
    "POST /api/preview": _memory(MAY_READ, json=_NOTE),
    **{
        f"GET /api/{name}": _memory(MAY_READ)
        for name in ("tags", "hubs", "graph", "schema", "doctor", "findings", "forgotten", "analytics")
    },
    "GET /api/changes": _memory(MAY_READ),
    f"GET {_ENTRY}/links": _memory(MAY_READ, url=f"{_ENTRY_URL}/links"),
    "POST /api/analytics/dismiss": _memory(MAY_WRITE, json={"query": "walrus"}),
    "GET /api/agenda": _memory(MAY_READ),
    "GET /api/activity": _memory(MAY_READ),
}

# Tool: whether it writes, and its arguments.
TOOLS = {
    "search": (False, {"query": "WALRUS"}),  # in capitals, as `unmatched` repeats it
    "recall": (False, {"entry_id": "{entry_id}"}),
    "list": (False, {}),
    "tags": (False, {}),
    "doctor": (False, {}),
    "remember": (True, {"entry_id": "{entry_id}", "title": "Changed", "content": "Changed."}),
    "resolve": (True, {"entry_id": "{entry_id}", "verdict": "still_holds"}),
    "forget": (True, {"entry_id": "{entry_id}", "purge": True}),
    "rebuild": (True, {}),
}
