"""The triangles and paints of one USD prim."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from pxr import Ar, UsdGeom, UsdShade

from stowly.core.errors import InputError
from stowly.scenes.scene import Mesh, Paint
from stowly.scenes.shapes import box, lathe, triangulated

_QUARTER = np.linspace(0, np.pi / 2, 9)


def meshes_of(prim: Any, time: Any) -> tuple[Mesh, ...]:
    if prim.IsA(UsdGeom.Mesh):
        return tuple(_polygon_meshes(UsdGeom.Mesh(prim), time))
    shape = _primitive(prim, time)
    return () if shape is None else (Mesh(shape.vertices, shape.faces, _paint(prim, time)),)


def _polygon_meshes(mesh: Any, time: Any) -> Iterator[Mesh]:
    points, counts, indices = (
        attribute.Get(time)
        for attribute in (mesh.GetPointsAttr(), mesh.GetFaceVertexCountsAttr(), mesh.GetFaceVertexIndicesAttr())
    )
    if not points or not counts or not indices:
        return
    valid, cause = UsdGeom.Mesh.ValidateTopology(indices, counts, len(points))
    if not valid:
        raise ValueError(f"the mesh {mesh.GetPath()} is malformed: {cause}")
    vertices, order = np.array(points, float), np.array(indices, np.int64)
    corners, polygon = triangulated(vertices[order], np.array(counts, np.int64))
    if mesh.GetOrientationAttr().Get() == "leftHanded":
        corners = corners[:, ::-1]
    faces, uv = order[corners], None
    st = UsdGeom.PrimvarsAPI(mesh).GetPrimvar("st")
    if st and (values := st.ComputeFlattened(time)):
        uv = np.array(values, float)[:, :2] * (1, -1) + (0, 1)
        if st.GetInterpolation() == "faceVarying":
            vertices, faces = vertices[order], corners
    left = ~np.isin(polygon, mesh.GetHoleIndicesAttr().Get(time) or [])
    for subset in UsdShade.MaterialBindingAPI(mesh).GetMaterialBindSubsets():
        chosen = left & np.isin(polygon, subset.GetIndicesAttr().Get(time) or [])
        left &= ~chosen
        yield Mesh(vertices, faces[chosen], _paint(subset.GetPrim(), time), uv)
    yield Mesh(vertices, faces[left], _paint(mesh.GetPrim(), time), uv)


def _primitive(prim: Any, time: Any) -> Mesh | None:
    def value(*names: str) -> Any:
        return next((prim.GetAttribute(name).Get(time) for name in names if prim.HasAttribute(name)), None)

    kind = prim.GetTypeName().removesuffix("_1")
    if kind in ("NurbsPatch", "TetMesh"):
        raise InputError(f"{prim.GetPath()} is a {kind}, which Stowly cannot test for collision. Convert it to a mesh.")
    bottom, top, half = value("radiusBottom", "radius"), value("radiusTop", "radius"), (value("height") or 0) / 2
    if kind == "Cube":
        shape = box(np.full(3, -value("size") / 2), np.full(3, value("size") / 2))
    elif kind == "Plane":
        sides = value("width"), value("length")
        reach = np.insert(sides[::-1] if value("axis") == "X" else sides, "XYZ".index(value("axis")), 0) / 2
        return box(-reach, reach)
    elif kind in ("Cylinder", "Cone"):
        shape = lathe([(0, -half), (bottom, -half), (top * (kind != "Cone"), half), (0, half)])
    elif kind in ("Sphere", "Capsule"):
        lower = [(bottom * np.sin(angle), -half - bottom * np.cos(angle)) for angle in _QUARTER]
        shape = lathe(lower + [(top * np.cos(angle), half + top * np.sin(angle)) for angle in _QUARTER])
    else:
        return None  # Curves, points and volumes have no surface.
    return Mesh(np.roll(shape.vertices, "XYZ".index(value("axis") or "Y") - 1, axis=1), shape.faces)


def _paint(prim: Any, time: Any) -> Paint:
    material = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial()[0]
    shader = material.ComputeSurfaceSource()[0] if material else None
    name = material.GetPrim().GetName() if material else ""
    if shader and (diffuse := shader.GetInput("diffuseColor")):
        for source in diffuse.GetValueProducingAttributes():
            if source.GetTypeName().type.typeName == "GfVec3f" and source.Get(time) is not None:
                return Paint(name, (*source.Get(time), 1.0))
            if file := UsdShade.Shader(source.GetPrim()).GetInput("file"):
                asset = next((attribute.Get(time) for attribute in file.GetValueProducingAttributes()), None)
                if location := getattr(asset, "resolvedPath", ""):
                    return Paint(name, (1, 1, 1, 1), lambda: _asset_bytes(location))
    colours = UsdGeom.Gprim(prim).GetDisplayColorAttr().Get(time) if prim.IsA(UsdGeom.Gprim) else None
    return Paint(name, (*np.mean(colours, 0), 1.0)) if colours else Paint(name)


def _asset_bytes(location: str) -> bytes:
    """Through USD's resolver, which also reaches inside a .usdz."""
    asset = Ar.GetResolver().OpenAsset(Ar.ResolvedPath(location))
    return bytes(asset.GetBuffer()) if asset else b""
