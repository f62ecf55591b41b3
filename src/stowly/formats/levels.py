"""Both levels of a plan, as every output shows them: its containers, and then each different pallet."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from stowly.cargo import Item, LoadedContainer, Plan
from stowly.cargo.load import Load, loads_of, pallet_items
from stowly.cargo.pallets import footprint, with_pallets
from stowly.formats import wording
from stowly.formats.colours import item_colour

DECK_COLOUR = "#c9a66b"


@dataclass(frozen=True)
class Shown:
    """A container, or so many `copies` of a pallet."""

    title: str
    loaded: LoadedContainer
    load: Load
    copies: int = 1

    @cached_property
    def facts(self) -> dict[str, str]:
        return wording.container_facts(self.loaded, self.load)


class Levels:
    """The kinds of every load here index `items`: the problem's own, and then each different pallet as cargo."""

    def __init__(self, plan: Plan) -> None:
        built, documents = pallet_items(plan), {pallet.label: pallet for pallet in plan.pallets or ()}
        self._own = len(plan.problem.items)
        self.items: tuple[Item, ...] = with_pallets(plan.problem, (item for item, _ in built)).items
        self.containers = [
            Shown(wording.container_title(plan, index), plan.containers[index], load)
            for index, load in enumerate(loads_of(plan))
        ]
        self.pallets = [
            Shown(f"{item.name} ({item.pieces:,} × {load.container.name})", documents[item.name], load, item.pieces)
            for item, load in built
        ]

    @property
    def all(self) -> list[Shown]:
        return [*self.containers, *self.pallets]

    def colour(self, kind: int) -> str:
        """A pallet of one product has that product's."""
        if kind >= self._own and not np.ptp(kinds := self.pallets[kind - self._own].load.kinds):
            return item_colour(int(kinds[0]))
        return item_colour(kind)

    def is_pallet(self, kind: int) -> bool:
        return kind >= self._own

    def opened(self, load: Load) -> Load:
        """For a picture: with each pallet as its deck, which keeps the pallet's kind, and the boxes on that."""
        parts = [(load.kinds[:0], load.low[:0], load.size[:0])]
        for kind, low, size in zip(load.kinds.tolist(), load.low, load.size, strict=True) if self.pallets else ():
            if not self.is_pallet(kind):
                parts.append((np.array([kind]), low[None], size[None]))
                continue
            own = self.pallets[kind - self._own].load
            pallet, (corner, _) = own.container, footprint(own)
            deck = np.array([pallet.length, pallet.width, pallet.deck or 0], float)
            lows = np.vstack([[-float(pallet.inset[0])] * 2 + [-deck[2]], own.low]) - [*corner, -deck[2]]
            sizes = np.vstack([deck, own.size])
            if not np.isclose(size[0], float(self.items[kind].length)):  # Turned by a quarter.
                lows, sizes = lows[:, [1, 0, 2]], sizes[:, [1, 0, 2]]
                lows[:, 0] = size[0] - lows[:, 0] - sizes[:, 0]
            parts.append((np.append(kind, own.kinds), low + lows, sizes))
        kinds, lows, sizes = map(np.concatenate, zip(*parts, strict=True))
        return replace(load, kinds=kinds, low=lows, size=sizes) if self.pallets else load
