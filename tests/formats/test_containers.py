import json
from decimal import Decimal

import pytest

from stowly import Container, InputError, Problem
from stowly.cargo import Units
from stowly.cargo.presets import PRESETS
from stowly.formats.containers import read_handling
from stowly.formats.or_library import read_or_library
from stowly.formats.problems import problem_from_document, read_problem, with_containers

LIST = (b"name,qty,length_cm,width_cm,height_cm,weight_kg\nPumps,2,120,80,95,412.5", "list.csv")
BARE = (b"name,qty,length,width,height,weight\nPumps,2,120,80,95,412.5", "list.csv")


def containers(*given, source=LIST, units=None):
    return [container.to_dict() for container in read_problem(source, given, units).problem.containers]


def problem(**units):
    size = {"length": 10, "width": 10, "height": 10}
    document = {"containers": [{"name": "own", **size}], "items": [{"name": "box", **size, "weight": 1}]}
    return Problem.from_dict({**document, "units": units or None})


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_is_available_in_any_number_and_its_door_fits_it(name):
    (found,) = containers(name.upper())
    assert (found["name"], found["count"]) == (name, None)
    assert all(found.get("door", found)[edge] <= found[edge] for edge in ("width", "height"))


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("40hc,count=2,payload=21600kg,cost=900", {"count": 2, "max_weight": 21600, "cost": 900, "length": 12032}),
        ("2 x 40'HQ", {"name": "40hc", "count": 2}),
        ("eur-pallet, height=1,6m, payload=0.8t, name=low", {"name": "low", "height": 1600, "max_weight": 800}),
        ("20ft,door=230x220cm", {"door": {"width": 2300, "height": 2200}}),
        ("20ft,door=none,payload=none", {"door": None, "max_weight": None}),
        ("1200x800x1800mm", {"length": 1200, "height": 1800, "count": None, "door": None}),
        ("48x40x60in,payload=1000lb", {"length": 1219.2, "max_weight": 453.59237}),
        ("20ft,payload=21600", {"max_weight": 21600}),
    ],
)
def test_specs(spec, expected):
    (found,) = containers(spec)
    assert {key: found.get(key) for key in expected} == expected


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("30ft", "presets are 20ft"),
        ("20ft,colour=red", "no setting 'colour'"),
        ("20ft,count=1.5", "count"),
        ("20ft,count=1,count=2", "twice"),
        ("20ft,payload=2m", "a weight"),
        ("20ft,payload=21,600kg", "thousands"),
        ("20ft,door=2m", "width and height"),
        ("0x1x1m", "length"),
        ("120x80x180", "no unit"),
        ("missing.csv", "Cannot read"),
    ],
)
def test_faulty_specs(spec, cause):
    with pytest.raises(InputError, match=cause):
        containers(spec)


def test_numbers_without_units_share_one():
    read = read_problem(BARE, ["300x170x180,payload=900"]).problem
    assert (read.units, read.containers[0].length, read.items[0].length) == (None, 300, 120)
    assert containers("300x170x180", source=BARE, units="cm")[0]["length"] == 3000


def test_a_table_of_containers(tmp_path):
    (path := tmp_path / "cartons.csv").write_text(
        "Box;Outer length (cm);Outer width (cm);Outer height (cm);Inner length (cm);Inner width (cm);Inner height (cm);"
        "Empty weight (g);Max gross weight (kg);Price;Stock\n"
        "Small;31;21;11;30;20;10;150;5;0,40 €;12\nLarge;62;42;42;60;40;40;500;30;1,10 €;\n",
        encoding="utf-8",
    )
    small, large = containers(path)
    assert small == {
        "name": "Small",
        "length": 300,
        "width": 200,
        "height": 100,
        "max_weight": 4.85,
        "count": 12,
        "cost": 0.4,
        "tare": 0.15,
    }
    assert large["count"] is None


def test_a_table_with_doors_and_the_documents_own_names(tmp_path):
    (path := tmp_path / "vans.csv").write_text(
        "name,length,width,height,max_weight,count,door_width,door_height\nvan,300,170,180,900,2,150,160"
    )
    (van,) = containers(str(path), source=BARE)
    assert (van["max_weight"], van["count"], van["door"]) == (900, 2, {"width": 150, "height": 160})


def test_a_json_list_of_containers(tmp_path):
    van = {"name": "van", "length": 3, "width": 1.7, "height": 1.8}
    (path := tmp_path / "fleet.json").write_text(json.dumps([van, "20ft", {"preset": "20ft", "count": 1}]))
    with pytest.raises(InputError, match=r"van.*no unit"):
        containers(path)
    found = containers(path, units="m")
    assert [(c["name"], c["length"], c["count"]) for c in found] == [
        ("van", 3000, None),
        ("20ft", 5898, None),
        ("20ft (2)", 5898, 1),
    ]


def test_a_preset_takes_the_problems_units_and_never_grows():
    (container,) = with_containers(problem(length="in", weight="lb"), "20ft").containers
    assert (container.length, container.max_weight) == (Decimal("232.2047"), Decimal("62302.6352"))
    with pytest.raises(InputError, match="--units"):
        with_containers(problem(), ["20ft"])
    assert with_containers(problem(), ["20ft"], units="cm").containers[0].length == Decimal("589.8")


def test_a_callers_own_container_is_in_the_problems_units():
    own = Container(name="crate", length=20, width=20, height=20)
    assert with_containers(problem(length="cm", weight="kg"), [own]).containers == (own,)


def test_a_document_may_leave_its_containers_out():
    source = (json.dumps({"items": problem().to_dict()["items"]}).encode(), "problem.json")
    assert containers("20x20x20", source=source)[0]["length"] == 20
    with pytest.raises(InputError, match="--container"):
        containers(source=source)


INSTANCES = b" 2\r\n 1 77\r\n 10 6 16\r\n 1\r\n 1 2 0 6 1 8 1 20\r\n 2\r\n 14 13 12\r\n 1\r\n 1 3 1 4 0 5 0 7\r\n"


def test_an_or_library_instance_is_chosen_after_the_path(tmp_path):
    (path := tmp_path / "set.txt").write_bytes(INSTANCES)
    read = read_problem(f"{path}#2").problem
    assert (read.containers[0].size, read.items[0].vertical, read.box_count) == ((14, 13, 12), ("length",), 7)
    with pytest.raises(InputError, match=r"set\.txt#1"):
        read_problem(path)


@pytest.mark.parametrize(
    ("content", "instance", "cause"),
    [
        (INSTANCES, 3, "1 to 2"),
        (INSTANCES[:-22], 1, "cut off"),
        (INSTANCES[:-6], 1, "Line 9"),
        (INSTANCES + b"3", 1, "goes on"),
    ],
)
def test_faulty_or_library_files(content, instance, cause):
    with pytest.raises(InputError, match=cause):
        read_or_library(content, "set.txt", instance)


def test_a_spec_sets_the_sides_that_open_and_the_axles():
    items = [{"name": "a", "length": 1, "width": 1, "height": 1, "weight": 1}]
    problem = {"units": {"length": "cm", "weight": "kg"}, "items": items}
    spec = "620x240x240cm,opens=rear+left,axles=2.9t@-0.7m+7600kg@490cm"
    own, preset, bare = problem_from_document(problem, [spec, "tautliner", "rigid,axles=none"]).containers
    assert own.openings == ("rear", "left")
    assert own.axles.to_dict() == {"front_x": -70, "rear_x": 490, "front_most": 2900, "rear_most": 7600}
    assert (preset.axles.rear_x, bare.axles) == (930, None)
    (curtained,) = problem_from_document(problem, ["tautliner,opens=left+right"]).containers
    assert (curtained.openings, curtained.door) == (("left", "right"), None)


def test_obstacles_are_converted_with_their_container():
    van = {"name": "van", "length": 3, "width": 2, "height": 2, "units": {"length": "m"}}
    van["obstacles"] = [{"x": 1.5, "length": 0.9, "width": 0.2, "height": 0.35}]
    problem = {"units": {"length": "cm"}, "items": [{"name": "a", "length": 1, "width": 1, "height": 1}]}
    (container,) = problem_from_document(problem, [van]).containers
    assert container.obstacles[0].bounds == ((150, 0, 0), (240, 20, 35))


def test_handling_is_read_in_the_problems_units():
    units = Units(length="cm", weight="kg")
    assert read_handling("reach=700mm, hand weight=0.03t", units).to_dict() == {"reach": 70, "hand_weight": 30}
    assert read_handling("off", units) is False
    for spec, cause in (("reach=70", "needs a unit"), ("arm=70cm", "no setting 'arm'")):
        with pytest.raises(InputError, match=cause):
            read_handling(spec, units)
