"""A plan's figures and outcomes in words, shared by the terminal, the spreadsheet, the picture and the page."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from stowly.cargo import Item, LoadedContainer, Plan, RuleReport, Units
from stowly.cargo.legs import axle_loads
from stowly.cargo.load import Load
from stowly.cargo.plan import Securing

_NAMES_SHOWN = 8


@dataclass(frozen=True)
class Measures:
    """Says lengths and weights in a problem's units."""

    length_unit: str = ""
    weight_unit: str = ""

    @classmethod
    def of(cls, units: Units | None) -> "Measures":
        return cls(units.length or "", units.weight or "") if units else cls()

    def length(self, value: float | Decimal) -> str:
        return f"{number(value)} {self.length_unit}".rstrip()

    @property
    def places(self) -> int:
        """The decimals that give a length to about a millimetre."""
        return {"mm": 0, "m": 3, "ft": 2, "dm": 2}.get(self.length_unit, 1)

    def rough(self, length: float) -> str:
        return self.length(round(length, self.places))

    def weight(self, value: float | Decimal) -> str:
        return f"{number(value, 1 if value >= 100 else 3)} {self.weight_unit}".rstrip()

    def size(self, edges: Iterable[float | Decimal]) -> str:
        return f"{' × '.join(map(number, edges))} {self.length_unit}".rstrip()


def number(value: float | Decimal, places: int = 4) -> str:
    text = f"{value:,.{places}f}"
    return text.rstrip("0").rstrip(".") if places else text


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def listed(names: Sequence[str], most: int = _NAMES_SHOWN) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def headline(plan: Plan) -> str:
    """Such as "All 112 boxes loaded in 1 × 20ft"."""
    placed, wanted = plan.box_count, plan.problem.box_count
    if not placed:
        return "Nothing could be loaded"
    used = Counter(container.name for container in plan.containers)
    where = listed([f"{count:,} × {name}" for name, count in used.items()], 4)
    where += "" if plan.cost is None else f", at a cost of {number(plan.cost, 2)}"
    if placed < wanted:
        return f"{placed:,} of {wanted:,} boxes loaded in {where}"
    return f"{'All ' if placed > 1 else ''}{counted(placed, 'box', 'boxes')} loaded in {where}"


def provenance(plan: Plan) -> str:
    """Which method made the plan, and whether it is provably best. Empty if the plan does not say."""
    parts = [f"Method: {plan.method}." if plan.method else "", "No better plan exists." if plan.optimal else ""]
    return " ".join(filter(None, parts))


def container_title(plan: Plan, index: int) -> str:
    name = plan.containers[index].name
    return name if len(plan.containers) == 1 else f"{name} ({index + 1} of {len(plan.containers)})"


def container_facts(loaded: LoadedContainer, load: Load) -> dict[str, str]:
    """Label -> value, for the figures that apply to this container."""
    say, container = Measures.of(load.problem.units), load.container
    facts = {
        "Inside": say.size(container.size),
        "Boxes": f"{len(load):,}",
        "Fill": f"{load.size.prod(1).sum() / container.volume:.1%}",
    }
    facts |= weight_facts(load)
    if loaded.loading_metres is not None:
        facts["Loading metres"] = f"{loaded.loading_metres:.2f}"
    if len(load):
        facts["Load height"] = say.length(load.high[:, 2].max())
    if container.cost is not None:
        facts["Cost"] = number(container.cost, 2)
    return facts


def weight_facts(load: Load) -> dict[str, str]:
    """Its weight, where that lies, and what it puts on a vehicle's axles on each leg."""
    say, container = Measures.of(load.problem.units), load.container
    if (centre := load.centre_of_gravity) is None:
        return {}
    payload = "" if container.max_weight is None else f" of {say.weight(container.max_weight)}"
    places = max(0, 4 - len(str(int(load.extent.max()))))
    x, y, z = (say.length(round(value, places)) for value in centre.tolist())
    facts = {
        "Weight": say.weight(load.weight.sum()) + payload,
        "Centre of gravity": f"{x} from the front wall, {y} from the left, {z} up",
    }
    if unweighed := int(load.of_items(lambda item: item.weight is None).sum()):
        facts["Not weighed"] = f"{counted(unweighed, 'box', 'boxes')}; the weights here leave them out"
    if axles := container.axles:
        for stop, front, rear in axle_loads(load, float(axles.front_x), float(axles.rear_x)):
            facts["Axles" if stop is None else f"Axles after stop {stop}"] = (
                f"front {number(front, 0)} of {say.weight(axles.front_most)}, "
                f"rear {number(rear, 0)} of {say.weight(axles.rear_most)}"
            )
    return facts


def securing_words(work: Securing, say: Measures) -> tuple[str, str]:
    """What is loose and where; and what to do about it."""

    def span(low: float, size: float) -> str:
        return f"{number(low, say.places)} to {say.rough(low + size)}"

    along, across, up = span(work.x, work.length), span(work.y, work.width), span(work.z, work.height)
    gap, where = say.rough(work.gap or 0), f"{along} from the front wall, {across} from the left, {up} up"
    match work.kind:
        case "headboard":
            return f"The load stands {gap} from the headboard, {across} from the left", "Block it, or lash it"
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
