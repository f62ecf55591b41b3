"""The placing reader's word classes, and patterns that are written in terms of them."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from stowly.placing.vocabulary import KIND_OF, singular

NUMBERS = dict(
    zip(["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], range(1, 11), strict=True)
)
DETERMINERS = {"the", "a", "an", "this", "that", "these", "those", "my", "our", "your", "its", "their", "another"}
DETERMINERS |= {"any", "either", "each", "both", "some", "his", "her", "whichever"}


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"placing_{name}.toml").read_text("utf-8"))


def _inflected(verb: str) -> str:
    return f"{verb[:-1]}(?:es|ed|ing)" if verb.endswith("e") else f"{verb}(?:e?s|{verb[-1]}?(?:ed|ing))"


@cache
def _classes() -> dict[str, str]:
    lists = {name: re.split(r",\s+", words) for name, words in table("words").items()}
    lists["placed"] = [*map(_inflected, lists["set"]), *lists["irregular"], "put", "set", "spread"]
    lists["determiner"] = list(DETERMINERS)
    classes = {name: f"(?:{'|'.join(sorted(words, key=len, reverse=True))})" for name, words in lists.items()}
    return classes | table("phrases")["fragments"]


def expanded(pattern: str) -> str:
    """With each <name> replaced by the word class or the fragment of that name."""
    return re.sub(r"(?<!\?P)<(\w+)>", lambda name: expanded(_classes()[name[1]]), pattern)


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(expanded(pattern), re.IGNORECASE)


def is_a(word_class: str, words: str) -> bool:
    return bool(compiled(f"<{word_class}>").fullmatch(words))


def ends_on_a_thing(words: list[str] | tuple[str, ...]) -> bool:
    """Whether the last words are a noun that the vocabulary knows."""
    return any(" ".join(map(singular, words[-length:])) in KIND_OF for length in (1, 2, 3))


def names_a_thing(words: list[str] | tuple[str, ...]) -> bool:
    return any(ends_on_a_thing(words[: end + 1]) for end in range(len(words)))
