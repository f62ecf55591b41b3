"""Noun phrases: which items a run of words stands for."""

import operator
from dataclasses import dataclass, field, replace

import numpy as np

from stowly.core.arrays import BoolArray
from stowly.core.errors import InputError
from stowly.language.cargo_grammar.names import Gram, Names, gram_of
from stowly.language.cargo_grammar.tokens import NOWHERE, PREPOSITIONS, Group, Token, Unread, first, kinds
from stowly.language.cargo_grammar.words import stem

_DETERMINERS = "THE A EACH ANY ALL NO OTHER THIS"
_NOUNS = "NAME THING PACKAGING EVERYTHING NOTHING REST"
_MODIFIERS = "ADJECTIVE COMPARATIVE SUPERLATIVE"
_TESTS = {(1, True): operator.gt, (1, False): operator.ge, (-1, True): operator.lt, (-1, False): operator.le}


def grade_of(token: Token) -> tuple[str, int]:
    return token.value[:-1], 1 if token.value[-1] == "+" else -1


@dataclass
class _Parts:
    """What has been read of one noun phrase."""

    mask: BoolArray
    words: list[Token] = field(default_factory=list)
    grams: list[Gram] = field(default_factory=list)
    by: str | None = None
    pronoun: str | None = None
    tested: bool = False
    count: Token | None = None

    def has(self, wanted: str) -> bool:
        return first(self.words, wanted) is not None


class NounReader:
    def __init__(self, tokens: list[Token], names: Names) -> None:
        self.tokens, self.names, self.cargo = tokens, names, names.cargo

    def peek(self, index: int) -> Token:
        return self.tokens[index] if 0 <= index < len(self.tokens) else NOWHERE

    def past(self, index: int, wanted: str) -> int:
        while wanted in self.peek(index):
            index += 1
        return index

    def read(self) -> list[Token]:
        """The tokens, with each noun phrase as one NP whose value is a Group."""
        found: list[Token] = []
        at = 0
        while at < len(self.tokens):
            try:
                end, made = self._holder(at) or self._phrase(at) or (at + 1, self._other(self.tokens[at]))
            except (Unread, InputError) as error:
                end = max(self.past(self.past(at, _DETERMINERS), f"{_NOUNS} {_MODIFIERS} COLUMN"), at + 1)
                made = [self._spanning("UNKNOWN", at, end, error if isinstance(error, Unread) else Unread(str(error)))]
            found += made
            at = end
        return found

    def _spanning(self, names: str, start: int, end: int, value: object = None) -> Token:
        text = " ".join(token.text for token in self.tokens[start:end])
        return Token(kinds(names), self.tokens[start].start, self.tokens[end - 1].end, text, value)

    def _other(self, token: Token) -> list[Token]:
        if "SELF" in token:
            return [replace(token, kinds=kinds("NP SELF"), value=Group(self.names.present, broad=True, itself=True))]
        if "LIKE" in token:
            alike = replace(token, kinds=kinds("NP"), value=Group(self.names.present, broad=True, by="name"))
            return [alike, replace(token, kinds=kinds("TOGETHER"))] if "with" in token.text else [alike]
        if "COLUMN" in token:
            return [replace(token, kinds=kinds({"stop": "STOPWORD", "order": "ORDERWORD"}.get(token.value, "COLUMN")))]
        return [replace(token, kinds=kinds("NOT"))] if "NO" in token else [token]

    def _holder(self, at: int) -> tuple[int, list[Token]] | None:
        """A container. "Box", "carton" and "pallet" may be cargo too, so it takes a sign such as "per" or "same"."""
        noun = self.past(at, "THE A EACH ANY ALL NO THIS NUM")
        token, before, end = self.peek(noun), self.peek(at - 1), noun + 1
        if (
            "HOLDER" not in token
            or "NAME" in self.peek(end)
            or (
                "OF" in self.peek(end) and "THING PACKAGING" in token and "NAME" in self.peek(self.past(end + 1, "THE"))
            )
        ):
            return None
        end = self.past(end, "HOLDER")
        own = self.names.is_container_word(token.text.split()[-1])
        cargo_too = self.names.knows(gram_of(token.text))
        signed = "PER SAME DIFFERENT SEPARATE OWN SHARE ACROSS CHEAPEST IN SPLIT" in before
        signed |= (
            "OF" in before
            and "PLACE MIDDLE FRACTION CORNER" in self.peek(self.past_back(at - 2))
            and (own or not cargo_too)
        )
        signed |= "BETWEEN ABOVE" in before and first(self.tokens[max(at - 6, 0) : at], "SPLIT BALANCE") is not None
        sure = (
            "THING PACKAGING" not in token or signed or (own and not cargo_too and token.text not in ("box", "boxes"))
        )
        if not sure and not (("UNIT" in token and not cargo_too) or ("PACKAGING" in token and not cargo_too)):
            return None
        if ("SAME" in before and "UNIT" in token and token.text.endswith("s")) or (not sure and "UNIT" in token):
            return None
        extra = ["HOLDER"]
        determiners = self.tokens[at:noun]
        if stem(token.text.split()[-1]) in ("pallet", "skid") and not first(determiners, "EACH ANY NUM"):
            extra.append("DECK")
        named = [
            name
            for name, gram in self.names.containers
            if set(gram_of(self._spanning("", noun, end).text)) <= set(gram)
        ]
        if 0 < len(named) < len(self.names.containers):
            extra.append("NAMED")
        elif ("OF IN ON" in before and not first(determiners, "NUM")) or "ACROSS AGAINST" in before:
            extra.append("ASIDE")
        kept = [self._other(word)[0] for word in determiners if "NO NUM" in word]
        return end, [*kept, self._spanning(" ".join(extra), noun if kept else at, end, named)]

    def past_back(self, index: int) -> int:
        return index - 1 if "LEN" in self.peek(index) else index

    def _phrase(self, start: int) -> tuple[int, list[Token]] | None:
        parts = _Parts(self.names.present)
        at = self._core(start, parts)
        if at is None:
            return None
        while (further := self._linked(at, parts) or self._threshold(at, start, parts)) is not None:
            at = further
        group = self._group(parts)
        made = [replace(word, kinds=kinds("NOT")) for word in parts.words if "NO NOTHING" in word]
        if parts.count:
            complete = parts.count.value == self.cargo.quantity[group.mask].sum() or parts.count.value == len(
                group.parts
            )
            complete |= (parts.has("THE") and parts.count.value == group.mask.sum()) or (
                parts.pronoun is not None and parts.has("THE")
            )
            complete |= parts.count.value == 1 and parts.by is not None
            made.append(replace(parts.count, kinds=parts.count.kinds | ({"ASIDE"} if complete else set())))
        vague = (
            not parts.grams and not parts.tested and not parts.by and parts.has("HOLDER") and not parts.has(_MODIFIERS)
        )
        return at, [
            *made,
            self._spanning(
                "NP HOLDER" if vague else "NP THING" if group.broad and not group.pronoun else "NP", start, at, group
            ),
        ]

    def _core(self, at: int, parts: _Parts) -> int | None:
        """Determiners, modifiers and nouns, for as long as some item answers to all of them."""
        start, taken = at, len(parts.words)
        while _DETERMINERS in (token := self.peek(at)) or ("NUM" in token and parts.count is None and self._counts(at)):
            if "NUM" in token and "EACH" not in token:
                parts.count, at = token, self.past(at + 1, "OF")
            else:
                parts.words.append(token)
                at += 1 + ("A" in token and "OF" in self.peek(at + 1))
        opened = at
        while (further := self._grouping(at, parts, at == start) or self._word(at, parts, at > opened)) is not None:
            at = further
        new = parts.words[taken:]
        if first(new, f"{_NOUNS} PRONOUN COLUMN ONE") or (first(new, _MODIFIERS) and self._stands_alone(start, at)):
            if (pronoun := first(new, "PRONOUN")) and not first(new, f"{_NOUNS} COLUMN {_MODIFIERS}"):
                parts.pronoun = (
                    "all"
                    if parts.has("ALL") and "many" in (pronoun.value,)
                    else pronoun.value or ({"this": "one", "its": "one", "there": "there"}.get(pronoun.text, "many"))
                )
            return at
        if first(new, "OTHER") and at == opened and "HOLDER ONE" not in self.peek(at) and parts.count is None:
            return at  # "on another"
        if (
            first(new, "EACH ALL")
            and at == opened
            and "ON ABOVE AROUND" in self.peek(start - 1)
            and self.peek(at).is_mark | self.peek(at).is_joint
        ):
            parts.pronoun = "any"  # "5 kg on top of each"
            return at
        return None

    def _counts(self, at: int) -> bool:
        following = self.peek(self.past(at + 1, "OF THE"))
        layers = "THING" in following and "HIGH TALL" in self.peek(at + 2)
        return f"{_NOUNS} {_MODIFIERS} PRONOUN COLUMN" in following and not layers

    def _stands_alone(self, start: int, end: int) -> bool:
        """ "Heavy at the bottom", but not "they are heavy" or "taller than 1 m"."""
        return "BE LEN NUM" not in self.peek(start - 1) and "THAN" not in self.peek(end)

    def _grouping(self, at: int, parts: _Parts, opens: bool) -> int | None:
        """ "each customer", "by colour", "of the same size", "identical boxes", "the first drop"."""
        token = self.peek(at)
        if token.text in ("earlier", "later") and self.peek(at + 1).value == "stop":
            parts.by = "stop"
            parts.words.append(self.peek(at + 1))
            return at + 2
        if (
            "FIRST LAST" in token
            and self.peek(at + 1).value == "stop"
            and not np.isnan(stops := self.cargo.numbers("stop")).all()
        ):
            if "BE" in self.peek(self.past_back(at - 1) - ("THE" in self.peek(at - 1))):
                return None
            wanted = (np.nanmin if "FIRST" in token else np.nanmax)(stops[self.names.present])
            parts.mask, parts.tested = parts.mask & (stops == wanted), True
            parts.words.append(self.peek(at + 1))
            return at + 2
        lead = self.past(at, "OF WITH FOR FROM THE A") if parts.has(f"{_NOUNS} PRONOUN") else at
        sign = self.past(lead, "SAME DIFFERENT BY PER")
        column = self.peek(sign)
        if (
            sign > lead
            and "SAME DIFFERENT" in self.peek(lead)
            and ("THING" in column or ("WEIGHT HEIGHT" in column and lead > at))
            and ("HOLDER" not in column or (column.text.endswith("s") and "SAME" in self.peek(lead)))
        ):
            parts.by = (
                "size"
                if self.peek(lead).text == "similar"
                else "name"
                if "THING" in column
                else "weight"
                if "WEIGHT" in column
                else "height"
            )
        elif "COLUMN" not in column or "FIRST LAST" in self.peek(at - 1) or (lead > at and sign == lead):
            return None
        elif sign == at and (parts.grams or parts.by):
            parts.words.append(column)  # "the Acme order", "each customer's order"
            return at + 1
        elif column.value == "order" and not self.names.column("order"):
            if (
                sign > at
                or "IN" in self.peek(at - 1)
                or "THIS" in self.peek(at - 1)
                or not self.names.column("customer")
            ):
                return None
            parts.by = self.names.column("customer")
        else:
            parts.by = column.value
            self.cargo.labels(parts.by, self.names.present)
        parts.words += [*self.tokens[lead:sign], replace(column, kinds=column.kinds | {"COLUMN"})]
        return sign + 1

    def _word(self, at: int, parts: _Parts, within: bool) -> int | None:
        token = self.peek(at)
        if token.text == "s" and within and f"{_NOUNS} COLUMN" in self.peek(self.past(at + 1, _MODIFIERS)):
            return at + 1
        if "NON" in token and "NAME" in self.peek(at + 1):
            parts.mask, parts.tested = parts.mask & ~self.names.matching(self.peek(at + 1).value), True
            parts.words.append(replace(token, kinds=kinds("THING")))
            return at + 2
        if "PRONOUN" in token and not within and "THIS" not in token:
            parts.words.append(token)
            return at + 1
        if parts.has("PRONOUN") and not parts.has("THIS"):
            parts.words += [token] * ("ALL" in token)
            return at + 1 if "ALL" in token else None
        if (
            token.text == "one"
            and (parts.grams or parts.has(f"{_MODIFIERS} THIS"))
            and "HIGH LAYERS PER BLOCK HOLDER ROW" not in self.peek(at + 1)
            and parts.has("THE A THIS")
        ) or (token.text == "else" and within):
            parts.words.append(token)
            return at + 1
        if f"{_NOUNS} {_MODIFIERS}" not in token or ("COMPARATIVE" in token and "THAN" in self.peek(at + 1)):
            return None
        if within and ("EVERYTHING NOTHING" in token or ("TALL" in token and parts.count)):
            return None
        gram = token.value if "NAME" in token else gram_of(token.text)
        matching = self.names.matching(gram) & parts.mask
        named = matching.any() and "EVERYTHING NOTHING REST" not in token
        if "THING" in token and named:
            plain = stem(token.text) in ("box", "package", "item", "unit", "parcel", "piece", "good", "product")
            named = (
                (bool(parts.grams) and "UNIT" in token)
                or (not plain and "UNIT" in token)
                or ("UNIT" in token and parts.has("THE") and not parts.has(f"{_MODIFIERS} OTHER"))
            )
        if named:
            parts.mask = matching
            parts.grams.append(gram)
            token = replace(token, kinds=token.kinds - kinds(_MODIFIERS) | {"NAME"})
        elif "NAME" in token:
            if len(parts.grams) == 1 and parts.has("PACKAGING UNIT"):  # "crates of pumps", where others are the crates
                return None
            return None
        parts.words.append(token)
        return at + 1

    def _linked(self, at: int, parts: _Parts) -> int | None:
        """ "cases of bleach", "everything for Acme", "anything that is marked fragile"."""
        link = self.past(at, "WHICH")
        link = self.past(self.past(link, "BE") if link > at else at, "LINK")
        negated = link > at and "NOT" in self.peek(link)
        if (link == at and "OF FOR FROM IN" not in self.peek(at)) or (parts.has("PRONOUN") and not parts.has("THIS")):
            return None
        link = self.past(link + (link == at) + negated, "LINK")
        inner = _Parts(self.names.present)
        end = self._core(link, inner)
        if end is None or inner.count:
            return None
        labelled = inner.tested or any(gram in self.names.labelled for gram in inner.grams)
        only_packaging = all(token.kinds & {"PACKAGING", "UNIT"} for token in parts.words if "NAME" in token)
        if "FROM IN" in self.peek(at) and not (
            labelled and only_packaging and "SEPARATE APART" not in self.peek(at - len(parts.words) - 1)
        ):
            return None
        if parts.by == "name" and parts.has("SUPERLATIVE") and inner.has("UNIT"):  # "the heaviest kinds of case"
            parts.by = None
            return end
        mask = self._group(inner).mask
        mask = self.names.present & ~mask if negated else mask
        if not (mask & parts.mask).any():
            if not (only_packaging and "OF" in self.peek(at)):
                return None
            parts.mask, parts.grams = self.names.present, []
        parts.mask, parts.by, parts.pronoun = parts.mask & mask, parts.by or inner.by, inner.pronoun
        parts.tested |= not inner.pronoun and not inner.by
        return end

    def _threshold(self, at: int, start: int, parts: _Parts) -> int | None:
        """ "over 20 kg", "that weighs 50 lb or more", "taller than 1 m", "heavier than the pumps"."""
        lead = self.past(at, "WHICH")
        lead = self.past(lead, "BE WEIGHS") if lead > at else self.past(at, "WEIGHS OF")
        bound, column, strict = self.peek(lead), None, True
        if "COMPARATIVE" in bound and "THAN" in self.peek(lead + 1):
            (column, sign), place = grade_of(bound), lead + 2
        else:
            place = lead + ("MOST LEAST" in bound)
            sign, strict = 1 if "LEAST" in bound else -1 if "MOST" in bound else 0, "STRICT" in bound
        measure, end = self.peek(place), place + 1
        if column and "WT LEN" not in measure:
            other = _Parts(self.names.present)
            if "SELF PRONOUN" in measure:
                parts.words.append(bound)
                return self.past(end, "BE")
            if (after := self._core(place, other)) is None:
                return None
            values = self.cargo.known_numbers(column)[self._group(other).mask]
            limit, end = (values.max() if sign > 0 else values.min()), after
        else:
            if "WT" in measure:
                column = "weight"
            elif "LEN" in measure and (
                column or "ADJECTIVE HEIGHT" in self.peek(end) or self.peek(end).text == "in length"
            ):
                if not column:
                    column, end = (
                        grade_of(self.peek(end))[0]
                        if "ADJECTIVE" in self.peek(end)
                        else "height"
                        if "HEIGHT" in self.peek(end)
                        else "length",
                        end + 1,
                    )
            else:
                return None
            end += self.peek(end).text in ("each", "apiece", "gross", "in weight", "gross weight")
            if not sign and "MOST LEAST" in self.peek(end) and self.peek(end).text.startswith(("or", "and")):
                sign, end = 1 if "LEAST" in self.peek(end) else -1, end + 1
            # With nothing else to say, it is what the clause asks for: "keep each carton under 20 kg".
            closes = self.peek(self.past(end, "SOFT")).is_joint and not self.peek(start - 1).kinds & (
                PREPOSITIONS | {"EXCEPT"}
            )
            limits_load = (parts.grams and sign < 0 and "ONTOP PER" in self.peek(end)) or (
                parts.grams and not strict and lead == at and "MOST" in bound
            )
            if (
                not sign
                or limits_load
                or (closes and self.peek(end).text not in (",", "and", "or"))
                or (closes and parts.has("HOLDER") and parts.has("EACH NO"))
            ):
                return None
            if isinstance(limit := measure.value, Unread):
                raise limit
        if column == "length":
            values = np.maximum(self.cargo.numbers("length"), self.cargo.numbers("width"))
        else:
            values = self.cargo.known_numbers(column)
        parts.mask, parts.tested = parts.mask & _TESTS[sign, strict](values.round(9), round(limit, 9)), True
        if not parts.mask.any():
            raise Unread(f"No item is {self._spanning('', lead, end).text}.")
        return end

    def _group(self, parts: _Parts) -> Group:
        mask, grade = parts.mask, None
        if parts.grams and not first((word for word in parts.words if "UNIT" not in word), "THING EVERYTHING NOTHING"):
            mask = self.names.narrowed(mask, parts.grams, " ".join(word.text for word in parts.words if "NAME" in word))
        specific = bool(parts.grams or parts.tested)
        if (
            not specific
            and not parts.pronoun
            and not parts.by
            and (packaging := first(parts.words, "PACKAGING"))
            and not parts.has("SUPERLATIVE")
            and not first(self.tokens[self.tokens.index(packaging) + 1 :][:1] if packaging in self.tokens else [], "OF")
        ):
            raise Unread(f"No item is called {packaging.text!r}.")
        for word in parts.words:
            if _MODIFIERS in word:
                column, sign = grade_of(word)
                mask = self._graded(mask, column, sign, word, parts)
                grade = (
                    None
                    if ("SUPERLATIVE" in word and not parts.words[-1].text.endswith("s") and not parts.has("THING"))
                    or specific
                    else (column, sign)
                )
                if (
                    (
                        "SUPERLATIVE" in word
                        and "UNIT" not in parts.words[-1]
                        and parts.words[-1].text in ("item", "thing", "piece", "one")
                    )
                    or ("SUPERLATIVE" in word and "UNIT" in parts.words[-1] and not parts.words[-1].text.endswith("s"))
                    or parts.count
                ):
                    grade = None
        broad = not specific and not parts.has(_MODIFIERS)
        last = next((word for word in reversed(parts.words) if "NAME THING PACKAGING" in word), NOWHERE)
        return Group(
            mask,
            broad=broad,
            rest=broad and parts.has("REST OTHER") and not parts.by,
            pronoun=parts.pronoun,
            by=parts.by,
            different=parts.has("DIFFERENT OTHER"),
            grade=grade,
            comparative=parts.has("COMPARATIVE"),
            each=parts.has("EACH"),
            plural=last.text.endswith("s"),
        )

    def _graded(self, mask: BoolArray, column: str, sign: int, word: Token, parts: _Parts) -> BoolArray:
        """The heaviest, or the heavy ones: those beyond the median of the kinds in question."""
        if mask.sum() == 1:
            return mask
        sizes = np.maximum(self.cargo.numbers("length"), self.cargo.numbers("width"))
        values = np.where(mask, sign * (sizes if column == "length" else self.cargo.known_numbers(column)), np.nan)
        if np.isnan(values).all():
            raise Unread(f"These items have no {column}.")
        if "SUPERLATIVE" not in word and (beyond := values > np.nanmedian(values)).any():
            return beyond
        if not parts.count:
            return values == np.nanmax(values)
        order = np.argsort(-values, kind="stable")[: mask.sum()]
        reached = np.cumsum(self.cargo.quantity[order]) == parts.count.value
        taken = order[: int(np.argmax(reached)) + 1 if reached.any() else int(parts.count.value)]
        return self.names.mask(taken)
