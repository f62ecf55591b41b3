"""Text as it is compared: without case or accents."""

import unicodedata
from functools import lru_cache
from itertools import filterfalse

_LETTERS_WITHOUT_DECOMPOSITION = str.maketrans({"ł": "l", "ø": "o", "æ": "ae", "ı": "i", "đ": "d", "№": "no"})


def unaccented(text: str) -> str:
    if text.isascii():
        return text.lower()
    letters = filterfalse(unicodedata.combining, unicodedata.normalize("NFKD", text))
    return "".join(letters).casefold().translate(_LETTERS_WITHOUT_DECOMPOSITION)


@lru_cache(4096)
def fold(text: str) -> str:
    """Without case, accents and repeated spaces."""
    return " ".join(unaccented(text).split())
