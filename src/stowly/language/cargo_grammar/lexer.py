"""Words to tokens: the longest of a name, a measure and a phrase of the vocabulary."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, islice

from stowly.language.cargo_grammar.measures import NUMBER_WORDS, UNIT_WORDS, read_measure
from stowly.language.cargo_grammar.names import LONGEST, Gram, Names
from stowly.language.cargo_grammar.spelling import respell
from stowly.language.cargo_grammar.tokens import NOWHERE, PREPOSITIONS, Token, kinds
from stowly.language.cargo_grammar.words import Word, split, stem, vocabulary

_MOST_READINGS = 8
_NOUNS = kinds("THING PACKAGING HOLDER")
_BEFORE_NOUNS = kinds("THE A ALL EACH PRONOUN EVERYTHING")
_LOOSE = kinds(
    "TODAY WE VERB STABLE REASON COURTESY BLOCK COVER CARRY SKIP LAYERS ROW COLUMNSTACK TIP MIX WEIGHT GAP FILLER"
)
_FIXED = kinds("LOAD STACK THING PACKAGING HOLDER")
_OPEN = kinds("REASON UNKNOWN TASK SITE EPITHET PAST SAYS DEMAND")  # An item's name comes before these meanings.
_ADVERB = re.compile(r".{3,}(al|ful|[ai]b|[cdeghknrst])ly")
_PAUSES = {",": "COMMA", "(": "COMMA BRACKET", ":": "COMMA COLON"}
_ENDINGS = {"ed": "PARTICIPLE", "ing": "GERUND"}
_WHOLE_UNITS = {"metre", "meter", "foot"}
_ENDS = {"first", "last", "front", "rear", "back", "top", "bottom"}
_LITTLE = kinds("THE A OF IN AT TO FOR ON AND OR WITH BE NO NOT BY FROM OFF")


def readings(text: str, names: Names) -> Iterator[list[Token]]:
    """The likeliest tokens, then those in which words with two meanings ("doors", "lights") take the other."""
    choices = _Lexer(text, names).choices()
    open_to_doubt = [index for index, options in enumerate(choices) if len(options) > 1][:12]
    flips = (set(chosen) for count in (0, 1, 2, len(open_to_doubt)) for chosen in combinations(open_to_doubt, count))
    for flipped in islice(flips, _MOST_READINGS if open_to_doubt else 1):
        yield [options[index in flipped] for index, options in enumerate(choices)]


def _by_its_form(word: str) -> str:
    """The kinds of a word that the vocabulary lacks. It lists the adverbs that would change a meaning."""
    if _ADVERB.fullmatch(word):
        return "SKIP"
    ending = next((kind for letters, kind in _ENDINGS.items() if word[3:].endswith(letters)), "")
    return _PAUSES.get(word, f"UNKNOWN {ending}")


class _Lexer:
    def __init__(self, text: str, names: Names) -> None:
        self.text, self.names, self.vocabulary = text, names, vocabulary()
        self.words = [part for word in self._rejoined(split(text)) for part in self._parted(word)]
        self.texts = [self._spelt(word.text) for word in self.words]
        self.stems = [self._as_the_list_has_it(stem(text)) for text in self.texts]

    def _rejoined(self, words: list[Word]) -> list[Word]:
        """Such as "book case" for a "Bookcase"."""
        joined: list[Word] = []
        for word in words:
            both = joined[-1].text + word.text if joined else ""
            if (
                both.isalpha()
                and len(word.text) > 1
                and self.names.knows((self._as_the_list_has_it(stem(both)),))
                and not self.names.knows((stem(joined[-1].text), stem(word.text)))
                and not self.vocabulary.kinds(joined[-1].text) & _LITTLE
            ):
                joined[-1] = Word(both, joined[-1].start, word.end)
            else:
                joined.append(word)
        return joined

    def _parted(self, word: Word) -> list[Word]:
        """Such as "atleast" and "eachother": a phrase of the vocabulary without its space."""
        for cut in range(2, len(word.text) - 1) if not self._is_known(word.text) else ():
            halves = [word.text[:cut], word.text[cut:]]
            end, entry = self.vocabulary.longest(halves, 0)
            if end == 2 and entry and not entry.kinds & _OPEN:
                return [Word(half, word.start, word.end) for half in halves]
        return [word]

    def _is_grammar(self, word: str) -> bool:
        return (
            bool(self.vocabulary.kinds(word) - _OPEN)
            or word in NUMBER_WORDS
            or word in UNIT_WORDS
            or not word.isalpha()
        )

    def _is_known(self, word: str) -> bool:
        listed = word in self.vocabulary.words or stem(word) in self.vocabulary.synonyms
        return listed or stem(word) in self.names.stems or self._is_grammar(word)

    def _spelt(self, word: str) -> str:
        if self._is_known(word):
            return word
        if word in self.vocabulary.shorthand:
            return self.vocabulary.shorthand[word]
        if word + "g" in self.vocabulary.words and "VERB" in self.vocabulary.kinds(word + "g"):  # "puttin'"
            return word + "g"
        plurals = (f"{name}s" for name in self.names.words if name[0] == word[0])
        meant = respell(word, [*self.names.words, *plurals, *self.vocabulary.words, *UNIT_WORDS])
        if meant and self.vocabulary.kinds(meant) & _OPEN:  # A slip matters more in a name.
            meant = respell(word, [*self.names.words, *(f"{name}s" for name in self.names.words)]) or meant
        if meant and "WE" in self.vocabulary.kinds(meant):  # A feather is no father.
            meant = None
        if meant and (stem(meant) in self.names.stems or len(word) > 3 + 2 * bool(self.names.unabridged(word))):
            return meant
        return self.names.unabridged(word) or meant or word

    def _as_the_list_has_it(self, word: str) -> str:
        """The list's own word for it, if the list has just one."""
        others = self.names.stems.intersection(self.vocabulary.synonyms.get(word, ()))
        return others.pop() if word not in self.names.stems and len(others) == 1 else word

    def _token(self, names: str | frozenset[str], start: int, end: int, value: object = None) -> Token:
        own = kinds(names) if isinstance(names, str) else names
        return Token(own, self.words[start].start, self.words[end - 1].end, " ".join(self.texts[start:end]), value)

    def choices(self) -> list[tuple[Token, ...]]:
        found: list[tuple[Token, ...]] = []
        at = 0
        while at < len(self.words):
            end, options = self._at(at, [options[0] for options in found[-2:]])
            found.append(options)
            at = end
        return found

    def _at(self, at: int, before: list[Token]) -> tuple[int, tuple[Token, ...]]:
        end, token = self._grammar(at)
        name_end, gram = self._name(at)
        if len(before) == 2 and "NAME" in before[0] and "AND OR COMMA" in before[1] and name_end <= at + 1 >= end:
            sibling = (*before[0].value[:-1], self.stems[at])  # The 4 of "boxes 1 and 4".
            if len(sibling) > 1 and (len(sibling[-1]) == 1 or sibling[-1].isdigit()) and self.names.knows(sibling):
                return at + 1, (self._token("NAME", at, at + 1, sibling), token)
        if gram is None or name_end < end:
            if "EXCEPT" in token and "APART" in token:
                return end, (replace(token, kinds=kinds("EXCEPT")), replace(token, kinds=kinds("APART")))
            return end, (token,)
        name = self._token("NAME", at, name_end, gram)
        if "NAME" in (before or [NOWHERE])[-1] and "UNIT" in token and end == name_end:
            return end, (token,)
        if name_end > end or (not all(map(self._is_grammar, self.texts[at:end])) and end == at + 1):
            return name_end, (name,)
        if "PACKAGING" in token and gram != (stem(token.text),):
            return end, (name,)  # by a synonym
        if "THING PACKAGING ADJECTIVE" in token and "HOLDER" not in token and "VERB" not in token:
            return end, (token,)  # The noun phrase sees whether items are called so.
        if (
            "NUM" in token
            and len(token.text) > 2
            and token.text.isdigit()
            and (gram in self.names.labelled or "COLUMN" in (before or [NOWHERE])[-1])
        ):
            return end, (name, token)  # an order number
        capital = self.text[name.start : name.end].isupper() and len(name.text) == 1 and name.text != "i"
        if not (
            capital
            or gram in self.names.whole
            or gram in self.names.labelled
            or gram[-1] in self.names.heads
            or len(name.text) > 3
        ):
            return end, (token,)
        noun = gram[-1] in self.names.heads or gram in self.names.whole or gram in self.names.labelled
        commands = self.vocabulary.kinds([*self.texts, ""][end]) & _BEFORE_NOUNS
        if "PRONOUN" in token and self.text[name.start : name.end].isupper() and not self.text.isupper():
            return end, (name, token)  # "IT"
        if noun and token.kinds == {"HOLDER"} and not self.names.is_container_word(name.text):
            return end, (name, token)  # "the lighting rig"
        if noun and not token.kinds & _FIXED and len(name.text) > 2 and not commands and token.kinds & _LOOSE:
            return end, (name, token)  # "wedges", "the safe"
        after = self.vocabulary.kinds([*self.texts, ""][end])
        as_cargo = after & {"MUST", "NOT", "MAY"} or (before and "ON" in before[0] and "DOOR" in token)
        if noun and as_cargo and "PLACE" in token and not any(word.kinds & PREPOSITIONS - {"ON"} for word in before):
            return end, (name, token)  # "the doors must", "nothing on the doors"
        return end, (name, token) if capital else (token, name)

    def _grammar(self, at: int) -> tuple[int, Token]:
        end, entry = self.vocabulary.longest(self.texts, at)
        further, bound = self.vocabulary.longest(self.texts, max(end - 1, at))
        if end > at + 1 and bound and further > end and self.texts[end - 1] == "at":  # "get at least" has no "get at"
            end, entry = self.vocabulary.longest(self.texts[: end - 1], at)
        recent = (read_measure(self.texts, start, None) for start in range(max(at - 5, 0), at))
        if entry and self.texts[at] in ("or", "and") and entry.kinds & {"MOST", "LEAST"} and not any(recent):
            end, entry = at + 1, self.vocabulary.root.after(self.texts[at])  # "beside or above"
        measure = read_measure(self.texts, at, self.names.cargo.problem.units)
        if self.texts[at] in _WHOLE_UNITS and not entry and not measure:  # "the last metre"
            kind, value, stop = read_measure(["1", *self.texts[at:]], 0, self.names.cargo.problem.units) or ("", 0, 0)
            measure = (kind, value, at + stop - 1) if at and self.texts[at - 1] in _ENDS else None
        if measure and measure[2] >= end:
            return measure[2], self._token(measure[0], at, measure[2], measure[1])
        for stop in range(min(at + 4, len(self.stems)), max(end, at + 1) - 1, -1):
            gram = tuple(self.stems[at:stop])
            column = self.names.columns.get(gram) or (self.names.column(gram[0]) if len(gram) == 1 else None)
            if (
                column
                and gram not in self.names.labelled
                and (stop > end or not entry or entry.kinds & (_OPEN | {"COLUMN", "WE"}))
            ):
                return stop, self._token("COLUMN", at, stop, column)
            containers = [
                name for name, words in self.names.containers if f" {' '.join(gram)} " in f" {' '.join(words)} "
            ]
            if (
                containers
                and not self.names.knows(gram)
                and (stop > max(end, at + 1) or not entry or entry.kinds <= _OPEN)
                and not self.vocabulary.kinds(self.texts[at]) & _LITTLE
                and any(word.isalpha() and word not in UNIT_WORDS for word in gram)
            ):
                return stop, self._token("HOLDER", at, stop)
        if entry:
            figure = float(entry.value) if "NUM" in entry.kinds and entry.value else None
            return end, self._token(entry.kinds, at, end, figure or entry.value)
        return at + 1, self._token(_by_its_form(self.texts[at]), at, at + 1)

    def _name(self, at: int) -> tuple[int, Gram | None]:
        """The longest run of words from a name. One of mere grammar words must be a whole name, or stand alone."""
        places = [
            i for i in range(at, min(at + 3 * LONGEST, len(self.texts))) if self.texts[i][-1].isalnum() or i == at
        ]
        for count in range(len(places), 0, -1):
            gram = tuple(self.stems[i] for i in places[:count])
            if not self.names.knows(gram):
                continue
            words, end = [self.texts[i] for i in places[:count]], places[count - 1] + 1
            if gram in self.names.whole:
                return end + (
                    self.text[self.words[end - 1].end :].startswith(")")
                    and "(" in self.text[self.words[at].start : self.words[end - 1].end]
                ), gram
            edges = self.vocabulary.kinds(words[0]) | self.vocabulary.kinds(words[-1])
            if end - at != count or (edges & _LITTLE and len(words[-1]) > 1):
                continue
            numbered = (
                self.vocabulary.kinds(words[0]) & (_NOUNS | {"COLUMN"}) or self.vocabulary.kinds(words[-1]) & _NOUNS
            )
            if count == 1 or numbered or not all(map(self._is_grammar, words)) or words[-1] in UNIT_WORDS:
                return end, gram
        return at, None
