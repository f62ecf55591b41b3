"""Asking a model for a typed answer, and sending a faulty one back for repair."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias, TypeVar

from pydantic import BaseModel, ValidationError

from stowly.core.documents import parse_json, refusal
from stowly.core.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

Part: TypeAlias = "str | Image"
Answer = TypeVar("Answer", bound=BaseModel)

_REPAIR = "That answer cannot be used. {fault}\nGive the whole answer again, corrected, as one JSON object."


class ModelError(InputError):
    """The model could not be reached, refused, or gave no usable answer."""


@dataclass(frozen=True)
class Turn:
    role: Literal["user", "assistant"]
    parts: tuple[Part, ...]


class Backend(Protocol):
    def complete(self, instructions: str, turns: Sequence[Turn], schema: dict[str, Any]) -> str:
        """The next reply, which should be JSON that fits `schema`. Called from several threads; raises ModelError."""


@dataclass(frozen=True)
class Model:
    """A language or vision model. Calls share no state, so they can run in parallel threads."""

    name: str
    backend: Backend
    repairs: int = 2
    reads_all: bool = False  # It reads every sentence, not only those that the built-in reader declines.

    def ask(
        self,
        instructions: str,
        parts: Sequence[Part],
        answer_type: type[Answer],
        validate: Callable[[Answer], object] | None = None,
    ) -> Answer:
        """The answer to `parts`. One that breaks the type, or for which `validate` raises InputError, is repaired."""
        schema = answer_type.model_json_schema()
        turns = [Turn("user", tuple(parts))]
        while True:
            reply = self.backend.complete(instructions, turns, schema)
            try:
                answer = _parse(reply, answer_type)
                if validate is not None:
                    validate(answer)
            except InputError as fault:
                if len(turns) // 2 >= self.repairs:
                    raise ModelError(
                        f"The model {self.name} gave no usable answer in {self.repairs + 1} tries. Last time: {fault}"
                    ) from None
                turns += [Turn("assistant", (reply or "(nothing)",)), Turn("user", (_REPAIR.format(fault=fault),))]
            else:
                return answer


def _parse(reply: str, answer_type: type[Answer]) -> Answer:
    # Where a schema is not enforced, models wrap the object in a code fence or a sentence.
    start, end = reply.find("{"), reply.rfind("}")
    data = parse_json(reply[start : end + 1] if 0 <= start < end else reply, "The answer")
    try:
        return answer_type.model_validate(data)
    except ValidationError as error:
        raise refusal(error, data, "answer") from None
