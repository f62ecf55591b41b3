"""Sentences about cargo, read into typed rules."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from stowly.cargo import Plan, Problem
from stowly.core import limits
from stowly.core.errors import InputError
from stowly.language.loaded_steps import loaded_steps
from stowly.rules import Statement

if TYPE_CHECKING:
    from stowly.models import Model


def read_preferences(
    sentences: Iterable[str], problem: Problem, model: "Model | None" = None, previous: Plan | None = None
) -> list[Statement]:
    """By the built-in reader, and by the model where that declines. `previous` is the plan that is being refined."""
    texts = [text for text in ([sentences] if isinstance(sentences, str) else sentences) if text.strip()]
    if not texts:
        return []
    limits.require_at_most(len(texts), limits.MAX_RULES, "preferences")
    limits.require_at_most(max(map(len, texts)), limits.MAX_SENTENCE_CHARACTERS, "characters in one preference")

    from stowly.language.cargo_grammar.reader import Reader

    reader, statements = Reader(problem, previous), []
    for text in texts:
        if rule := loaded_steps(text, previous):
            statements.append(Statement(rule, "sentence", text))
            continue
        if model and model.reads_all:
            statements += _ask(model, text, problem)
            continue
        try:
            statements += reader.read(text)
        except InputError:
            if model is None:
                raise
            statements += _ask(model, text, problem)
    return statements


def _ask(model: "Model", sentence: str, problem: Problem) -> list[Statement]:
    from stowly.language.model_preferences import read_with_model

    return read_with_model(sentence, problem, model)
