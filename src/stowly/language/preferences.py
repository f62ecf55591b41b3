"""Sentences about cargo, read into typed rules."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from stowly.cargo import Plan, Problem
from stowly.core import limits
from stowly.core.errors import Choice, InputError, UnsureError
from stowly.language.cargo_rules import CargoGround
from stowly.language.reading import understand
from stowly.rules import Rulebook, Statement

if TYPE_CHECKING:
    from stowly.models import Model

Ask = Callable[[UnsureError], Choice]


def read_preferences(
    sentences: Iterable[str],
    problem: Problem,
    model: "Model | None" = None,
    previous: Plan | None = None,
    earlier: Sequence[Statement] = (),
    ask: Ask | None = None,
) -> list[Statement]:
    """The `earlier` statements and those of the sentences. `previous` is the plan that is being refined.

    A sentence of which the parser is unsure goes to the model, which may also drop earlier rules, or else to `ask`.
    """
    texts = [text for text in ([sentences] if isinstance(sentences, str) else sentences) if text.strip()]
    limits.require_at_most(len(texts), limits.MAX_RULES, "preferences")
    ground, standing = CargoGround(problem, previous), list(earlier)
    for text in texts:
        if model:
            standing = _with_model(text, ground, model, standing)
            continue
        try:
            standing += _parsed(text, ground)
        except UnsureError as unsure:
            if ask is None:
                raise
            standing += _parsed(ask(unsure).text, ground)
    return standing


def _parsed(text: str, ground: CargoGround) -> list[Statement]:
    read = understand(text, ground)
    for rule in read.value:
        named = rule.matched(ground.cargo)
        ground.spoken_of |= named & (named != ground.names.present).any()
    return [Statement(rule, "sentence", read.sentence, read.set_aside) for rule in read.value]


def _with_model(text: str, ground: CargoGround, model: "Model", standing: list[Statement]) -> list[Statement]:
    from stowly.language.model_preferences import read_with_model

    try:
        statements = [*standing, *_parsed(text, ground)]
        Rulebook(ground.cargo.problem, statements)  # What contradicts an earlier rule may be meant to replace it.
        # The model knows nothing of the steps of a plan.
        if not model.reads_all or statements[-1].rule.rule == "loaded":
            return statements
    except InputError:
        pass
    return read_with_model(text, ground.cargo.problem, model, standing, ground.previous)
