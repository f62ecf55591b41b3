"""Routes that pack: one call that waits for its plan, and jobs that can be watched and stopped."""

import asyncio
import json
import logging
import threading
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from typing import Annotated, Self

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field, JsonValue, model_validator

from stowly.api.pack import check, different_plans, open_source, pack, rulebook_for
from stowly.app.server.entries import Entry, statements_of
from stowly.app.server.exchange import Service, json_body, json_response, parsed, service_of
from stowly.app.server.pinning import pin_rules
from stowly.app.server.plan_routes import plan_result, verified
from stowly.app.server.work import Recent
from stowly.cargo import Plan, Problem
from stowly.core import limits
from stowly.core.documents import Document
from stowly.core.errors import InputError
from stowly.formats.problems import problem_from_document
from stowly.packing.diffusion.film import Film
from stowly.packing.objective import best_first
from stowly.packing.settings import DiffusionSettings, Settings
from stowly.rules import Rulebook

router = APIRouter(tags=["Packing"])

_FINISHED_JOBS_KEPT = 16
_MOST_CANDIDATES = 6
_LARGEST_SEED = 2**32 - 1


class JobOrder(Document):
    problem: dict[str, JsonValue] | None = Field(None, description="A problem document; its containers may be left out")
    plan: Plan | None = Field(None, description="In place of a problem: an earlier plan, whose rules are kept")
    # Objects only: where the library takes a string for a container, it may be the name of a file.
    containers: tuple[dict[str, JsonValue], ...] = Field(
        (), max_length=limits.MAX_CONTAINER_TYPES, description='Replace the problem\'s. {"preset": "40hc"} is one'
    )
    pallets: tuple[dict[str, JsonValue], ...] = Field(
        (), max_length=limits.MAX_CONTAINER_TYPES, description="The same, for the pallets to build first"
    )
    prefer: tuple[str, ...] = Field((), description="Sentences to add")
    entries: tuple[Entry, ...] = Field((), max_length=limits.MAX_RULES, description="To add, as /rules read them")
    start: Plan | None = Field(None, description="With a problem: a plan to work on from. Its rules are not kept")
    drop: tuple[int, ...] = Field((), description="The plan's rules to remove, from 1")
    pin: tuple[tuple[int, int], ...] = Field((), description="[container, box] of the plan to keep in place, from 0")
    candidates: int = Field(1, ge=1, le=_MOST_CANDIDATES)
    seconds: float | None = Field(None, gt=0, description="For all the candidates together")
    seed: int = Field(0, ge=0, le=_LARGEST_SEED)
    method: str = "auto"

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.problem is None) == (self.plan is None):
            raise ValueError("Give either a problem or a plan.")
        if self.pin and self.plan is None:
            raise ValueError("Only the boxes of a plan can be pinned.")
        if self.start and self.plan:
            raise ValueError("A plan is its own start.")
        return self


class Job:
    def __init__(self, order: JobOrder, service: Service) -> None:
        self.order, self.service = order, service
        self.stop = threading.Event()
        self.news: tuple[int, list[Plan]] = (0, [])
        self.error: str | None = None
        self.film: Film | None = None
        self.task: asyncio.Task[None] | None = None

    @property
    def done(self) -> bool:
        return self.task is not None and self.task.done()

    async def run(self, turn: AsyncExitStack) -> None:
        async with turn:
            try:
                self._publish(await self.service.solvers.run(self._solve))
            except InputError as error:
                self.error = str(error)
            except Exception:
                logging.getLogger(__name__).exception("A packing job failed")
                self.error = "Stowly failed on this job. The server's log has the cause."
            finally:
                self.stop.set()  # If the server is shutting down, the search must not outlive it.

    def _solve(self) -> list[Plan]:
        order = self.order
        source: Problem | Plan
        if order.plan is None:
            source, pins = problem_from_document(order.problem, order.containers, pallets=order.pallets), []
        else:
            pins = pin_rules(verified(order.plan), order.pin)
            source, _ = open_source(order.plan, order.containers, pallets=order.pallets)
        rulebook = rulebook_for(source, order.prefer, pins, order.drop, self.service.settings.model)
        if order.entries:
            rulebook = Rulebook(rulebook.listed_problem, [*rulebook.statements, *statements_of(order.entries)])
        start = order.start.model_copy(update={"problem": rulebook.listed_problem}) if order.start else source
        settings = Settings(
            order.method,
            order.seconds and order.seconds / order.candidates,
            seed=order.seed,
            diffusion=DiffusionSettings(on_film=self._keep_film if order.method == "diffusion" else None),
        )
        on_plan = None if order.candidates > 1 else lambda plan: self._publish([plan])
        with _allowed_time(self.service, self.stop):
            plans = different_plans(rulebook, settings, order.candidates, on_plan, self.stop, start)
        if order.start and _is_rival(order.start, plans[0]):
            return best_first([*plans, order.start], rulebook)
        return plans

    def _keep_film(self, film: Film) -> None:
        """The longest, since a batch that is short of time takes few steps."""
        if self.film is None or film.steps > self.film.steps:
            self.film = film

    def _publish(self, plans: list[Plan]) -> None:
        self.news = (self.news[0] + 1, plans)


def _is_rival(earlier: Plan, plan: Plan) -> bool:
    """Whether it is a valid answer to the same question."""
    same_rules = {json.dumps(report.rule) for report in earlier.rules} == {json.dumps(r.rule) for r in plan.rules}
    return same_rules and earlier.problem == plan.problem and not check(earlier)


def new_job_list() -> Recent[Job]:
    return Recent(_FINISHED_JOBS_KEPT, "The server no longer has this job. Pack again.", lambda job: job.done)


@router.post("/pack", openapi_extra=json_body(Problem), response_model=Plan)
async def pack_and_wait(
    request: Request,
    seconds: Annotated[float | None, Query(gt=0, description="By default it grows with the job")] = None,
    seed: Annotated[int, Query(ge=0, le=_LARGEST_SEED)] = 0,
    method: str = "auto",
) -> Response:
    """Pack a problem document, and answer with its plan. What did not fit is under `unplaced`."""
    service, stop = service_of(request), threading.Event()
    _require_allowed(seconds, service)

    def solve() -> Response:
        problem = parsed(Problem, body)
        with _allowed_time(service, stop):
            plan = pack(problem, seconds=seconds, seed=seed, method=method, model=service.settings.model, stop=stop)
        return json_response(plan.to_dict())

    async def stop_when_the_client_leaves() -> None:
        await request.receive()
        stop.set()

    async with service.solvers.turn():
        body = await request.body()
        watcher = asyncio.create_task(stop_when_the_client_leaves())
        try:
            return await service.solvers.run(solve)
        finally:
            stop.set()
            watcher.cancel()


@router.post("/jobs", openapi_extra=json_body(JobOrder), status_code=202)
async def start_job(request: Request) -> Response:
    """Start packing, and answer at once with the job's `id`."""
    service = service_of(request)
    async with AsyncExitStack() as turn:
        await turn.enter_async_context(service.solvers.turn())
        body = await request.body()
        job = Job(await service.solvers.run(lambda: parsed(JobOrder, body)), service)
        _require_allowed(job.order.seconds, service)
        job.task = asyncio.create_task(job.run(turn.pop_all()))
    return json_response({"id": request.app.state.jobs.add(job)}, 202)


@router.get("/jobs/{id}")
async def watch_job(request: Request, id: str, seen: int = 0) -> Response:
    """The job's state. It has `results`, best first, when its `version` is later than `seen`."""
    job: Job = request.app.state.jobs[id]
    # Read before the plans, so that a job is never called done ahead of its last plan.
    state = {"done": job.done, "error": job.error, "warming": not job.service.warm.is_set()}
    version, plans = job.news
    if version <= seen:
        return json_response({**state, "version": version})
    return await job.service.clerks.run(
        lambda: json_response({**state, "version": version, "results": [plan_result(plan) for plan in plans]})
    )


@router.get("/jobs/{id}/film")
async def job_film(request: Request, id: str) -> Response:
    """With the method `diffusion`: one sample's way from noise to a load. Otherwise null."""
    film: Film | None = request.app.state.jobs[id].film
    if film is None:
        return json_response(None)
    takes = [{name: values.round(4).tolist() for name, values in vars(take).items()} for take in film.takes]
    return json_response(vars(film) | {"takes": takes})


@router.post("/jobs/{id}/stop", status_code=204)
async def stop_job(request: Request, id: str) -> None:
    """End the job soon, with the best plan so far."""
    request.app.state.jobs[id].stop.set()


@contextmanager
def _allowed_time(service: Service, stop: threading.Event) -> Iterator[None]:
    """Starts once the kernels are compiled, and sets `stop` at the server's limit, whatever the job's own budget."""
    service.warm.wait()
    timer = threading.Timer(service.settings.max_seconds, stop.set)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _require_allowed(seconds: float | None, service: Service) -> None:
    if seconds is not None and not seconds <= (most := service.settings.max_seconds):
        raise InputError(f"This server searches for at most {most:g} seconds, and {seconds:g} were asked for.")
