"""A Python caller's own cost and inpainting functions, with the signatures of DiffusionPack's appendix A.4."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal

import numpy as np
from pydantic import Field

from stowly.cargo.container import Container
from stowly.cargo.load import Load
from stowly.core.arrays import FloatArray, IntArray
from stowly.core.errors import InputError
from stowly.rules.formula import cost_verdict
from stowly.rules.rule import Rule, Verdict
from stowly.rules.selection import Catalogue
from stowly.rules.terms import Custom, Term

Function = Callable[[Any, Any, dict[str, Any]], Any]
NOT_RECHECKED = "a Python function, which a saved plan does not hold, so it cannot be rechecked"
_STEP = 1e-5


class _NotInThisContainer(KeyError):
    """The function looked up an item of which this container holds no box."""


class _Index(dict[str, Any]):
    """Item name -> index of its box, or the list of them for an item with a quantity above 1."""

    def __init__(self, cargo: Catalogue, kinds: IntArray) -> None:
        self.cargo = cargo
        for box, kind in enumerate(kinds.tolist()):
            item = cargo.items[kind]
            if item.pieces > 1:
                self.setdefault(item.name, []).append(box)
            else:
                self[item.name] = box

    def __missing__(self, name: str) -> Any:
        if any(item.name == name for item in self.cargo.items):
            raise _NotInThisContainer(name)
        raise InputError(f"Your function looks up {name!r}, but no item is called that.")


class CallersRule(Rule):
    """It applies in each container that holds every item that the function looks up."""

    function: Function | None = Field(None, exclude=True, description="(centroids, dimensions, index_dict)")
    name: str = "your function"
    unit_cube: bool = Field(False, description="Pass shares of the container's edges, as the paper does, not lengths")

    def model_post_init(self, context: Any) -> None:
        if "name" not in self.model_fields_set:
            self.__dict__["name"] = getattr(self.function, "__name__", self.name)

    def scale(self, container: Container) -> FloatArray:
        if self.function is None:
            raise InputError(f"{self.name} is a Python function, which no file holds. Pass it again, or drop the rule.")
        return np.array(container.size, float) if self.unit_cube else np.ones(3)

    def costs(
        self, cargo: Catalogue, container: Container, centres: FloatArray, sizes: FloatArray, kinds: IntArray
    ) -> FloatArray:
        raise NotImplementedError

    def judge(self, cargo: Catalogue, loads: Sequence[Load]) -> Verdict:
        if self.function is None:
            return Verdict(note=NOT_RECHECKED)
        costs, applied = [], not any(len(load) for load in loads)
        for load in loads:
            costs.append(np.zeros(len(load)))
            try:
                if len(load):
                    costs[-1] = self.costs(cargo, load.container, load.centre[None], load.size[None], load.kinds)[0]
                    applied = True
            except _NotInThisContainer:
                continue
        if not applied:
            return Verdict(False, 0.0, note="no container holds all the items that it looks up")
        verdict = cost_verdict(costs, self.hard)
        return Verdict(verdict.met, verdict.score, verdict.offenders, f"{verdict.note}; {NOT_RECHECKED}")


def _call(function: Any, centres: FloatArray, sizes: FloatArray, index: _Index, shape: tuple[int, ...]) -> FloatArray:
    """On NumPy arrays, or on tensors where the function turns out to need torch, which its caller has then imported."""
    try:
        result = function(centres.copy(), sizes.copy(), index)
    except (TypeError, AttributeError):
        if not (torch := sys.modules.get("torch")):
            raise
        result = function(torch.tensor(centres), torch.tensor(sizes), index)
    result = np.asarray(result.detach() if hasattr(result, "detach") else result, float)
    if result.shape != shape or not np.isfinite(result).all():
        raise InputError(
            f"Your function must return finite numbers in the shape {shape}; it gave shape {result.shape}."
        )
    return result


def _or_else(
    function: Callable[..., FloatArray], absent: Callable[[FloatArray], FloatArray]
) -> Callable[[FloatArray, FloatArray, IntArray], FloatArray]:
    def guarded(centres: FloatArray, sizes: FloatArray, kinds: IntArray) -> FloatArray:
        try:
            return function(centres, sizes, kinds)
        except _NotInThisContainer:
            return absent(centres)

    return guarded


def _no_cost(centres: FloatArray) -> FloatArray:
    return np.zeros(centres.shape[:2])


class CostFunction(CallersRule):
    """`function` gives a cost for each box, (batch, n). `gradient`, of their sum by the centroids, is optional."""

    rule: Literal["cost_function"] = "cost_function"
    _stage = "pallet"
    hard: bool = False
    gradient: Function | None = Field(None, exclude=True)

    def words(self, cargo: Catalogue) -> str:
        return f"{'no' if self.hard else 'least'} cost from {self.name}"

    def costs(
        self, cargo: Catalogue, container: Container, centres: FloatArray, sizes: FloatArray, kinds: IntArray
    ) -> FloatArray:
        scale = self.scale(container)
        return _call(self.function, centres / scale, sizes / scale, _Index(cargo, kinds), centres.shape[:2])

    def _slopes(
        self, cargo: Catalogue, container: Container, centres: FloatArray, sizes: FloatArray, kinds: IntArray
    ) -> FloatArray:
        scale, index = self.scale(container), _Index(cargo, kinds)
        centres, sizes = centres / scale, sizes / scale
        if self.gradient:
            return _call(self.gradient, centres, sizes, index, centres.shape) / scale
        slopes = self._by_autograd(centres, sizes, index)
        step = _STEP * float(max(container.size)) / scale.max()
        return (self._by_differences(centres, sizes, index, step) if slopes is None else slopes) / scale

    def _by_autograd(self, centres: FloatArray, sizes: FloatArray, index: _Index) -> FloatArray | None:
        """Torch takes seconds to import, so it serves only callers who use it."""
        if not (torch := sys.modules.get("torch")) or self.function is None:
            return None
        leaf = torch.tensor(centres, requires_grad=True)
        try:
            with torch.enable_grad():
                return torch.autograd.grad(self.function(leaf.clone(), torch.tensor(sizes), index).sum(), leaf)[
                    0
                ].numpy()
        except (TypeError, AttributeError, RuntimeError):  # It is written for NumPy.
            return None

    def _by_differences(self, centres: FloatArray, sizes: FloatArray, index: _Index, step: float) -> FloatArray:
        count = centres.shape[1]
        nudges = step * np.concatenate([np.eye(3 * count), -np.eye(3 * count)]).reshape(-1, count, 3)
        slopes = []
        for one, its_sizes in zip(centres, sizes, strict=True):
            totals = _call(
                self.function, one + nudges, np.broadcast_to(its_sizes, nudges.shape), index, nudges.shape[:2]
            ).sum(1)
            slopes.append(np.subtract(*totals.reshape(2, count, 3)) / (2 * step))
        return np.array(slopes)

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        self.scale(container)
        cost, slopes = partial(self.costs, cargo, container), partial(self._slopes, cargo, container)
        return [Custom(_or_else(cost, _no_cost), _or_else(slopes, np.zeros_like))]


class InpaintFunction(CallersRule):
    """`function` gives the centroids as they should be, (batch, n, 3). A plan meets it when it would move no box."""

    rule: Literal["inpaint_function"] = "inpaint_function"
    _stage = "pallet"

    def words(self, cargo: Catalogue) -> str:
        return f"boxes are where {self.name} puts them"

    def _inpaint(
        self, cargo: Catalogue, container: Container, centres: FloatArray, sizes: FloatArray, kinds: IntArray
    ) -> FloatArray:
        scale = self.scale(container)
        return _call(self.function, centres / scale, sizes / scale, _Index(cargo, kinds), centres.shape) * scale

    def costs(
        self, cargo: Catalogue, container: Container, centres: FloatArray, sizes: FloatArray, kinds: IntArray
    ) -> FloatArray:
        moved = np.linalg.norm(self._inpaint(cargo, container, centres, sizes, kinds) - centres, axis=2)
        moved /= float(max(container.size))
        return np.where(moved > 1e-7, moved, 0.0)  # Room for a function that works in single precision.

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        self.scale(container)
        cost, inpaint = partial(self.costs, cargo, container), partial(self._inpaint, cargo, container)
        return [Custom(_or_else(cost, _no_cost), inpaint=_or_else(inpaint, np.copy))]
