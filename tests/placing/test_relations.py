"""Each relation, from an outline rather than a sentence, so that these tests outlive any reader."""

import ast
from pathlib import Path

import numpy as np
import pytest
from made_scenes import FLOOR, block, blocks, table, walls

from stowly import placing
from stowly.placing.grounding.anchors import Anchors
from stowly.placing.grounding.viewpoint import Viewpoint
from stowly.placing.outline import Constraint, Outline, Reference
from stowly.placing.relations import MEANINGS
from stowly.placing.scene.body import Body
from stowly.placing.scene.copies import copies_of
from stowly.placing.scene.layout import Layout
from stowly.placing.solving.search import search
from stowly.placing.vocabulary import ARCHITECTURE, KIND_OF
from stowly.scenes.render import Camera
from stowly.scenes.scene import Scene

LAYOUT = Layout(
    Scene(
        (
            FLOOR,
            walls(4),
            table("Table", 0, 0),
            block("Radio", (-0.1, 0.75, -0.1), (0.1, 0.9, 0.1)),
            block("Mug", (0.66, 0.75, -0.04), (0.74, 0.85, 0.04)),
            block("Cabinet", (1, 0, -4), (2.2, 0.9, -3.5)),
            block("Picture", (-2.4, 1.3, -4), (-1.6, 1.9, -3.98)),
            block("Rug", (-3, 0, 1.5), (-1.5, 0.01, 3)),
            table("Stool", -0.4, 0.7, 0.35, 0.35, 0.45),
            block("Vase", (3.75, 0.5, 0.1), (3.85, 0.7, 0.2)),
            blocks("Bookcase", *(((3.6, y - 0.02, 0), (4, y, 1)) for y in (0.02, 0.5, 1)), ((3.98, 0, 0), (4, 1, 1))),
        )
    )
)
VIEWPOINT = Viewpoint(LAYOUT, Camera(np.array([0, 1.6, 3.5]), np.array([0, 1, 0.0])))
OBJECTS = {
    "jar": block("jar", (0, 0, 0), (0.1, 0.12, 0.1)),
    "bench": block("bench", (0, 0, 0), (1.0, 0.5, 0.4)),
    "stool": table("stool", 0, 0, 0.35, 0.35, 0.45),
    "mirror": block("mirror", (0, 0, 0), (0.4, 0.3, 0.02)),
}


def rule(kind, anchor=None, second=None, **more):
    first, other = (noun and Reference(f"the {noun}", (noun,)) for noun in (anchor, second))
    return Constraint(kind, kind, first, other, **more)


def solved(name, constraints):
    body = Body.of(Scene((OBJECTS[name],)), None, None, 1.0)
    anchors = Anchors(VIEWPOINT, Outline(tuple(constraints), (name,)), copies_of(LAYOUT, body.faces), {})
    return search(anchors, body, 1, 0)


def near(value, wanted, within=0.03):
    return abs(value - wanted) < within


ON_TABLE, ON_WALL, ON_RUG = (rule("contact", noun) for noun in ("table", "wall", "rug"))
# The object, what is asked, and what must hold of its base's middle (x, y, z) and its yaw in degrees from +Z.
CASES = [
    ("jar", [ON_TABLE, rule("no_overhang")], lambda x, y, z, yaw: near(y, 0.75) and abs(x) < 0.75 and abs(z) < 0.35),
    ("bench", [rule("contact", "rug")], lambda x, y, z, yaw: near(y, 0.01, 0.002) and -3 < x < -1.5 and 1.5 < z < 3),
    ("jar", [rule("inside", "bookcase")], lambda x, y, z, yaw: y < 0.6 and x > 3.6 and 0 < z < 1),
    ("jar", [ON_TABLE, rule("at", sides=("far", "left"), spot="corner")], lambda x, y, z, yaw: x < -0.6 and z < -0.25),
    ("bench", [rule("at", sides=("far", "left"), spot="corner")], lambda x, y, z, yaw: x < -3.3 and z < -3.3),
    ("jar", [rule("contact", "cabinet"), rule("centred")], lambda x, y, z, yaw: near(x, 1.6) and near(z, -3.75)),
    ("mirror", [ON_WALL, rule("height", distance=1.2)], lambda x, y, z, yaw: near(y, 1.05)),
    ("jar", [rule("close_to", "radio")], lambda x, y, z, yaw: near(y, 0.75) and max(abs(x), abs(z)) < 0.25),
    ("jar", [rule("close_to", "radio", distance=0.2)], lambda x, y, z, yaw: near(max(abs(x), abs(z)), 0.35)),
    ("jar", [ON_TABLE, rule("far_from", "mug")], lambda x, y, z, yaw: x < -0.6),
    ("jar", [rule("side", "radio", sides=("left",))], lambda x, y, z, yaw: -0.35 < x < -0.15 and near(z, 0)),
    ("jar", [rule("side", "radio", sides=("back",))], lambda x, y, z, yaw: z < -0.15 and near(x, 0)),
    ("bench", [rule("in_front_plane", "cabinet")], lambda x, y, z, yaw: near(x, 1.6) and -3.3 < z < -2.5),
    ("jar", [rule("between", "radio", "mug")], lambda x, y, z, yaw: near(x, 0.38) and near(z, 0)),
    ("mirror", [rule("above", "cabinet")], lambda x, y, z, yaw: near(x, 1.6) and y > 0.9 and near(z, -3.99)),
    ("mirror", [rule("under", "picture")], lambda x, y, z, yaw: near(x, -2) and 0.7 < y < 1 and near(z, -3.99)),
    ("jar", [rule("under", "table")], lambda x, y, z, yaw: near(y, 0) and abs(x) < 0.7 and abs(z) < 0.3),
    ("bench", [rule("against", "wall")], lambda x, y, z, yaw: near(max(abs(x), abs(z)), 3.8)),
    ("jar", [rule("against", "radio")], lambda x, y, z, yaw: near(max(abs(x), abs(z)), 0.15, 0.015)),
    ("bench", [rule("aligned", "cabinet")], lambda x, y, z, yaw: near(x, 1.6) or near(z, -3.75)),
    ("bench", [rule("opposite", "cabinet")], lambda x, y, z, yaw: near(x, 1.6) and z > -3 and near(abs(yaw), 180)),
    ("stool", [rule("tucked", "table")], lambda x, y, z, yaw: near(y, 0) and abs(x) < 0.98 and abs(z) < 0.58),
    ("stool", [rule("close_to", "table"), rule("vacant")], lambda x, y, z, yaw: near(abs(x), 0.4) and abs(z) > 0.6),
    ("bench", [ON_RUG, rule("facing", "bookcase")], lambda x, y, z, yaw: near(yaw, 100, 20)),
    ("bench", [ON_RUG, rule("facing_away", "bookcase")], lambda x, y, z, yaw: near(yaw, -80, 20)),
    ("bench", [ON_RUG, rule("parallel", "bookcase")], lambda x, y, z, yaw: near(abs(yaw), 90)),
    ("bench", [ON_RUG, rule("perpendicular", "bookcase")], lambda x, y, z, yaw: near(abs(abs(yaw) - 90), 90)),
    ("bench", [ON_RUG, rule("diagonal")], lambda x, y, z, yaw: near(yaw % 90, 45)),
    ("jar", [ON_TABLE, rule("close_to", "radio", negated=True)], lambda x, y, z, yaw: abs(x) > 0.55),
    ("jar", [ON_TABLE, rule("at", spot="corner"), rule("at", spot="edge", negated=True)],
     lambda x, y, z, yaw: 0.55 < abs(x) < 0.72 and 0.15 < abs(z) < 0.32),
    ("jar", [rule("between", "radio", "mug"), rule("close_to", "radio", negated=True)],
     lambda x, y, z, yaw: 0.36 < x < 0.62),
    ("jar", [ON_TABLE, rule("at", sides=("far",), spot="edge"), rule("opposite", "radio")],
     lambda x, y, z, yaw: z < -0.2 and near(x, 0)),
    ("jar", [rule("inside", "bookcase"), rule("aligned", "vase")], lambda x, y, z, yaw: near(y, 0.5)),
    ("jar", [rule("inside", "bookcase"), rule("contact", "bookcase", level="shelf", shelf=-1, negated=True)],
     lambda x, y, z, yaw: near(y, 0.5)),
    ("jar", [rule("contact", "radio"), rule("contact", "table", negated=True)], lambda x, y, z, yaw: near(y, 0.9)),
    ("mirror", [ON_WALL, rule("at", "picture", "cabinet", spot="side", away=True)],
     lambda x, y, z, yaw: -3.2 < x < -2.6 and near(z, -3.99)),
    ("stool", [rule("contact", "table"), rule("at", "table", sides=("far",), spot="side")],
     lambda x, y, z, yaw: near(y, 0) and z < -0.2),
]  # fmt: skip


@pytest.mark.parametrize(("name", "constraints", "holds"), CASES, ids=[case[1][-1].meaning() for case in CASES])
def test_the_best_pose_is_where_the_relation_says(name, constraints, holds):
    reading = solved(name, constraints)
    assert reading.solutions, reading.failure
    best = reading.solutions[0]
    assert holds(*best.position, (np.degrees(best.pose.yaw[0]) + 180) % 360 - 180)


def test_every_relation_has_a_case():
    assert {constraint.kind for _, constraints, _ in CASES for constraint in constraints} == set(MEANINGS)


@pytest.mark.parametrize(
    "impossible",
    [rule("close_to", "cabinet"), rule("against", "wall"), rule("above", "picture"), rule("under", "picture"),
     rule("between", "cabinet", "picture"), rule("far_from", "radio", distance=2.0, bound="least")],
    ids=Constraint.meaning,
)  # fmt: skip
def test_what_cannot_hold_on_the_table_is_not_called_met(impossible):
    reading = solved("jar", [ON_TABLE, impossible])
    assert not reading.solutions
    assert f'"{impossible.words}"' in str(reading.failure)


def test_geometry_names_no_furniture():
    folder = Path(placing.__file__).parent
    sources = [path for stage in ("scene", "relations", "solving") for path in (folder / stage).glob("*.py")]
    words = {
        n.value for path in sources for n in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(n, ast.Constant)
    }
    assert words & KIND_OF.keys() <= {*ARCHITECTURE, "partition", "room", "alcove"}
