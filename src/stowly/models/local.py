"""A small vision model that runs in this process, through transformers, with no key.

Such models cannot be trusted to write JSON. So each field is asked for on its own: a choice is made by the likelihood
of its options, and free text is generated. A list, such as a constraint outline, is beyond them.
"""

import json
import re
import threading
from collections.abc import Sequence
from copy import deepcopy
from functools import lru_cache
from typing import Any, Protocol, runtime_checkable

from PIL import Image

from stowly.core.errors import needs_extra
from stowly.models.model import ModelError, Part, Turn

_MOST_NEW_TOKENS = 12
_PICTURES_KEPT = 64  # About 6 MB each with a model of 500 million parameters.
_LOCK = threading.Lock()  # One call already uses every core.


@runtime_checkable
class Scorer(Protocol):
    """A backend whose likelihoods can be read. A small model ranks far better by them than it chooses."""

    def odds_of_yes(self, picture: Image.Image, question: str) -> float:
        """The log of how much likelier "yes" is than "no"."""


class LocalBackend:
    def __init__(self, name: str) -> None:
        self.name = name

    def complete(self, instructions: str, turns: Sequence[Turn], schema: dict[str, Any]) -> str:
        fields = schema["properties"]
        if any(field.get("type") not in ("string", "number") for field in fields.values()):
            raise ModelError(
                f"The local model {self.name} can name things, choose and grade, but it cannot read a sentence into "
                "rules or constraints. Reword the sentence, or use a hosted or served model."
            )
        parts, answer = [*turns[0].parts, instructions], dict[str, object]()
        with _LOCK:
            network = _network(self.name)
            for name, field in fields.items():
                if "enum" in field:
                    answer[name] = network.choose(parts, field["enum"])
                elif field["type"] == "number":
                    number = re.search(r"\d+(\.\d+)?", network.write([*parts, f"Give the {name} as one number."]))
                    answer[name] = float(number[0]) if number else None
                else:  # A reason is room for a large model to think; it does not help a small one.
                    answer[name] = "" if name == "reason" else network.write(parts)
        return json.dumps(answer)

    def odds_of_yes(self, picture: Image.Image, question: str) -> float:
        with _LOCK:
            return _network(self.name).odds_of_yes([picture, question])


class _Network:
    def __init__(self, name: str) -> None:
        with needs_extra("vision", "A local vision model"):
            import torch
            import transformers
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self._processor = transformers.AutoProcessor.from_pretrained(name, do_image_splitting=False)
            network = transformers.AutoModelForImageTextToText.from_pretrained(name, dtype=torch.float32)
        except (OSError, ValueError) as error:
            raise ModelError(f"Cannot load the vision model {name}: {str(error).splitlines()[0]}") from None
        self._network = network.to("cuda" if torch.cuda.is_available() else "cpu").eval().requires_grad_(False)
        self._after_picture = lru_cache(_PICTURES_KEPT)(self._read_picture)

    def choose(self, parts: Sequence[Part], options: list[str]) -> str:
        # Some tokenizers spell " 3" as a space and then the digit, so the space is given.
        opening = " " if options[0].isdigit() else ""
        logits, _ = self._read([*parts, f"Answer with one of: {', '.join(options)}."], opening)
        return max(options, key=lambda option: self._weight(logits, option))

    def odds_of_yes(self, parts: Sequence[Part]) -> float:
        logits, _ = self._read(parts)
        return self._weight(logits, "yes") - self._weight(logits, "no")

    def write(self, parts: Sequence[Part]) -> str:
        """The likeliest reply, up to the end of its first sentence."""
        (logits, state), tokens, text = self._read(parts), [], ""
        for _ in range(_MOST_NEW_TOKENS):
            tokens.append(token := logits.argmax())
            before, text = text, self._processor.decode(tokens, skip_special_tokens=True)
            if text == before or re.search(r"\D\.$", text):
                break
            logits = self._network(input_ids=token.reshape(1, 1), cache=state).logits[0, -1]
        return text.strip()

    def _read(self, parts: Sequence[Part], opening: str = "") -> tuple[Any, Any]:
        """The logits of the reply's first token, and the state from which the reply goes on."""
        inputs, picture = self._inputs(parts, opening), parts[0]
        if not isinstance(picture, str) and all(isinstance(part, str) for part in parts[1:]):
            # Reading a picture takes nearly all the time, so the state after it serves every question about it.
            state = deepcopy(self._after_picture(picture.convert("RGB").tobytes(), picture.size))
            inputs = {"input_ids": inputs["input_ids"][:, state.get_seq_length() :], "cache": state}
        output = self._network(**inputs, use_cache=True, logits_to_keep=1)
        return output.logits[0, -1], output.cache

    def _read_picture(self, pixels: bytes, size: tuple[int, int]) -> Any:
        inputs = self._inputs([Image.frombytes("RGB", size, pixels)])
        end = int((inputs["input_ids"][0] == self._network.config.image_token_id).nonzero().max()) + 1
        state = self._network(**inputs, use_cache=True, logits_to_keep=1).cache
        state.crop(end - inputs["input_ids"].shape[1])
        return state

    def _inputs(self, parts: Sequence[Part], opening: str = "") -> Any:
        images = [part for part in parts if not isinstance(part, str)]
        content = [
            {"type": "text", "text": part + " " * (index < len(parts))} if isinstance(part, str) else {"type": "image"}
            for index, part in enumerate(parts, 1)
        ]
        prompt = self._processor.apply_chat_template([{"role": "user", "content": content}], add_generation_prompt=True)
        inputs = self._processor(text=prompt + opening, images=images or None, return_tensors="pt")
        return inputs.to(self._network.device)

    def _weight(self, logits: Any, word: str) -> float:
        """The log of the chance, but for a constant, that the next word is this one in any spelling."""
        spellings = [word] if word.isdigit() else [space + w for space in ("", " ") for w in (word, word.title())]
        tokens = {self._processor.tokenizer.encode(text, add_special_tokens=False)[0] for text in spellings}
        return float(logits[sorted(tokens)].logsumexp(0))


_network = lru_cache(1)(_Network)  # Each `place` call opens its model anew, and must not load the weights anew.
