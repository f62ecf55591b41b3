"""Reads a text clause by clause. Each one becomes rules, is set aside as a reason, or has the whole text declined."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from stowly.cargo import Plan, Problem
from stowly.core import limits
from stowly.core.errors import InputError
from stowly.language.cargo_grammar.advice import explain
from stowly.language.cargo_grammar.clause import Context
from stowly.language.cargo_grammar.discourse import after_remark, understand
from stowly.language.cargo_grammar.doubts import RETRACTION, left_out
from stowly.language.cargo_grammar.ellipsis import completed
from stowly.language.cargo_grammar.frames import framed
from stowly.language.cargo_grammar.lexer import readings
from stowly.language.cargo_grammar.names import Names
from stowly.language.cargo_grammar.nouns import NounReader
from stowly.language.cargo_grammar.paraphrases import paraphrased
from stowly.language.cargo_grammar.remarks import is_about_people, is_remark, needs_a_rule
from stowly.language.cargo_grammar.segments import Segment, run_ons, segments_of, with_lists
from stowly.language.cargo_grammar.senses import in_context
from stowly.language.cargo_grammar.tokens import Span, Token, Unread, first, span_of
from stowly.rules import Rule, Selection, Statement
from stowly.rules.selection import Catalogue

_QUOTES = str.maketrans("‘’`´“”″′", "''''\"\"\"'")
_NUMBERING = re.compile(r"(?<!\S)\(?([1-9a-i])[.)](?= +\S)")
_MOST_MERGED = 3
_MOST_CUTS = 12


@dataclass(frozen=True)
class _Progress:
    context: Context
    rules: tuple[Rule, ...] = ()
    aside: tuple[Span, ...] = ()
    owed: tuple[Token, ...] = ()  # cargo that remarks spoke of, and that some rule must be about

    def after(self, rules: list[Rule], context: Context, aside: Sequence[Span] = ()) -> "_Progress":
        return _Progress(context, tuple(rules), (*self.aside, *aside), self.owed)

    def unaccounted(self) -> Token | None:
        """The first of the owed that no rule is about. Rules about the whole load are about all of them."""
        cargo = self.context.names.cargo
        chosen = [value for rule in self.rules for _, value in rule if isinstance(value, Selection)]
        masks = [mask for mask in map(cargo.mask, chosen) if not mask[self.context.names.present].all()]
        return next((noun for noun in self.owed if masks and not np.any(noun.value.mask & np.array(masks))), None)


class Reader:
    """Reads texts about one cargo in turn, so that "them" may point back to the text before."""

    def __init__(self, problem: Problem, earlier_plan: Plan | None = None) -> None:
        self._context = Context(Names(Catalogue(problem)), earlier_plan)

    def read(self, sentence: str) -> list[Statement]:
        text = unicodedata.normalize("NFKC", sentence.translate(_QUOTES))
        text = "".join(letter for letter in text if unicodedata.category(letter) != "Cf")
        if retraction := RETRACTION.search(text):
            raise InputError(f'"{sentence}" cannot be used. Delete "{retraction[1]}" and what it takes back.')
        names, failures = self._context.names, []
        for words in readings(_without_numbering(text), names):
            nouns = NounReader(in_context(words, names), names)
            as_written = nouns.read()
            tokens, passed_over = paraphrased(as_written, names)
            segments, courtesies = segments_of(with_lists(tokens, names))
            limits.require_at_most(len(segments), limits.MAX_CLAUSES, "clauses in one preference")
            attempt = _Attempt(segments, iter(range(_MOST_CUTS)))
            strangers = first(words, "UNKNOWN") is not None
            context = replace(self._context, previous=None, mentioned=(), soft=False, strangers=strangers)
            progress = attempt.read_from(0, _Progress(context))
            # Where a text only permits and yet has more to say, that was most likely the limit to the permission.
            if progress and any(rule.rule != "as_usual" or not progress.aside for rule in progress.rules):
                idle = [word for word in words if word.kinds == {"SKIP"} and not word.value]
                spans = [*progress.aside, *nouns.aside, *passed_over, *((t.start, t.end) for t in (*courtesies, *idle))]
                if noun := left_out(as_written, spans, progress.rules, names):
                    failures.append(([noun], Unread("It is not clear what is asked of these items.")))
                    continue
                self._context = progress.context
                aside = tuple(text[start:end] for start, end in _outermost(spans))
                return [Statement(rule, "sentence", sentence, aside) for rule in dict.fromkeys(progress.rules)]
            failures.append(attempt.failure)
        raise InputError(explain(sentence, text, *failures[0], names))


def _without_numbering(text: str) -> str:
    """Such as "1) ... 2) ...", with a semicolon for each number."""
    marks = list(_NUMBERING.finditer(text))
    numbers = "".join(mark[1] for mark in marks)
    if len(marks) < 2 or not ("123456789".startswith(numbers) or "abcdefghi".startswith(numbers)):
        return text
    opens = not text[: marks[0].start()].rstrip(" ")[-1:].isalnum()
    return _NUMBERING.sub(lambda mark: ";".ljust(len(mark[0])), text) if opens else text


def _outermost(spans: list[Span]) -> list[Span]:
    """In order, with those that overlap as one."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


class _Attempt:
    """A search for a way through the segments. `cuts` is shared with the attempts that it starts, and bounds them."""

    def __init__(self, segments: list[Segment], cuts: Iterator[int]) -> None:
        self.segments, self._cuts = segments, cuts
        self.failure: tuple[list[Token], Unread] = ([], Unread())
        self._furthest = -1
        self._dead_ends: set[int] = set()

    def read_from(self, at: int, progress: _Progress) -> _Progress | None:
        if at == len(self.segments):
            return self._finished(progress)
        if at in self._dead_ends:
            return None
        segment, context = self.segments[at], progress.context
        if "STOP" in segment.joints:
            context = replace(context, previous=None, soft=False)
        if segment.has("TOPIC"):
            context = replace(after_remark(segment, context), soft=context.soft or segment.has("SOFT"))
            return self.read_from(at + 1, replace(progress, context=context))
        if is_about_people(segment):
            return self._past(at, replace(progress, context=context))
        errors: dict[int, Unread] = {}
        filled_in = completed(segment.tokens, context.previous)
        for end, tokens in [*self._spans(at), *([(at + 1, filled_in)] if filled_in else [])]:
            try:
                rules, after = understand(tokens, segment.joints, context, progress.rules)
            except Unread as error:
                errors.setdefault(end, error)
                continue
            if done := self.read_from(end, progress.after(rules, after)):
                return done
        if at + 1 in errors:
            if done := self._round(at, replace(progress, context=context), errors[at + 1]):
                return done
            if at > self._furthest:
                explained = next((error for error in errors.values() if error.cause), errors[at + 1])
                self._furthest, self.failure = at, (segment.tokens, explained)
        self._dead_ends.add(at)
        return None

    def _finished(self, progress: _Progress) -> _Progress | None:
        if noun := progress.unaccounted():
            part = next((segment.tokens for segment in self.segments if noun in segment.tokens), [noun])
            self._furthest, self.failure = len(self.segments), (part, Unread())
            return None
        return progress

    def _spans(self, at: int) -> Iterator[tuple[int, list[Token]]]:
        """Commas also stand inside clauses, so a segment is tried alone and then together with the next."""
        tokens: list[Token] = []
        for end, part in enumerate(self.segments[at : at + _MOST_MERGED], at + 1):
            second_clause = all(part.has(kind) and first(tokens, kind) for kind in ("NP", "VERB"))
            if tokens and (
                second_clause
                or part.has("TOPIC")
                or ("EXCEPTION" in tokens[-1] and "WHICH" in part.tokens[0])
                or (first(tokens, "NOT") and "ALL" in part.tokens[0])
                or part.joints - {"COMMA", "BRACKET", "COLON"}
            ):
                return
            tokens = [*tokens, *part.tokens]
            yield end, tokens

    def _round(self, at: int, progress: _Progress, error: Unread) -> _Progress | None:
        """Past a segment that is no clause: it may be two of them, a remark, or a lead-in to the next."""
        segment, later = self.segments[at], self.segments[at + 1 :]
        for halves, _ in zip(() if segment.has("UNKNOWN") else run_ons(segment), self._cuts, strict=False):
            if done := _Attempt([*self.segments[:at], *halves, *later], self._cuts).read_from(at, progress):
                return done
        for end, tokens in () if "BECAUSE" in segment.joints else self._spans(at):
            for plain, strangers in framed(tokens, progress.context.names):
                with suppress(Unread):
                    rules, after = understand(plain, segment.joints, progress.context, progress.rules)
                    if done := self.read_from(end, progress.after(rules, after, strangers)):
                        return done
        vague = error.vague or (
            "CONDITION" in segment.tokens[0] and segment.has("STACK ONTOP") and not segment.has("UNKNOWN")
        )
        bare = not segment.has_content and not segment.has("NOT")  # "Stow the pump so that it ..."
        leads_in = bool(later) and ((vague and later[0].has("NUM LEN WT")) or (bare and "SOTHAT" in later[0].joints))
        understood = (
            error.certain and segment.has("SIDELOADING LOADED AXLE GAP OVERHANG") and "BECAUSE" not in segment.joints
        )
        if not (leads_in or (not understood and is_remark(self.segments, at, bool(progress.context.remarked)))):
            return None
        return self._past(at, progress)

    def _past(self, at: int, progress: _Progress) -> _Progress | None:
        segment = self.segments[at]
        aside, owed = (*progress.aside, span_of(segment.tokens)), (*progress.owed, *needs_a_rule(self.segments, at))
        return self.read_from(at + 1, _Progress(after_remark(segment, progress.context), progress.rules, aside, owed))
