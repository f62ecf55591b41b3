"""Telling a sentence's requests from its reasons and remarks, by their form."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from stowly.language.placing_scanner import Piece, has_measure, scan, tokens_of
from stowly.language.placing_words import compiled, is_a, names_a_thing, table

# A "result" is a reason that speaks of the object, as "so that it is by the door" does, and so may be a request.
Role = Literal["request", "result", "reason", "remark"]
_DIRECTIONS = r".*\b(?:left|right|fac\w+|behind|above|below|under|beside|between|corner|middle|cent[re]+d?|level)\b"


@dataclass(frozen=True)
class Clause:
    """`text` is as typed, and `ending` the punctuation after it. `words` lack an opening such as "oh, and"."""

    text: str
    ending: str
    words: tuple[str, ...]

    def match(self, form: str) -> dict[str, str] | None:
        found = compiled(table("clauses")[form]).match(" ".join(self.words))
        return found.groupdict() if found else None

    @property
    def want(self) -> dict[str, str] | None:
        """Its parts, if it says that something lacks the object or looks bare."""
        said = self.match("lacks") or self.match("bare")
        return None if said is None or compiled(table("clauses")["no_holder"]).fullmatch(said["holder"]) else said

    def has_form(self, form: str) -> bool:
        return self.match(form) is not None

    @property
    def may_be_set_aside(self) -> bool:
        """A clause with a length in it, or a direction for the object, asks for something."""
        directed = compiled(_DIRECTIONS).match(" ".join(self.words)) or any(is_a("weighty", w) for w in self.words[3:])
        return not has_measure(self.words) and not (directed and self.has_form("about_the_object"))


def clauses_of(sentence: str) -> list[tuple[Role, Clause]]:
    found = list[tuple[Role, Clause]]()
    for text, ending, words in _cut(sentence):
        opening = compiled(table("clauses")["opening"]).match(" ".join(words) + " ")
        clause, whole = (
            Clause(text, ending, words[opening[0].count(" ") if opening else 0 :]),
            Clause(text, ending, words),
        )
        pieces = scan(text)
        if whole.has_form("reason") and not _is_place(words):
            # "It is dark, so put ..." goes on to a request. "Put it here so the door can open" has made one.
            follows = words[0] == "so" and not (
                found and found[-1][0] == "request" and _places(scan(found[-1][1].text))
            )
            commands = words[0] == "so" and clause.has_form("request") and (follows or is_a("set", clause.words[0]))
            if commands or (follows and found and not clause.has_form("statement")):
                found.append(("request", clause))
            else:
                found.append((_role_of_reason(whole, pieces), whole))
        else:
            found.append((_role(clause, pieces), clause))
    return found


def _cut(sentence: str) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    tokens, words = tokens_of(sentence)
    start = 0
    for index, word in enumerate([*words, "."]):
        is_mark = not (word[0].isalnum() or word[0] in '"“`_')
        if index > start and (is_mark or _opens_clause(words, start, index)):
            text = sentence[tokens[start].start() : tokens[index - 1].end()]
            yield text, word if is_mark else "", tuple(words[start:index])
            start = index
        start += is_mark


def _opens_clause(words: list[str], start: int, index: int) -> bool:
    forms, ahead = table("clauses"), words[index : index + 6]
    if index - start == 1 and words[start] in ("so", "and", "but", "just", "right", "exactly"):
        return False
    if ahead[0] == "to":
        return not (_is_place(ahead) or compiled(forms["takes_to"]).fullmatch(words[index - 1]))
    return words[index - 1] not in ("or", "is", "s", "like") and bool(
        compiled(forms["boundary"]).match(" ".join(ahead))
    )


def _is_place(words: list[str] | tuple[str, ...]) -> bool:
    """Such as "to the left" and "as far left as it goes", which only open as reasons do."""
    if words[0] == "to":
        return (
            len(words) < 2
            or names_a_thing(words[1:2])
            or bool(compiled(table("clauses")["after_to"]).fullmatch(words[1]))
        )
    return words[0] in ("as", "before", "after") and not compiled(table("clauses")["boundary"]).match(" ".join(words))


def _places(pieces: list[Piece]) -> bool:
    return any(piece.does in ("relate", "measure") for piece in pieces)


def _opens_on_a_relation(pieces: list[Piece]) -> bool:
    return next((piece.does for piece in pieces if piece.does not in ("tighten", "loosen")), "") == "relate"


def _role_of_reason(clause: Clause, pieces: list[Piece]) -> Role:
    if pieces[0].does == "relate" and len(pieces[0].words) > 1:
        return "result"
    about_it = clause.has_form("about_the_object") and _places(pieces) and names_a_thing(clause.words)
    return "result" if about_it or not clause.may_be_set_aside else "reason"


def _role(clause: Clause, pieces: list[Piece]) -> Role:
    if not clause.words:
        return "request"
    if clause.want:
        return "remark"
    if clause.has_form("request"):
        return "request"
    if clause.words[:2] in (("it", "is"), ("it", "s")) and _opens_on_a_relation(scan(" ".join(clause.words[2:]))):
        return "result"  # "... and it is next to the door"
    return "remark" if clause.has_form("statement") and not _opens_on_a_relation(pieces) else "request"
