"""Text as words, and the vocabulary."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple

_WORD = re.compile(
    r"(?i:there|it|that|what|let)'s\b|[0-9]+(?:[.,][0-9]+)*|(?<![\w.])\.[0-9]+|(?i:\b(?:i|we|you|they|it|he|she)'(?:d|m|ve|ll|re)\b)|[^\W0-9_]+(?:'[tT]\b)?|<=|>=|[-=]>|\n|[^\s_]"
)
_PAUSES = {"->", "=>", "→", ")", "]", "—", "–", "•", "|"}
_PLURALS = tuple(
    (re.compile(ending + "$"), singular)
    for ending, singular in (
        ("(ss|x|ch|sh|z|o)es?", r"\1"),
        ("ies?", "y"),
        ("(ves?|fe)", "f"),
        ("([^s])s", r"\1"),
    )
)
_CHOICE_SIGNS = re.compile(r"[][()|]")
_VOWELS = set("aeiouy")
_UNREAD = frozenset({"UNKNOWN", "TASK", "SITE"})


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
        elif word == "we'll":  # not "well"
            word = "we"
        words.append(Word("." if word == "\n" else word.replace("'", "") or word, start, end))
    return words


@cache
def stem(word: str) -> str:
    """A form that a noun and its plural share."""
    for ending, singular in _PLURALS if len(word) > 2 else ():
        if ending.search(word):
            return ending.sub(singular, word)
    return word


def lines(filename: str) -> list[str]:
    """The entries of one of the reader's data files. An indented line continues the one before."""
    text = files(__package__).joinpath(filename).read_text(encoding="utf-8")
    return [line for line in re.sub(r"\n +", " ", text).splitlines() if line and not line.startswith("#")]


def entries(filename: str) -> Iterator[tuple[str, list[str]]]:
    """The heads of a data file, each with its comma-separated parts."""
    for line in lines(filename):
        head, _, body = line.partition(": ")
        yield head, [part.strip() for part in body.split(", ")]


def spellings(part: str) -> list[str]:
    if len(part) == 1 or not part.endswith("+"):
        return [part]
    verb = part[:-1]
    if verb.endswith("e"):
        return [verb, verb + "s", verb + "d", verb[:-1] + "ing"]
    roots = [verb, verb + verb[-1]] if verb[-2] in _VOWELS and verb[-1] not in "wxy" else [verb]
    third = verb + "es" if verb.endswith(("s", "x", "ch", "sh")) else verb + "s"
    return [verb, third, *(root + ending for root in roots for ending in ("ed", "ing"))]


def _openings(phrase: str) -> Iterator[tuple[str, str]]:
    """Each word that the phrase can start with, and what then remains. The word is "" where it can be empty."""
    phrase = phrase.lstrip()
    if not phrase.startswith(("(", "[")):
        word, _, rest = phrase.partition(" ")
        yield from ((spelling, rest) for spelling in spellings(word))
        return
    options, depth, start = [""] * (phrase[0] == "["), 0, 1
    for sign in _CHOICE_SIGNS.finditer(phrase):
        depth += (sign.group() in "([") - (sign.group() in ")]")
        if not depth or (depth == 1 and sign.group() == "|"):
            options.append(phrase[start : sign.start()])
            start = sign.end()
        if not depth:
            break
    for option in options:
        yield from _openings(option + phrase[start:])


class Entry:
    """A node in the tree of phrases: what the words so far mean, and the words that may follow.

    The tree grows only where a text leads, because the whole of it takes longer to build than any text to read.
    """

    def __init__(self, remainders: list[tuple[str, frozenset[str], str | None]]) -> None:
        self.kinds: frozenset[str] = frozenset()
        self.value: str | None = None
        self.following: dict[str, list[tuple[str, frozenset[str], str | None]]] = defaultdict(list)
        self._children: dict[str, Entry] = {}
        for remainder, kinds, value in remainders:
            for word, rest in _openings(remainder):
                if word:
                    self.following[word].append((rest, kinds, value))
                else:
                    self.kinds, self.value = self.kinds | kinds, self.value or value
        if self.kinds - _UNREAD - {"EPITHET"}:  # "opening" is a door before it is a task
            self.kinds -= _UNREAD

    def after(self, word: str) -> "Entry":
        if word not in self._children:
            self._children[word] = Entry(self.following[word])
        return self._children[word]


class Vocabulary:
    def __init__(self) -> None:
        self.synonyms: dict[str, list[str]] = {}
        self.colours: set[str] = set()
        self.shorthand: dict[str, str] = {}
        listed = []
        for head, phrases in entries("vocabulary.txt"):
            if head == "SYNONYMS":
                groups = [[stem(word) for word in phrase.split()] for phrase in phrases]
                self.synonyms = {word: group for group in groups for word in group}
            elif head == "SHORTHAND":
                self.shorthand = {short: word for word, *shorts in map(str.split, phrases) for short in shorts}
            elif head == "COLOURS":
                self.colours = set(phrases)
            else:
                kinds, _, value = head.partition("=")
                meaning = frozenset(kinds.split()), value or None
                listed += [(phrase, *meaning) for phrase in phrases]
        self.root = Entry(listed)
        parts = set(re.findall(r"[^][()|\s]+", " ".join(phrase for phrase, *_ in listed)))
        self.words = {word for part in parts for word in spellings(part)}

    def kinds(self, word: str) -> frozenset[str]:
        return self.root.after(word).kinds if word in self.root.following else frozenset()

    def longest(self, words: list[str], start: int) -> tuple[int, Entry | None]:
        """Where the longest phrase that starts there ends, and its entry."""
        best: tuple[int, Entry | None] = (start, None)
        paths = [self.root]
        for index in range(start, len(words)):
            # "In the front" is not "in front", nor "in the first metre" "in first".
            loose = index > start + (words[start] in ("in", "on", "off", "out", "up"))
            passed = paths if words[index] == "the" and loose else []
            paths = [entry.after(words[index]) for entry in paths if words[index] in entry.following]
            best = next(((index + 1, entry) for entry in paths if entry.kinds), best)
            if not (paths := paths + passed):
                break
        return best


vocabulary = cache(Vocabulary)
