"""The files that a scene file links to."""

import os
from pathlib import Path

from stowly.core.errors import InputError


def linked_path(owner: Path, link: str, root: Path | None) -> Path:
    """Where `link`, written in `owner`, leads. With a `root`, anything outside that folder is refused unopened."""
    if "://" in link:
        raise InputError(f"{owner.name} links to {link!r:.100}. Stowly fetches nothing: put that file beside it.")
    path = owner.parent / link.replace("\\", "/")
    if root is not None and not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root)):
        raise InputError(
            f"{owner.name} links to {link!r:.100}, which is outside its folder. "
            "Export it as one self-contained file, such as .glb or .usdz."
        )
    return path
