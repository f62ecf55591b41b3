"""The routes, the page and the guard, put together as one ASGI application."""

import json
import mimetypes
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.openapi.utils import get_openapi
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from pydantic.json_schema import models_json_schema
from starlette.requests import ClientDisconnect

from stowly.app.server import pack_routes, place_routes, plan_routes, workbench_routes
from stowly.app.server.exchange import Fault, Service, json_response, refusal_of
from stowly.app.server.guard import Guard
from stowly.app.server.hand_edits import Edit
from stowly.app.server.settings import Settings
from stowly.app.server.work import Workers
from stowly.core.errors import InputError
from stowly.formats.viewer import page

_STATIC = Path(__file__).with_name("static")
_CLERKS = 4
# As index.html has it, since an inline script runs only if the policy lists its hash.
_IMPORT_MAP = json.dumps({"imports": {"viewer/": "./viewer/"}})
_POLICY = (
    f"default-src 'self'; script-src 'self' {page.script_hash(_IMPORT_MAP)}; img-src 'self' blob: data:; "
    "connect-src 'self' blob: data:; frame-ancestors 'none'; base-uri 'none'"
)
# Python takes these from the Windows registry, where scripts are often text/plain. Browsers then refuse to run them.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html", ".svg": "image/svg+xml"}
_FAULTS = {
    401: "The server has a token, and the request lacks it",
    403: "The request came from another site's page",
    408: "The upload took too long",
    413: "The upload is too large",
    422: "The input was refused; `detail` gives the cause",
    503: "The server is busy; try again after `Retry-After` seconds",
}


def create_app(settings: Settings, warm: threading.Event) -> FastAPI:
    """Packing waits until `warm` is set, so that compiling the kernels never counts against a request's time."""
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    # FastAPI's own documentation pages load their scripts from the internet.
    app = FastAPI(docs_url=None, redoc_url=None, lifespan=_remembering)
    solvers, clerks = (Workers(count, settings.queue_seconds) for count in (settings.jobs, _CLERKS))
    app.state.service = Service(settings, solvers, clerks, warm)
    faults: dict[int | str, dict[str, Any]] = {
        status: {"model": Fault, "description": meaning} for status, meaning in _FAULTS.items()
    }
    for routes in (pack_routes, plan_routes, workbench_routes, place_routes):
        app.include_router(routes.router, prefix="/api", responses=faults)
    app.add_route("/", lambda _: FileResponse(_STATIC / "index.html"), include_in_schema=False)
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.mount("/viewer", StaticFiles(directory=page.STATIC))
    for kind in (InputError, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _refusal)
    app.add_middleware(Guard, settings=settings, policy=_POLICY)
    app.openapi = cache(lambda: _describe(app))  # type: ignore[method-assign]
    return app


@asynccontextmanager
async def _remembering(app: FastAPI) -> AsyncIterator[None]:
    app.state.jobs, app.state.scenes = pack_routes.new_job_list(), place_routes.new_scene_list()
    yield
    # Forgetting the scenes deletes their uploads, which a server that ends by a signal would otherwise leave behind.
    del app.state.scenes


async def _refusal(_: Request, error: Exception) -> Response:
    answer = refusal_of(error)
    if isinstance(error, RequestValidationError):
        answer["detail"] = "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors())
    return json_response(answer, 422)


def _describe(app: FastAPI) -> dict[str, Any]:
    """OpenAPI, with the documents that routes parse for themselves."""
    summary = "Load planning and 3D object placement from plain language"
    description = get_openapi(title="Stowly", version=version("stowly"), summary=summary, routes=app.routes)
    bodies = (pack_routes.JobOrder, workbench_routes.Entries, Edit, place_routes.PlaceOrder, place_routes.Placing)
    _, schemas = models_json_schema(
        [(body, "validation") for body in bodies], ref_template="#/components/schemas/{model}"
    )
    description["components"]["schemas"] |= schemas["$defs"]
    description["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    return {**description, "security": [{}, {"token": []}]}
