"""A USD stage as a Scene: what a renderer would show at the start time, with instances expanded."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from stowly.core.arrays import FloatArray
from stowly.core.errors import InputError, needs_extra
from stowly.core.files import read_bytes
from stowly.core.limits import MAX_SCENE_BYTES, MAX_SCENE_NODES, require_at_most
from stowly.scenes.links import linked_path
from stowly.scenes.reading import USD_SUFFIXES
from stowly.scenes.scene import LABEL_KEY, Mesh, Node, Scene, checked_scene
from stowly.scenes.transforms import Z_UP_TO_Y_UP, scaling, unit

with needs_extra("usd", "Reading or writing USD"):
    from pxr import Sdf, Tf, Usd, UsdGeom, UsdUtils

from stowly.scenes.usd_shapes import meshes_of


def read_usd(path: Path, root: Path | None) -> Scene:
    read_bytes(path, MAX_SCENE_BYTES)  # For the same words on a missing or oversized file as in other formats.
    with reported(f"{path.name} is not a readable USD file"):
        if root is not None:
            _confine(path, root, set())
        return _read(Usd.Stage.Open(str(path)), path)


@contextmanager
def reported(failure: str) -> Iterator[None]:
    """USD's errors become refusals. Its warnings stay off stderr: those that matter are checked for, and raised."""
    quiet = UsdUtils.CoalescingDiagnosticDelegate()
    try:
        yield
    except Tf.ErrorException as error:
        raise InputError(f"{failure}: {error.args[0].commentary.strip() if error.args else error}") from None
    finally:
        quiet.TakeUncoalescedDiagnostics()


def _confine(path: Path, root: Path, seen: set[Path]) -> None:
    """Follow every asset path, layer by layer, before the stage composes any of them."""
    seen.add(path.resolve())
    layers = [str(path)]
    if path.suffix.lower() == ".usdz":
        members = Sdf.ZipFile.Open(str(path)).GetFileNames()
        layers = [f"{path}[{name}]" for name in members if name.lower().endswith(USD_SUFFIXES)]
    for layer in layers:
        for link in (link for links in UsdUtils.ExtractExternalReferences(layer) for link in links):
            if "`" in link or "[" in link or (link.lower().endswith(".usdz") and path.suffix.lower() == ".usdz"):
                raise InputError(f"{path.name} has the indirect link {link!r:.100}. Flatten the stage first.")
            target = linked_path(path, link, root)
            if target.suffix.lower() in USD_SUFFIXES and target.is_file() and target.resolve() not in seen:
                _confine(target, root, seen)
            elif link.lower().endswith(USD_SUFFIXES) and not target.is_file() and layer == str(path):
                # USD would go on to look for it in the working directory.
                raise InputError(f"{path.name} needs {link!r:.100}, which is missing.")


def _read(stage: Any, path: Path) -> Scene:
    if errors := [error for error in stage.GetCompositionErrors() if not _only_a_look(stage, error)]:
        raise InputError(f"Part of {path.name} is missing or cannot be composed: {errors[0]}")
    up, metres = UsdGeom.GetStageUpAxis(stage), UsdGeom.GetStageMetersPerUnit(stage)
    if up not in ("Y", "Z"):
        raise InputError(f'{path.name} has upAxis = "{up}". USD allows only "Y" or "Z".')
    if not 0 < metres < np.inf:
        raise InputError(f"{path.name} has metersPerUnit = {metres}. It must be above zero.")
    to_view = scaling(metres) @ (Z_UP_TO_Y_UP if up == "Z" else np.eye(4))
    time, labels = Usd.TimeCode(stage.GetStartTimeCode()), stage.GetRootLayer().customLayerData.get(LABEL_KEY, {})
    shapes = cache(partial(meshes_of, time=time))
    nodes, cameras = list[Node](), list[tuple[FloatArray, FloatArray]]()
    waiting = [(prim, to_view, 0, True) for prim in reversed(stage.GetPseudoRoot().GetChildren())]
    while waiting:
        prim, parent, depth, movable = waiting.pop()
        if not _shown(prim, time):
            continue
        matrix = parent
        if xformable := UsdGeom.Xformable(prim):
            above = to_view if xformable.GetResetXformStack() else parent
            matrix = above @ np.array(xformable.GetLocalTransformation(time)).T
        own: tuple[Mesh, ...] = ()
        if prim.IsA(UsdGeom.Gprim):
            own = shapes(prim.GetPrimInPrototype() if prim.IsInstanceProxy() else prim)
        elif prim.IsA(UsdGeom.Camera):
            cameras.append((matrix[:3, 3], matrix[:3, 3] - unit(matrix[:3, 2])))
        address, movable = str(prim.GetPath()), movable and not prim.IsInstanceProxy()
        label = str(labels.get(address, ""))
        nodes.append(Node(prim.GetName(), matrix, own, depth, address, (prim.GetDisplayName(),), label, movable))
        if prim.IsA(UsdGeom.PointInstancer):
            copies = _instances(UsdGeom.PointInstancer(prim), time)
            waiting += [(prototype, matrix @ offset, depth + 1, False) for prototype, offset in reversed(copies)]
        else:
            waiting += [(child, matrix, depth + 1, movable) for child in reversed(_children(prim))]
        require_at_most(len(nodes) + len(waiting), MAX_SCENE_NODES, f"nodes in {path.name}, counting every instance")
    return checked_scene(nodes, path, to_view, stage, cameras[0] if cameras else None)


def _only_a_look(stage: Any, error: Any) -> bool:
    """A material that cannot be composed takes no shape away. usd-core cannot open MaterialX at all."""
    prim = stage.GetPrimAtPath(error.rootSite.path)
    return bool(re.search(r"\.mtlx\]*@", str(error), re.IGNORECASE)) or (
        bool(prim) and prim.GetTypeName() in ("Material", "Shader")
    )


def _children(prim: Any) -> list[Any]:
    """By each one's own specifier, since prototypes are kept under an `over` or a `class`, which USD would skip."""
    children = prim.GetFilteredChildren(Usd.TraverseInstanceProxies(Usd.PrimIsActive))
    return [child for child in children if child.GetSpecifier() == Sdf.SpecifierDef]


def _shown(prim: Any, time: Any) -> bool:
    if imageable := UsdGeom.Imageable(prim):
        invisible = imageable.GetVisibilityAttr().Get(time) == "invisible"
        return not invisible and imageable.GetPurposeAttr().Get() not in ("guide", "proxy")
    return prim.GetTypeName() not in ("Material", "Shader", "GeomSubset")


def _instances(instancer: Any, time: Any) -> list[tuple[Any, FloatArray]]:
    stage = instancer.GetPrim().GetStage()
    prototypes = [stage.GetPrimAtPath(path) for path in instancer.GetPrototypesRel().GetTargets()]
    indices = instancer.GetProtoIndicesAttr().Get(time) or []
    require_at_most(len(indices), MAX_SCENE_NODES, f"instances in {instancer.GetPath()}")
    offsets = instancer.ComputeInstanceTransformsAtTime(time, time, instancer.ExcludeProtoXform, instancer.IgnoreMask)
    mask = instancer.ComputeMaskAtTime(time) or [True] * len(indices)
    if len(offsets) != len(indices) or not all(prototypes):
        raise ValueError(f"the PointInstancer {instancer.GetPath()} lacks positions or prototypes")
    return [(prototypes[i], np.array(m).T) for i, m, shown in zip(indices, offsets, mask, strict=True) if shown]
