"""Printing that never costs the user a result."""

import os
import sys

from rich.console import Console


class Terminal(Console):
    """Prints text as it stands, and carries on in silence once its reader has left, as `head` does."""

    def __init__(self, stderr: bool = False) -> None:
        super().__init__(stderr=stderr, highlight=False, markup=False, emoji=False)

    def say(self, text: str, style: str | None = None) -> None:
        """Words from someone's file must not move the cursor or recolour the terminal."""
        printable = "".join(character if character.isprintable() else " " for character in text)
        self.print(printable, style=style, soft_wrap=True)

    def on_broken_pipe(self) -> None:
        self.quiet = True
        # Python flushes the stream once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), (sys.stderr if self.stderr else sys.stdout).fileno())
