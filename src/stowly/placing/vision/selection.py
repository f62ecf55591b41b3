"""FirePlace's Batched Visual Selection: a few coloured candidates at a time, in rounds, until one or none is left."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, Literal, TypeVar

from PIL import ImageColor
from pydantic import BaseModel, create_model

from stowly.core.errors import InputError
from stowly.models import Model, Part
from stowly.scenes.render import Colour

Option = TypeVar("Option")
Answer = TypeVar("Answer")

_PARALLEL_CALLS = 8
_COLOURS = (
    "red", "blue", "yellow", "lime", "magenta", "cyan", "orange", "purple", "pink", "teal",
    "brown", "navy", "olive", "maroon", "gold", "violet", "green", "salmon", "indigo", "turquoise",
)  # fmt: skip
MOST_IN_BATCH = len(_COLOURS)


def in_parallel(function: Callable[[Option], Answer], items: Iterable[Option]) -> list[Answer]:
    pool = ThreadPoolExecutor(_PARALLEL_CALLS)
    try:
        return list(pool.map(function, items))
    finally:
        pool.shutdown(cancel_futures=True)  # After an error or Ctrl-C, the calls still waiting are not paid for.


@cache
def _choice(options: tuple[str, ...]) -> type[BaseModel]:
    answer: Any = Literal[options]
    return create_model("Choice", reason=(str, ...), answer=(answer, ...))


def ask_choice(model: Model, instructions: str, parts: Sequence[Part], options: Sequence[str]) -> str:
    return model.ask(instructions, parts, _choice(tuple(options))).answer  # type: ignore[attr-defined]


def select(
    model: Model,
    question: str,
    options: Sequence[Option],
    show: Callable[[Sequence[Option], Sequence[Colour]], Part],
    batch_size: int = 3,
) -> Option | None:
    """`show` pictures a batch with each option in its colour. The calls of a round run in parallel."""
    if not 2 <= batch_size <= MOST_IN_BATCH:
        raise InputError(
            f"The batch size must be from 2 to {MOST_IN_BATCH}, as each candidate needs a colour of its own."
        )

    def winner(shown: tuple[Sequence[Option], Part]) -> list[Option]:
        batch, picture = shown
        names = _COLOURS[: len(batch)]
        instructions = "Candidates are marked in colours. Name the colour of the one that is asked for, or say none."
        answer = ask_choice(
            model, instructions, [picture, f"{question} The colours: {', '.join(names)}."], [*names, "none"]
        )
        return [batch[names.index(answer)]] if answer != "none" else []

    left, vetted = list(options), False
    while len(left) > vetted:
        batches = [left[start : start + batch_size] for start in range(0, len(left), batch_size)]
        bye = list(batches.pop()) if vetted and len(batches[-1]) == 1 else []
        shown = [
            (batch, show(batch, [ImageColor.getrgb(name)[:3] for name in _COLOURS[: len(batch)]])) for batch in batches
        ]
        left, vetted = [option for winners in in_parallel(winner, shown) for option in winners] + bye, True
    return left[0] if left else None
