"""Which columns say how a package may be stacked and turned, and asking about those that may but are not clear."""

from stowly.formats.lists.handling import HANDLING_FIELDS, rotation_mark, yes_or_no
from stowly.formats.lists.questions import Unclear
from stowly.formats.lists.remarks import instructions, says
from stowly.formats.lists.table import Table, mostly
from stowly.formats.lists.words import Heading, heading, is_number, spaced

_FLAG_OF_MARK = {"no_stack": "no_stack", "upright": "upright", "any": "tiltable"}
_FLAG_OF_MARK |= {mark: mark for mark in ("loose", "palletised", "alone")}
_STACKING = {"Yes lets things go on top": "stackable", "Yes keeps the top free": "no_stack"}
_TIPPING = {"Yes lets it be tipped": "tiltable", "Yes keeps it upright": "upright", "Yes only lets it turn": "turnable"}


def handling_field(header: str, cells: list[str]) -> str | None:
    meaning, flags = heading(header), all(yes_or_no(cell) is not None for cell in cells)
    said = instructions(header)
    # A header that is itself an instruction, over yes and no, says where that instruction holds.
    plain = flags and len(said.marks) == 1 and not (said.rest or said.unread)
    own = _FLAG_OF_MARK.get(min(said.marks)) if plain else None
    return (
        _limit_field(meaning, cells, flags)
        or _stacking_field(header, flags)
        or _other_field(meaning, cells, flags)
        or own
    )


def _limit_field(meaning: Heading, cells: list[str], flags: bool) -> str | None:
    """A "Load weight" is the cargo's own, and a "Capacity" may be in litres."""
    if meaning.length_unit or (flags and not meaning.has("max", "layers")):
        return None
    weighed = meaning.has("stack", "top") and (meaning.has("weight") or meaning.weight_unit)
    borne = meaning.has("load") and meaning.has("max", "stack") and not meaning.has("payload", "layers")
    if not flags and (weighed or borne):
        return "max_load"
    plain = meaning.has("stack") and not meaning.has("code", "number", "per", "other", "not", "top")
    limit = plain or meaning.has("stack") + meaning.has("max") + meaning.has("layers") > 1
    return "max_layers" if limit and mostly(cells, is_number) else None


def _is_denied(meaning: Heading) -> bool:
    """A "No" is both a number and a denial. "Stackable / non-stackable" asks the first."""
    both = meaning.concepts[:1] == ("stack",) and meaning.concepts.count("stack") > meaning.concepts.count("not")
    return (meaning.has("not") and not both) or meaning.concepts[:1] == ("number",)


def _stacking_field(header: str, flags: bool) -> str | None:
    meaning = heading(header)
    if not meaning.has("stack") or meaning.has("code", "others", "max") or (meaning.has("remark") and not flags):
        return None
    if _is_denied(meaning):
        return "no_stack"
    # An unknown word can turn "Stack" round, as in "Stack sensitive".
    bare = meaning.unknown and not {"stack", "stacking"}.isdisjoint(spaced(header).split())
    return "stackable" if "may" in meaning.manner or not (bare or meaning.has("top")) else None


def _other_field(meaning: Heading, cells: list[str], flags: bool) -> str | None:
    denied, vertical = _is_denied(meaning), meaning.only("vertical") and meaning.concepts
    if meaning.has("upright", "tilt") or (vertical and flags):
        if not any(yes_or_no(cell) is not None or rotation_mark(cell) for cell in cells):
            return None  # In Turkish, "Tip" is the type.
        if meaning.has("tilt") == denied:
            return "upright"
        # To tip what must not is worse than the reverse, and "Tilt sensor" or "Must lie flat" allow nothing.
        return None if meaning.unknown or ("must" in meaning.manner and not denied) else "tiltable"
    if meaning.has("tags") and not meaning.has("number", "code"):
        return "tags"
    if flags:
        field = "turnable" if meaning.has("turn") and not meaning.unknown else None
        return None if denied else "fragile" if meaning.has("fragile") else field
    if meaning.has("rotation") and not meaning.has("stock"):
        return "rotation" if not meaning.unknown or all(map(rotation_mark, cells)) else None
    return "vertical" if vertical else None


def refuse_unread_handling(table: Table, spare: list[int]) -> None:
    """A column that is about stacking or tipping must not end up as a mere attribute."""
    waived = set(table.forced) & set(HANDLING_FIELDS) - table.fields.keys()
    for index in () if waived or table.options.settings.get("remarks") == "ignore" else spare:
        if (senses := _senses(table, index)) is not None:
            column = table.reference(index)
            choices = {label: {field: column} for label, field in {**senses, "Go on without it": "attribute"}.items()}
            cause = "may say how the cargo is stacked or tipped, but its meaning is not clear"
            raise Unclear(f"{table.label(index)} {cause}.", choices)


def _senses(table: Table, index: int) -> dict[str, str] | None:
    """The fields that the column may be, or None if it is not about handling."""
    meaning, cells = table.meanings[index], table.samples[index]
    on_top = meaning.has("top") and not meaning.has("priority") and (not meaning.unknown or len(meaning.concepts) > 1)
    if not mostly(cells, lambda cell: yes_or_no(cell) is not None):
        understood = all(instructions(cell).marks and not instructions(cell).rest for cell in cells)
        limit = (meaning.has("stack") or (on_top and meaning.has("max"))) and not (understood or meaning.has("remark"))
        return ({"It is the most layers": "max_layers"} if mostly(cells, is_number) else {}) if limit else None
    if meaning.has("stack") or on_top:
        return _STACKING
    # An unknown word such as "...bar" or "...abile" may ask either.
    ability = meaning.unknown and meaning.concepts in ((), ("not",)) and says("ability", spaced(table.headers[index]))
    return _TIPPING if meaning.has("tilt", "upright", "rotation") else _STACKING | _TIPPING if ability else None
