"""Serves the console's pages and forms."""

import re
from functools import partial
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.responses import Response
from starlette.routing import Route

from inkwell.domain.clients import setups
from inkwell.domain.errors import InkwellError, InvalidArgument
from inkwell.domain.request import Arguments
from inkwell.operations.admin import audit, teams
from inkwell.operations.admin.expected import Outdated
from inkwell.operations.declaration import AnyOperation, Download
from inkwell.operations.dispatcher import Dispatcher
from inkwell.teams.instance import Instance
from inkwell.web.admin import wording
from inkwell.web.admin.api import arguments_of, attachment
from inkwell.web.admin.receipts import Handler, new_form_id, once
from inkwell.web.admin.screens import ACCOUNT, ACTIONS, AUDIT, MEMBERS, PAGES, TEAM_AUDIT, TEAMS, Action, Page
from inkwell.web.browser import Visit, blocking, page_route, redirect
from inkwell.web.join import new_password
from inkwell.web.login import start_login

_AUDIT_FILTERS = ("team", "actor", "action", "target", "since", "until")
# The address names a notice and never carries one, so no link can put words on these pages.
_NOTICES = {action.name: action.notice for action in ACTIONS} | {
    "password": "The password is changed, and your other logins, personal keys, connections and links have ended.",
    "before": "That form was sent before, so nothing was repeated.",
}
_ONLY_WHILE = {action.name: action.leaves_team for action in ACTIONS if action.leaves_team}


def console_routes(dispatcher: Dispatcher[Instance]) -> list[Route]:
    route = partial(page_route, dispatcher)
    return [
        *(route("GET", page.path, partial(_show, page)) for page in PAGES),
        *(route("POST", action.path, _handler(action), back=action.page.path) for action in ACTIONS),
        *(route("GET", f"{page.path}.csv", _download_audit) for page in (AUDIT, TEAM_AUDIT)),
        route("POST", ACCOUNT.path, once(_change_password, ACCOUNT.path)),
    ]


def _handler(action: Action) -> Handler:
    act = partial(_act, action)
    return act if action.operation.result is Download else once(act, action.page.path)


async def _run(visit: Visit[Instance], operation: AnyOperation, given: Arguments, path: Arguments) -> Any:
    visitor = visit.known or await run_in_threadpool(visit.visitor)
    return await visit.dispatcher.call(operation, visitor.who, arguments_of(operation, path, given))


async def _render(visit: Visit[Instance], template: str, team: str | None, **context: Any) -> Response:
    shown = await _run(visit, teams.show_team, {}, {"team": team}) if team else None
    host = visit.host
    context |= {"mcp_url": host.mcp_url, "oauth": host.offers_oauth, "defaults": host.fair_use.defaults}
    context["personal_defaults"] = host.fair_use.personal_defaults
    context["sent_to"] = visit.request.url.path
    context |= {"new_form_id": new_form_id, "difference": wording.difference}
    context["around_entry"] = wording.around_entry
    done = visit.request.query_params.get("done", "")
    is_past = shown and _ONLY_WHILE.get(done, shown["status"]) != shown["status"]
    context["notice"] = "" if is_past else _NOTICES.get(done, "")
    return await run_in_threadpool(visit.show, f"console/{template}.html", team=shown, **context)


async def _show(page: Page, visit: Visit[Instance], error: InkwellError | None = None) -> Response:
    await run_in_threadpool(visit.visitor)
    path = {name: value for name, value in visit.request.path_params.items() if f"{{{name}}}" in page.path}
    team = path.get("team")
    if page.shows is audit.list_events:
        context = await _filtered_events(visit, path)
    else:
        context = await _run(visit, page.shows, {}, path) if page.shows else {}
    context.pop("team", None)  # only its name, where the frame wants all of it
    address = page.path.format(**path) if visit.request.method == "POST" else ""
    context = {"error": error, "outdated": isinstance(error, Outdated), "address": address} | context
    return await _render(visit, page.template, team, tab=page.template, **context)


async def _filtered_events(visit: Visit[Instance], path: Arguments) -> dict[str, Any]:
    query = visit.request.query_params
    filters = {
        name: text for name in _AUDIT_FILTERS if name not in path and (text := query.get(name, "").strip())
    }
    try:
        found = await _run(visit, audit.list_events, filters | {"cursor": query.get("cursor", "")}, path)
    except InvalidArgument as error:
        found = await _run(visit, audit.list_events, {}, path) | {"error": error}
    return {**found, "filters": filters, "paged": bool(query.get("cursor"))}


async def _act(action: Action, visit: Visit[Instance]) -> Response:
    who, path = (await run_in_threadpool(visit.visitor)).who, visit.request.path_params
    try:
        result = await _run(visit, action.operation, _arguments(action, visit.form), path)
    except InkwellError as error:
        error.message = wording.for_people(error.message)
        return await _show(action.page, visit, error)
    if isinstance(result, Download):
        return attachment(result)
    if not action.reveals:
        # Someone who has changed their own role may have lost the page they were on.
        on_themselves = action.page is MEMBERS and path.get("person", "") == who.person_id
        page = TEAMS if on_themselves else action.then or action.page
        return redirect(page.path.format(**path), done=action.name)
    team = path.get("team") or (result["name"] if action.page is TEAMS else None)
    recipes = setups(visit.host.mcp_url, result.get("api_key", ""))
    context = {"made": result, "setups": recipes, "address": action.page.path.format(**path)}
    return await _render(visit, action.reveals, team, tab=action.page.template, **context)


def _arguments(action: Action, form: dict[str, str]) -> dict[str, str]:
    given = {name: text for name, text in form.items() if text.strip() or not action.skips_blanks}
    unit, disk = given.pop("disk_unit", ""), re.sub(r",(?=\d{3}\b)", "", given.get("max_bytes", "").strip())
    if unit and disk[-1:].isdigit():  # a unit that was typed goes before the chosen one
        given["max_bytes"] = f"{disk} {unit}"
    return given


async def _download_audit(visit: Visit[Instance]) -> Response:
    return attachment(
        await _run(visit, audit.export_events, visit.request.query_params, visit.request.path_params)
    )


async def _change_password(visit: Visit[Instance]) -> Response:
    who, current = (await run_in_threadpool(visit.visitor)).who, visit.form.get("current", "")

    def change(visit: Visit[Instance]) -> Response:
        changed = visit.host.logins.change_password(who, current, new_password(visit), visit.address)
        return start_login(visit, changed, f"{ACCOUNT.path}?done=password")

    try:
        return await blocking(change, lambda _: True)(visit)
    except InkwellError as error:
        return await _show(ACCOUNT, visit, error)
