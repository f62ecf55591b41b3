"""Routes that read and write files: lists and saved plans in, plans out."""

from collections.abc import Sequence
from enum import StrEnum
from functools import cache
from pathlib import PurePath
from typing import Any

from fastapi import APIRouter, Request, Response
from starlette.datastructures import UploadFile

from stowly.api.pack import check
from stowly.app.server.exchange import file_response, form_body, json_body, json_response, parsed, service_of
from stowly.app.server.pinning import pinned_boxes
from stowly.cargo import Container, Pallet, Plan
from stowly.cargo.presets import PRESETS
from stowly.cargo.problem import Handling
from stowly.core.documents import Document, parse_json
from stowly.core.errors import InputError
from stowly.core.units import FACTORS, KILOGRAMS, MILLIMETRES
from stowly.formats import wording
from stowly.formats.lists import FIELDS, read_list
from stowly.formats.lists.options import ONE_FILE_ONLY
from stowly.formats.outputs import PLAN_SUFFIXES, render_plan
from stowly.formats.problems import problem_from_document
from stowly.formats.viewer.plan_view import plan_view
from stowly.packing.solve import METHODS
from stowly.rules.functions import CallersRule
from stowly.rules.registry import RULE_TYPES
from stowly.rules.review import Review

router = APIRouter(tags=["Lists and plans"])

PlanFormat = StrEnum("PlanFormat", [suffix[1:] for suffix in PLAN_SUFFIXES])  # type: ignore[misc]

_ANY_CONTAINER = {"length": 1, "width": 1, "height": 1}
_OPEN_FORM = form_body(
    file={"type": "string", "format": "binary"},
    units={"type": "string", "description": "Of numbers that have none, such as cm,kg"},
    columns={"type": "string", "description": 'A JSON object of corrections, such as {"#4": "length"}'},
    ask_units={"type": "boolean", "description": "Ask for the units of a list that has none"},
)


@router.get("/options")
async def options(request: Request) -> Response:
    """The presets, the fields and units that a column can have, the rules' schemas, the methods and the time limit."""
    metric = {"units": {"length": "mm", "weight": "kg"}}
    return json_response(
        {
            "presets": [{"title": p.title, "container": p.container.to_dict() | metric} for p in PRESETS.values()],
            "pallets": [
                {"title": p.title, "container": p.container.to_dict()}
                for p in PRESETS.values()
                if p.container.deck is not None
            ],
            "fields": FIELDS,
            "one_file_only": ONE_FILE_ONLY,
            "units": {"length": list(MILLIMETRES), "weight": list(KILOGRAMS)},
            "factors": {unit: float(factor) for unit, factor in FACTORS.items()},
            "rules": _rule_schemas(),
            "schemas": _schemas(),
            "methods": METHODS,
            "max_seconds": service_of(request).settings.max_seconds,
        }
    )


@router.post("/open", openapi_extra=_OPEN_FORM)
async def open_file(request: Request) -> Response:
    """Read a packing list, a problem document or a saved plan, and say how it was read."""
    clerks = service_of(request).clerks
    async with clerks.turn(), request.form(max_files=1) as form:
        upload = form.get("file")
        if not isinstance(upload, UploadFile):
            raise InputError("Send the list as a file, in the form field 'file'.")
        content, name = await upload.read(), upload.filename or "list.csv"
        units, columns = str(form.get("units", "")), _corrections(str(form.get("columns") or "{}"))
        needed = ("length", "weight") if form.get("ask_units") == "true" else ()
        return await clerks.run(lambda: json_response(_opened(content, name, units or None, columns, needed)))


@router.post("/plans/{format}", openapi_extra=json_body(Plan), response_class=Response)
async def write_plan(request: Request, format: PlanFormat) -> Response:
    """Check a plan, and answer with it as a file."""
    clerks = service_of(request).clerks
    async with clerks.turn():
        body = await request.body()
        content = await clerks.run(lambda: render_plan(verified(parsed(Plan, body)), f".{format}"))
    return file_response(content, "plan", format)


def verified(plan: Plan) -> Plan:
    """A plan from outside may have been edited. It must still be valid, and its rules are judged afresh."""
    if faults := check(plan):
        raise InputError(f"This plan is not valid. {wording.listed(faults, 3)}")
    return plan.model_copy(update={"rules": Review(plan).reports()})


def plan_result(plan: Plan) -> dict[str, Any]:
    """A plan, with what the page needs in order to show it."""
    return {"plan": plan.to_dict(), "view": plan_view(plan), "pinned": list(pinned_boxes(plan))}


@cache
def _schemas() -> dict[str, Any]:
    kinds: dict[str, type[Document]] = {"containers": Container, "pallets": Pallet, "handling": Handling}
    return {name: kind.model_json_schema() for name, kind in kinds.items()}


@cache
def _rule_schemas() -> dict[str, Any]:
    return {name: kind.model_json_schema() for name, kind in RULE_TYPES.items() if not issubclass(kind, CallersRule)}


def _corrections(text: str) -> dict[str, str]:
    columns = parse_json(text, "The field 'columns'")
    if not isinstance(columns, dict) or not all(isinstance(field, str) for field in columns.values()):
        raise InputError('The field \'columns\' must be a JSON object of words, such as {"#4": "length"}.')
    return columns


def _opened(
    content: bytes, name: str, units: str | None, columns: dict[str, str], needed: Sequence[str]
) -> dict[str, Any]:
    if PurePath(name).suffix.lower() != ".json":
        reading = read_list(content, name, units, columns, needed)
        items = [item.to_dict() for item in reading.items]
        problem = {"units": reading.units and reading.units.to_dict(), "items": items, "rules": reading.rules}
        how: dict[str, Any] = {"notes": reading.notes, "columns": [vars(column) for column in reading.columns]}
        how["written_in"] = {kind: sorted(units) for kind, units in reading.written_in.items()}
        return {"problem": problem, **how}
    document = parse_json(content, name)
    if not isinstance(document, dict):
        raise InputError(f"{name} holds neither a plan nor a problem.")
    if "problem" in document:
        return {"result": plan_result(verified(Plan.from_dict(document)))}
    if document.get("containers") or document.get("pallets"):
        return {"problem": problem_from_document(document, units=units).to_dict()}
    return {"problem": problem_from_document(document, [_ANY_CONTAINER], units).to_dict() | {"containers": []}}
