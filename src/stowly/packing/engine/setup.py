"""A bin type as the arrays that the kernels read."""

from weakref import WeakKeyDictionary

import numpy as np

from stowly.packing.engine import hints
from stowly.packing.engine.kernels.records import BoxType, Job, Setup, Term
from stowly.packing.instance import BinType
from stowly.packing.instance.constraints import Constraint, Op
from stowly.packing.instance.grids import LEFT_SIDE, REAR, RIGHT_SIDE, TOP
from stowly.packing.instance.records import Records, new_record, new_records
from stowly.packing.instance.scale import FAR

_FOLDED = (Op.LOAD, Op.SUPPORT, Op.ORIENTED, Op.TURN)  # When hard, these are already limits of box types and shapes.
_TURN_BITS = 62
_WAYS = {"rear": REAR, "left": LEFT_SIDE, "right": RIGHT_SIDE, "top": TOP}
# In extra runs of a product. The costs of towers and of heavy boxes are for each box.
_EFFORT_COSTS = {
    "tower_cost": 1.5, "door_tower_cost": 0.6, "place_cost": 1.0, "turn_cost": 0.1, "heavy_cost": 0.03,
    "adrift_cost": 20.0, "stranded_cost": 50.0,
}  # fmt: skip
_STACKED_WEIGHT = 2 / 3  # So that a tonne stacked by forklift counts as one run, and is spread if there is floor.
_MADE: WeakKeyDictionary[BinType, dict[bool, Setup]] = WeakKeyDictionary()


def setup_for(bin_type: BinType, soft: bool, extra: Constraint | None = None) -> Setup:
    """For the whole bin, with or without the soft constraints, and perhaps an `extra` one. The caller may change it."""
    if extra:
        return _make_setup(bin_type, [*bin_type.constraints, extra])
    shared = shared_setup(bin_type, soft)
    return shared._replace(job=shared.job.copy(), box_types=shared.box_types.copy())


def shared_setup(bin_type: BinType, soft: bool) -> Setup:
    made = _MADE.setdefault(bin_type, {})
    if soft not in made:
        constraints = [each for each in bin_type.constraints if each.hard or soft or "invites" in each.fields]
        made[soft] = _make_setup(bin_type, constraints)
    return made[soft]


def _make_setup(bin_type: BinType, constraints: list[Constraint]) -> Setup:
    box_types = _box_types(bin_type)
    hints.describe(box_types, constraints, bin_type.boxes.groups, by_product=bin_type.crew is not None)
    constraints = [each for each in constraints if not (each.hard and each.op in _FOLDED)]
    terms, regions = new_records(Term, len(constraints)), list[list[int]]()
    heaviest = max((each.weight for each in constraints if not each.hard), default=1.0)
    for term, constraint in zip(terms, constraints, strict=True):
        term.op, term.weight, term.first = constraint.op, constraint.weight / heaviest, len(regions)
        regions += constraint.regions
        term.last = len(regions)
        for name, value in constraint.fields.items():
            setattr(term, name, value)
    keys = np.array([each.keys for each in constraints], float).reshape(len(constraints), len(box_types), 3)
    job = _job(bin_type, box_types, constraints)
    return Setup(job, box_types, terms, keys, np.array(regions, np.int64).reshape(-1, 12))


def _box_types(bin_type: BinType) -> Records[BoxType]:
    box_types = new_records(BoxType, len(bin_type.boxes))
    box_types["weight"], box_types["value"] = bin_type.boxes.weight, bin_type.boxes.volume
    box_types["stackable"], box_types["max_load"] = bin_type.stackable, bin_type.max_load
    box_types["support"], box_types["lowest"] = bin_type.support, bin_type.least_edges[:, 2]
    box_types["diameter"], box_types["stands"] = bin_type.boxes.diameter, bin_type.boxes.may_stand
    if crew := bin_type.crew:
        box_types["lifted"] = bin_type.lifted
        lifts = bin_type.boxes.weight / crew.heavy_by_hand
        box_types["heavy"] = np.where(bin_type.lifted, _STACKED_WEIGHT * lifts, lifts >= 1)
    if any(each.op == Op.AXLES for each in bin_type.constraints):
        box_types["leg"] = bin_type.boxes.legs
    for number, turn in enumerate(each for each in bin_type.constraints if each.op == Op.TURN):
        for field, side in zip(("before", "after"), turn.sides, strict=True):
            box_types[field] |= side * (1 << number % _TURN_BITS)  # Rules that share a bit only hold more firmly.
    return box_types


def _job(bin_type: BinType, box_types: Records[BoxType], constraints: list[Constraint]) -> Job:
    ops = {each.op for each in constraints}
    walk_in = not bin_type.container.loads_from_above
    supported = bin_type.boxes.problem.min_support != 0
    loads = bool(np.isfinite(bin_type.max_load).any()) or Op.LOAD in ops
    stacks_matter = loads or Op.SUPPORT in ops or bool(bin_type.support.any()) or not bin_type.stackable.all()
    return new_record(
        Job,
        **dict(zip(("x", "y", "z", "length", "width", "height"), bin_type.extent * 2, strict=True)),
        ceiling=bin_type.extent[2],
        phases=box_types["phase"].max() + 1,
        door=walk_in,
        door_width=bin_type.door[0],
        door_height=bin_type.door[1],
        ways=walk_in * sum(1 << _WAYS[side] for side in bin_type.container.openings),
        legs=bin_type.boxes.legs.max() + 1 if Op.AXLES in ops else 1,
        ordered=walk_in or bool(box_types["before"].any()),
        horizon=FAR,
        supported=supported,
        least_support=bin_type.support.min(),
        round=bool(bin_type.boxes.diameter.any()),
        side_walls=bin_type.container.has_side_walls,
        columns=supported or stacks_matter,
        loads=loads,
        layered=loads or Op.LAYERS in ops,
        terms=len(constraints),
        soft=any(not each.hard and "invites" not in each.fields for each in constraints),
        smooth=bool(ops & {Op.PULL, Op.ATTRACT}),
        whole=bin_type.judges_whole_loads,
        clustered=Op.CLUSTER in ops,
        movable_x=may_slide(bin_type, 0),
        movable_y=may_slide(bin_type, 1),
        payload=bin_type.payload,
        **_crew_fields(bin_type),
    )


def may_slide(bin_type: BinType, axis: int) -> bool:
    """Whether a finished load may be moved as a whole. Lying cylinders could lose the wall that they lean on."""
    leans = axis == 1 and bin_type.container.has_side_walls and bin_type.lying.any()
    held = len(bin_type.fixed) or leans or bin_type.container.shrink
    return not held and hints.movable(bin_type.constraints, axis)


def _crew_fields(bin_type: BinType) -> dict[str, float]:
    """Room that must be left is rounded up, and room that may be used down."""
    if (crew := bin_type.crew) is None:
        return {"overhang": FAR}
    scale = bin_type.boxes.scale
    needed = {name: scale.at_least(getattr(crew, name)) for name in ("lift", "play", "shoulders")}
    allowed = ("reach", "sidestep", "overhang", "shoulder_height", "void")
    return {"crewed": 1, **needed, **{name: scale.at_most(getattr(crew, name)) for name in allowed}, **_EFFORT_COSTS}
