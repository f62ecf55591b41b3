import numpy as np
import pytest
from pxr import Usd, UsdShade

import stowly
from stowly.scenes.edits import Edit
from stowly.scenes.reading import read_scene
from stowly.scenes.writing import write_scene


def stage(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f'#usda 1.0\n(\nmetersPerUnit = 1\nupAxis = "Y"\n)\n{body}')
    return path


@pytest.mark.parametrize("specifier", ["over", "class", "def"])
def test_prototypes_keep_their_children_wherever_they_are_kept(tmp_path, specifier):
    body = f"""def PointInstancer "books" {{
        rel prototypes = [</books/kept/book>]
        int[] protoIndices = [0, 0]
        point3f[] positions = [(0, 3, 0), (0, 6, 0)]
        {specifier} "kept" {{
            def Xform "book" {{
                def Cube "cover" {{}}
                over Cube "unused" {{}}
            }}
        }}
    }}"""
    scene = read_scene(stage(tmp_path / "a.usda", body))
    assert len(scene.triangles()) == 24
    assert scene.extent[:, 1].tolist() == [2, 7]


def test_a_materialx_reference_costs_only_the_look_but_a_missing_shape_is_refused(tmp_path):
    (tmp_path / "oak.mtlx").write_text('<materialx version="1.38"/>')
    body = 'def Cube "Table" {}\ndef Scope "Looks" (references = @./oak.mtlx@</MaterialX/Materials>) {}\n'
    scene = read_scene(stage(tmp_path / "a.usda", body), root=tmp_path)
    assert len(scene.triangles()) == 12
    write_scene(scene, [], tmp_path / "out.usdz")
    assert len(read_scene(tmp_path / "out.usdz").triangles()) == 12
    with pytest.raises(stowly.InputError, match="chair"):
        read_scene(stage(tmp_path / "b.usda", body + 'def "Chair" (references = @./chair.usda@) {}'))


@pytest.mark.parametrize("suffix", [".usda", ".usdz"])
def test_an_object_keeps_a_material_from_another_root_prim(tmp_path, suffix):
    body = """def Cube "Mug" (prepend apiSchemas = ["MaterialBindingAPI"]) {
        rel material:binding = </Looks/Red>
    }
    def Scope "Looks" {
        def Material "Red" {
            token outputs:surface.connect = </Looks/Red/Shader.outputs:surface>
            def Shader "Shader" {
                uniform token info:id = "UsdPreviewSurface"
                color3f inputs:diffuseColor = (1, 0, 0)
                token outputs:surface
            }
        }
    }"""
    mug, room = (
        read_scene(stage(tmp_path / "mug.usda", body)),
        read_scene(stage(tmp_path / "a.usda", 'def Cube "T" {}')),
    )
    write_scene(room, [Edit("mug", mug, np.eye(4))], out := tmp_path / f"out{suffix}")
    written = Usd.Stage.Open(str(out))
    assert UsdShade.MaterialBindingAPI(written.GetPrimAtPath("/mug/Mug")).ComputeBoundMaterial()[0]
    scene = read_scene(out)
    assert scene.nodes[scene.find("Mug")].meshes[0].paint.colour == (1, 0, 0, 1)


def test_writing_usdz_prints_nothing(tmp_path, capfd):
    stage(tmp_path / "assets" / "table.usda", 'def Cube "Table" {}')
    scene = read_scene(stage(tmp_path / "a.usda", 'def "Table" (references = @./assets/table.usda@</Table>) {}'))
    write_scene(scene, [], tmp_path / "out.usdz")
    assert capfd.readouterr() == ("", "")
    assert len(read_scene(tmp_path / "out.usdz").triangles()) == 12
