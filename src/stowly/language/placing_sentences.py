"""A placing sentence to an outline with the built-in reader, which accounts for every word or declines."""

import re
import tomllib
from dataclasses import replace
from importlib.resources import files

from stowly.core.errors import InputError
from stowly.core.limits import MAX_SENTENCE_CHARACTERS, require_at_most
from stowly.language.placing_nouns import Unreadable
from stowly.language.placing_reader import Reader
from stowly.language.placing_scanner import scan
from stowly.placing.names import role_of
from stowly.placing.outline import Constraint, Outline

_REWORDING = tomllib.loads(files(__package__).joinpath("placing_rewording.toml").read_text("utf-8"))
_MOST_CONSTRAINTS = 24
_AXIS_OF = {"left": 0, "right": 0, "up": 1, "down": 1}


def read_outline(sentence: str) -> Outline:
    require_at_most(len(sentence), MAX_SENTENCE_CHARACTERS, "characters in a sentence")
    if not (plain := " ".join(sentence.split())):
        raise InputError('Say where the object goes, such as "on the desk, left of the laptop".')
    for idiom, words in _REWORDING["same"]:
        plain = re.sub(idiom, words, plain, flags=re.IGNORECASE)
    reasons = list[str]()

    def set_aside(clause: re.Match[str]) -> str:
        if re.search(_REWORDING["weighty"], clause[0], re.IGNORECASE):
            return clause[0]
        reasons.append(f'"{clause[0].strip(" ,;")}" was read as a reason, and sets no constraint.')
        return ""

    try:
        return _read(plain)
    except Unreadable as refusal:
        for pattern in _REWORDING["reasons"]:
            plain = re.sub(pattern, set_aside, plain, flags=re.IGNORECASE)
            try:
                outline = _read(plain)
            except Unreadable:
                continue
            return replace(outline, notes=(*outline.notes, *reasons))
        raise refusal from None


def _read(sentence: str) -> Outline:
    outline = Reader(scan(sentence)).read()
    require_at_most(len(outline.constraints), _MOST_CONSTRAINTS, "relations in a sentence")
    constraints = _centred(_merged_regions(list(outline.constraints)))
    return replace(outline, constraints=tuple(dict.fromkeys(constraints)))


def _merged_regions(constraints: list[Constraint]) -> list[Constraint]:
    """The corner "nearest me, on the right" is one place: the near right corner."""
    merged = list[Constraint]()
    for constraint in constraints:
        before = merged[-1] if merged else None
        bare = constraint.kind == "at" and not (constraint.anchor or constraint.spot or constraint.tight)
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
        if before and aside and (bare or (constraint.kind == "side" and constraint.anchor == before.anchor)):
            # "Behind the teapot and a little to its left" only shifts the place behind it.
            constraint = replace(constraint, kind="at", anchor=before.anchor, loose=True)
        merged.append(constraint)
    return merged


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
