"""The result of placing, and the files that can be made of it."""

import io
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from stowly.core.errors import InputError
from stowly.core.files import PathLike, write_atomically
from stowly.placing.picture import draw
from stowly.placing.result import Findings, Placement
from stowly.scenes.edits import Edit
from stowly.scenes.gltf_writer import display_glb, edited_glb
from stowly.scenes.scene import Scene
from stowly.scenes.writing import WRITTEN_SUFFIXES, write_scene

AGAIN = "placed earlier"  # The address of a node that an earlier edit put there.
REPORT_SUFFIXES = (".json", ".png", ".html")


def check_result_path(path: Path) -> None:
    """Refuse an output before any work is spent on it."""
    if path.suffix.lower() not in (*REPORT_SUFFIXES, *WRITTEN_SUFFIXES):
        raise InputError(f"Cannot write {path.name}. Use one of {', '.join((*REPORT_SUFFIXES, *WRITTEN_SUFFIXES))}.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")


@dataclass(frozen=True, eq=False)
class PlaceResult:
    findings: Findings
    original: Scene
    earlier: tuple[Edit, ...]
    unplaced: Edit
    rest: Scene  # The scene as it stood, without the object.

    @property
    def placements(self) -> list[Placement]:
        """Best first. If there are none, `reason` says why."""
        return self.findings.placements

    @property
    def reason(self) -> str | None:
        return self.findings.reason

    def to_dict(self) -> dict[str, Any]:
        return self.findings.to_dict()

    def edit(self, index: int = 0) -> Edit:
        if not 0 <= index < len(self.placements):
            raise InputError(self.reason or f"There is no pose number {index + 1}. There are {len(self.placements)}.")
        return replace(self.unplaced, pose=self.placements[index].view_matrix)

    def edits(self, index: int = 0) -> tuple[Edit, ...]:
        edit = self.edit(index)
        if edit.address == AGAIN:
            return tuple(replace(e, pose=edit.pose @ e.pose) if e.name == edit.name else e for e in self.earlier)
        return (*self.earlier, edit)

    def scene_glb(self) -> bytes:
        """The scene without the object, in view coordinates, for showing."""
        return display_glb(self.rest)

    def object_glb(self) -> bytes:
        """The object alone. A placement's `view_matrix` puts it into `scene_glb()`."""
        return display_glb(self.unplaced.thing)

    def render(self, suffix: str, index: int = 0) -> bytes:
        """The content of a .json, .png, .html or .glb file."""
        if suffix == ".json":
            return json.dumps(self.to_dict(), indent=1, ensure_ascii=False).encode()
        if suffix == ".glb":
            return edited_glb(self.original, self.edits(index))
        if suffix == ".html":
            from stowly.formats.viewer.placement import placement_page

            return placement_page(self.to_dict(), self.scene_glb(), self.object_glb())
        if suffix != ".png":
            raise InputError(f"Cannot make {suffix!r} in memory. Use .glb or one of {', '.join(REPORT_SUFFIXES)}.")
        if index:
            self.edit(index)  # Refuses a pose that does not exist.
        draw(self.findings, index).save(content := io.BytesIO(), "PNG")
        return content.getvalue()

    def write(self, path: PathLike, index: int = 0) -> None:
        """By extension: the result (.json, .png, .html), or the scene with the object added (.glb, .usd*, .obj)."""
        check_result_path(path := Path(path))
        if path.suffix.lower() in REPORT_SUFFIXES:
            write_atomically(path, self.render(path.suffix.lower(), index))
        else:
            write_scene(self.original, self.edits(index), path)
