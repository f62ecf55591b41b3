"""Restates the many ways to say a thing in the few that the grammar reads, by `asides.txt` and `paraphrases.txt`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from typing import NamedTuple

from stowly.language.cargo_grammar.names import Names
from stowly.language.cargo_grammar.nouns import NounReader
from stowly.language.cargo_grammar.tokens import NOWHERE, Group, Span, Token, kinds, span_of
from stowly.language.cargo_grammar.words import lines, spellings, vocabulary

_PART = re.compile(r"[][(){}<>|!&]|[^][(){}<>|!&\s]+")
_CLOSING = {"(": ")", "[": "]", "{": "}", "<": ">"}
_SIGNS = {",": "COMMA", "topic": "TOPIC", "one": "NUM ONE"}
_MOST_REPEATS = 12
_Captures = tuple[tuple[str, int, int], ...]


class _Node(NamedTuple):
    sign: str  # an opening bracket, one of ! & ^ $ . or "word" or "kind"
    options: Sequence[Sequence["_Node"]] = ()
    takes: frozenset[str] = frozenset()
    name: str = ""


class _Paraphrase(NamedTuple):
    pattern: Sequence[_Node]
    needs: list[frozenset[str]]  # A text without a word or kind from each of these cannot match.
    replacement: list[str]


def _node(part: str, parts: Iterator[str], macros: dict[str, _Node]) -> _Node:
    if part in _CLOSING:
        options: list[list[_Node]] = [[]]
        while (inner := next(parts)) != _CLOSING[part]:
            if inner == "|":
                options.append([])
            else:
                options[-1].append(_node(inner, parts, macros))
        return _Node(part, options, name="<" * (part == "<"))
    if part in "!&":
        return _Node(part, [[_node(next(parts), parts, macros)]])
    if part in "^$.":
        return _Node(part)
    if part.isupper():
        kind = part.rstrip("123")
        return macros.get(kind, _Node("kind", takes=frozenset([kind])))._replace(name=part)
    return _Node("word", takes=frozenset(spellings(part)))


def _needs(sequence: Sequence[_Node]) -> list[frozenset[str]]:
    needs = []
    for node in sequence:
        if node.takes:
            needs.append(node.takes)
        elif node.sign in "(<&" and all(each := [_needs(option) for option in node.options]):
            needs += each[0] if len(each) == 1 else [frozenset().union(*(option[-1] for option in each))]
    return needs


@cache
def _paraphrases() -> list[_Paraphrase]:
    macros: dict[str, _Node] = {}
    found = []
    for line in (*lines("asides.txt"), *lines("paraphrases.txt")):
        name, defines, body = line.partition(" := ")
        pattern, _, replacement = (body if defines else line).partition(" =>")
        node = _node("(", iter([*_PART.findall(pattern), ")"]), macros)
        if defines:
            macros[name] = node
        else:
            found.append(_Paraphrase(node.options[0], _needs([node]), replacement.split()))
    return found


class _Text:
    """Tokens as a row of words, so that a pattern may spell out the words of a token or give its kind."""

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.words: list[str] = []
        self.starting: dict[int, tuple[Token, int]] = {}
        self.ending = {0: NOWHERE}
        for token in tokens:
            start = len(self.words)
            self.words += token.text.split() or [""]
            self.starting[start], self.ending[len(self.words)] = (token, len(self.words)), token
        self.has = set(self.words).union(*(token.kinds for token in tokens))

    def between(self, start: int, end: int) -> list[Token]:
        return [self.starting[at][0] for at in range(start, end) if at in self.starting]

    def matches(self, sequence: Sequence[_Node], at: int, index: int = 0) -> Iterator[tuple[int, _Captures]]:
        if index == len(sequence):
            yield at, ()
            return
        node = sequence[index]
        for end, inner in self._steps(node, at, _MOST_REPEATS):
            own = ((node.name, at, end),) if node.name else inner
            for stop, rest in self.matches(sequence, end, index + 1):
                yield stop, own + rest

    def _steps(self, node: _Node, at: int, repeats: int) -> Iterator[tuple[int, _Captures]]:
        sign = node.sign
        if sign == "word":
            if at < len(self.words) and self.words[at] in node.takes:
                yield at + 1, ()
        elif sign in ("kind", "."):
            token, end = self.starting.get(at, (None, at))
            if token and (not token.is_joint if sign == "." else not node.takes.isdisjoint(token.kinds)):
                yield end, ()
        elif sign in "^$":
            edge = self.ending.get(at) if sign == "^" else self.starting.get(at, (NOWHERE,))[0]
            if edge and at in self.ending and (edge.is_joint or "COURTESY" in edge):
                yield at, ()
        elif sign in "!&":
            if any(self.matches(node.options[0], at)) == (sign == "&"):
                yield at, ()
        else:
            for option in node.options:
                for end, captures in self.matches(option, at):
                    again = self._steps(node, end, repeats - 1) if sign == "{" and repeats else [(end, ())]
                    yield from ((stop, captures + more) for stop, more in again)
            if sign in "[{":
                yield at, ()


def _words(words: list[str], span: Span) -> Iterator[Token]:
    """The words of a replacement are the grammar's own, even where an item is called so."""
    at = 0
    while at < len(words):
        end, entry = vocabulary().longest(words, at)
        if entry:
            yield Token(entry.kinds, *span, " ".join(words[at:end]), entry.value)
        else:
            yield Token(kinds(_SIGNS.get(words[at], "UNKNOWN")), *span, words[at], 1 if words[at] == "one" else None)
        at = max(end, at + 1)


def worded(wording: Sequence[str], parts: Mapping[str, Sequence[Token]], span: Span, names: Names) -> list[Token]:
    """A replacement as tokens, with its NAMES filled in from `parts`."""
    tokens: list[Token] = []
    for named, words in groupby(wording, str.isupper):
        run = list(words)
        tokens += [replace(token) for name in run for token in parts.get(name, ())] if named else _words(run, span)
    runs = groupby(tokens, lambda token: isinstance(token.value, Group | list))  # Items and containers are read.
    stretches = [(done, list(run)) for done, run in runs]
    return [token for done, run in stretches for token in (run if done else NounReader(run, names).read())]


def _restated(text: _Text, paraphrase: _Paraphrase, names: Names, aside: list[Span]) -> list[Token]:
    tokens: list[Token] = []
    at = 0
    while at < len(text.words):
        whole = (match for match in text.matches(paraphrase.pattern, at) if match[0] in text.ending and match[0] > at)
        if not (match := next(whole, None)):
            token, at = text.starting[at]
            tokens.append(token)
            continue
        end, captures = match
        parts: dict[str, list[Token]] = defaultdict(list)
        for name, start, stop in captures:
            parts[name] += text.between(start, stop)
            aside += [span_of(text.between(start, stop))] if name == "<" and text.between(start, stop) else []
        matched = text.between(at, end)
        tokens += worded(paraphrase.replacement, parts, span_of(matched), names)
        carried = {token for name in paraphrase.replacement for token in parts[name]}
        tokens += [token for token in matched if "SOFT" in token and token not in carried]  # It is still a wish.
        at = end
    return tokens


def paraphrased(tokens: list[Token], names: Names) -> tuple[list[Token], list[Span]]:
    """The tokens in plainer words, and the stretches of the text that this set aside."""
    text = _Text(tokens)
    aside: list[Span] = []
    for paraphrase in _paraphrases():
        if not any(map(text.has.isdisjoint, paraphrase.needs)):
            restated = _restated(text, paraphrase, names, aside)
            text = text if restated == text.tokens else _Text(restated)
    return text.tokens, aside
