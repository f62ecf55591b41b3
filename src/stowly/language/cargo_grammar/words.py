"""Text as words, the vocabulary, and slips of the finger."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from itertools import product
from typing import Any, NamedTuple

_WORD = re.compile(
    r"(?i:there|it|that|what|let)'s\b|[0-9]+(?:[.,][0-9]+)*|(?<![\w.])\.[0-9]+|(?i:\b(?:i|we|you|they|it|he|she)'(?:d|m|ve|ll|re)\b)|[^\W0-9_]+(?:'[tT]\b)?|<=|>=|[-=]>|\n|[^\s_]"
)
_PAUSES = {"->", "=>", "→", ")", "]", ":", "—", "–", "•", "|"}
_PLURALS = tuple(
    (re.compile(ending + "$"), singular)
    for ending, singular in (
        ("(ss|x|ch|sh|z|o)es?", r"\1"),
        ("ies?", "y"),
        ("(ves?|fe)", "f"),
        ("([^s])s", r"\1"),
    )
)
_CHOICE = re.compile(r"\([^][()]*\)|\[[^][()]*\]")
_VOWELS = set("aeiouy")


class Word(NamedTuple):
    text: str  # in lower case, without apostrophes
    start: int
    end: int


def split(text: str) -> list[Word]:
    words = []
    for match in _WORD.finditer(text):
        word, (start, end) = match.group().casefold(), match.span()
        before, after = text[start - 1 : start], text[end : end + 1]
        if (word == "-" and before.isalnum() and after.isalnum()) or (word == "'" and not before.isdigit()):
            continue
        if word in "([":
            word = "("
        elif word in _PAUSES or (word == "-" and not after.isdigit()):
            word = ","
        elif word == "-":
            word = "minus"
        words.append(Word("." if word == "\n" else word.replace("'", "") or word, start, end))
    return words


@cache
def stem(word: str) -> str:
    """A form that a noun and its plural share."""
    for ending, singular in _PLURALS if len(word) > 2 else ():
        if ending.search(word):
            return ending.sub(singular, word)
    return word


def entries(filename: str) -> Iterator[tuple[str, list[str]]]:
    """The heads of one of the reader's data files, each with its comma-separated parts."""
    text = files(__package__).joinpath(filename).read_text(encoding="utf-8")
    for line in re.sub(r"\n +", " ", text).splitlines():
        if line and not line.startswith("#"):
            head, _, body = line.partition(": ")
            yield head, [part.strip() for part in body.split(", ")]


def _expanded(phrase: str) -> set[str]:
    """Every way to take the phrase's choices, innermost first."""
    if not (choice := _CHOICE.search(phrase)):
        return {phrase}
    options = [*choice.group()[1:-1].split("|"), *[""] * (choice.group()[0] == "[")]
    return {way for option in options for way in _expanded(phrase[: choice.start()] + option + phrase[choice.end() :])}


def _spellings(part: str) -> list[str]:
    if len(part) == 1 or not part.endswith("+"):
        return [part]
    verb = part[:-1]
    if verb.endswith("e"):
        return [verb, verb + "s", verb + "d", verb[:-1] + "ing"]
    roots = [verb, verb + verb[-1]] if verb[-2] in _VOWELS and verb[-1] not in "wxy" else [verb]
    third = verb + "es" if verb.endswith(("s", "x", "ch", "sh")) else verb + "s"
    return [verb, third, *(root + ending for root in roots for ending in ("ed", "ing"))]


@dataclass
class Entry:
    """A node in the tree of phrases: what the words so far mean, and the words that may follow."""

    kinds: frozenset[str] = frozenset()
    value: str | None = None
    following: dict[str, "Entry"] = field(default_factory=dict)


class Vocabulary:
    def __init__(self) -> None:
        self.root = Entry()
        self.words: set[str] = set()
        self.synonyms: dict[str, list[str]] = {}
        self.colours: set[str] = set()
        for head, phrases in entries("vocabulary.txt"):
            if head == "SYNONYMS":
                groups = [[stem(word) for word in phrase.split()] for phrase in phrases]
                self.synonyms = {word: group for group in groups for word in group}
            elif head == "COVERS":
                self.synonyms |= {stem(wide): list(map(stem, narrow)) for wide, *narrow in map(str.split, phrases)}
            elif head == "COLOURS":
                self.colours = set(phrases)
            else:
                kinds, _, value = head.partition("=")
                for phrase in phrases:
                    self._add(phrase, frozenset(kinds.split()), value or None)

    def _add(self, phrase: str, kinds: frozenset[str], value: str | None) -> None:
        for words in (words for way in _expanded(phrase) for words in product(*map(_spellings, way.split()))):
            entry = self.root
            for word in words:
                if word not in entry.following:
                    entry.following[word] = Entry()
                entry = entry.following[word]
            entry.kinds, entry.value = entry.kinds | kinds, entry.value or value
            self.words.update(words)

    def kinds(self, word: str) -> frozenset[str]:
        return self.root.following[word].kinds if word in self.root.following else frozenset()

    def longest(self, words: list[str], start: int) -> tuple[int, Entry | None]:
        """Where the longest phrase that starts there ends, and its entry."""
        best: tuple[int, Entry | None] = (start, None)
        paths = [self.root]
        for index in range(start, len(words)):
            # "In the front" is not "in front", nor "in the first metre" "in first".
            loose = index > start + (words[start] in ("in", "on", "off", "out", "up"))
            passed = paths if words[index] == "the" and loose else []
            paths = [entry.following[words[index]] for entry in paths if words[index] in entry.following]
            best = next(((index + 1, entry) for entry in paths if entry.kinds), best)
            if not (paths := paths + passed):
                break
        return best


vocabulary = cache(Vocabulary)


def _undoubled(word: str) -> str:
    return re.sub(r"(.)\1", r"\1", word)


def _slip(typed: str, meant: str) -> int | None:
    """How unlikely the slip is, or None where it could as well be another word: "chains" is not "chairs"."""
    if _undoubled(typed) == _undoubled(meant):
        return 0 if len(typed) > 3 else None
    if sorted(typed) == sorted(meant):
        return 1
    if typed[0] != meant[0] or max(len(typed), len(meant)) < 6 or typed[:-1] == meant or typed == meant[:-1]:
        return 3 if typed[0] == meant[0] and len(meant) > 6 else None
    if len(typed) != len(meant):
        return 2
    swapped = {letter for pair in zip(typed, meant, strict=True) if pair[0] != pair[1] for letter in pair}
    return 3 if len(typed) > 7 or (len(typed) > 6 and swapped <= _VOWELS) or swapped <= set("szc") else None


def respell(typed: str, known: Sequence[str]) -> str | None:
    """The one known word that is a likely slip away."""
    from rapidfuzz import distance, process

    edits_between: Any = distance.OSA.distance
    near = process.extract(typed, known, scorer=edits_between, score_cutoff=1 + (len(typed) > 8), limit=20)
    slips = [
        (edits, slip, word)
        for word, edits, _ in near
        if len(typed) > 2 and (slip := _slip(typed, word)) is not None and (edits == 1 or slip < 2)
    ]
    best = [word for *rank, word in sorted(slips) if tuple(rank) == min(slips)[:2]]
    return best[0] if len({stem(word) for word in best}) == 1 else None
