"""What the routes share: the server's workers, and reading and writing bodies."""

import json
import threading
from dataclasses import asdict, dataclass
from typing import Any, TypeVar

from fastapi import Request, Response
from pydantic import BaseModel

from stowly.app.server.settings import Settings
from stowly.app.server.work import Workers
from stowly.core.documents import Document, parse_json
from stowly.core.errors import UnsureError
from stowly.formats.lists import ListError

D = TypeVar("D", bound=Document)

MEDIA_TYPES = {
    "json": "application/json",
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "glb": "model/gltf-binary",
    "png": "image/png",
    "html": "text/html; charset=utf-8",
}


@dataclass(frozen=True)
class Service:
    settings: Settings
    solvers: Workers
    """Packing and placing."""
    clerks: Workers
    """Reading and writing files, which must not wait behind a long search."""
    warm: threading.Event
    """Set once the kernels are compiled."""


class Fault(BaseModel):
    detail: str


def parsed(kind: type[D], body: bytes) -> D:
    """Routes read their own bodies, on a worker: a large one would stall the page, and faults get Stowly's wording."""
    return kind.from_dict(parse_json(body, "The request"))


def refusal_of(error: Exception) -> dict[str, Any]:
    """Its cause, and the answers that would settle it."""
    answer: dict[str, Any] = {"detail": str(error)}
    if isinstance(error, ListError):
        answer |= {"columns": [vars(column) for column in error.columns], "choices": error.choices}
        answer["question"] = error.question and asdict(error.question)
    elif isinstance(error, UnsureError):
        answer |= {"sentence": error.sentence, "choices": [asdict(choice) for choice in error.choices]}
    return answer


def json_body(kind: type[BaseModel]) -> dict[str, Any]:
    """The OpenAPI description of a body that a route reads itself."""
    return _request_body("application/json", {"$ref": f"#/components/schemas/{kind.__name__}"})


def form_body(**fields: dict[str, Any]) -> dict[str, Any]:
    """The same for a form. Its first field is required."""
    return _request_body(
        "multipart/form-data", {"type": "object", "properties": fields, "required": [next(iter(fields))]}
    )


def _request_body(media_type: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"requestBody": {"required": True, "content": {media_type: {"schema": schema}}}}


def json_response(content: Any, status: int = 200) -> Response:
    return Response(json.dumps(content, separators=(",", ":")), status, media_type=MEDIA_TYPES["json"])


def file_response(content: bytes, stem: str, extension: str) -> Response:
    disposition = f'attachment; filename="{stem}.{extension}"'
    return Response(content, media_type=MEDIA_TYPES[extension], headers={"Content-Disposition": disposition})


def service_of(request: Request) -> Service:
    return request.app.state.service
