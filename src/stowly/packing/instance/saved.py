"""A saved plan as packings of an instance, whose cargo, containers and rules may have changed since."""

from collections import Counter

import numpy as np

from stowly.cargo import LoadedContainer, Plan
from stowly.cargo.load import Load, kinds_by_name
from stowly.packing.check.verify import geometry_faults
from stowly.packing.instance.bin_type import BinType
from stowly.packing.instance.grids import EDGES, merged, overlapping, single_boxes, table
from stowly.packing.instance.instance import Instance
from stowly.packing.instance.packing import Packing
from stowly.packing.instance.records import joined


def packings_of(plan: Plan, instance: Instance) -> list[Packing]:
    """Less the boxes and containers that the instance no longer has. What remains need not be valid."""
    problem, packings, used = instance.problem, [], Counter[str]()
    left = {item.name: item.pieces for item in problem.items}
    index_of = kinds_by_name(problem)
    for loaded in plan.containers:
        if (bin_type := _bin_type_for(loaded, used[loaded.name], instance)) is None:
            continue
        used[loaded.name] += 1
        kept = []
        for box in loaded.boxes:
            left[box.item] = left.get(box.item, 0) - 1
            kept += [box] * (left[box.item] >= 0)
        load = Load.of(problem, bin_type.container, kept, index_of)
        packings.append(_packing(load, bin_type, plan.method or "search"))
    return packings


def _bin_type_for(loaded: LoadedContainer, ordinal: int, instance: Instance) -> BinType | None:
    """For the `ordinal`-th container of its name in a plan."""
    alike = [bin_type for bin_type in instance.bin_types if bin_type.container.name == loaded.name]
    for bin_type in alike:
        if ordinal < bin_type.stock:
            return bin_type
        ordinal -= 1
    return None


def _packing(load: Load, bin_type: BinType, source: str) -> Packing:
    usable, boxes = np.ones(len(load), bool), bin_type.boxes
    usable[[box for fault in geometry_faults(load) for box in fault.boxes]] = False
    low, size = (np.round(each[usable] * boxes.scale.factor).astype(np.int64) for each in (load.low, load.size))
    sequence = single_boxes([boxes.of_item[item] for item in load.kinds[usable].tolist()], low, size)
    fixed = bin_type.fixed[bin_type.fixed["box_type"] >= 0]
    loose = sequence[~overlapping(sequence, bin_type.fixed)]
    # Boxes that are fixed, or already loaded, may not be the saved plan's.
    loaded = table(bin_type.already_loaded)[:, : EDGES.stop]
    as_saved = len(fixed) + len(loose) == len(sequence) and np.array_equal(
        table(sequence)[: len(loaded), : EDGES.stop], loaded
    )
    return Packing(bin_type, joined(fixed, merged(loose)), source=source, sequence=sequence if as_saved else None)
