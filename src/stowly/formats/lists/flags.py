"""Which columns say how a package may be stacked and turned, and asking about those that may but are not clear."""

from stowly.formats.lists.handling import HANDLING_FIELDS, rotation_word, yes_or_no
from stowly.formats.lists.questions import Unclear
from stowly.formats.lists.remarks import instructions, says
from stowly.formats.lists.table import Claim, Table, mostly
from stowly.formats.lists.words import Heading, heading, is_number, spaced

_FLAG_OF_MARK = {"no_stack": "no_stack", "upright": "upright", "any": "tiltable"}


def handling_claim(header: str, cells: list[str]) -> Claim | None:
    """A header that is itself an instruction, over yes and no, says where that instruction holds."""
    claim = _claim_by_concepts(heading(header), cells)
    if claim and claim[0] == "stackable" and _may_be_a_ban(header):
        return None
    if (not claim or claim[0] == "rotation") and all(yes_or_no(cell) is not None for cell in cells):
        said = instructions(header)
        if len(said.marks) == 1 and not (said.rest or said.unread) and (field := _FLAG_OF_MARK.get(min(said.marks))):
            return field, 0
    return claim


def _claim_by_concepts(meaning: Heading, cells: list[str]) -> Claim | None:
    flags = all(yes_or_no(cell) is not None for cell in cells)
    # "No" is both a number and a denial. "Stackable / non-stackable" asks the first.
    both = meaning.concepts[:1] == ("stack",) and meaning.concepts.count("stack") > meaning.concepts.count("not")
    denied = (meaning.has("not") and not both) or meaning.concepts[:1] == ("number",)
    rank = -meaning.unknown
    if not flags and _is_load_limit(meaning):
        return "max_load", rank
    if (
        meaning.has("layers", "stack")
        and (meaning.has("max", "layers") or not (flags or denied))
        and mostly(cells, is_number)
    ):
        if meaning.length_unit or (meaning.has("code", "number", "per", "other") and not meaning.has("max", "layers")):
            return None
        if meaning.concepts == ("stack",) and sum(yes_or_no(cell) is None for cell in cells) == 1 < len(cells) - 2:
            return "stackable", rank  # One stray number among the flags is refused in its row.
        return ("max_layers", rank) if meaning.has("stack", "max") else None
    if meaning.has("stack") and not meaning.has("code"):
        if meaning.has("others", "max") or (meaning.has("top") and not (denied or "may" in meaning.manner)):
            return None
        return None if meaning.has("remark") and not flags else ("no_stack" if denied else "stackable", rank)
    if meaning.has("upright", "tilt") or (meaning.only("vertical") and meaning.concepts and flags):
        if not any(yes_or_no(cell) is not None or rotation_word(cell) for cell in cells):
            return None  # In Turkish, "Tip" is the type.
        if meaning.has("tilt") == denied:
            return "upright", rank
        # To tip what must not is worse than the reverse, and "Tilt sensor" or "Must lie flat" allow nothing.
        return None if meaning.unknown or ("must" in meaning.manner and not denied) else ("tiltable", rank)
    if meaning.has("turn") and flags and not (denied or meaning.unknown):
        return "turnable", rank
    if meaning.has("rotation") and not meaning.has("stock"):
        return ("rotation", rank) if not meaning.unknown or all(map(rotation_word, cells)) else None
    if meaning.only("vertical") and meaning.concepts:
        return "vertical", rank
    if meaning.has("fragile") and flags:
        return None if denied else ("fragile", rank)
    if meaning.has("tags") and not meaning.has("number", "code"):
        return "tags", rank
    return None


def _may_be_a_ban(header: str) -> bool:
    """An unknown word can turn "Stack" round, as in "Stack sensitive"."""
    meaning = heading(header)
    bare = header.isascii() and not {"stack", "stacking"}.isdisjoint(spaced(header).split())
    return bare and bool(meaning.unknown) and "may" not in meaning.manner


def _is_load_limit(meaning: Heading) -> bool:
    """A "Load weight" is the cargo's own, and a "Capacity" may be in litres."""
    weighed = meaning.has("weight") or bool(meaning.weight_unit)
    if meaning.has("stack", "top"):
        return weighed or (meaning.has("load") and meaning.has("max", "stack") and not meaning.has("layers"))
    return meaning.has("load") and meaning.has("max") and not meaning.has("payload") and not meaning.length_unit


def refuse_unread_handling(table: Table, spare: list[int]) -> None:
    """A column that is about stacking or tipping must not end up as a mere attribute."""
    waived = set(table.forced) & set(HANDLING_FIELDS) - table.fields.keys()
    if waived or table.options.settings.get("remarks") == "ignore":
        return
    for index in spare:
        meaning, cells = heading(table.headers[index]), table.samples[index]
        flags = mostly(cells, lambda cell: yes_or_no(cell) is not None)
        claim = handling_claim(table.headers[index], cells)
        repeats = claim and claim[0] in table.fields and cells == table.samples[table.fields[claim[0]]]
        if repeats or (meaning.has("remark") and not flags):
            continue
        on_top = (
            meaning.has("top") and not meaning.has("priority") and (not meaning.unknown or len(meaning.concepts) > 1)
        )
        if (meaning.has("stack") or on_top) and (flags or meaning.has("stack", "max")):
            if not flags and all(instructions(cell).marks and not instructions(cell).rest for cell in cells):
                continue  # Read as remarks.
            numbers = {"It is the most layers": "max_layers"} if mostly(cells, is_number) else {}
            readings = _STACKING if flags else {} if meaning.length_unit else numbers
        elif flags and meaning.has("tilt", "upright", "rotation"):
            readings = _TIPPING
        elif flags and _may_ask_about_stacking(table, index):
            readings = _STACKING | _TIPPING
        else:
            continue
        column = table.reference(index)
        raise Unclear(
            f"{table.label(index)} may say how the cargo is stacked or tipped, but its meaning is not clear.",
            {
                **{label: {field: column} for label, field in readings.items()},
                "Go on without it": {"attribute": column},
            },
        )


_STACKING = {"Yes lets things go on top": "stackable", "Yes keeps the top free": "no_stack"}
_TIPPING = {"Yes lets it be tipped": "tiltable", "Yes keeps it upright": "upright"}


def _may_ask_about_stacking(table: Table, index: int) -> bool:
    """An unknown word such as "...bar" or "...abile" over yes and no, in a list with no column for stacking."""
    meaning = heading(table.headers[index])
    return (
        bool(meaning.unknown)
        and meaning.concepts in ((), ("not",))
        and says("ability", spaced(table.headers[index]))
        and not table.fields.keys() & {"stackable", "no_stack", "max_layers", "max_load"}
    )
