"""Batches: every order of a packing list packed on its own, on all cores or on a cluster."""

import json
import os
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from stowly.api.pack import Rules, rulebook_for
from stowly.api.workers import open_workers, spread
from stowly.cargo import Plan
from stowly.core.errors import InputError
from stowly.core.files import PathLike
from stowly.formats.journal import encode, open_journal
from stowly.formats.lists.options import Columns
from stowly.formats.orders import Fittings, Order, read_orders
from stowly.formats.problems import Containers
from stowly.packing.settings import Settings
from stowly.rules import Rulebook, Statement, read_rules

if TYPE_CHECKING:
    from stowly.models import Model

_CHUNK_SECONDS = 0.4
_SECONDS_WORTH_A_PROCESS = 1.5
_OVERHEAD_SECONDS = 0.003
_SECOND_TRIES = (5, 25)
_MOST_WORK = 10.0
_STAGED_WORK = 10  # Times as much, where there is more to search for than the fewest containers.


@dataclass(frozen=True)
class OrderResult:
    """One order's line of the output: its plan document, or the cause of its refusal."""

    order: str
    line: bytes = field(repr=False)
    containers: tuple[str, ...] = ()
    left_out: int = 0
    error: str | None = None

    @classmethod
    def of(cls, document: dict[str, Any], line: bytes | None = None) -> "OrderResult":
        containers = tuple(container["name"] for container in document.get("containers", ()))
        left_out = sum(left["quantity"] for left in document.get("unplaced", ()))
        return cls(
            document["order"], encode(document) if line is None else line, containers, left_out, document.get("error")
        )

    def to_dict(self) -> dict[str, Any]:
        return json.loads(self.line)


@dataclass
class BatchSummary:
    """The counts include orders that an earlier run packed."""

    orders: int
    notes: list[str]
    done: int = 0
    resumed: int = 0
    containers: Counter[str] = field(default_factory=Counter)
    left_out: dict[str, int] = field(default_factory=dict)  # Boxes, by order.
    refused: dict[str, str] = field(default_factory=dict)  # Causes, by order.

    @property
    def complete(self) -> bool:
        return self.done == self.orders and not self.left_out and not self.refused

    def add(self, result: OrderResult) -> None:
        self.done += 1
        self.containers.update(result.containers)
        if result.left_out:
            self.left_out[result.order] = result.left_out
        if result.error:
            self.refused[result.order] = result.error


def batch(
    orders: PathLike | tuple[bytes, str],
    *,
    by: str,
    containers: Containers = (),
    pallets: Containers = (),
    out: PathLike | None = None,
    prefer: Sequence[str] | str = (),
    rules: Rules = (),
    min_support: float | None = None,
    handling: str | None = None,
    method: str = "auto",
    seconds: float | None = None,
    work: float | None = None,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    units: str | None = None,
    columns: Columns = None,
    model: "str | Model | None" = None,
    model_url: str | None = None,
    on_result: Callable[[OrderResult], None] | None = None,
    on_progress: Callable[[BatchSummary], None] | None = None,
    stop: threading.Event | None = None,
) -> BatchSummary:
    """Pack each order of a packing list. Results go to the JSON Lines file `out` and to `on_result` as they come.

    If `out` exists, the batch resumes: plans that still answer their orders are kept. A bad order is reported and the
    rest go on. A fault of the whole file or of the options raises `InputError` before anything is written.
    """
    from stowly.packing.solve import start_clock

    settings = Settings(method, seconds, work, seed, threads=1)
    if workers is not None and not 1 <= workers <= 1024:
        raise InputError(f"workers must be from 1 to 1,024, not {workers}.")
    if out is not None and os.path.splitext(out)[1].lower() not in (".jsonl", ".ndjson"):
        raise InputError(f"A batch writes one plan a line, so its output must end in .jsonl, unlike {out}.")
    read = read_orders(orders, by, containers, units, columns, min_support, handling, bool(prefer or rules), pallets)
    statements: tuple[Statement, ...] = ()
    if prefer or rules:
        whole = read.catalogue().model_copy(update={"rules": ()})
        statements = tuple(
            s
            for s in rulebook_for(whole, prefer, rules, (), model, model_url).statements
            if s.origin != "good practice"
        )
    job = _Job(read.fittings, statements, settings)
    summary, waiting = BatchSummary(len(read.orders), read.notes), {order.name: order for order in read.orders}
    known = set(waiting)

    def keep(document: dict[str, Any]) -> bool:
        name = document["order"]
        if name not in known:
            raise InputError(
                f"{out} holds the order {name!r:.60}, which is not in this list. "
                "It was left as it is: choose another --out, or delete it."
            )
        if name not in waiting or not job.is_answered(waiting[name], document):
            return False
        del waiting[name]
        summary.add(OrderResult.of(document, b""))
        summary.resumed += 1
        return True

    start_clock(settings, None)  # Refuses an unknown method, and compiles here what each worker then only loads.
    with open_journal(out, keep) if out is not None else nullcontext(None) as append:
        report = on_progress or (lambda _: None)
        report(summary)
        for results in job.run(list(waiting.values()), workers, scheduler, stop or threading.Event()):
            if append:
                append(result.line for result in results)
            for result in results:
                summary.add(result)
                if on_result:
                    on_result(result)
            report(summary)
    return summary


@dataclass(frozen=True)
class _Job:
    """What every order shares. It travels to the workers."""

    fittings: Fittings
    statements: tuple[Statement, ...]
    settings: Settings

    def run(
        self, orders: Sequence[Order], workers: int | None, scheduler: str | None, stop: threading.Event
    ) -> Iterator[list[OrderResult]]:
        if not orders:
            return
        worthwhile = 1 + int(sum(map(self._most_seconds, orders)) / _SECONDS_WORTH_A_PROCESS)
        count = min(workers or min(Settings().cores, worthwhile), len(orders))
        with open_workers(count, scheduler) as pool:
            yield from spread(self.pack_all, self._chunks(orders), pool, _killed_its_worker, stop)

    def _chunks(self, orders: Sequence[Order]) -> Iterator[list[Order]]:
        chunk: list[Order] = []
        seconds = 0.0
        for order in orders:
            chunk.append(order)
            if (seconds := seconds + self._most_seconds(order)) >= _CHUNK_SECONDS:
                yield chunk
                chunk, seconds = [], 0.0
        if chunk:
            yield chunk

    def _settings_for(self, order: Order) -> Settings:
        """By default a budget of work, so that a busy or slow machine gives the same plans."""
        if self.settings.seconds is not None or self.settings.work is not None:
            return self.settings
        staged = self.fittings.pallets or any(
            container.shrink or container.tariff for container in self.fittings.containers
        )
        work = _first_work(order.box_count) * (5 if self.statements else 1) * (_STAGED_WORK if staged else 1)
        return replace(self.settings, work=max(work, 2.0) if self.settings.method == "diffusion" else work)

    def _most_seconds(self, order: Order) -> float:
        settings = self._settings_for(order)
        return _OVERHEAD_SECONDS + (settings.seconds or settings.work or 0)

    def _rulebook(self, order: Order) -> Rulebook:
        problem = self.fittings.problem(order.lines)
        own = map(Statement, read_rules(problem.rules)) if problem.rules else ()
        return Rulebook(problem, [*own, *self.statements], strict=False)

    def pack_all(self, orders: Sequence[Order]) -> list[OrderResult]:
        return [OrderResult.of({"order": order.name, **self._pack(order)}) for order in orders]

    def _pack(self, order: Order) -> dict[str, Any]:
        try:
            return self._best_plan(self._rulebook(order), self._settings_for(order)).to_dict()
        except InputError as error:
            return {"error": str(error)}
        except Exception as error:  # A fault of ours in one order must not cost the others.
            return {"error": f"Stowly failed on this order: {error!r:.300}"}

    def _best_plan(self, rulebook: Rulebook, settings: Settings) -> Plan:
        """The default budget is small, and grows for the few orders that could still save a container."""
        from stowly.packing.objective import best_first
        from stowly.packing.search.fleets import might_need_fewer
        from stowly.packing.solve import solve, start_clock

        plan = solve(rulebook, settings, start_clock(settings, None))
        if settings is self.settings or settings.work is None:
            return plan
        for work in (times * settings.work for times in _SECOND_TRIES):
            if work > _MOST_WORK or not ((plan.unplaced and not plan.optimal) or might_need_fewer(plan, rulebook)):
                break
            longer = replace(settings, work=work)
            plan = best_first([plan, solve(rulebook, longer, start_clock(longer, None))], rulebook)[0]
        return plan

    def is_answered(self, order: Order, document: dict[str, Any]) -> bool:
        """Whether an earlier run's line is a plan for this order's present cargo, containers and rules."""
        try:
            rulebook = self._rulebook(order)
            same_rules = [report["rule"] for report in document["rules"]] == [
                s.rule.to_dict() for s in rulebook.statements
            ]
            return same_rules and document["problem"] == rulebook.problem.to_dict()
        except (InputError, KeyError, TypeError):
            return False


def _first_work(boxes: int) -> float:
    """Nominal seconds for the first try at an order."""
    return min(_MOST_WORK, 0.003 + 0.0002 * boxes + 10 * (boxes / 3000) ** 2)


def _killed_its_worker(order: Order) -> OrderResult:
    return OrderResult.of({"order": order.name, "error": "The worker died on this order, perhaps for want of memory."})
