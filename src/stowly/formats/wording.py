"""A plan's figures and outcomes in words, shared by the terminal, the spreadsheet, the picture and the page."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from stowly.cargo import Item, LoadedContainer, Plan, Problem, RuleReport
from stowly.cargo.layers import Layer, interlocked_share, layers_of
from stowly.cargo.legs import axle_loads
from stowly.cargo.load import Load
from stowly.cargo.measures import EDGES
from stowly.cargo.plan import Securing

_NAMES_SHOWN = 8
_INTERLOCKED = 0.5


@dataclass(frozen=True)
class Measures:
    """Says a problem's lengths and weights in the units that it is shown in."""

    length_unit: str = ""
    length_factor: float = 1.0
    weight_unit: str = ""
    weight_factor: float = 1.0

    @classmethod
    def of(cls, problem: Problem) -> "Measures":
        return cls(*problem.shown("length"), *problem.shown("weight"))

    def figure(self, length: float | Decimal, places: int = 4) -> str:
        """Without its unit. A converted one is no finer than hundredths."""
        if self.length_factor == 1:
            return number(length, places)
        return number(float(length) * self.length_factor, min(places, 2))

    def length(self, value: float | Decimal, places: int = 4) -> str:
        return f"{self.figure(value, places)} {self.length_unit}".rstrip()

    @property
    def places(self) -> int:
        """The decimals that give a length to about a millimetre."""
        return {"mm": 0, "m": 3, "ft": 2, "dm": 2}.get(self.length_unit, 1)

    def rough(self, length: float) -> str:
        return self.length(length, self.places)

    def weight(self, value: float | Decimal) -> str:
        value = float(value) * self.weight_factor
        return f"{number(value, 1 if value >= 100 else 3)} {self.weight_unit}".rstrip()

    def size(self, edges: Iterable[float | Decimal]) -> str:
        return f"{' × '.join(map(self.figure, edges))} {self.length_unit}".rstrip()


def number(value: float | Decimal, places: int = 4) -> str:
    text = f"{value:,.{places}f}"
    return text.rstrip("0").rstrip(".") if places else text


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def listed(names: Sequence[str], most: int = _NAMES_SHOWN) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def headline(plan: Plan) -> str:
    """Such as "All 112 boxes loaded in 1 × 20ft"."""
    placed, missing = plan.box_count, sum(left.quantity for left in plan.unplaced)
    if not placed:
        return "Nothing could be loaded"
    holders = (("on", plan.pallets or ()), ("in", plan.containers))
    counts = ((word, Counter(each.name for each in used)) for word, used in holders if used)
    where = " ".join(f"{word} {listed([f'{n:,} × {name}' for name, n in used.items()], 4)}" for word, used in counts)
    where += "" if plan.cost is None else f", at a cost of {number(plan.cost, 2)}"
    one, many = ("cylinder", "cylinders") if all(item.is_cylinder for item in plan.problem.items) else ("box", "boxes")
    if missing:
        return f"{placed:,} of {placed + missing:,} {many} loaded {where}"
    if any(item.quantity is None for item in plan.problem.items):
        return f"{counted(placed, f'{one} fits', f'{many} fit')} {where}"
    return f"{'All ' if placed > 1 else ''}{counted(placed, one, many)} loaded {where}"


def provenance(plan: Plan) -> str:
    """Which method made the plan, and whether it is provably best. Empty if the plan does not say."""
    parts = [f"Method: {plan.method}." if plan.method else "", "No better plan exists." if plan.optimal else ""]
    return " ".join(filter(None, parts))


def container_title(plan: Plan, index: int) -> str:
    name = plan.containers[index].name
    return name if len(plan.containers) == 1 else f"{name} ({index + 1} of {len(plan.containers)})"


def container_facts(loaded: LoadedContainer, load: Load) -> dict[str, str]:
    """Label -> value, for the figures that apply to this container."""
    say, container = Measures.of(load.problem), load.container
    pallets, inside = (
        sum(box.pallet is not None for box in loaded.boxes),
        say.size(getattr(container, e) for e in EDGES),
    )
    facts = {
        "Inside" if container.deck is None else "Room": inside,
        "Outside": container.outside and say.size(size for _, size in container.outside),
        "Pallets": pallets and f"{pallets:,}",
        "Boxes": (len(load) > pallets or not pallets) and f"{len(load) - pallets:,}",
        "Layers": _layers(load),
        "Fill": f"{load.fill:.1%}",
        **weight_facts(load),
        "Gross weight": loaded.gross_weight and say.weight(loaded.gross_weight),
        "Billed weight": container.tariff and f"{number(loaded.billed_weight or 0, 3)} {container.tariff.unit}",
        "Loading metres": loaded.loading_metres is not None and f"{loaded.loading_metres:.2f}",
        "Load height": len(load) and say.length(load.high[:, 2].max()),
        "With the deck": len(load) and container.deck and say.length(load.high[:, 2].max() + float(container.deck)),
        "On top": loaded.label and pallet_top(loaded, say),
    }
    cost = container.cost if loaded.cost is None else loaded.cost
    return {
        label: str(text) for label, text in (facts | {"Cost": cost is not None and number(cost, 2)}).items() if text
    }


def pallet_top(pallet: LoadedContainer, say: Measures) -> str:
    if pallet.max_load == 0:
        return "do not stack"
    return "any pallet" if pallet.max_load is None else f"up to {say.weight(pallet.max_load)}"


def _layers(load: Load) -> str:
    """Such as "7 of 8, interlocked", for one product that is loaded from above."""
    if not (
        load.container.loads_from_above and len(load) > 1 and not np.ptp(load.kinds) and not np.ptp(load.size[:, 2])
    ):
        return ""
    sizes = Counter[int]()
    for layer in layers_of(load):
        sizes[len(layer.boxes)] += len(layer.numbers)
    share = interlocked_share(load)
    bond = ", interlocked" if share >= _INTERLOCKED else ", partly interlocked" if share else ", in columns"
    return " and ".join(f"{times} of {count}" for count, times in sizes.items()) + bond * (
        sizes.total() > 1 and not load.has_cylinders
    )


def layer_title(layer: Layer) -> str:
    first, last, count = layer.numbers[0], layer.numbers[-1], len(layer.numbers)
    numbers = f"{first} to {last}" if 2 < count == last - first + 1 else listed(list(map(str, layer.numbers)))
    return f"Layer{'s' * (count > 1)} {numbers}"


def size_of(item: Item, say: Measures) -> str:
    return f"Ø {say.size(item.size[1:])}" if item.is_cylinder else say.size(item.size)


def weight_facts(load: Load) -> dict[str, str]:
    """Its weight, where that lies, and what it puts on a vehicle's axles on each leg."""
    say, container = Measures.of(load.problem), load.container
    if (centre := load.centre_of_gravity) is None:
        return {}
    payload = "" if container.max_weight is None else f" of {say.weight(container.max_weight)}"
    places = max(0, 4 - len(str(int(load.extent.max() * say.length_factor))))
    x, y, z = (say.length(value, places) for value in (centre + np.array(container.inset, float)).tolist())
    facts = {
        "Weight": say.weight(load.weight.sum()) + payload,
        "Centre of gravity": f"{x} from the front wall, {y} from the left, {z} up",
    }
    if unweighed := int(load.of_items(lambda item: item.weight is None).sum()):
        facts["Not weighed"] = f"{counted(unweighed, 'box', 'boxes')}; the weights here leave them out"
    if axles := container.axles:
        for stop, front, rear in axle_loads(load, float(axles.front_x), float(axles.rear_x)):
            facts["Axles" if stop is None else f"Axles after stop {stop}"] = (
                f"front {number(front * say.weight_factor, 0)} of {say.weight(axles.front_most)}, "
                f"rear {number(rear * say.weight_factor, 0)} of {say.weight(axles.rear_most)}"
            )
    return facts


def securing_words(work: Securing, say: Measures) -> tuple[str, str]:
    """What is loose and where; and what to do about it."""

    def span(low: float, size: float) -> str:
        return f"{say.figure(low, say.places)} to {say.rough(low + size)}"

    along, across, up = span(work.x, work.length), span(work.y, work.width), span(work.z, work.height)
    gap, where = say.rough(work.gap or 0), f"{along} from the front wall, {across} from the left, {up} up"
    match work.kind:
        case "headboard":
            return f"The load stands {gap} from the headboard, {across} from the left", "Block it, or lash it"
        case "chocks":
            return f"Cylinders that could roll: {where}", "Chock the bottom row, and strap them together"
        case "void":
            return f"Void of {gap}: {where}", "Fill it with dunnage or an airbag"
        case "loose face":
            way = "headboard" if work.facing == "front" else work.facing
            return f"Loose face towards the {way}: {where}", "Brace, net or lash it"
    return f"Uneven top: {along} from the front wall, {up} up", "Pack the steps, or net the top"


def handling(item: Item, say: Measures) -> str:
    """What a crew must know about a package, such as "keep upright, nothing on top"."""
    keeps_upright = item.vertical == ("height",) or (item.vertical is None and item.rotation != "any")
    notes = ["keep upright"] if keeps_upright else []
    if not item.stackable:
        notes.append("nothing on top")
    elif item.max_load is not None:
        notes.append(f"at most {say.weight(item.max_load)} on top")
    if item.alone:
        notes.append("ships alone")
    if item.stop is not None:
        notes.append(f"stop {item.stop}")
    return ", ".join([*notes, *item.tags])


def rule_kind(report: RuleReport) -> str:
    strength = "must" if report.hard else "if possible"
    return f"good practice, {strength}" if report.origin == "good practice" else strength


def rule_outcome(report: RuleReport) -> str:
    if report.met:
        return "met"
    # Rounding must never show a rule that gave way as 100%.
    return "not met" if report.hard else f"{min(report.score, 0.99):.0%} met"


def rule_details(plan: Plan, report: RuleReport) -> dict[str, str]:
    """Label -> text: the sentence behind a rule, what it matched, and where it gave way."""
    everything = len(report.items) == len(plan.problem.items) > 1
    details = {
        "You said": report.sentence and f"“{report.sentence}”",
        "Set aside": ", ".join(f"“{words}”" for words in report.set_aside),
        "Matched": "every item" if everything else listed(report.items),
        "Gave way at": listed(_offenders(plan, report)),
        "Note": report.note,
    }
    return {label: text for label, text in details.items() if text}


def _offenders(plan: Plan, report: RuleReport) -> list[str]:
    """Such as "towels (boxes 6, 7 of container 1)", numbered in loading order."""
    numbers = defaultdict(list)
    for container, box in report.offenders:
        numbers[container, plan.containers[container].boxes[box].item].append(str(box + 1))
    return [
        f"{item} ({'box' if len(boxes) == 1 else 'boxes'} {listed(boxes)}"
        + (f" of container {container + 1})" if len(plan.containers) > 1 else ")")
        for (container, item), boxes in numbers.items()
    ]
