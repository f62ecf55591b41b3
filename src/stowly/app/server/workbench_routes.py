"""Routes for working on a load between packs: reading rules, and moving boxes by hand."""

from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import Field

from stowly.app.server.entries import Entry, reviewed
from stowly.app.server.exchange import json_body, json_response, parsed, service_of
from stowly.app.server.hand_edits import Edit, edited, plan_faults
from stowly.app.server.plan_routes import plan_result
from stowly.cargo import Plan, Problem
from stowly.core import limits
from stowly.core.documents import Document

router = APIRouter(tags=["Rules and moves"])


class Entries(Document):
    problem: Problem
    entries: tuple[Entry, ...] = Field(max_length=limits.MAX_RULES)
    plan: Plan | None = Field(None, description='What a sentence such as "steps 1 to 5 are loaded" speaks of')


@router.post("/rules", openapi_extra=json_body(Entries))
async def review_rules(request: Request) -> Response:
    """Read preferences without packing. Each of `entries` comes back with `rules` and `readings`, or a `detail`."""
    service = service_of(request)

    def review() -> dict[str, Any]:
        asked = parsed(Entries, body)
        return {"entries": reviewed(asked.entries, asked.problem, asked.plan, service.settings.model)}

    async with service.clerks.turn():
        body = await request.body()
        return await service.clerks.run(lambda: json_response(review()))


@router.post("/edit", openapi_extra=json_body(Edit))
async def edit_plan(request: Request) -> Response:
    """Move, take out or pin boxes. The answer has the new `plan` and its `faults`."""
    clerks = service_of(request).clerks

    def edit() -> dict[str, Any]:
        plan, added, held = edited(parsed(Edit, body))
        return {**plan_result(plan), "faults": plan_faults(plan), "added": added, "held": held}

    async with clerks.turn():
        body = await request.body()
        return await clerks.run(lambda: json_response(edit()))
