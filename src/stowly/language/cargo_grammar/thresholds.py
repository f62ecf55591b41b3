"""Tests after a noun: "over 20 kg", "that weighs 50 lb or more", "taller than 1 m", "heavier than the pumps"."""

import operator
from collections.abc import Callable

from stowly.language.cargo_grammar.groups import Draft, grade_of, values_of
from stowly.language.cargo_grammar.tokens import PREPOSITIONS, Stream, Unread

_TESTS = {(1, True): operator.gt, (1, False): operator.ge, (-1, True): operator.lt, (-1, False): operator.le}
NounAt = Callable[[int, Draft], int | None]


def read_threshold(stream: Stream, at: int, start: int, draft: Draft, noun_at: NounAt) -> int | None:
    """Narrows the noun phrase that began at `start` by a test at `at`, and gives the end of that test."""
    if draft.pronoun and "WHICH WEIGHS" not in stream[at] and not draft.has("THIS"):
        return None
    lead = stream.past(at, "WHICH")
    lead = stream.past(lead, "BE WEIGHS") if lead > at or stream[at].text == "s" else stream.past(at, "WEIGHS OF")
    if end := _of_a_column(stream, stream.past(at, "WITH WHICH HAVE OF A"), draft) or _in_a_range(stream, lead, draft):
        return end
    if "COMPARATIVE" in stream[lead] and "THAN" in stream[lead + 1]:
        (column, sign), place = grade_of(stream[lead]), lead + 2
        if "WT LEN" not in stream[place]:
            return _than_others(stream, place, draft, noun_at)
        strict, end = True, place + 1
    else:
        sign, strict = _sign(stream, lead), "STRICT" in stream[lead]
        place = lead + bool(sign)
        column, end = _column(stream, place)
    end += stream[end].text in ("each", "apiece", "gross", "in weight", "gross weight")
    if not sign and stream[end].text.startswith(("or ", "and ")):
        sign, end = _sign(stream, end), end + 1
    if not column or not sign:
        return None
    limits_a_load = sign < 0 and ("ONTOP PER" in stream[end] or (lead == at and not strict))
    if (
        (draft.grams and limits_a_load)
        or (column == "weight" and "ON ABOVE" in stream[start - 1] and "WEIGHT LOAD" in stream[start - 2])
        or (draft.has("NOTHING") and "CARRY" in stream[start - 1])
        or _is_the_request(stream, start, end, draft)
    ):
        return None
    if isinstance(limit := stream[place].value, Unread):
        raise limit
    draft.narrow(_TESTS[sign, strict](values_of(draft.names, column).round(9), round(limit, 9)))
    if not draft.mask.any():
        raise Unread(f"No item is {stream.spanning('', lead, end).text}.")
    return end


def _of_a_column(stream: Stream, at: int, draft: Draft) -> int | None:
    """Such as "with a value above 3000", "with a weight of 20 kg or more"."""
    lead = stream.past(at + 1, "OF BE")
    place = lead + bool(_sign(stream, lead))
    further = "COLUMN" in stream[at] and stream[at].value in draft.names.cargo.attributes and "NUM" in stream[place]
    if not (further or ("WEIGHT" in stream[at] and "WITH A" in stream[at - 1] and "WT" in stream[place])):
        return None
    sign, limit = _sign(stream, lead) or _sign(stream, place + 1), stream[place].value
    if not sign or isinstance(limit, Unread):
        return None
    values = draft.names.cargo.known_numbers(stream[at].value if further else "weight")
    draft.narrow(_TESTS[sign, "STRICT" in stream[lead]](values, limit))
    return place + 1 + (place == lead)


def _in_a_range(stream: Stream, at: int, draft: Draft) -> int | None:
    """Such as "between 30 and 45 lb", where the first figure has the unit of the second."""
    low, high = stream[at + 1], stream[at + 3]
    if not ("BETWEEN FROM" in stream[at] and "NUM WT" in low and "AND TO" in stream[at + 2] and "WT" in high):
        return None
    figure = high.text.split()[0]
    if isinstance(high.value, Unread) or not figure.isdecimal() or not int(figure):
        return None
    least = low.value if "WT" in low else low.value * high.value / int(figure)
    weights = draft.names.cargo.known_numbers("weight").round(9)
    draft.narrow((weights >= round(least, 9)) & (weights <= round(high.value, 9)))
    return at + 4


def _sign(stream: Stream, at: int) -> int:
    return ("LEAST" in stream[at]) - ("MOST" in stream[at])


def _column(stream: Stream, at: int) -> tuple[str, int]:
    """What the measure there is of, or "", and where that ends. A length needs a word such as "tall"."""
    word = stream[at + 1]
    if "WT" in stream[at]:
        return "weight", at + 1
    if "LEN" in stream[at] and "ADJECTIVE" in word:
        return grade_of(word)[0], at + 2
    return ("height" if "HEIGHT" in word else "length" if word.text == "in length" else "") * (
        "LEN" in stream[at]
    ), at + 2


def _is_the_request(stream: Stream, start: int, end: int, draft: Draft) -> bool:
    """With nothing else to say, the figure is what the clause asks for: "keep each carton under 20 kg"."""
    if not stream[stream.past(end, "SOFT")].is_joint or stream[start - 1].kinds & (PREPOSITIONS | {"EXCEPT"}):
        return False
    return stream[end].text not in (",", ":", "and", "or") or (draft.has("HOLDER") and draft.has("EACH NO"))


def _than_others(stream: Stream, at: int, draft: Draft, noun_at: NounAt) -> int | None:
    column, sign = grade_of(stream[at - 2])
    if "SELF PRONOUN" in stream[at]:  # "lighter than itself" says no more than "lighter"
        draft.words.append(stream[at - 2])
        return stream.past(at + 1, "BE")
    others = Draft.of(draft.names)
    if (end := noun_at(at, others)) is not None:
        values = sign * values_of(draft.names, column)
        draft.narrow(values > values[others.group().mask].max())
    if not draft.mask.any():
        raise Unread(f"No item is {stream[at - 2].text} than that.")
    return end
