"""A form that is sent twice is acted on once, and gets the same answer both times.

A browser throws away the first answer at a second click, and with it a key that is shown only once. So the answer is
kept, in the data folder that all replicas share. It is sealed with the form's random id, which only the browser keeps.
"""

import hmac
import json
import logging
import os
import secrets
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

import anyio
from joserfc import jwe
from joserfc.errors import JoseError
from joserfc.jwk import OctKey
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from inkwell.domain.errors import Conflict
from inkwell.teams.instance import Instance
from inkwell.web.browser import Visit, redirect

log = logging.getLogger(__name__)

_FOLDER = ".forms"
_ID_FIELD = "form_id"
_SHOWN_SECONDS = 600  # after which a repeat only learns that it is one
_PATIENCE_SECONDS = 60
_SWEEP_SECONDS = 3600

Handler = Callable[[Visit[Instance]], Awaitable[Response]]


def new_form_id() -> str:
    return secrets.token_urlsafe(32)


def once(handle: Handler, back: str) -> Handler:
    """A refusal leaves no receipt, so the form can be tried again. `back` is the path of the form's page."""

    async def answer(visit: Visit[Instance]) -> Response:
        form_id = visit.form.pop(_ID_FIELD, "")
        if not form_id:
            return await handle(visit)
        receipt = _Receipt(visit, form_id)
        with anyio.move_on_after(_PATIENCE_SECONDS):
            while not await run_in_threadpool(receipt.claim):
                if first := await run_in_threadpool(receipt.answer, back):
                    return first
                await anyio.sleep(0.1)
        if not receipt.is_mine:
            raise Conflict(
                "This form was sent before, and has had no answer yet. Go back to see what it did."
            )
        response = None
        try:
            response = await handle(visit)
            return response
        finally:
            await run_in_threadpool(receipt.settle, response)

    return answer


class _Receipt:
    """A file, which is empty while the first sending is under way, and again once it is old. Its methods block."""

    def __init__(self, visit: Visit[Instance], form_id: str) -> None:
        # With other values in its fields, it is another form.
        sent = json.dumps([visit.csrf_token, visit.request.url.path, sorted(visit.form.items())]).encode()
        derived = hmac.digest(form_id.encode(), sent, "sha512")
        self._visit = visit
        self._path = visit.host.settings.data_path / _FOLDER / derived[:32].hex()
        self._key = OctKey.import_key(derived[32:])
        self.is_mine = False

    def claim(self) -> bool:
        try:
            # Before the login is asked for: a change of password has ended the one that its repeat carries.
            if self._path.exists():
                return False
            self._visit.visitor()
            self._path.parent.mkdir(mode=0o700, exist_ok=True)
            self._path.touch(mode=0o600, exist_ok=False)
        except FileExistsError:
            if self._path.parent.is_dir():
                return False
        except OSError as error:  # a key must be revocable on a full disk too
            log.warning("Could not keep a form's receipt: %s", error)
        self.is_mine = True
        return True

    def settle(self, response: Response | None) -> None:
        with suppress(OSError):
            if response and response.status_code < 400:
                kept = [response.status_code, dict(response.headers), bytes(response.body).decode()]
                sealed = jwe.encrypt_compact({"alg": "dir", "enc": "A256GCM"}, json.dumps(kept), self._key)
                self._path.write_text(sealed)
                # A form is good for as long as the login whose CSRF token it carries.
                _sweep(self._path.parent, self._visit.host.settings.login_max_hours * 3600)
                return
        with suppress(OSError):
            self._path.unlink()

    def answer(self, back: str) -> Response | None:
        try:
            if time.time() - self._path.stat().st_mtime > _SHOWN_SECONDS:
                return redirect(back.format(**self._visit.request.path_params), done="before")
            opened = jwe.decrypt_compact(self._path.read_bytes(), self._key)
        except (OSError, ValueError, JoseError):  # withdrawn, or not written to its end yet
            return None
        status, headers, page = json.loads(opened.plaintext or b"")
        if page:
            self._visit.visitor()  # a key is shown only to the login that made it
        return Response(page, status, headers)


def _sweep(folder: Path, lifetime: float) -> None:
    marker = folder / "swept"
    if marker.exists() and time.time() - marker.stat().st_mtime < _SWEEP_SECONDS:
        return
    marker.touch()
    for path in folder.iterdir():
        with suppress(OSError):  # another replica may be sweeping too
            status = path.stat()
            if time.time() - status.st_mtime > lifetime:
                path.unlink()
            elif status.st_size and time.time() - status.st_mtime > _SHOWN_SECONDS:
                path.write_bytes(b"")
                os.utime(path, (status.st_atime, status.st_mtime))
