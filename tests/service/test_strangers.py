"""What somebody without a login can make the server do."""

import logging
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from anyio import to_thread

from inkwell.accounts import passwords
from tests.support.servers import ADMIN_KEY, eventually
from tests.support.service import Connector, query_of


def test_a_crowd_at_the_login_page_holds_up_no_agent_and_no_key_login(service, monkeypatch):
    _, key = service.team()
    release, crowd, arrived = threading.Event(), 45, []  # more than the threads that calls run on
    run_sync = to_thread.run_sync

    async def noting(*arguments, **options):
        arrived.append(1)
        return await run_sync(*arguments, **options)

    monkeypatch.setattr(to_thread, "run_sync", noting)
    monkeypatch.setattr(passwords, "is_right", lambda *_: not release.wait(120))
    visitor = service.visitor(headers={"X-Forwarded-For": "192.0.2.45"})
    with ThreadPoolExecutor(crowd + 1) as pool:
        try:
            tries = [pool.submit(visitor.log_in, name=f"n{number}", password="x") for number in range(crowd)]
            eventually(lambda: len(arrived) >= crowd)
            assert pool.submit(lambda: service.works(key) and service.visitor(ADMIN_KEY)).result(20)
        finally:
            release.set()
    assert {each.result().status_code for each in tries} == {401}


@pytest.mark.parametrize("path", ["/login", "/join", "/consent", "/admin/teams"])
def test_a_large_form_is_refused_unparsed(service, path):
    response = service.visitor().http.post(path, data={"name": "x" * 600_000})
    assert response.status_code == 400 and "512 KiB" in response.text


@pytest.mark.parametrize("path", ["/login", "/register", "/token", "/admin/api/teams"])
def test_a_client_that_hangs_up_mid_body_leaves_no_traceback(service, path, caplog):
    caplog.set_level(logging.DEBUG, "inkwell.usage.traffic")
    address = urlsplit(service.url)
    with socket.create_connection((address.hostname, address.port)) as connection:
        connection.sendall(
            f"POST {path} HTTP/1.1\r\nHost: {address.netloc}\r\nAuthorization: Bearer {ADMIN_KEY}\r\n"
            "Content-Type: application/x-www-form-urlencoded\r\nContent-Length: 99\r\n\r\na=".encode()
        )
    eventually(lambda: caplog.records)
    service.visitor().get("/login")  # by now the server has logged all that it will
    assert [record.exc_info for record in caplog.records if record.exc_info] == []


def test_registering_a_client_makes_no_open_redirect(service):
    refusal = Connector(service.url).authorize(code_challenge="")
    assert refusal.status_code == 400 and "location" not in refusal.headers
    assert "code_challenge" in refusal.text and "Return to client.example" in refusal.text
    listener = "http://127.0.0.1:1111/cb"
    app = Connector(service.url, redirect_uris=[listener])
    assert query_of(app.authorize(redirect_uri=listener, code_challenge=""))["error"] == "invalid_request"


def test_an_address_in_an_apps_scheme_is_shown_whole_since_it_may_lead_anywhere(service):
    uri = "x-safari-https://client.example/cb"
    page = Connector(service.url, redirect_uris=[uri]).authorize(redirect_uri=uri).headers["location"]
    text = service.visitor(ADMIN_KEY).get(page).text
    assert f"<strong>{uri}</strong>" in text and "on this computer" not in text


@pytest.mark.parametrize("path", ["/admin/nothing", "/static/%00", "/static/" + "x" * 300], ids=len)
def test_a_missing_address_is_a_page_for_a_browser_and_json_for_the_rest(service, path):
    visitor = service.visitor()
    page, data = visitor.get(path, headers={"Accept": "text/html,*/*"}), visitor.get(path)
    assert page.status_code == data.status_code == 404
    assert "<h1>Not found</h1>" in page.text and data.json()["code"] == "not_found"
