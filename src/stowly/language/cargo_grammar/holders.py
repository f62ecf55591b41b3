"""Tells containers from cargo: "box", "carton" and "pallet" may be either."""

from dataclasses import replace

from stowly.language.cargo_grammar.names import Names, gram_of
from stowly.language.cargo_grammar.tokens import Stream, Token, first, kinds


def read_holder(stream: Stream, at: int, names: Names) -> tuple[int, list[Token]] | None:
    """The end and the tokens of a container phrase that starts there."""
    noun = stream.past(at, "THE A EACH ANY ALL NO THIS NUM")
    if (
        not _is_a_holder(stream[noun], names)
        or "DIFFERENT" in stream[noun]
        or not _is_container(stream, at, noun, names)
    ):
        return None
    end, determiners = stream.past(noun + 1, "HOLDER"), stream.tokens[at:noun]
    words = set(gram_of(stream.spanning("", noun, end).text))
    named = [name for name, gram in names.containers if words <= set(gram)]
    meanings = ["HOLDER"]
    if words & {"pallet", "skid"} and not first(determiners, "A EACH ANY NUM NO"):
        meanings.append("DECK")
    if 0 < len(named) < len(names.containers):
        meanings.append("NAMED")
    elif "OF IN ON FOR ACROSS AGAINST DEEPER" in stream[at - 1] and not first(determiners, "NUM"):
        meanings.append("ASIDE")  # "at the front of the van"
    kept = [replace(word, kinds=kinds("NOT")) if "NO" in word else word for word in determiners if "NO NUM" in word]
    return end, [*kept, stream.spanning(" ".join(meanings), noun if kept else at, end, named)]


def _is_a_holder(token: Token, names: Names) -> bool:
    """A tray or a chest is one only if the problem's containers are called so."""
    own = "PACKAGING" in token and names.is_container_word(token.text) and not names.knows(gram_of(token.text))
    return own or "HOLDER" in token


def _is_container(stream: Stream, at: int, noun: int, names: Names) -> bool:
    token, before = stream[noun], stream[at - 1]
    packaging = "THING PACKAGING" in token
    filled = packaging and "OF" in stream[noun + 1] and "NAME" in stream[stream.past(noun + 2, "THE")]
    if filled or "NAME" in stream[noun + 1] or ("SAME" in before and "UNIT" in token and token.text.endswith("s")):
        return False
    own, cargo_too = names.is_container_word(token.text.split()[-1]), names.knows(gram_of(token.text))
    if not packaging or "PER SAME DIFFERENT SEPARATE OWN SHARE ACROSS CHEAPEST IN SPLIT" in before:
        return True
    part = stream[at - 2 - ("LEN" in stream[at - 2])]
    if "OF" in before and "PLACE MIDDLE FRACTION CORNER" in part and (own or not cargo_too):
        return True
    if "BETWEEN ABOVE" in before and first(stream.tokens[max(at - 6, 0) : at], "SPLIT BALANCE"):
        return True
    return not cargo_too and ("UNIT" not in token or (own and token.text not in ("box", "boxes")))
