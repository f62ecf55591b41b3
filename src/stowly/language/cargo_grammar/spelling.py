"""Slips of the finger and of the ear."""

import re
from collections.abc import Sequence
from typing import Any

from stowly.language.cargo_grammar.words import stem

_VOWELS = set("aeiouy")
_SOUNDS = {
    "ight": "ite",
    "ould": "ud",
    "ough": "u",
    "ph": "f",
    "ck": "k",
    "qu": "kw",
    "ea": "ee",
    "tion": "shun",
    "z": "s",
}


def _undoubled(word: str) -> str:
    return re.sub(r"(.)\1", r"\1", word)


def _sound(word: str) -> str:
    return _undoubled(re.sub("|".join(_SOUNDS), lambda letters: _SOUNDS[letters.group()], word))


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
    if typed.endswith("ing"):  # "moaning" is not "meaning"
        return None
    swapped = {letter for pair in zip(typed, meant, strict=True) if pair[0] != pair[1] for letter in pair}
    return 3 if len(typed) > 7 or (len(typed) > 5 and swapped <= _VOWELS) or swapped <= set("szc") else None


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
    if not slips and len(typed) > 4:
        sound = _sound(typed)
        slips = [(0, 0, word) for word in known if word[:2] == typed[:2] and _sound(word) == sound]
    best = [word for *rank, word in sorted(slips) if tuple(rank) == min(slips)[:2]]
    return best[0] if len({stem(word) for word in best}) == 1 else None
