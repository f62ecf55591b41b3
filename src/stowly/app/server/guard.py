"""Who may ask, and how much they may send. Every request passes here before any route sees it."""

import asyncio
import secrets
import time
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from stowly.app.server.settings import Settings, is_loopback
from stowly.core import limits

_RESPONSE_HEADERS = {"X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin", "Cache-Control": "no-cache"}


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings, policy: str) -> None:
        self.app, self.settings = app, settings
        self.response_headers = {**_RESPONSE_HEADERS, "Content-Security-Policy": policy}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(self.response_headers)
            await send(message)

        headers, path = Headers(scope=scope), scope["path"]
        limit = limits.MAX_SCENE_UPLOAD_BYTES if _is_scene_upload(path, headers) else limits.MAX_REQUEST_BYTES
        try:
            self._admit(headers, path)
            _require_within(int(headers.get("content-length", 0)), limit)
        except HTTPException as refusal:
            response = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
            return await response(scope, receive, send_with_headers)
        return await self.app(scope, self._bounded(receive, limit), send_with_headers)

    def _admit(self, headers: Headers, path: str) -> None:
        host, token, is_api = headers.get("host", ""), self.settings.token, path.startswith("/api/")
        # Another site can point its own name at 127.0.0.1, but it cannot change the Host that the browser sends.
        if token is None and not is_loopback(_host_name(host)):
            raise HTTPException(403, "This server answers only as localhost or 127.0.0.1. Give it a token for more.")
        other_origin = headers.get("origin", f"http://{host}") not in (f"http://{host}", f"https://{host}")
        if other_origin or (is_api and headers.get("sec-fetch-site") in ("cross-site", "same-site")):
            raise HTTPException(403, "Pages of other sites may not use this server.")
        given = headers.get("authorization", "").encode("latin-1")
        if token is not None and is_api and not secrets.compare_digest(given, f"Bearer {token}".encode()):
            detail = "This server needs its token, sent as the header 'Authorization: Bearer TOKEN'."
            raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})

    def _bounded(self, receive: Receive, limit: int) -> Receive:
        """A body that declares no length, or that trickles in, is cut off too."""
        received, complete, deadline = 0, False, time.monotonic() + self.settings.upload_seconds

        async def receive_within_bounds() -> Message:
            nonlocal received, complete
            try:
                message = await asyncio.wait_for(receive(), None if complete else deadline - time.monotonic())
            except TimeoutError:
                raise HTTPException(408, f"The upload took over {self.settings.upload_seconds:g} seconds.") from None
            received += len(message.get("body", b""))
            complete = not message.get("more_body")
            _require_within(received, limit)
            return message

        return receive_within_bounds


def _is_scene_upload(path: str, headers: Headers) -> bool:
    return path.startswith("/api/scenes") and headers.get("content-type", "").startswith("multipart/")


def _host_name(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _require_within(size: int, limit: int) -> None:
    if size > limit:
        raise HTTPException(413, f"The upload is larger than this server's limit of {limit / 2**20:g} MB.")
