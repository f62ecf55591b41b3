"""Lengths and constraints as people say them."""

from stowly.placing.outline import Constraint

_RELATIONS = {
    "contact": "on", "no_overhang": "wholly on", "parallel": "parallel to", "close_to": "close to",
    "in_front_plane": "in front of", "centred": "centred on", "aligned": "in line with", "height": "at a set height",
    "facing_away": "facing away from", "diagonal": "at a slant", "perpendicular": "square to", "tucked": "tucked under",
    "vacant": "in a free place", "farthest": "farthest from",
}  # fmt: skip
_LEVELS = {"top": "top", "low": "lower level", "shelf": "shelves", "covered": "covered level", "arm": "arm"}
_BOUNDS = {"about": "", "most": "at most ", "least": "at least "}


def plainly(constraint: Constraint) -> str:
    """Such as "to the right of the bed (30 cm)"."""
    things = " and ".join(reference.phrase for reference in constraint.references)
    relation = _RELATIONS.get(constraint.kind, constraint.kind.replace("_", " "))
    part = " ".join(filter(None, [*constraint.sides, constraint.spot]))
    if constraint.kind in ("side", "at"):
        relation, part = f"{'at' if constraint.kind == 'at' else 'to'} the {part or 'side'}{' of' * bool(things)}", ""
        things = things.replace(" and ", ", away from " if constraint.away else ", towards ", bool(constraint.second))
    details = [
        constraint.surface,
        part,
        constraint.shelf_words or _LEVELS.get(constraint.level),
        constraint.face and f"with its {constraint.face}",
        constraint.distance is not None and _BOUNDS[constraint.bound] + in_words(constraint.distance),
    ]
    aside = "; ".join(detail for detail in details if detail)
    whole = f"{relation} {things}".strip() if things or constraint.kind != "centred" else "in the middle"
    return "not " * constraint.negated + whole + (f" ({aside})" if aside else "")


def in_words(metres: float) -> str:
    """Such as "4 mm", "35 cm", "2.4 m" and "1,180 m"."""
    scale, unit = (1, "m") if metres >= 0.995 else (100, "cm") if metres >= 0.00995 else (1000, "mm")
    value = float(f"{metres * scale:.3g}")
    return f"{value:,.{2 if unit == 'm' else 1 if value >= 1 else 4}f}".rstrip("0").rstrip(".") + f" {unit}"
