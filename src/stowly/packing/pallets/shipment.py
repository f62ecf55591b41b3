"""One plan for both stages, with pallets of the height that suits the containers."""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from decimal import ROUND_DOWN, Context, Decimal
from itertools import product

from stowly.cargo import LoadedContainer, Plan, Problem, Unplaced
from stowly.cargo.handling import crew_for
from stowly.cargo.load import Load, loads_in, loads_of, pallet_items
from stowly.cargo.pallets import as_item
from stowly.core.errors import InputError
from stowly.packing.filling import filled_plan
from stowly.packing.objective import standing_of
from stowly.packing.pallets.building import Builder, Built
from stowly.packing.pallets.part_pallets import may_be_overweight, with_part_pallet
from stowly.packing.publish import loaded_container, total_cost
from stowly.packing.search.clock import Clock
from stowly.packing.settings import Settings
from stowly.rules import Rulebook
from stowly.rules.review import Review
from stowly.rules.stages import Stages
from stowly.rules.terms import Within

_TRIALS = 0.5  # Of the time, for a quick plan at each height, and on each type of pallet.
_BUILDING = 0.55  # Of a plan's time, if the pallets then go into containers.
_WHOLE_PALLETS = 0.5  # Of the time for loading, if a part pallet may follow.
_PUBLISH_SECONDS = 0.01, 1e-4  # Kept back to verify and write the plan: for any plan, and for each box.
_LOWEST_TIER = Decimal("0.4")  # Of the load height that a pallet allows.
_LABEL_CHARACTERS = 60
_ROUGHLY = Context(prec=4, rounding=ROUND_DOWN)


def palletised_plan(
    rulebook: Rulebook, settings: Settings, clock: Clock, on_plan: Callable[[Plan], None] | None, start: Plan | None
) -> Plan:
    """The pallets of `start` are kept if they still answer the problem."""
    ceilings = list(dict.fromkeys(_ceilings(rulebook)))
    shipment = _Shipment(Stages(rulebook), settings, ceilings[0], on_plan)
    clock = clock.within(max(0.0, clock.left - _PUBLISH_SECONDS[0] - _PUBLISH_SECONDS[1] * rulebook.problem.box_count))
    if start and start.pallets is not None and (review := Review(start, rulebook)).has_sound_pallets:
        if not review.faults():
            shipment.offer(start)
        if not start.unplaced or rulebook.fixes_boxes:
            kept = {item.name: Built(load, item.quantity) for item, load in pallet_items(review.plan)}
            shipment.ship(kept, clock, start)
            return shipment.best()
    builders = shipment.builder.choices() if rulebook.problem.containers else [shipment.builder]
    ways, tried, trials = list(product(ceilings, builders)), {}, clock.share(_TRIALS)
    for turn, way in enumerate(ways if len(ways) > 1 else ()):
        tried[way] = shipment.attempt(*way, trials.share(1 / (len(ways) - turn)))
        if not trials.left or _cannot_ship_for_less(tried[way]):
            break
    if clock.left or not tried:
        shipment.attempt(*min(tried, key=lambda each: shipment.standing(tried[each]), default=ways[0]), clock)
    return shipment.best()


def _ceilings(rulebook: Rulebook) -> Iterator[Decimal | None]:
    """Heights for a whole pallet: the greatest first, and then those for two or three tiers.

    A forklift needs room to lift. Only the last row has to be stacked under the door's header.
    """
    problem, rooms = rulebook.problem, []
    for container in (each for each in problem.containers if each.count != 0):
        crew = crew_for(problem, container)
        bans = (term for term in rulebook.terms(container) if term.hard and isinstance(term, Within) and term.regions)
        roof = min(
            [
                float(container.size[2]) - (crew.lift if crew else 0),
                *(max(r.high_max[2] for r in ban.regions) for ban in bans),
            ]
        )
        header = (
            float(container.door.height) - (crew.lift if crew else 0)
            if container.door and container.openings == ("rear",)
            else roof
        )
        rooms.append((min(header, roof), roof))
    if not rooms:
        yield None
        return
    tallest = max(pallet.height + pallet.deck for pallet in problem.pallets or ())
    yield min(tallest, _rounded(max(rooms)[0]))
    heights = [
        max(rooms)[0] / 2,
        max(rooms)[1] / 2,
        *(header / tiers for header, _ in sorted(rooms)[:1] for tiers in (1, 2)),
        max(rooms)[0] / 3,
    ]
    yield from (height for height in map(_rounded, heights) if _LOWEST_TIER * tallest < height < tallest)


def _rounded(height: float) -> Decimal:
    return _ROUGHLY.plus(Decimal(f"{height:.10g}"))


def _cannot_ship_for_less(plan: Plan) -> bool:
    """Then lower pallets would only be more pallets."""
    fixed = all(item.quantity is not None for item in plan.problem.items)
    return fixed and not plan.unplaced and len(plan.containers) == len(plan.problem.containers) == 1


class _Shipment:
    def __init__(
        self, stages: Stages, settings: Settings, tallest: Decimal | None, on_plan: Callable[[Plan], None] | None
    ) -> None:
        self.stages, self.problem, self.settings, self._on_plan = stages, stages.problem, settings, on_plan
        self.builder = Builder(stages, settings, tallest)
        self._plans: list[tuple[Plan, Review]] = []
        """The best first."""
        self._reasons: dict[str, str | None] = {}
        """Why each item stayed behind before a pallet of it was cut down."""

    def standing(self, plan: Plan) -> tuple[object, ...]:
        return standing_of(plan, self.stages.rulebook)

    def offer(self, plan: Plan) -> Plan:
        plan = plan.model_copy(update={"problem": self.stages.rulebook.listed_problem})
        review = Review(plan, self.stages.rulebook)
        plan = plan.model_copy(update={"rules": review.reports()})
        self._plans = sorted([(plan, review), *self._plans], key=lambda each: self.standing(each[0]))
        if self._on_plan and plan is self._plans[0][0] and not review.faults():
            self._on_plan(plan)
        return plan

    def best(self) -> Plan:
        """Nothing leaves here without passing the verifier and the hard rules, at both levels."""
        for plan, review in self._plans:
            if not (faults := review.faults()):
                return plan
        raise InputError("No valid plan on pallets was found. " + " ".join(faults))

    def attempt(self, ceiling: Decimal | None, builder: Builder, clock: Clock) -> Plan:
        share = _BUILDING if self.problem.containers else 1.0
        built = _labelled(builder.build(ceiling, clock.share(share)), self.problem)
        if not may_be_overweight(self.problem):
            return self.ship(built, clock)
        plan = self.ship(built, clock.share(_WHOLE_PALLETS))
        for _ in range(len(plan.containers) + 1):
            if clock.stopped or not (parted := with_part_pallet(built, self._book_for(built), plan)):
                break
            built = _labelled(parted, self.problem)
            self._reasons |= {left.item: left.reason for left in plan.unplaced}
            if self.standing(fuller := self.ship(built, clock.share(_WHOLE_PALLETS))) >= self.standing(plan):
                break
            plan = fuller
        return plan

    def _book_for(self, built: dict[str, Built]) -> Rulebook:
        """For loading these pallets, by their labels, and whatever goes loose."""
        items = zip(self.problem.items, self.builder.on_pallets, strict=True)
        cargo = [
            (as_item(each.load, label, self.stages.most_on_top(each.load), self._available(each, built)), each.load)
            for label, each in built.items()
        ]
        return self.stages.shipping_book([0 if palletised else item.quantity for item, palletised in items], cargo)

    def ship(self, built: dict[str, Built], clock: Clock, start: Plan | None = None) -> Plan:
        documents = {
            label: loaded_container(each.load).model_copy(
                update={"label": label, "max_load": self.stages.most_on_top(each.load)}
            )
            for label, each in built.items()
        }
        if not self.problem.containers:
            counts = {label: self._available(each, built) for label, each in built.items()}
            return self._assembled(
                [documents[label] for label, count in counts.items() for _ in range(1 if count is None else count)],
                None,
                built,
            )
        book = self._book_for(built)
        if not book.problem.box_count:
            return self._assembled([], None, built)
        start = start and start.model_copy(update={"problem": book.problem, "pallets": None, "rules": book.reports([])})
        shipped = filled_plan(book, self.settings, clock, None, start and _without_indices(start))
        loaded = Counter(box.item for container in shipped.containers for box in container.boxes)
        return self._assembled([documents[label] for label in built for _ in range(loaded[label])], shipped, built)

    @staticmethod
    def _available(pallets: Built, built: dict[str, Built]) -> int | None:
        """Products of open quantity share the pallets that the rest leave, if there are only so many."""
        container = pallets.load.container
        if pallets.count is not None or container.count is None:
            return pallets.count
        counts = [each.count for each in built.values() if each.load.container is container]
        return (container.count - sum(filter(None, counts))) // counts.count(None)

    def _assembled(self, pallets: list[LoadedContainer], shipped: Plan | None, built: dict[str, Built]) -> Plan:
        indices, containers = {label: deque[int]() for label in built}, []
        for index, pallet in enumerate(pallets):
            indices[pallet.label or ""].append(index)
        for container in shipped.containers if shipped else ():
            boxes = (
                box.model_copy(update={"pallet": indices[box.item].popleft()}) if box.item in built else box
                for box in container.boxes
            )
            containers.append(container.model_copy(update={"boxes": tuple(boxes)}))
        plan = Plan(
            containers=tuple(containers),
            pallets=tuple(pallets),
            method=shipped.method if shipped else self.builder.settings.method,
            seed=self.settings.seed,
            problem=self.problem,
        )
        cost = total_cost([*loads_of(plan), *loads_in(self.problem, pallets)])
        return self.offer(
            plan.model_copy(update={"cost": cost, "unplaced": tuple(self._left_out(plan, shipped, built))})
        )

    def _left_out(self, plan: Plan, shipped: Plan | None, built: dict[str, Built]) -> Iterator[Unplaced]:
        reasons = self._reasons | {left.item: left.reason for left in (shipped.unplaced if shipped else ())}
        placed = plan.placed
        for label in built.keys() & reasons.keys():
            reasons |= {
                self.problem.items[kind].name: f"its pallet stays behind ({reasons[label]})"
                for kind in set(built[label].load.kinds.tolist())
            }
        for item, palletised in zip(self.problem.items, self.builder.on_pallets, strict=True):
            otherwise = (
                "no room found on the pallets"
                if palletised
                else "it goes loose, and there is no container"
                if item.loose
                else "cannot fit: no pallet takes it"
            )
            if (missing := item.pieces - placed[item.name]) > 0:
                yield Unplaced(item=item.name, quantity=missing, reason=reasons.get(item.name, otherwise))


def _without_indices(plan: Plan) -> Plan:
    """With its pallets as boxes like any other."""
    containers = (
        each.model_copy(update={"boxes": tuple(box.model_copy(update={"pallet": None}) for box in each.boxes)})
        for each in plan.containers
    )
    return plan.model_copy(update={"containers": tuple(containers)})


def _labelled(built: list[Built], problem: Problem) -> dict[str, Built]:
    """Pallets that are built alike become one entry. Those of one product come first, in the list's order."""
    alike: dict[tuple[object, ...], list[Built]] = {}
    for each in sorted(
        built, key=lambda each: (_product(each.load) is None, _product(each.load) or 0, -len(each.load))
    ):
        alike.setdefault(
            (each.load.container.name, *(part.tobytes() for part in (each.load.kinds, each.load.low, each.load.size))),
            [],
        ).append(each)
    names, labelled = {item.name for item in problem.items}, {}
    for number, (first, *others) in enumerate(alike.values(), 1):
        kind = _product(first.load)
        label = f"P{number} {'mixed' if kind is None else problem.items[kind].name[:_LABEL_CHARACTERS]}"
        while label in names:
            label += " pallet"
        labelled[label] = Built(first.load, first.count and first.count + sum(each.count or 0 for each in others))
    return labelled


def _product(load: Load) -> int | None:
    """The kind of a load's boxes, if they are all of one."""
    return int(load.kinds[0]) if len(Counter(load.kinds.tolist())) == 1 else None
