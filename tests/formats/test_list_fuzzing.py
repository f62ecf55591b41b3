"""Damaged lists and SPECs are read or refused, and never crash. STOWLY_FUZZ_ROUNDS asks for a longer run."""

# ruff: noqa: E501

import os
import random
import re
from contextlib import suppress

from stowly import InputError
from stowly.formats.problems import read_problem

ROUNDS = int(os.environ.get("STOWLY_FUZZ_ROUNDS", 400))
LISTS = [
    "Title\nItem,Cartons,Size (cm),,,Weight (kg),,Stackable,Stop\n,,L,W,H,Net,Gross,,\nPumps,2,120,80,95,400,412.5,no,1\n"
    "Ash\nTowels,40,58,38,42,10,11.2,yes,2\nTotal,42,,,,,1273",
    "C/No.;Item;Qty;Pcs/ctn;Size;G.W./ctn;Total kg;CBM;Remarks;Priority\n1-2;Pumps;2;1;120x80x95 cm;412,5 kg;825;1,82;max 2 high;1\n"
    "3-42;Towels;800;20;58x38x42 cm;11,2 kg;448;3,7;this side up;2\n;Cloths;5;;;;;;;\nTotal 42 cartons",
    "name\tdepth\twidth\theight\tdim uom\tweight\twgt uom\tpcs\trotation\tmax load\nA\t1.2\t0.8\t1\tM\t4\tKG\t2.000\tany\t50",
    " 1\n 1 77\n 10 6 16\n 2\n 1 2 0 6 1 8 1 20\n 2 3 1 4 1 5 1 2",
]
SPECS = ["40hc,count=2,payload=21600kg,cost=900,door=2x2m", "1200x800x1800mm,height=1m,name=a"]
PIECES = [
    *"\n,;\t\"'x*/-.0²٣½#=(\0é箱",
    *["", "", "1e99", "1e-99", "9" * 40, "0.000", "1.200", "1,2,3", "nan", "inf", "Total", "cm", "kg", "1/2", "5'6\""],
    *[
        "Length",
        "Qty",
        "Diameter",
        "From",
        "To",
        "Carton no",
        "unit",
        "ditto",
        "3-1",
        "1x2x3",
        "do not stack",
        "max 0 high",
        "stack 1e9 kg on top",
        "(y/n)",
        "Tare",
        "Net weight",
        "HWD",
        "Box",
        "cancelled",
        "all no stack",
    ],
]


def damaged(text, rng):
    parts = re.split(r"([\n,;\t= ])", text)
    for _ in range(rng.randint(1, 5)):
        at, piece = rng.randrange(len(parts)), rng.choice([*PIECES, rng.choice(parts)])
        parts[at] = piece if rng.random() < 0.7 else parts[at] + piece
    return "".join(parts)[: None if rng.random() < 0.9 else rng.randrange(len(text))]


def test_damaged_input_is_read_or_refused():
    rng, read = random.Random(0), 0
    for _ in range(ROUNDS):
        spec = damaged(rng.choice(SPECS), rng) if rng.random() < 0.2 else "20ft"
        with suppress(InputError):
            problem = read_problem(
                (damaged(rng.choice(LISTS), rng).encode(), "list.txt"), [spec], rng.choice([None, "cm"])
            ).problem
            assert problem.from_dict(problem.to_dict()).box_count == problem.box_count
            read += 1
    assert ROUNDS / 20 < read < ROUNDS
