"""Arithmetic over arrays, parsed here and never passed to `eval`."""

import re
from collections.abc import Callable
from functools import reduce

import numpy as np

from stowly.core.arrays import FloatArray
from stowly.core.errors import InputError

Lookup = Callable[[str], FloatArray]
Node = Callable[[Lookup], FloatArray]

MAX_DEPTH = 40
_TOKEN = re.compile(
    r"""\s*(?:(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<name>[^\W\d]\w*(?:\.[^\W\d]\w*)?)|(?P<sign>\*\*|<=|>=|==|\S))""",
    re.VERBOSE,
)
# A comparison gives the amount by which it fails, so it is 0 where it holds and has a slope elsewhere.
_COMPARISONS: dict[str, Callable[..., FloatArray]] = {
    "<=": lambda a, b: np.maximum(a - b, 0),
    ">=": lambda a, b: np.maximum(b - a, 0),
    "==": lambda a, b: np.abs(a - b),
}
_LEVELS: tuple[dict[str, Callable[..., FloatArray]], ...] = (
    {"or": np.minimum},
    {"and": np.add},
    _COMPARISONS,
    {"+": np.add, "-": np.subtract},
    {"*": np.multiply, "/": np.divide},
)
_FUNCTIONS: dict[str, Callable[..., FloatArray]] = {
    "abs": np.abs,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "relu": lambda value: np.maximum(value, 0),
}
_OF_SEVERAL: dict[str, Callable[..., FloatArray]] = {"min": np.minimum, "max": np.maximum, "hypot": np.hypot}


class Expression:
    """`names` are the variables that it uses; calling it with a way to look them up gives its value."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = [(match.lastgroup, match.group().strip()) for match in _TOKEN.finditer(text)][::-1]
        self.names: set[str] = set()
        self._root = self._binary(0, 0)
        if self._tokens:
            raise self._refusal("an operator or the end")

    def __call__(self, lookup: Lookup) -> FloatArray:
        with np.errstate(all="ignore"):
            return self._root(lookup)

    def _refusal(self, wanted: str) -> InputError:
        found = self._tokens[-1][1] if self._tokens else None
        hint = " Write <=, >= or ==." if found in ("<", ">", "=") else ""
        return InputError(
            f"The formula {self._text!r:.200} needs {wanted} at {repr(found) if found else 'its end'}.{hint}"
        )

    def _take(self, *wanted: str) -> str | None:
        return self._tokens.pop()[1] if self._tokens and self._tokens[-1][1] in wanted else None

    def _binary(self, level: int, depth: int) -> Node:
        if level == len(_LEVELS):
            return self._signed(depth)
        first, rest = self._binary(level + 1, depth), []
        while sign := self._take(*_LEVELS[level]):
            rest.append((_LEVELS[level][sign], self._binary(level + 1, depth)))
        if not rest:
            return first
        if _LEVELS[level] is _COMPARISONS:  # 1 <= x <= 2 is both comparisons
            lefts = [first, *(node for _, node in rest)]
            return lambda at: reduce(np.add, (test(a(at), b(at)) for a, (test, b) in zip(lefts, rest, strict=False)))
        return lambda at: reduce(lambda value, step: step[0](value, step[1](at)), rest, first(at))

    def _signed(self, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise InputError(f"The formula is nested more than {MAX_DEPTH} deep.")
        if sign := self._take("-", "+"):
            inner = self._signed(depth + 1)
            return inner if sign == "+" else lambda at: -inner(at)
        base = self._atom(depth)
        if not self._take("^", "**"):
            return base
        exponent = self._signed(depth + 1)
        return lambda at: np.power(base(at), exponent(at))

    def _atom(self, depth: int) -> Node:
        if self._take("("):
            return self._closed(self._binary(0, depth + 1))
        if not self._tokens or self._tokens[-1][0] == "sign":
            raise self._refusal("a number, a name or '('")
        kind, word = self._tokens.pop()
        if kind == "number":
            number = np.array(float(word))
            return lambda at: number
        if self._take("("):
            return self._closed(self._call(word, depth))
        self.names.add(word)
        return lambda at: at(word)

    def _call(self, name: str, depth: int) -> Node:
        arguments = [self._binary(0, depth + 1)]
        while self._take(","):
            arguments.append(self._binary(0, depth + 1))
        if name in _OF_SEVERAL and len(arguments) > 1:
            return lambda at: reduce(_OF_SEVERAL[name], (argument(at) for argument in arguments))
        if name in _FUNCTIONS and len(arguments) == 1:
            return lambda at: _FUNCTIONS[name](arguments[0](at))
        raise InputError(
            f"A formula has no function {name!r} of {len(arguments)} values. "
            f"{', '.join(_FUNCTIONS)} take one; {', '.join(_OF_SEVERAL)} take two or more."
        )

    def _closed(self, node: Node) -> Node:
        if not self._take(")"):
            raise self._refusal("')'")
        return node
