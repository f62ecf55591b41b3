"""A placing sentence to an outline with the built-in reader, which accounts for every word or declines."""

import unicodedata
from dataclasses import replace

from stowly.core.errors import InputError
from stowly.core.limits import MAX_SENTENCE_CHARACTERS, require_at_most
from stowly.language.placing_clauses import Clause, Role, clauses_of
from stowly.language.placing_draft import Draft
from stowly.language.placing_nouns import Unreadable
from stowly.language.placing_reader import Reader
from stowly.language.placing_remarks import Context
from stowly.language.placing_scanner import scan
from stowly.language.placing_words import compiled, table
from stowly.placing.grounding.names import role_of
from stowly.placing.outline import Constraint, Outline

_MOST_CONSTRAINTS = 24
_AXIS_OF = {"left": 0, "right": 0, "up": 1, "down": 1}


def read_outline(sentence: str) -> Outline:
    require_at_most(len(sentence), MAX_SENTENCE_CHARACTERS, "characters in a sentence")
    if not (plain := " ".join(unicodedata.normalize("NFKC", sentence).replace("’", "'").split())):
        raise InputError('Say where the object goes, such as "on the desk, left of the laptop".')
    for idiom, words in table("rewording")["same"]:
        plain = compiled(idiom).sub(words, plain)
    clauses = clauses_of(plain)
    without_results: list[tuple[Role, Clause]] = [
        ("reason" if role == "result" and clause.may_be_set_aside else role, clause) for role, clause in clauses
    ]
    refusals = []
    plainly: list[tuple[Role, Clause]] = [("request" if role == "remark" else role, c) for role, c in without_results]
    only_remarks = all(role != "request" for role, _ in clauses)
    for attempt in dict.fromkeys(map(tuple, (clauses, without_results, *[plainly] * only_remarks))):
        try:
            return _read(attempt)
        except Unreadable as refusal:
            refusals.append(refusal)
    raise refusals[-1]


def _read(clauses: tuple[tuple[Role, Clause], ...]) -> Outline:
    context, notes, request = Context(), list[str](), ""
    for role, clause in clauses:
        if role in ("request", "result"):
            request += f"{clause.text} {clause.ending} "
            continue
        before = len(context.wanted)
        if role == "remark":
            context.take_up(clause)
        else:
            context.overhear(clause)
        if len(context.wanted) == before:
            if not clause.may_be_set_aside:
                raise Unreadable(f'"{clause.text}" is not understood.')
            notes.append(f'"{clause.text}" was read as a {role}, not as a request.')
        request += f"{clause.ending or ','} "
    reader = Reader(scan(request), Draft(last=context.topic, topic=context.topic), mentioned=context.subject)
    outline = reader.read()
    constraints = context.completed(list(outline.constraints), reader.points_back)
    if all(constraint.kind == "vacant" and not context.subject and not outline.subject for constraint in constraints):
        raise Unreadable('It does not say where the object goes, as "on the desk" would.')
    require_at_most(len(constraints), _MOST_CONSTRAINTS, "relations in a sentence")
    constraints = _centred(_merged_regions(constraints))
    return replace(outline, constraints=tuple(dict.fromkeys(constraints)), notes=(*outline.notes, *notes))


def _merged_regions(constraints: list[Constraint]) -> list[Constraint]:
    """The corner "nearest me, on the right" is one place: the near right corner."""
    merged = list[Constraint]()
    for constraint in constraints:
        before = merged[-1] if merged else None
        bare = constraint.kind == "at" and not (constraint.references or constraint.spot or constraint.tight)
        if (
            bare
            and before
            and before.kind == "at"
            and before.spot in ("corner", "end", "side")
            and not constraint.negated
        ):
            axes = [_AXIS_OF.get(side, 2) for side in (*before.sides, *constraint.sides)]
            if len(set(axes)) == len(axes) and (before.spot == "corner" or not before.sides):
                words = f"{before.words} {constraint.words}"
                merged[-1] = replace(before, words=words, sides=before.sides + constraint.sides)
                continue
        aside = (
            before and before.kind == "side" and constraint.sides and not (constraint.describes or constraint.distance)
        )
        aside = aside and not (bare and before and before.describes and constraint.sides[0] in ("front", "back"))
        if (
            before
            and before.kind == "at"
            and before.spot == "end"
            and constraint.sides == ("far",)
            and constraint.kind == "side"
        ):
            constraint = replace(constraint, sides=before.sides or ("far",))  # "At the left end, just past the vase".
        if before and aside and (bare or (constraint.kind == "side" and constraint.anchor == before.anchor)):
            # "Behind the teapot and a little to its left" only shifts the place behind it.
            constraint = replace(constraint, kind="at", anchor=before.anchor, loose=True)
        elif before and before.anchor and not before.describes and _is_part_of_anchor(before, constraint):
            constraint = replace(constraint, anchor=before.anchor)
        elif bare and before and before.kind == "vacant" and len(merged) > 1 and merged[-2].kind == "at":
            constraint = replace(
                constraint, anchor=merged[-2].anchor
            )  # "On the left of the table, at the nearer place".
        merged.append(constraint)
    return merged


def _is_part_of_anchor(before: Constraint, part: Constraint) -> bool:
    """In "under the desk, on the left" and "beside the bed, on the window side", the side is the anchor's."""
    if (
        part.kind != "at"
        or part.anchor
        or part.describes
        or part.spot in ("corner", "alcove")
        or role_of(before.anchor)
    ):
        return False
    close = not before.loose or before.distance is not None
    beside = before.kind == "close_to" and (before.vague or (close and part.spot in (None, "side")))
    return not before.negated and (beside or before.kind in ("under", "above", "at", "tucked"))


def _centred(constraints: list[Constraint]) -> list[Constraint]:
    """A bare "centred" belongs to the relation after it, or failing that the one before."""
    for index, constraint in enumerate(constraints):
        if constraint.kind == "centred" and constraint.anchor is None and constraint.spot is None:
            around = [*range(index + 1, len(constraints)), *range(index - 1, -1, -1)]
            hosts = [i for i in around if constraints[i].anchor and constraints[i].kind != "facing"]
            host = next((i for i in hosts if not role_of(constraints[i].anchor)), next(iter(hosts), None))
            if host is not None and constraints[host].kind == "between":
                constraints[host] = constraints[index] = replace(constraints[host], tight=True)
            elif host is not None:
                constraints[index] = replace(constraint, anchor=constraints[host].anchor)
    return constraints
