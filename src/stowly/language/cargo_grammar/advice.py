"""Says which part of a text was not understood, and suggests a wording."""

from collections.abc import Sequence

from stowly.language.cargo_grammar.names import Names
from stowly.language.cargo_grammar.tokens import Token, Unread, first, span_of
from stowly.rules.selection import listed

# The first whose kinds of word the clause has is offered.
_WORDINGS = (
    ("COG BALANCE", "centre of gravity within 10 cm of the middle"),
    ("UNLOAD FIRST LAST BEFORE AFTER ROUTE", "unload {a} before {b}"),
    ("PER SHARE SPLIT", "at most 2 {a} per container"),
    ("WT CARRY", "at most 20 kg on top of {a}"),
    ("LAYERS HIGH", "{a} at most 3 high"),
    ("APART SEPARATE NEAR BETWEEN GAP", "keep {a} at least 50 cm from {b}"),
    ("FLOOR", "{a} on the floor"),
    ("PLACE", "{a} against the left wall"),
    ("TOGETHER WITH", "keep {a} together"),
    ("UPRIGHT TIP TURN FLAT", "keep {a} upright"),
    ("ON UNDER ABOVE STACK", "never put {a} on {b}"),
)


def explain(sentence: str, text: str, tokens: Sequence[Token], error: Unread, names: Names) -> str:
    part = text[slice(*span_of(tokens))] if tokens else text.strip()
    where = f'"{sentence}"' if len(part) + 2 >= len(text.strip()) else f'The part "{part}" of "{sentence}"'
    if error.certain:
        return f"{where} cannot be used. {error.cause}"
    unknown = [text[token.start : token.end] for token in tokens if "UNKNOWN" in token and token.value is None]
    everything = names.cargo.names(names.present)
    cause = error.cause or ("No rule fits these words." if tokens else "It asks for nothing that Stowly can arrange.")
    if unknown and not error.cause:
        cause = f"No item, tag or word that the reader knows is {listed([repr(word) for word in unknown], 'or')}."
        cause += _nearest(unknown[0], names) or f" The items are {listed(everything)}."
    named = [
        name
        for token in tokens
        if "NP" in token and not token.value.broad
        for name in names.cargo.names(token.value.mask)[:1]
    ]
    a, b, *_ = [*dict.fromkeys([*named, *everything[:3]]), everything[0]]
    wording = next((wording for kinds, wording in _WORDINGS if first(tokens, kinds)), "nothing on top of {a}")
    return f'{where} was not understood. {cause} Try a wording such as "{wording.format(a=a, b=b)}".'


def _nearest(word: str, names: Names) -> str:
    from rapidfuzz import fuzz, process

    match = process.extractOne(word.casefold(), sorted(names.words), scorer=fuzz.ratio, score_cutoff=75)
    return f" Did you mean {match[0]!r}?" if match else ""
