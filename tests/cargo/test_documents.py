import json
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
from problems import hold, item

import stowly
from stowly import InputError, Plan, Problem
from stowly.core import limits


def problem(*items, **fields):
    return Problem.from_dict({"containers": [hold(10, 10, 10, count=None)], "items": items, **fields})


def test_numbers_are_exact_and_round_trip():
    original = problem(item("a", 0.1 + 0.2, np.float32(0.1), np.int64(3), weight="9.75"))
    assert original.items[0].size == (Decimal("0.3"), Decimal("0.1"), 3)
    assert Problem.from_dict(json.loads(json.dumps(original.to_dict()))) == original
    assert original.to_dict()["containers"][0]["count"] is None


@pytest.mark.parametrize(
    ("fields", "count"),
    [({}, 2), ({"rotation": "any"}, 6), ({"rotation": "none"}, 1), ({"vertical": ["length", "width"]}, 4)],
)
def test_orientations(fields, count):
    assert len(problem(item("a", 1, 2, 3, **fields)).items[0].orientations()) == count


@pytest.mark.parametrize(
    ("items", "words"),
    [
        ([item("a", 0, 1, 1)], r"items\[0\] \('a'\).length.*greater than 0"),
        ([item("a", float("nan"), 1, 1)], "finite"),
        ([item("a", 1e300, 1, 1)], "less than or equal"),
        ([item("a", 1e-12, 1, 1)], "at least"),
        ([item("a", True, 1, 1)], "length"),
        ([item("a", 1, 1, 1, weight=-1)], "weight"),
        ([item("a", 1, 1, 1, 1.5)], "quantity"),
        ([item("a", 1, 1, 1, stackble=False)], "stackble: there is no such field"),
        ([item("a", 1, 1, 1), item("a", 2, 2, 2)], "2 items are called 'a'"),
        ([item("a", 1, 1, 1, 0)], "nothing to pack"),
        ([item("a", 1, 1, 1, limits.MAX_BOXES + 1)], "Too many boxes"),
        ([], "items"),
    ],
)
def test_bad_items_are_refused_by_name(items, words):
    with pytest.raises(InputError, match=words):
        problem(*items)


def test_costs_are_given_for_all_containers_or_none():
    with pytest.raises(InputError, match="'b' has no cost"):
        problem(item("a", 1, 1, 1), containers=[hold(2, 2, 2, cost=1), hold(2, 2, 2, name="b")])


@pytest.mark.parametrize(
    ("content", "words"),
    [(b"", "not valid JSON"), (b'{"a": 1, "a": 2}', "'a' is given twice"), (b"[" * 10**5, "nested"), (b"\xff", "JSON")],
    ids=["empty", "repeated field", "deep", "binary"],
)
def test_bad_files_are_refused(tmp_path, content, words):
    (tmp_path / "problem.json").write_bytes(content)
    with pytest.raises(InputError, match=words):
        Problem.from_file(tmp_path / "problem.json")


def test_a_document_from_a_later_release_says_so():
    with pytest.raises(InputError, match="format_version"):
        problem(item("a", 1, 1, 1), format_version=2)


def test_a_plan_of_format_version_1_opens_whole():
    path = Path(__file__).with_name("plan-version-1.json")
    assert Plan.from_file(path).to_dict() == json.loads(path.read_text())
    assert stowly.check(path) == []


def test_constructors_refuse_with_an_input_error():
    with pytest.raises(InputError, match="width"):
        stowly.Item(name="a", length=1, width=-1, height=1)
