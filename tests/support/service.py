"""A live multi-tenant server, and the people and OAuth clients that use it."""

import base64
import hashlib
import html
import itertools
import re
import secrets
from contextlib import contextmanager
from functools import cache
from urllib.parse import parse_qsl, urlsplit

import httpx
from sqlalchemy import text

from inkwell.accounts.models import Base, Person
from inkwell.accounts.passwords import hash_new_password
from inkwell.accounts.principals import of_person
from tests.support.clients import Agent, bearer
from tests.support.operations import Admin
from tests.support.servers import ADMIN_KEY, server_thread

PASSWORD = "plum kettle orbit 7"
CALLBACK = "https://client.example/callback"
_numbers = itertools.count(1)


@cache
def _password_hash():
    return hash_new_password(PASSWORD)


def unique(stem):
    return f"{stem}-{next(_numbers)}"


def http_client(url, **options):
    # Plain HTTP only, so it skips loading the certificate store, which takes longer than a test.
    return httpx.Client(base_url=url, timeout=60, verify=False, **options)


def query_of(response):
    """Of the address that it redirects to, or offers to return to."""
    target = response.headers.get("location") or html.unescape(
        re.search(r'href="([^"]*)" rel="noreferrer"', response.text)[1]
    )
    return dict(parse_qsl(urlsplit(target).query))


def shown(response, element_id):
    return html.unescape(re.search(rf'id="{element_id}">([^<]*)<', response.text)[1])


class Visitor:
    """A browser without the rendering: it keeps cookies, and sends its CSRF token with forms."""

    def __init__(self, url, **options):
        self.http = http_client(url, **options)
        self.get = self.http.get
        self.name = self.id = None

    @property
    def csrf_token(self):
        found = re.search(r'name="csrf_token" value="(\w+)"', self.get("/logout").text)
        return found[1] if found else ""

    @property
    def is_logged_in(self):
        return self.get("/admin/account").status_code == 200

    def post(self, path, /, **form):
        return self.http.post(path, data={"csrf_token": self.csrf_token, **form})

    def log_in(self, **form):
        return self.http.post("/login", data=form)

    def join(self, link, name="", password=PASSWORD):
        form = {"link": link, "name": name, "password": password, "password_again": password}
        return self.http.post("/join", data=form)


class Connector:
    """An OAuth client, step by step."""

    def __init__(self, url, **metadata):
        self.http = http_client(url)
        metadata = {"client_name": "Chat", "redirect_uris": [CALLBACK], **metadata}
        self.registration = self.http.post("/register", json=metadata).raise_for_status().json()
        self.credentials = {
            name: self.registration.get(name) or "" for name in ("client_id", "client_secret")
        }
        self.verifier = secrets.token_urlsafe(48)

    def authorize(self, **changes):
        challenge = base64.urlsafe_b64encode(hashlib.sha256(self.verifier.encode()).digest()).decode()
        query = {
            "response_type": "code",
            "client_id": self.credentials["client_id"],
            "redirect_uri": CALLBACK,
            "code_challenge": challenge.rstrip("="),
            "code_challenge_method": "S256",
            "state": "a b&c",
        }
        return self.http.get("/authorize", params=query | changes)

    def consent(self, visitor, team, role="writer", **changes):
        page = self.authorize(**changes).headers["location"]
        return visitor.post(page, team=team, role=role, decision="allow")

    def redeem(self, code, **changes):
        form = {"code": code, "code_verifier": self.verifier, "redirect_uri": CALLBACK}
        return self.http.post(
            "/token", data={"grant_type": "authorization_code", **self.credentials, **form, **changes}
        )

    def connect(self, visitor, team, role="writer", **changes):
        """The tokens."""
        return (
            self.redeem(query_of(self.consent(visitor, team, role, **changes))["code"])
            .raise_for_status()
            .json()
        )

    def refresh(self, tokens, **changes):
        form = {"grant_type": "refresh_token", "refresh_token": tokens["refresh_token"]}
        return self.http.post("/token", data={**self.credentials, **form, **changes})


class Service:
    def __init__(self, server):
        self.url, self.app, self.settings = server.url, server.app, server.settings
        self.instance = server.app.state.host
        self.admin = Admin(self.instance)
        self.api = http_client(f"{self.url}/admin/api", headers=bearer(ADMIN_KEY))
        self._probe = Agent(self.url)

    def team(self):
        """A new team's name and first key."""
        team = self.admin.create_team(unique("team"))
        return team["name"], team["api_key"]

    def visitor(self, key=None, **options):
        visitor = Visitor(self.url, **options)
        if key:
            assert visitor.log_in(api_key=key).status_code == 303
        return visitor

    def person(self, team, role, name=None):
        """Someone with PASSWORD who is logged in, at no cost in Argon2 hashes. Without a team, an operator."""
        visitor = self.visitor()
        visitor.name = name or unique(role)
        with self.instance.database.writing() as session:
            person = Person(name=visitor.name.lower(), password_hash=_password_hash(), is_operator=not team)
            session.add(person)
        visitor.id = person.id
        if team:
            self.admin.set_role(team, person.id, role)
        self.log_in(visitor)
        return visitor

    def log_in(self, person):
        with self.instance.database.reading() as session:
            who = of_person(session.get(Person, person.id))
        person.http.cookies.set("inkwell_login", self.instance.logins.start(who, "127.0.0.1"), "127.0.0.1")

    def mcp(self, token):
        """The response to a request with that bearer token."""
        return self._probe.post("tools/list", headers=bearer(token))

    def works(self, token):
        status = self.mcp(token).status_code
        assert status in (200, 401)
        return status == 200

    def actions(self, **filters):
        """The audit log as (actor, action, target), oldest first."""
        events = self.admin.list_events(**filters)["events"]
        return [(event["actor"], event["action"], event["target"]) for event in reversed(events)]

    def sql(self, statement, **values):
        """For moving a row's clock, and for seeing what is stored."""
        with self.instance.database.transaction() as connection:
            result = connection.execute(text(statement), values)
            return result.all() if result.returns_rows else None

    def stored(self):
        """Every row of admin.db, as text."""
        self.instance.usage.flush()
        return repr([self.sql(f"SELECT * FROM {table}") for table in Base.metadata.tables])


@contextmanager
def live_service(data_path, **settings):
    with server_thread(data_path, multi_tenant=True, **settings) as server:
        yield Service(server)
