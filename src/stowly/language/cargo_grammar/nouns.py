"""Finds the noun phrases among the tokens."""

from dataclasses import replace

import numpy as np

from stowly.core.errors import InputError
from stowly.language.cargo_grammar.groups import MODIFIERS, Draft
from stowly.language.cargo_grammar.holders import read_holder
from stowly.language.cargo_grammar.names import Gram, Names, gram_of
from stowly.language.cargo_grammar.thresholds import read_threshold
from stowly.language.cargo_grammar.tokens import Group, Span, Stream, Token, Unread, first, kinds
from stowly.language.cargo_grammar.words import stem, vocabulary

_DETERMINERS = "THE A EACH ANY ALL NO OTHER THIS"
_NOUNS = "NAME THING PACKAGING EVERYTHING NOTHING REST"
# These mean any cargo, even where some item is a "Book box" or is tagged "dry goods".
_PLAIN = {
    "box",
    "package",
    "item",
    "unit",
    "parcel",
    "piece",
    "good",
    "product",
    "thing",
    "stuff",
    "cargo",
    "one",
    "cuboid",
}
_MOST_DETERMINERS = 5
_MOST_EPITHETS = 4
_PRONOUNS = {"this": "one", "its": "one", "there": "there", "that": "one"}


class NounReader:
    def __init__(self, tokens: list[Token], names: Names) -> None:
        self.stream, self.names = Stream(tokens), names
        self.aside: list[Span] = []

    def read(self) -> list[Token]:
        """The tokens, with each noun phrase as one NP whose value is a Group."""
        stream, at = self.stream, 0
        found: list[Token] = []
        while at < len(stream.tokens):
            try:
                end, made = read_holder(stream, at, self.names) or self._phrase(at) or (at + 1, self._lone(stream[at]))
            except (Unread, InputError) as error:
                end = max(stream.past(stream.past(at, _DETERMINERS), f"{_NOUNS} {MODIFIERS} COLUMN"), at + 1)
                made = [stream.spanning("UNKNOWN", at, end, error if isinstance(error, Unread) else Unread(str(error)))]
            found += made
            at = end
        return found

    def _lone(self, token: Token) -> list[Token]:
        everything = Group(self.names.present, broad=True)
        if "SELF" in token:
            return [replace(token, kinds=kinds("NP SELF"), value=replace(everything, itself=True))]
        if "LIKE" in token:
            alike = replace(token, kinds=kinds("NP"), value=replace(everything, by="name"))
            return [alike, replace(token, kinds=kinds("TOGETHER"))] if "with" in token.text else [alike]
        if "COLUMN" in token:
            return [replace(token, kinds=kinds({"stop": "STOPWORD", "order": "ORDERWORD"}.get(token.value, "COLUMN")))]
        return [replace(token, kinds=kinds("NOT"))] if "NO" in token else [token]

    def _phrase(self, start: int) -> tuple[int, list[Token]] | None:
        draft = Draft.of(self.names)
        if (at := self._core(start, draft)) is None:
            return None
        while further := self._linked(at, draft) or read_threshold(self.stream, at, start, draft, self._core):
            at = further
        group = draft.group()
        made = [replace(word, kinds=kinds("NOT")) for word in draft.words if "NO NOTHING" in word]
        if draft.count and not (draft.has("ALL") and not group.broad and self._counts_all(draft, group)):
            marks = {"ASIDE"} if self._counts_all(draft, group) else set()
            made.append(replace(draft.count, kinds=draft.count.kinds | marks))
        meanings = "NP THING" if group.broad and not group.pronoun else "NP"
        if draft.has("HOLDER") and group.broad and not group.by:
            meanings = "NP HOLDER"
        meanings += " PRO" if group.pronoun else "" if group.broad else " CARGO" + " PARTY" * group.consignment
        meanings += " LABEL" * bool(draft.grams and draft.grams[-1] in self.names.owners)
        self.aside += [(word.start, word.end) for word in draft.epithets]
        return at, [*made, self.stream.spanning(meanings, start, at, group)]

    def _counts_all(self, draft: Draft, group: Group) -> bool:
        """Whether the number in "the four black cases" merely tells how many there are."""
        count = draft.count.value if draft.count else 0
        if count == self.names.cargo.quantity[group.mask].sum() or (count == 1 and group.by):
            return True
        if count == 2 and draft.has("NO"):  # "no two batteries"
            return True
        return draft.has("THE") and bool(count == group.mask.sum() or group.pronoun or group.rest)

    def _core(self, start: int, draft: Draft) -> int | None:
        """Determiners, modifiers and nouns, for as long as some item answers to all of them."""
        stream = self.stream
        at = opened = self._epithets(self._determiners(start, draft), draft)
        while further := self._grouping(at, draft) or self._word(at, draft, at > opened):
            at = further
        pronoun = first(draft.words, "PRONOUN")
        if pronoun and not draft.has(f"{_NOUNS} COLUMN {MODIFIERS}"):
            everyone = draft.has("ALL") and pronoun.value == "many"
            draft.pronoun = "all" if everyone else pronoun.value or _PRONOUNS.get(pronoun.text, "many")
        elif (
            draft.has("POSSESSIVE THIS")
            and draft.has("THING")
            and not draft.has(f"{MODIFIERS} HOLDER")
            and not draft.grams
            and not draft.by
        ):
            draft.pronoun = "many"  # "their freight"
        # "Heavy at the bottom" has a noun phrase; "they are heavy" and "1 m tall" have none.
        stands_alone = draft.has(MODIFIERS) and "BE LEN NUM" not in stream[start - 1] and "THAN" not in stream[at]
        if stands_alone or draft.has(f"{_NOUNS} PRONOUN COLUMN ONE"):
            return at
        if at == opened and draft.has("OTHER") and "HOLDER ONE" not in stream[at] and not draft.count:
            return at  # "on another"
        if (
            at == opened
            and draft.has("ALL")
            and "NUM" in stream[at]
            and "ONE" not in stream[at]
            and "LEN" not in stream[at]
            and "HIGH LAYERS HOLDER" not in stream[at + 1]
        ):
            draft.pronoun = "many"  # "all three"
            return at + 1
        closed = at == opened and (stream[at].is_mark or stream[at].is_joint)
        if closed and draft.has("EACH ALL") and "ON ABOVE AROUND" in stream[start - 1]:
            draft.pronoun = "any"  # "5 kg on top of each"
            return at
        return None

    def _determiners(self, at: int, draft: Draft) -> int:
        stream = self.stream
        for _ in range(_MOST_DETERMINERS):
            token, noun = stream[at], stream[stream.past(at + 1, "OF THE OTHER")]
            layers = "THING" in noun and "HIGH TALL" in stream[at + 2]  # "three boxes high"
            if _DETERMINERS in token:
                draft.words.append(token)
                at += 1 + ("A" in token and "OF" in stream[at + 1])
            elif "NUM" in token and not draft.count and f"{_NOUNS} {MODIFIERS} PRONOUN COLUMN" in noun and not layers:
                draft.count, at = token, stream.past(at + 1, "OF")
            else:
                break
        return at

    def _epithets(self, at: int, draft: Draft) -> int:
        """Past words that describe an item without picking it out: "my poor old piano", "the customer's vase"."""
        stream, named = self.stream, Draft.of(self.names)
        end = at
        while (
            "UNKNOWN REASON EPITHET" in stream[end]
            or (end > at and stream[end].text == "s")
            or (stream[end + 1].text == "s" and "WE" in stream[end])
        ):
            end += 1
        if not 0 < end - at <= _MOST_EPITHETS:
            return at
        noun = end
        while further := self._word(noun, named, noun > end):
            noun = further
        words = stream.tokens[at:end]
        owner = next((index for index, word in enumerate(words) if word.text == "s"), -1)
        if not named.grams or (owner >= 0 and self.names.consignees):
            return at
        telling = [word for word in words[owner + 1 :] if "EPITHET" not in word]
        determined = draft.has("THE THIS EACH ALL") and not any(
            word.text in vocabulary().colours or "TASK" in word for word in telling
        )
        if telling and not (determined and self.names.is_all_said(named.group().mask, named.grams)):
            return at
        draft.epithets.append(stream.spanning("", at, end))
        return end

    def _stop(self, at: int, draft: Draft) -> int | None:
        """Such as "the first drop", "an earlier stop"; but "Acme is the first drop" tells of an order."""
        stream = self.stream
        stops = np.where(self.names.present, self.names.cargo.numbers("stop"), np.nan)
        if stream[at].text in ("earlier", "later"):
            draft.by = "stop"
        elif np.isnan(stops).all() or "BE" in stream[at - 1 - ("THE" in stream[at - 1])]:
            return None
        else:
            draft.narrow(stops == (np.nanmin if "FIRST" in stream[at] else np.nanmax)(stops))
        draft.words.append(stream[at + 1])
        return at + 2

    def _grouping(self, at: int, draft: Draft) -> int | None:
        """Such as "each customer", "by colour", "of the same size", "identical boxes"."""
        stream = self.stream
        if "FIRST LAST" in stream[at] and stream[at + 1].value == "stop":
            return self._stop(at, draft)
        lead = stream.past(at, "OF WITH FOR FROM THE A") if draft.has(f"{_NOUNS} PRONOUN") else at
        sign = stream.past(lead, "SAME DIFFERENT BY PER")
        column, alike = stream[sign], "SAME DIFFERENT" in stream[lead]
        if alike and "WEIGHT HEIGHT" in column and lead > at:
            draft.by = "weight" if "WEIGHT" in column else "height"
        elif (
            alike
            and "THING" in column
            and ("HOLDER" not in column or ("SAME" in stream[lead] and column.text[-1] == "s"))
        ):
            draft.by = "size" if stream[lead].text == "similar" else "name"
        elif "COLUMN" not in column or "FIRST LAST" in stream[at - 1] or at < lead == sign:
            return None
        elif sign == at and (draft.grams or draft.by):
            pass  # The "order" of "the Acme order" adds nothing.
        elif column.value == "order" and not self.names.column("order"):
            if sign > at or "IN THIS" in stream[at - 1] or not self.names.column("customer"):
                return None
            draft.by = self.names.column("customer")
        else:
            draft.by = column.value
            self.names.cargo.labels(draft.by, self.names.present)
        draft.words += [*stream.tokens[lead:sign], replace(column, kinds=column.kinds | {"COLUMN"})]
        return sign + 1

    def _word(self, at: int, draft: Draft, within: bool) -> int | None:
        token, following = self.stream[at], self.stream[at + 1]
        if token.text == "s" and within and f"{_NOUNS} COLUMN" in self.stream[self.stream.past(at + 1, MODIFIERS)]:
            return at + 1
        if "WT" in token and draft.has("THE ALL EACH") and "NAME THING PACKAGING" in following and not within:
            if (
                isinstance(token.value, Unread)
                or not (weighing := np.isclose(self.names.cargo.weight, token.value)).any()
            ):
                return None
            draft.narrow(weighing)  # "the 15 kg batteries"
            return at + 1
        if "NON" in token and "NAME" in following:
            draft.narrow(~self.names.matching(following.value))
            draft.words.append(replace(token, kinds=kinds("THING")))
            return at + 2
        if not self._continues(at, draft, within):
            return None
        gram = token.value if "NAME" in token else gram_of(token.text)
        matching = self.names.matching(gram) & draft.mask
        if matching.any() and self._names_items(token, gram, draft):
            draft.mask = matching
            draft.grams.append(gram)
            token = replace(token, kinds=token.kinds - kinds(MODIFIERS) | {"NAME"})
        elif "NAME" in token and not (draft.grams and self.names.ends_a_word(draft.mask, gram[-1])):
            return None
        draft.words.append(token)
        return at + 1

    def _continues(self, at: int, draft: Draft, within: bool) -> bool:
        token, following = self.stream[at], self.stream[at + 1]
        if draft.has("PRONOUN") and not draft.has("THIS"):
            return "ALL" in token
        if "PRONOUN" in token:
            return not within and "THIS" not in token
        if token.text == "one" and "THING" not in token:  # "the blue one", but not "the blue one high"
            described = (draft.grams or draft.has(f"{MODIFIERS} THIS")) and draft.has("THE A THIS")
            return bool(described) and "HIGH LAYERS PER BLOCK HOLDER ROW" not in following
        if within and ("EVERYTHING NOTHING" in token or ("TALL" in token and draft.count)):
            return False
        compares = "COMPARATIVE" in token and "THAN" in following
        return (token.text == "else" and within) or (f"{_NOUNS} {MODIFIERS}" in token and not compares)

    def _names_items(self, token: Token, gram: Gram, draft: Draft) -> bool:
        """Whether a general word that some items have in their names is meant to pick those out."""
        if "THING" not in token:
            return f"NAME PACKAGING {MODIFIERS}" in token
        if stem(token.text) not in _PLAIN:
            return "UNIT" in token or gram in self.names.labelled or gram[-1] in self.names.heads
        return "UNIT" in token and bool(draft.grams or (draft.has("THE") and not draft.has(f"{MODIFIERS} OTHER")))

    def _linked(self, at: int, draft: Draft) -> int | None:
        """Such as "cases of bleach", "everything for Acme", "anything that is not marked fragile"."""
        stream, inner = self.stream, Draft.of(self.names)
        link = stream.past(at, "WHICH")
        link = stream.past(stream.past(link, "BE") if link > at else at, "LINK")
        negated = link > at and "NOT" in stream[link]
        if (link == at and "OF FOR FROM IN" not in stream[at]) or draft.pronoun or stream[at - 1].text == "another":
            return None
        end = self._core(stream.past(link + (link == at) + negated, "LINK"), inner)
        if end is None or inner.count:
            return None
        if inner.has("COMPARATIVE") and not (inner.grams or negated):  # "something that weighs less"
            draft.words += inner.words
            return end
        either = Draft.of(self.names)
        if negated and "NOR OR" in stream[end] and (further := self._core(end + 1, either)):  # "neither red nor green"
            draft.narrow(~either.group().mask)
            end = further
        only_packaging = all("PACKAGING UNIT" in word for word in draft.words if "NAME" in word)
        if "FROM IN" in stream[at]:  # "goods from Acme", but not "separate everything from the chemicals"
            labelled = inner.tested or any(gram in self.names.labelled for gram in inner.grams)
            if not (labelled and only_packaging) or "SEPARATE APART" in stream[at - len(draft.words) - 1]:
                return None
        if draft.by == "name" and draft.has("SUPERLATIVE") and inner.has("UNIT"):  # "the heaviest kinds of case"
            draft.by = None
            return end
        mask = self.names.present & (inner.group().mask != negated)
        if not (mask & draft.mask).any():
            if not (only_packaging and "OF" in stream[at]):
                return None
            draft.mask, draft.grams = self.names.present, []
        draft.mask, draft.by, draft.pronoun = draft.mask & mask, draft.by or inner.by, inner.pronoun
        draft.tested |= not inner.pronoun and not inner.by and (not inner.group().broad or draft.has("PACKAGING"))
        return end
