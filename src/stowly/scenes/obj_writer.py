"""An OBJ scene, written back with what was added to it."""

import hashlib
import io
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from stowly.core.errors import InputError
from stowly.core.files import write_atomically
from stowly.scenes.edits import Edit
from stowly.scenes.obj_reader import LABELS, LIBRARIES, libraries_in
from stowly.scenes.scene import LABEL_KEY, Scene
from stowly.scenes.transforms import apply


def write_obj(scene: Scene, edits: Sequence[Edit], path: Path) -> None:
    """The scene's own text followed by the added objects, whose colours go into a material file beside it."""
    if not isinstance(scene.source, str) or scene.path is None or any(edit.address is not None for edit in edits):
        raise InputError("Only an OBJ scene with objects added to it can be written as .obj. Write .glb instead.")
    source, labels = scene.path, scene.labels

    def relinked(match: re.Match[str]) -> str:
        links = (os.path.relpath(library, path.parent) for library in libraries_in(match[1], source, None))
        return "\n".join(f"mtllib {link}" for link in links) or match[0]

    added, materials = io.StringIO(), ""
    count = len(re.findall(r"^[ \t]*v[ \t]", scene.source, re.MULTILINE))
    for edit in edits:
        name = "_".join(edit.name.split())
        added.write(f"o {name}\n")
        labels |= {name: edit.label} if edit.label else {}
        for node in edit.thing.nodes:
            for mesh in node.meshes:
                red, green, blue = mesh.paint.colours(mesh.uv).reshape(-1, 3).mean(0)
                materials += f"newmtl {name}_{count}\nKd {red:.4f} {green:.4f} {blue:.4f}\n"
                matrix = np.linalg.inv(scene.to_view) @ edit.pose @ node.matrix
                np.savetxt(added, apply(matrix, mesh.vertices), "v %.9g %.9g %.9g")
                added.write(f"usemtl {name}_{count}\n")
                np.savetxt(added, mesh.faces + count + 1, "f %d %d %d")
                count += len(mesh.vertices)
    text = LIBRARIES.sub(relinked, LABELS.sub("", scene.source))
    if materials:  # Named by its content, so that it replaces no file that another scene needs.
        library = f"placed-{hashlib.sha256(materials.encode()).hexdigest()[:8]}.mtl"
        write_atomically(path.with_name(library), materials.encode())
        text += f"mtllib {library}\n{added.getvalue()}"
    write_atomically(path, (text + f"# {LABEL_KEY} {json.dumps(labels)}\n" * bool(labels)).encode())
