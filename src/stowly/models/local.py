"""A small vision model that runs in this process, through transformers, with no key.

Such models cannot be trusted to write JSON. So each field is asked for on its own: a choice is made by the likelihood
of its options, and free text is generated. A list, such as a constraint outline, is beyond them.
"""

import json
import re
import threading
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from stowly.core.errors import needs_extra
from stowly.models.model import ModelError, Part, Turn

_MOST_NEW_TOKENS = 12


class LocalBackend:
    def __init__(self, name: str) -> None:
        self.name = name
        self._lock = threading.Lock()  # One call already uses every core.

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        with needs_extra("vision", "A local vision model"):
            import torch
            import transformers
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            processor = transformers.AutoProcessor.from_pretrained(self.name, do_image_splitting=False)
            network = transformers.AutoModelForImageTextToText.from_pretrained(self.name, dtype=torch.float32)
        except (OSError, ValueError) as error:
            raise ModelError(f"Cannot load the vision model {self.name}: {str(error).splitlines()[0]}") from None
        return processor, network.to("cuda" if torch.cuda.is_available() else "cpu").eval()

    def complete(self, instructions: str, turns: Sequence[Turn], schema: dict[str, Any]) -> str:
        fields = schema["properties"]
        if any(field.get("type") not in ("string", "number") for field in fields.values()):
            raise ModelError(
                f"The local model {self.name} can name things, choose and grade, but it cannot read a sentence into "
                "rules or constraints. Reword the sentence, or use a hosted or served model."
            )
        parts, answer = [*turns[0].parts, instructions], dict[str, object]()
        with self._lock:
            for name, field in fields.items():
                if "enum" in field:
                    answer[name] = self._choose(parts, field["enum"])
                elif field["type"] == "number":
                    number = re.search(r"\d+(\.\d+)?", self._write([*parts, f"Give the {name} as one number."]))
                    answer[name] = float(number[0]) if number else None
                else:  # A reason is room for a large model to think; it does not help a small one.
                    answer[name] = "" if name == "reason" else self._write(parts)
        return json.dumps(answer)

    def _inputs(self, parts: Sequence[Part], opening: str = "") -> Any:
        processor, network = self._loaded
        content = [
            {"type": "text", "text": part + " "} if isinstance(part, str) else {"type": "image"} for part in parts
        ]
        prompt = processor.apply_chat_template([{"role": "user", "content": content}], add_generation_prompt=True)
        images = [part for part in parts if not isinstance(part, str)]
        return processor(text=prompt + opening, images=images or None, return_tensors="pt").to(network.device)

    def _choose(self, parts: Sequence[Part], options: list[str]) -> str:
        # Some tokenizers spell " 3" as a space and then the digit, so the space is given.
        opening = " " if options[0].isdigit() else ""
        inputs = self._inputs([*parts, f"Answer with one of: {', '.join(options)}."], opening)
        processor, network = self._loaded
        output = network.generate(
            **inputs, max_new_tokens=1, do_sample=False, output_logits=True, return_dict_in_generate=True
        )
        chances = output.logits[0][0].softmax(-1)

        def chance(option: str) -> float:
            spellings = (
                [option] if opening else [space + word for space in ("", " ") for word in (option, option.title())]
            )
            tokens = {processor.tokenizer.encode(text, add_special_tokens=False)[0] for text in spellings}
            return float(sum(chances[token] for token in tokens))

        return max(options, key=chance)

    def _write(self, parts: Sequence[Part]) -> str:
        inputs = self._inputs(parts)
        processor, network = self._loaded
        tokens = network.generate(**inputs, max_new_tokens=_MOST_NEW_TOKENS, do_sample=False)
        return processor.decode(tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True).strip()
