"""The garbage collector's setting, for processes that are Stowly's own."""

import gc


def collect_seldom() -> None:
    """Start-up makes a million long-lived objects, which the collector would go through again and again."""
    gc.set_threshold(200_000)
