"""The trained parser, run by ONNX Runtime: from a text to its likeliest programs. `reader/` has its trainer."""

import heapq
import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from stowly.core.arrays import FloatArray
from stowly.language.notation import END, SPAN, Program, Span, Task, may_follow

SHIPPED, TOKENIZER = Path(__file__).with_name("weights"), "tokenizer.json"
LONGEST_TEXT, LONGEST_PROGRAM = 128, 96  # in tokens, and in steps

_MOST_PROGRAMS, _MOST_STEPS = 8, 240
_NOT_WORTH_TRYING = -math.log(0.01)


@dataclass(order=True, frozen=True)
class _Draft:
    """A program so far, with the step that is to be taken next. Its cost is minus the log of its probability."""

    cost: float
    step: int
    program: Program = field(compare=False)
    opened: int | None = field(compare=False)  # The token at which an unfinished span starts.
    past: FloatArray = field(compare=False)


class Parser:
    """A step is one of the k keywords, or k + 2t where a span starts at token t, or k + 2t + 1 where it ends."""

    def __init__(self, folder: Path = SHIPPED) -> None:
        from tokenizers import Tokenizer

        self._folder, self._tokenizer = folder, Tokenizer.from_file(str(folder / TOKENIZER))
        self._read, self._write = self._session("read"), self._session("write")
        self._keywords: list[str] = json.loads(self._write.get_modelmeta().custom_metadata_map["keywords"])
        self._step_of = {word: step for step, word in enumerate(self._keywords)}

    def _session(self, name: str) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        # The graphs were simplified when they were made, and doing it again would slow the first sentence.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        return onnxruntime.InferenceSession(self._folder / f"{name}.onnx", options, ["CPUExecutionProvider"])

    @cached_property
    def _pieces(self) -> Any:
        return self._session("pieces")

    def length(self, text: str) -> int:
        return len(self._tokenizer.encode(text))

    def knows(self, word: str) -> bool:
        """Whether it is a common word: one of at most two pieces, as "interlock" is."""
        return len(self._tokenizer.encode(word, add_special_tokens=False)) <= 2

    def meanings(self, words: Sequence[str]) -> FloatArray:
        """A unit vector for each word, (n, width). Words of like meaning have like vectors."""
        pieces = [one.ids or [0] for one in self._tokenizer.encode_batch_fast(list(words), add_special_tokens=False)]
        (vectors,) = self._pieces.run(None, {"tokens": np.concatenate(pieces, dtype=np.int64)[None]})
        sums = np.add.reduceat(vectors[0], np.cumsum([0, *map(len, pieces[:-1])]))
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)

    def programs(self, task: Task, text: str) -> Iterator[tuple[Program, float]]:
        """Well-formed programs and their probabilities. The likeliest draft is finished greedily, again and again."""
        tokens = self._tokenizer.encode(text)
        memory, inputs, targets = self._read.run(None, {"tokens": np.array([tokens.ids], np.int64)})
        ends = _span_ends(text, tokens.offsets)
        drafts, steps = [_Draft(0.0, self._step_of[f"<{task}>"], (), None, memory[:, :, :, :0])], 0
        for _ in range(_MOST_PROGRAMS):
            if not drafts or steps > _MOST_STEPS:
                return
            draft = heapq.heappop(drafts)
            while draft.step != self._step_of[END] and draft.past.shape[3] < LONGEST_PROGRAM:
                given = {"x": inputs[:, draft.step, None], "past": draft.past, "memory": memory, "targets": targets}
                (scores, past), steps = self._write.run(None, given), steps + 1
                program, opened = self._taken(draft, text, tokens.offsets)
                costs = draft.cost + np.logaddexp.reduce(scores[0, 0]) - scores[0, 0]
                allowed = self._allowed(task, program, opened, ends)
                best, *others = allowed[np.argsort(costs[allowed])[:4]].tolist()
                for step in (step for step in others if costs[step] < _NOT_WORTH_TRYING):
                    heapq.heappush(drafts, _Draft(float(costs[step]), step, program, opened, past))
                draft = _Draft(float(costs[best]), best, program, opened, past)
            if draft.step == self._step_of[END]:
                yield draft.program, math.exp(-draft.cost)

    def _taken(self, draft: _Draft, text: str, offsets: list[tuple[int, int]]) -> tuple[Program, int | None]:
        """The draft's program and open span after its step."""
        token = (draft.step - len(self._keywords)) // 2
        if token < 0:
            return (*draft.program, self._keywords[draft.step]) if draft.past.shape[3] else (), None
        if draft.opened is None:
            return draft.program, token
        start, end = offsets[draft.opened][0], offsets[token][1]
        return (*draft.program, Span(text[start:end], start, end)), None

    def _allowed(self, task: Task, program: Program, opened: int | None, ends: list[int]) -> Any:
        first = len(self._keywords)
        if opened is not None:
            return np.array([first + 2 * token + 1 for token in ends if token >= opened])
        words = may_follow(task, program)
        starts = [first + 2 * (before + 1) for before in [0, *ends][:-1]] if SPAN in words else []
        return np.array([self._step_of[word] for word in words - {SPAN}] + starts, np.int64)


def _span_ends(text: str, offsets: list[tuple[int, int]]) -> list[int]:
    """The tokens after which a span may end: not within a run of letters, or of digits."""
    cuts = {token: text[end - 1 : end + 1] for token, (_, end) in enumerate(offsets[1:-1], 1)}
    return [token for token, cut in cuts.items() if token == len(cuts) or not (cut.isalpha() or cut.isdigit())]


@cache
def shipped_parser() -> Parser:
    return Parser()
