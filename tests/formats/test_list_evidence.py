"""Lists whose headers leave something open that their figures may settle. " // " is a line break."""

# ruff: noqa: E501

import pytest

from stowly.formats.lists import ListError, read_list

OVENS, QUILTS, JARS = (900, 700, 800, 96.5, 3), (600, 450, 400, 8.3, 21), (400, 300, 250, 10.4, 14)
LINE_WEIGHTS = "Ovens,3,90x70x80,289.5 // Quilts,21,60x45x40,174.3 // Jars,14,40x30x25,145.6"
UNIT_WEIGHTS = "Ovens,3,90x70x80,96.5 // Quilts,21,60x45x40,8.3 // Jars,14,40x30x25,10.4"


def read(text, **options):
    return read_list(text.replace(" // ", "\n").encode(), "list.csv", **options)


def cargo(text, **options):
    return [(*map(float, item.size), float(item.weight), item.quantity) for item in read(text, **options).items]


@pytest.mark.parametrize(
    "text",
    [
        f"Item,Ctns,Size (cm),Weight (kg) // {UNIT_WEIGHTS}",
        f"Item,Ctns,Size (cm),G.W. (kg) // {UNIT_WEIGHTS} // Total,38,,609.4",
        f"Item,Ctns,Size (cm),Weight (kg) // {UNIT_WEIGHTS} // Total,38,,115.2",
        f"Item,Ctns,Size (cm),G.W. (kg) // {LINE_WEIGHTS}",
        f"Item,Ctns,Size (cm),weight_kg // {LINE_WEIGHTS} // Total,38,,609.4",
        f"Item,Ctns,Size (cm),weight_kg // {LINE_WEIGHTS} // Total gross weight (kg),609.4",
        f"Gross weight:,609.4 kg // Item,Ctns,Size (cm),weight_kg // {LINE_WEIGHTS}",
        f"Item,Ctns,Size (cm),kg each // {UNIT_WEIGHTS} // Total gross weight (kg),609.4",
    ],
)
def test_a_bare_weight_is_read_as_the_whole_list_shows(text):
    assert cargo(text) == [OVENS, QUILTS, JARS]


SAME_CARGO = {
    "line gross beside line net": "Item,Ctns,Size (cm),G.W. (kg),Total N.W. (kg) // a,3,90x70x80,289.5,270 // b,21,60x45x40,174.3,160",
    "another word for total": "Item,Ctns,Size (cm),Combined weight (kg) // a,3,90x70x80,289.5 // b,21,60x45x40,174.3",
    "net and gross in one cell": "Item,Ctns,Size (cm),G.W./N.W. (kg) // a,3,90x70x80,96.5/90 // b,21,60x45x40,8.3/7",
    "footprint and height": "Item,Qty,Footprint,Height,Weight // a,3,90 x 70 cm,80 cm,96.5 kg/pc // b,21,60x45cm,40cm,8.3 kg each",
    "words around the sizes": "Item,No. & kind of packages,Size,kg each // a,3 wooden cases,approx 90x70x80 cm each,96.5 // b,21 cartons,40x45x60 cm (HxWxL),8.3",
    "metres as mts": "Item;Bultos;Medidas;Peso por bulto (kg) // a;3;0,9 x 0,7 x 0,8 mts;96,5 // b;21;0,6 x 0,45 x 0,4 mts;8,3",
    "three decimals throughout": "Item;Qty;L (cm);W (cm);H (cm);kg each // a;3,000;90,000;70,000;80,000;96,500 // b;21,000;60,000;45,000;40,000;8,300",
    "pack size in the cells": "Item,Qty,Packing,Size (cm),kg/ctn // a,24,8 pcs/ctn,90x70x80,96.5 // b,420,20 pcs/ctn,60x45x40,8.3",
    "pack size beside the total": "Item,Carton qty,Total cartons,Size (cm),kg/ctn // a,8,3,90x70x80,96.5 // b,20,21,60x45x40,8.3",
    "ranges under any header": "No.,Item,Qty,Size (cm),kg/ctn // 1-3,a,24,90x70x80,96.5 // 4-24,b,420,60x45x40,8.3",
    "ranges in other words": "Ctn no,Item,Size (cm),kg/ctn // 1 THRU 3,a,90x70x80,96.5 // 4/24-24/24,b,60x45x40,8.3",
    "amount": "Item,Amount,Size (cm),kg each // a,3,90x70x80,96.5 // b,21,60x45x40,8.3",
    "sums under a longer label": "Item,Qty,L cm,W cm,H cm,kg each // a,3,90,70,80,96.5 // b,21,60,45,40,8.3 // Shipment total,24,150,115,120,463.8",
    "across, under letters": ",Crate A,Crate B // Length (cm),90,60 // Width (cm),70,45 // Height (cm),80,40 // kg each,96.5,8.3 // Qty,3,21",
}


@pytest.mark.parametrize("form", SAME_CARGO)
def test_every_form_gives_the_same_cargo(form):
    assert cargo(SAME_CARGO[form]) == [OVENS, QUILTS]


@pytest.mark.parametrize(
    ("header", "first", "second", "counts"),
    [
        ("Pallet no,Cartons", "1,40", "2,60", [1, 1]),
        ("Cartons,Pallets", "40,2", "60,3", [2, 3]),
        ("Package,Pcs", "1 of 2,40", "2 of 2,60", None),
        ("Crate no,Cartons", "1,40", "2,60", None),
        ("Pallet no,Qty", "1,4", "2,6", None),
    ],
)
def test_the_cartons_on_a_pallet_are_not_given_its_sizes(header, first, second, counts):
    text = f"{header},Size (cm),kg each // {first},120x100x150,480 // {second},120x100x130,300"
    if counts:
        assert [line[-1] for line in cargo(text)] == counts
    else:
        with pytest.raises(ListError, match="not clear"):
            read(text)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Item,Ctns,Size (cm),G.W. (kg) // a,10,60x40x40,105 // b,4,50x40x30,34", "whole line"),
        ("Item,Order qty,Case qty,Size (cm),kg/case // a,240,24,60x40x40,10 // b,30,6,50x40x40,8", "pieces in one"),
        ("Item,Pcs,Size (cm),G.W./ctn (kg) // a,96,60x40x35,14", "counts pieces"),
        ("Item,Qty,Size (cm),kg each,Notes // a,2,60x40x35,14,2 boxes per item", "2 boxes per item"),
        ("Item,Qty,Size (cm),kg,Weight basis // a,2,60x40x35,14,total", "Weight basis"),
        ("Ctn no,Size (cm),kg // 24-101,60x40x35,4 // 24-102,60x40x30,4", "ranges or the names"),
        ("Ctn no,Size (cm),kg // 02-Oct,60x40x35,4 // 11-35,60x40x30,4", "A2"),
        ("Item;Size (cm);kg each // a;120x80x95;1.050 // b;60x40x35.5;12", "decimal mark"),
        ("Item,Size (m),kg // a,60x40x35,15", "over 10 m"),
        ("Item,Size,kg // a,1.2m x 80 x 95,15", "no unit"),
        ("Item,Size (cm),kg,Stack sensitive // a,60x40x35,15,yes", "Stack sensitive"),
    ],
)
def test_what_the_figures_leave_open_is_refused(text, named):
    with pytest.raises(ListError, match=named):
        read(text)


@pytest.mark.parametrize(
    ("header", "cells", "field", "expected"),
    [
        ("DoNotStack", "1 0", "stackable", [False, True]),
        ("DONOTSTACK", "1 0", "stackable", [False, True]),
        ("STACK_BLOCKED", "Y N", "stackable", [False, True]),
        ("STACK_IND", "Y N", "stackable", [True, False]),
        ("Stacking", "allowed forbidden", "stackable", [True, False]),
        ("NoTilt", "1 0", "rotation", ["upright", "any"]),
        ("Deze kant boven", "ja nee", "rotation", ["upright", "any"]),
        ("Turnable", "yes no", "rotation", ["upright", "none"]),
    ],
)
def test_a_flag_is_read_the_right_way_round(header, cells, field, expected):
    rows = [f"item {number},60x40x35,{cell}" for number, cell in enumerate(cells.split())]
    assert [getattr(item, field) for item in read(" // ".join([f"Item,Size (cm),{header}", *rows])).items] == expected
