"""Sentences about cargo, read into typed rules."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from stowly.cargo import Problem
from stowly.core.errors import InputError
from stowly.rules import Statement

if TYPE_CHECKING:
    from stowly.models import Model


def read_preferences(sentences: Iterable[str], problem: Problem, model: "Model | None" = None) -> list[Statement]:
    for sentence in sentences:
        raise InputError(f'"{sentence}" was not understood: the reader has no grammar yet.')
    return []
