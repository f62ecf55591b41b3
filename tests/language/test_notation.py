import contextlib
import random

import pytest
from rule_helpers import FREIGHT

from reader import corpus
from stowly import InputError
from stowly.language import notation
from stowly.language.notation import END, SPAN, THEN, Span
from stowly.language.outlines import read_outline
from stowly.language.preferences import read_preferences
from stowly.placing.relations import MEANINGS
from stowly.rules import RULE_TYPES


def test_every_line_of_the_corpus_is_in_the_notation():
    assert list(corpus.faults()) == []


def test_the_decoder_is_told_what_may_follow():
    start = notation.program_of("on_floor all ; against {pump}", "pump")
    assert {"left", "+", "except"} <= notation.may_follow("pack", start)
    assert not {"floor", END, SPAN} & notation.may_follow("pack", start)
    assert notation.may_follow("pack", (*start, "left")) == {THEN, END}


def random_statements(task, spans, count):
    """Walks through the notation, with a liking for short statements."""
    rng = random.Random(0)
    for _ in range(count):
        program = []
        while END not in (words := notation.may_follow(task, program) - {THEN}) or (
            len(words) > 1 and rng.random() < 0.4
        ):
            options = sorted(words - {END})
            weights = [
                8
                if w == SPAN
                else 0.1
                if w in ("+", "of", "where", "(", "except") or w in ("taller", "shorter", "longer")
                else 1
                for w in options
            ]
            word = rng.choices(options, weights)[0]
            program.append(Span(rng.choice(spans), 0, 0) if word == SPAN else word)
        yield f"given => {notation.written(program)}"


@pytest.mark.parametrize("task", ["pack", "place"])
def test_whatever_the_notation_allows_is_used_or_refused(task):
    made = set()
    spans = (
        ["pump", "towels", "drums", "20 cm", "2", "9 kg", "van"] if task == "pack" else ["desk", "wall", "me", "1 m"]
    )
    for line in random_statements(task, spans, 4000):
        with contextlib.suppress(InputError):
            if task == "pack":
                made |= {statement.rule.rule for statement in read_preferences([line], FREIGHT)}
            else:
                made |= {constraint.kind for constraint in read_outline(line).constraints}
    # These need Python, a plan or two statements, or are reached by a rule's name or only by a vision model.
    others = {"cost_function", "inpaint_function", "formula", "good_practice", "loaded", "axle_loads", "in_front_plane"}
    others.add("keep_clear")  # Too rare by chance, and tested on its own.
    assert made - others == set(RULE_TYPES if task == "pack" else MEANINGS) - others
