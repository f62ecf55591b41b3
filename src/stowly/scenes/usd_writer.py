"""Scenes as USD. A USD scene gets a layer over the original, which stays untouched."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from stowly.core.arrays import FloatArray
from stowly.core.errors import InputError, needs_extra
from stowly.core.files import atomic_path
from stowly.scenes.edits import Edit
from stowly.scenes.scene import LABEL_KEY, Scene
from stowly.scenes.transforms import apply

with needs_extra("usd", "Reading or writing USD"):
    from pxr import Gf, Sdf, Tf, Usd, UsdGeom, UsdUtils, Vt

from stowly.scenes.usd_reader import reported


def write_usd(scene: Scene, edits: Sequence[Edit], path: Path) -> None:
    for source in (scene, *(edit.thing for edit in edits)):
        used = source.source.GetUsedLayers() if isinstance(source.source, Usd.Stage) else []
        if any(layer.realPath and Path(layer.realPath).resolve() == path.resolve() for layer in used):
            raise InputError(f"The new layer would replace {path.name}, on which it is built. Choose another name.")
    with reported(f"Cannot write {path}"), atomic_path(path) as scratch, tempfile.TemporaryDirectory() as folder:
        layer = _layer(scene, edits)
        if path.suffix.lower() == ".usdz":
            loose = os.path.join(folder, "scene.usdc")
            written = layer.Export(loose) and UsdUtils.CreateNewUsdzPackage(loose, str(scratch))
        else:
            UsdUtils.ModifyAssetPaths(layer, lambda link: _relative(link, scratch.parent))
            written = layer.Export(str(scratch))
        if not written:
            raise InputError(f"Cannot write {path}.")


def _relative(link: str, folder: Path) -> str:
    return "./" + Path(os.path.relpath(link, folder)).as_posix() if os.path.isabs(link) else link


def _layer(scene: Scene, edits: Sequence[Edit]) -> Any:
    layer = Sdf.Layer.CreateAnonymous(".usda")
    stage = Usd.Stage.Open(layer)
    if isinstance(scene.source, Usd.Stage):
        original = scene.source.GetRootLayer()
        # Stage metadata, such as units and the up axis, is read from the root layer alone.
        for key in set(original.pseudoRoot.ListInfoKeys()) - {"subLayers", "subLayerOffsets"}:
            layer.pseudoRoot.SetInfo(key, original.pseudoRoot.GetInfo(key))
        layer.subLayerPaths.append(original.realPath)
        labels = {str(node.address): node.label for node in scene.nodes if node.label}
    else:
        UsdGeom.SetStageUpAxis(stage, "Y")
        UsdGeom.SetStageMetersPerUnit(stage, 1)
        stage.SetDefaultPrim(UsdGeom.Xform.Define(stage, "/Scene").GetPrim())
        for edit in edits:  # With no stage to build on, a moved node is simply written where it now is.
            if edit.address is not None:
                scene = scene.split(scene.index_at(edit.address))[0]
        edits = [replace(edit, address=None) for edit in edits]
        labels = _define_meshes(stage.GetDefaultPrim(), scene)
    to_file: FloatArray = np.linalg.inv(scene.to_view).astype(float)
    for edit in edits:
        if edit.address is not None:
            _move(stage.GetPrimAtPath(edit.address), to_file @ edit.pose @ scene.to_view)
            continue
        holder = _add(stage, edit, to_file)
        labels |= {str(holder.GetPath()): edit.label} if edit.label else {}
    if labels:  # By path, in the layer, because nothing can be written on a prim inside an instance.
        layer.customLayerData = {**layer.customLayerData, LABEL_KEY: labels}
    return layer


def _add(stage: Any, edit: Edit, to_file: FloatArray) -> Any:
    home = stage.GetDefaultPrim()
    if not home or home.IsInstance() or home.IsA(UsdGeom.Gprim):
        home = stage.GetPseudoRoot()
    holder = UsdGeom.Xform.Define(stage, _free_path(home, edit.name))
    matrix = np.linalg.inv(_world(home)) @ to_file @ edit.pose
    if isinstance(edit.thing.source, Usd.Stage):
        matrix = matrix @ edit.thing.to_view
        _reference(holder.GetPrim(), edit.thing.source)
    else:
        _define_meshes(holder.GetPrim(), edit.thing)
    holder.AddTransformOp().Set(Gf.Matrix4d(matrix.T.tolist()))
    return holder


def _reference(holder: Any, source: Any) -> None:
    """A reference brings one root prim and drops its links to the others, such as to a material. They are made anew."""
    stage = holder.GetStage()

    def moved(path: Any) -> Any:
        return path.ReplacePrefix(Sdf.Path.absoluteRootPath, holder.GetPath())

    for prim in source.GetPseudoRoot().GetAllChildren():
        stage.OverridePrim(moved(prim.GetPath())).GetReferences().AddReference(
            source.GetRootLayer().realPath, prim.GetPath()
        )
    for link in (link for prim in source.TraverseAll() for link in prim.GetAuthoredProperties()):
        is_relationship = isinstance(link, Usd.Relationship)
        targets = link.GetTargets() if is_relationship else link.GetConnections()
        if not all(target.HasPrefix(link.GetPath().GetPrefixes()[0]) for target in targets):
            copy = stage.GetPropertyAtPath(moved(link.GetPath()))
            (copy.SetTargets if is_relationship else copy.SetConnections)([moved(target) for target in targets])


def _world(prim: Any) -> FloatArray:
    time = prim.GetStage().GetStartTimeCode()
    return np.array(UsdGeom.XformCache(time).GetLocalToWorldTransform(prim)).T


def _move(prim: Any, change: FloatArray) -> None:
    """One more operation in front of the prim's own, which keeps their pivots and animation."""
    xformable = UsdGeom.Xformable(prim)
    if not xformable:
        raise InputError(f"{prim.GetPath()} is not a prim that can be moved. Name one of its children.")
    resets, earlier = xformable.GetResetXformStack(), xformable.GetOrderedXformOps()
    above = np.eye(4) if resets else _world(prim.GetParent())
    operation = xformable.AddTransformOp(opSuffix=f"stowly{len(earlier)}")
    operation.Set(Gf.Matrix4d((np.linalg.inv(above) @ change @ above).T.tolist()))
    xformable.SetXformOpOrder([operation, *earlier], resets)


def _free_path(parent: Any, name: str) -> Any:
    name = Tf.MakeValidIdentifier(name)
    while parent.GetChild(name):
        name += "_"
    return parent.GetPath().AppendChild(name)


def _define_meshes(parent: Any, scene: Scene) -> dict[str, str]:
    """Returns the labels, by path."""
    stage, ancestors, labels = parent.GetStage(), [parent], dict[str, str]()
    for node in scene.nodes:
        del ancestors[node.depth + 1 :]
        ancestors.append(UsdGeom.Xform.Define(stage, _free_path(ancestors[-1], node.name)).GetPrim())
        labels |= {str(ancestors[-1].GetPath()): node.label} if node.label else {}
        for number, mesh in enumerate(node.meshes):
            prim = UsdGeom.Mesh.Define(stage, _free_path(ancestors[-1], f"mesh_{number}"))
            prim.CreatePointsAttr(Vt.Vec3fArray.FromNumpy(apply(node.matrix, mesh.vertices)))
            prim.CreateFaceVertexCountsAttr(Vt.IntArray.FromNumpy(np.full(len(mesh.faces), 3)))
            prim.CreateFaceVertexIndicesAttr(Vt.IntArray.FromNumpy(mesh.faces.ravel()))
            prim.CreateSubdivisionSchemeAttr("none")
            colours = mesh.paint.colours(mesh.uv).reshape(-1, 3)
            spread = "constant" if len(colours) == 1 else "vertex"
            prim.CreateDisplayColorPrimvar(spread).Set(Vt.Vec3fArray.FromNumpy(colours))
    return labels
