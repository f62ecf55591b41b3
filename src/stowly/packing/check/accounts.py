"""Whether a plan document matches its problem. Only then can its loads be checked."""

from collections import Counter
from collections.abc import Iterator, Sequence

from stowly.cargo import Container, LoadedContainer, Plan
from stowly.cargo.load import loads_in, loads_of
from stowly.cargo.measures import EDGES
from stowly.packing.check.fault import Fault


def accounting_faults(plan: Plan) -> list[Fault]:
    problem, counted = plan.problem, plan.placed
    for left in plan.unplaced:
        counted[left.item] += left.quantity
    unknown = counted.keys() - {item.name for item in problem.items}
    found = [Fault("names", f"The problem has no item called {name!r}.") for name in unknown]
    found += _types("container", plan.containers, problem.containers)
    found += [*_types("pallet", plan.pallets or (), problem.pallets or ()), *_pallets(plan)]
    return found or [
        *(
            Fault(
                "quantity",
                f"The plan accounts for {n} of {item.name!r}, placed or left out, but there are {item.quantity}.",
            )
            for item in problem.items
            if item.quantity not in (None, n := counted[item.name])
        ),
        *_axes(plan),
    ]


def _types(holder: str, used: Sequence[LoadedContainer], known: Sequence[Container]) -> Iterator[Fault]:
    types = {container.name: container for container in known}
    for number, loaded in enumerate(used, 1):
        if (container := types.get(loaded.name)) is None:
            yield Fault("names", f"{holder.capitalize()} {number}: the problem has no {holder} called {loaded.name!r}.")
            continue
        sizes = [(getattr(loaded, edge), float(getattr(container, edge))) for edge in EDGES]
        least = 2 * float(container.padding or 0)
        if not all(least < size <= most if container.shrink else size == most for size, most in sizes):
            yield Fault("names", f"{holder.capitalize()} {number}: it does not have the sizes of {loaded.name!r}.")


def _pallets(plan: Plan) -> Iterator[Fault]:
    """Each is in one container, under a label that only those built alike share."""
    pallets, names = plan.pallets or (), {item.name for item in plan.problem.items}
    shipped = [box for container in plan.containers for box in container.boxes if box.pallet is not None]
    times, first = Counter(box.pallet for box in shipped), dict[str | None, LoadedContainer]()
    for box in shipped:
        if (box.pallet or 0) >= len(pallets) or pallets[box.pallet or 0].label != box.item:
            yield Fault("pallets", f"{box.item!r} is not the label of the pallet at index {box.pallet}.")
    for index, pallet in enumerate(pallets):
        alike = first.setdefault(pallet.label, pallet)
        if (
            not pallet.label
            or pallet.label in names
            or (alike.name, alike.boxes, alike.max_load) != (pallet.name, pallet.boxes, pallet.max_load)
        ):
            yield Fault(
                "pallets", f"Pallet {index + 1}: it needs a label that no item and no other kind of pallet has."
            )
        if not pallet.boxes or any(box.pallet is not None for box in pallet.boxes):
            yield Fault("pallets", f"Pallet {index + 1}: it must hold boxes, and no other pallet.")
        if plan.problem.containers and times[index] != 1:
            yield Fault("pallets", f"Pallet {index + 1}: it is in the containers {times[index]} times.")


def _axes(plan: Plan) -> Iterator[Fault]:
    """A cylinder's axis follows from its sizes. One that is as long as it is wide stands, if it may."""
    holders = (*plan.containers, *(plan.pallets or ()))
    if any(box.axis for holder in holders for box in holder.boxes):
        for holder, load in zip(holders, [*loads_of(plan), *loads_in(plan.problem, plan.pallets or ())], strict=True):
            for box, axis in zip(holder.boxes, load.axes.tolist(), strict=True):
                if box.axis not in (None, "xyz-"[axis]):
                    yield Fault("orientation", f"A box of {box.item!r} cannot have its axis along {box.axis}.")
                    break
