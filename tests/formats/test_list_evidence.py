"""A reading stands only if it is stated, proved or alone possible. Otherwise one of the answers gives the cargo.

Each case is a list, where " // " is a line break, with its true number of boxes and kilograms.
"""

# ruff: noqa: E501

import random

import pytest

from stowly.formats.lists import ListError, read_list
from stowly.formats.problems import read_problem

LINE_WEIGHTS = "Ovens,3,90x70x80,289.5 // Quilts,21,60x45x40,174.3"
UNIT_WEIGHTS = "Ovens,3,90x70x80,96.5 // Quilts,21,60x45x40,8.3"
STACKS = "a,3,120x80x130,1500 // b,2,120x80x110,640"
BOTH = 24, 463.8
PALLETS = "1,40,120x100x150,480 // 2,60,120x100x130,300"


def read(text, columns=()):
    return read_list(text.replace(" // ", "\n").encode(), "list.csv", columns=columns)


def totals(reading):
    weight = sum((item.weight or 0) * item.quantity for item in reading.items)
    return sum(item.quantity for item in reading.items), round(float(weight), 1)


def refusal(text, columns=()):
    with pytest.raises(ListError) as caught:
        read(text, columns)
    return caught.value


def reachable(text, columns=()):
    """The totals that some series of answers gives."""
    try:
        return {totals(read(text, columns))}
    except ListError as error:
        return {one for entries in error.choices.values() for one in reachable(text, [*columns, *entries.items()])}


STATED = {
    "serials": ("Ctn no,Size (cm),kg // 24-101,60x40x35,4 // 24-102,60x40x30,4", 2, 8),
    "an order in eaches": (
        "Item,Order Qty (EA),EA per Carton,Size (cm),kg/ctn // a,24,8,90x70x80,96.5 // b,420,20,60x45x40,8.3",
        *BOTH,
    ),
    "a volume to three places": ("Item,Pallets,Size (cm),kg each,CBM // a,3,120x80x95,310,2.736", 3, 930),
    "a count in two languages": (
        "Item,Qty,Colli / Packages,Size (cm),kg/ctn // a,24,3,90x70x80,96.5 // b,420,21,60x45x40,8.3",
        *BOTH,
    ),
    "crates with names": ("Crate,Item,Size (cm),kg // A1,a,120x80x70,260 // B2,b,120x80x60,110", 2, 370),
    "one of each numbered case": ("Case no,Qty,Size (cm),kg each // 7,1,120x80x70,260 // 9,1,120x80x60,110", 2, 370),
    "each": (f"Item,Ctns,Size (cm),kg each // {UNIT_WEIGHTS}", *BOTH),
    "another word for total": (f"Item,Ctns,Size (cm),Combined weight (kg) // {LINE_WEIGHTS}", *BOTH),
    "Stowly's own field": (f"name,quantity,size_cm,weight_kg // {UNIT_WEIGHTS}", *BOTH),
    "each in the cells": (
        "Item,Qty,Footprint,Height,Weight // a,3,90 x 70 cm,80 cm,96.5 kg/pc // b,21,60x45cm,40cm,8.3 kg each",
        *BOTH,
    ),
    "net and gross in one cell": (
        "Item,Ctns,Size (cm),G.W./N.W. each (kg) // a,3,90x70x80,96.5/90 // b,21,60x45x40,8.3/7",
        *BOTH,
    ),
    "words around the sizes": (
        "Item,No. & kind of packages,Size,kg each // a,3 wooden cases,approx 90x70x80 cm each,96.5 // b,21 cartons,40x45x60 cm (HxWxL),8.3",
        *BOTH,
    ),
    "metres as mts": (
        "Item;Bultos;Medidas;Peso por bulto (kg) // a;3;0,9 x 0,7 x 0,8 mts;96,5 // b;21;0,6 x 0,45 x 0,4 mts;8,3",
        *BOTH,
    ),
    "pack size beside the total": (
        "Item,Carton qty,Total cartons,Size (cm),kg/ctn // a,8,3,90x70x80,96.5 // b,20,21,60x45x40,8.3",
        *BOTH,
    ),
    "cartons per set": (
        "Item,Sets,Cartons per set,Size (cm),kg/ctn // a,1,3,90x70x80,96.5 // b,7,3,60x45x40,8.3",
        *BOTH,
    ),
    "two names for one count": (f"Item,Anzahl / Cartons,Size (cm),kg each // {UNIT_WEIGHTS}", *BOTH),
    "a count in numbers": (f"Item,Packages (nos),Size (cm),kg each // {UNIT_WEIGHTS}", *BOTH),
    "ranges under any header": (
        "No.,Item,Qty,Size (cm),kg/ctn // 1-3,a,24,90x70x80,96.5 // 4-24,b,420,60x45x40,8.3",
        *BOTH,
    ),
    "ranges in other words": (
        "Ctn no,Item,Size (cm),kg/ctn // 1 THRU 3,a,90x70x80,96.5 // 4/24-24/24,b,60x45x40,8.3",
        *BOTH,
    ),
    "sums under a longer label": (
        "Item,Qty,L cm,W cm,H cm,kg each // a,3,90,70,80,96.5 // b,21,60,45,40,8.3 // Shipment total,24,150,115,120,463.8",
        *BOTH,
    ),
    "across, under letters": (
        ",Crate A,Crate B // Length (cm),90,60 // Width (cm),70,45 // Height (cm),80,40 // kg each,96.5,8.3 // Qty,3,21",
        *BOTH,
    ),
    "a banner": (
        "Product details,,Shipping information,,, // SKU,Units per box,Number of boxes,Box size (cm),Box weight (kg) // a,8,3,90x70x80,96.5 // b,20,21,60x45x40,8.3",
        *BOTH,
    ),
    "each figure twice": (
        "Item,Qty,Size cm (in),Gross kg (lb) each // a,3,90x70x80 (35x28x31),96.5 (213) // b,21,60x45x40 (24x18x16),8.3 (18)",
        *BOTH,
    ),
    "line numbers in tens": (
        "Item,Material,Qty,Size (cm),kg each // 10,a,30,90x70x80,1e1 // 20,b,40,60x45x40,8 // 30,c,50,60x45x40,8",
        120,
        1020,
    ),
    "weight per hundred": ("Part,Boxes,Pcs/box,Weight per 100 pcs (kg),Size (mm) // a,6,500,3,300x200x150", 6, 90),
    **{
        header: (f"Part,Boxes,Pcs/box,{header},Size (mm) // a,6,600,3,300x200x150", 6, kilograms)
        for header, kilograms in {
            "Weight 100 pcs (kg)": 108,
            "Gewicht je 100 St. (kg)": 108,
            "kg/1000": 10.8,
            "Weight per dozen (oz)": 25.5,
            "G.W./ctn (600 pcs) kg": 18,
        }.items()
    },
    "rates over their extensions": (
        "C/No.,Item,Pcs,Total kg,Size (cm) // 1-41,a,@36,@14.4,46x38x32 // ,,1476,590.4, // 42,a,16,6.6,46x38x18",
        42,
        597,
    ),
    "stops that count up to the quantity": (
        "Item,Qty,Size (cm),kg each,Stop // a,2,90x70x80,9,1 // b,2,60x45x40,8,2",
        4,
        34,
    ),
    "books after a toaster": ("Item,Qty,Size (cm),kg each // Toaster,1,30x20x20,2 // Book,2,25x20x2,0.9", 3, 3.8),
    "a bill of lading": ("HU qty,Pkg qty,Weight (kg),Dims (cm),NMFC // 2,80,900,120x100x110,1234", 2, 900),
    "a banner that reaches the pack size": (
        ",,Per carton,, // Item,Total pcs,G.W. (kg),Pcs,Size (cm) // a,24,96.5,8,90x70x80 // b,420,8.3,20,60x45x40",
        *BOTH,
    ),
    "initials in two languages": (
        ",,Size (cm),,,Per collo / each (kg),, // Item,No. off,L / L,B / W,H,Netto,Tarra,Bruto // a,3,90,70,80,90,6.5,96.5",
        3,
        289.5,
    ),
    "pallets with their goods": (
        "Item,Ctns/pallet,Pallets,Pallet size incl. goods (cm),kg/pallet // a,48,3,120x80x139,500",
        3,
        1500,
    ),
    "a pallet's number and its pieces": (f"Pallet no,Pcs,Size (cm),kg // {PALLETS}", 2, 780),
    "one of several": ("Case,Qty,Size (cm),kg // 1 of 2,4,120x80x70,260 // 2 of 2,6,120x80x60,110", 2, 370),
    "a case's contents": ("Case no,Contents,Qty,Size (cm),kg // 1,a,4,120x80x70,260 // 2,b,6,120x80x60,110", 2, 370),
    "a licence plate on several rows": (
        "LPN,SKU,Qty,Size (cm),LPN weight (kg) // L7,a,48,120x100x130,400 // L7,b,6,120x100x130,400 // L8,c,9,120x100x90,250",
        2,
        650,
    ),
    "a mixed carton, weighed by row": (
        "Ctn no,Item,Pcs,Size (cm),G.W. (kg) // 1,a,6,60x40x40,4 // 1,b,6,60x40x40,5 // 2,c,6,60x40x40,8",
        2,
        17,
    ),
}
PROVED = {
    "a box is not 1.2 mm long": ("name,L (mm),W (mm),H (mm),kg // a,1.200,800,950,412.5", 1, 412.5),
    "three decimals throughout": (
        "Item;Qty;L (cm);W (cm);H (cm);kg each // a;3,000;90,000;70,000;80,000;96,500 // b;21,000;60,000;45,000;40,000;8,300",
        *BOTH,
    ),
    "pieces by their carton weights": (
        "Item,Pcs,Carton size (cm),kg/ctn,Total kg // a,3,90x70x80,96.5,289.5 // b,21,60x45x40,8.3,174.3",
        *BOTH,
    ),
    "a Qty beside its pack size and volume": (
        "Item,Qty,Pcs/ctn,Size (cm),kg,Total CBM // Pumps,2,1,120x80x95,412.5,1.82 // Towels,800,20,58x38x42,11.2,3.7",
        42,
        1273,
    ),
    "a Qty that no trailer would hold": (
        "Item,Qty,Rolls/Ctn,Carton size (cm),kg/ctn // a,7200,36,45x32x30,9 // b,1200,6,52x32x22,14",
        400,
        4600,
    ),
    "the true total of single volumes": (
        "Item,Ctns,Size (cm),kg each,CBM // a,4,100x100x50,90,0.5 // Total,,,,2",
        4,
        360,
    ),
    "a total of single weights": (f"Item,Ctns,Size (cm),G.W. (kg) // {UNIT_WEIGHTS} // Total,24,,463.8", *BOTH),
    "a total in words": (f"Item,Ctns,Size (cm),kg // {UNIT_WEIGHTS} // Total gross weight (kg),463.8", *BOTH),
    "a total in the titles": (f"Gross weight:,463.8 kg // Item,Ctns,Size (cm),kg // {UNIT_WEIGHTS}", *BOTH),
    "lines would be lighter than their cartons": ("Item,Ctns,Size (cm),kg // a,200,60x40x40,9", 200, 1800),
    "packages would be denser than lead": ("Item,Ctns,Size (cm),kg // a,40,30x20x10,448", 40, 448),
    "so many would not stand on a pallet": (f"Pallet no,Cartons,Size (cm),Gross kg // {PALLETS}", 2, 780),
    "too small for a pallet": ("Pallets,Cartons,Size (cm),kg/ctn // 1,40,40x30x30,10", 40, 400),
}
OPEN = {
    "inner and master": (
        "Item,Order qty,Inner,Master,Master size (cm),Master G.W. (kg) // a,24,2,8,90x70x80,96.5 // b,420,5,20,60x45x40,8.3",
        *BOTH,
    ),
    "net, gross and volume of the line": (
        "Item,Pkgs,Size (cm),Net kg,Gross kg,CBM // a,3,90x70x80,270,285,1.51 // b,2,60x45x40,40,44,0.22 // c,4,60x45x40,80,88,0.43",
        9,
        417,
    ),
    "a count that speaks of its cartons": (
        "Item,Qty (1 unit per carton),Size (cm),kg each // a,18,60x40x35,9",
        18,
        162,
    ),
    "serials that cannot be ranges": ("Case no,Qty,Size (cm),kg // 55-01,4,90x70x80,90 // 55-02,6,90x70x80,80", 2, 170),
    "pieces against a carton qty": (
        "Item,Ctn qty,Total pcs,Pcs/ctn,Size (cm),kg/ctn // a,11,240,24,50x40x30,9",
        11,
        99,
    ),
    "a plain sum in the titles": (f"Gross weight:,463.8 kg // Item,Ctns,Size (cm),kg // {LINE_WEIGHTS}", *BOTH),
    "a plain sum in words": (f"Item,Ctns,Size (cm),kg // {LINE_WEIGHTS} // Total gross weight (kg),463.8", *BOTH),
    "gross weight of the line beside a unit weight": (
        "Item,Qty,Size (cm),Unit weight (kg),Gross weight (kg) // Pumps,2,120x80x95,400,825 // Towels,40,58x38x42,10,448",
        42,
        1273,
    ),
    "a total of packages": (
        "Case no,Item,Qty,Size (cm),kg // 1,a,4,120x80x70,260 // 2,b,6,120x80x60,110 // Total 2 cases",
        2,
        370,
    ),
    "line gross beside line net": (
        "Item,Ctns,Size (cm),G.W. (kg),Total N.W. (kg) // a,3,90x70x80,289.5,270 // b,21,60x45x40,174.3,160",
        *BOTH,
    ),
    "kinds of pallet in the cells": ("Item;Anzahl;Size (cm);kg each // a;3 Einwegpaletten;120x80x90;200", 3, 600),
    "a plain sum of cartons' gross weights": (
        f"Item,Ctns,Size (cm),G.W. (kg) // {UNIT_WEIGHTS} // Total,24,,104.8",
        *BOTH,
    ),
    "that sum under a longer label": (
        f"Item,Ctns,Size (cm),G.W. (kg) // {UNIT_WEIGHTS} // Total gross weight,,,104.8",
        *BOTH,
    ),
    "round counts that a pack size happens to divide": (
        "Item,Qty,Pcs/ctn,Size (cm),kg/ctn // a,100,10,50x40x30,9 // b,60,12,50x40x40,8",
        160,
        1380,
    ),
    "cartons' weights that the counts divide only with their zeros": (
        "Item,Ctns,Size (cm),N.W.,G.W. (kg),CBM // a,10,30x20x20,11.00,12.00,0.12 // b,20,30x20x20,8.00,9.00,0.24 // c,5,30x20x20,6.00,7.00,0.06",
        35,
        335,
    ),
    "a total volume that disagrees": ("Item,Ctns,Size (cm),kg each,CBM // a,2,100x100x50,90,1 // Total,,,,5", 2, 180),
    "a total of weights with their pallets": (
        f"Item,Pallets,Size (cm),Gross weight incl. pallets (kg) // {STACKS} // Total,5,,2140",
        5,
        2140,
    ),
    "a total of lines": (f"Item,Ctns,Size (cm),weight_kg // {LINE_WEIGHTS} // Total,24,,463.8", *BOTH),
    "a Qty that a pack size divides": (
        "Item,Qty,Tubes/Ctn,Size (cm),kg/ctn // a,24,8,90x70x80,96.5 // b,420,20,60x45x40,8.3",
        *BOTH,
    ),
    "a Qty that a pack size in the cells divides": (
        "Item,Qty,Packing,Size (cm),kg/ctn // a,24,8 pcs/ctn,90x70x80,96.5 // b,420,20 pcs/ctn,60x45x40,8.3",
        *BOTH,
    ),
    "a bare weight, of each": ("Item,Ctns,Size (cm),Weight (kg) // a,3,90x70x80,96.5", 3, 289.5),
    "a bare weight, of lines": (f"Item,Ctns,Size (cm),G.W. (kg) // {LINE_WEIGHTS}", *BOTH),
    "a sum of single weights": ("Item,Ctns,Size (cm),kg // a,3,90x70x80,95 // b,2,90x70x80,5 // Total,5,,100", 5, 295),
    "a line's volume beside a weight": ("Item,Qty,Size (cm),Weight (kg),CBM // a,2,90x70x80,100,1.01", 2, 200),
    "weight of what is inside": ("name,ctns,pcs/ctn,size (cm),unit weight (kg) // a,3,24,60x40x35,0.5", 3, 36),
    "weight of a box in a carton": ("name,ctns,boxes/ctn,size (cm),kg/box // a,10,12,50x40x30,1", 10, 120),
    "weight of a drum on a pallet": (
        "name,pallets,drums,size (cm),gross kg per drum // a,2,8,120x120x100,220",
        2,
        1760,
    ),
    "gross weight of a unit": ("name,ctns,pcs/ctn,size (cm),unit gross weight (kg) // a,10,12,50x40x30,1", 10, 120),
    "weight of the pallet alone": ("name,size (cm),goods weight (kg),pallet weight (kg) // a,120x80x95,215,25", 1, 240),
    "pounds and ounces": ("name,size (cm),lbs,oz // a,20x20x20,2,8", 1, 1.1),
    "two weights": ("name,size (cm),weight (kg),mass (kg) // a,9x9x9,1,2", 1, 2),
    "an odd header": ("name,size (cm),lot weight (kg) // a,9x9x9,2", 1, 2),
    "a line without a weight": ("name,qty,size (cm),kg each // a,2,60x40x35,9 // b,3,60x40x35,", 5, 18),
    "decimal mark": ("name;size (cm);kg // a;120x80x95;1.050 // b;60x40x35.5;12 // c;60x40x35;12", 3, 1074),
    "a remark on the weights": (f"Weights are line totals // Item,Ctns,Size (cm),kg // {LINE_WEIGHTS}", *BOTH),
    "a cancelled line that the total leaves out": (
        "name,qty,size (cm),kg each,Status // a,2,9x9x9,1, // b,3,9x9x9,1,Cancelled // Total,2",
        2,
        2,
    ),
    "a wrong unit of length": ("name,size (cm),kg each // a,1.2x0.8x0.95,240", 1, 240),
    "a wrong unit of weight": ("name,size (cm),kg each // a,20x10x10,1500", 1, 1.5),
    "sizes beyond any vehicle": ("Item,Size (m),kg // a,60x40x35,15", 1, 15),
    "a count that disagrees": (f"Item,Ctns,Size (cm),kg each // {UNIT_WEIGHTS} // Total,25", *BOTH),
    "a weight that disagrees": (f"Item,Ctns,Size (cm),kg each // {UNIT_WEIGHTS} // Total,24,,600", *BOTH),
    "words that disagree": (f"Item,Ctns,Size (cm),kg each // {UNIT_WEIGHTS} // Total 50 cartons", *BOTH),
    "a line total that disagrees": ("name,qty,size (cm),kg each,total kg // a,2,120x80x95,400,900", 2, 900),
    "a volume that disagrees": ("name,qty,size (cm),kg each,CBM // a,2,12x8x9.5,4,1.82", 2, 8),
    "a range that disagrees": ("C/No.,name,ctns,size (cm),kg/ctn // 1-3,a,2,9x9x9,1", 3, 3),
    "a package id on each row": ("Carton no,name,qty,size (cm),kg // 1,a,24,9x9x9,1 // 2,b,6,9x9x9,1", 2, 2),
    "the parts of each of several beds": (
        "Item,Sets,Box,Size (cm),kg/box // Bed,10,1/2,200x40x15,20 // Bed,10,2/2,160x90x10,18",
        20,
        380,
    ),
    "cartons under an unknown word": (
        "Item,Full ctns,Pcs/ctn,Loose pcs,Size (cm),kg/ctn // a,10,24,5,50x40x30,9",
        10,
        90,
    ),
    "a carton's weights beside the line's volume": (
        "Item,Ctns,Size (cm),N.W. (kg),G.W. (kg),CBM // a,2,50x40x30,18,20,0.12",
        2,
        40,
    ),
    "quarter pallets or cartons": ("Item,Pallets,Qty,Size (cm),Total kg // a,4,96,60x40x120,400", 4, 400),
    "crate numbers": ("crate,name,size (cm),kg // 101,a,9x9x9,1 // 107,b,9x9x9,1", 2, 2),
    "cartons in crates": (f"Crate no,Cartons,Size (cm),kg // {PALLETS}", 2, 780),
    "pieces in cartons": ("name,qty (pcs),carton size (cm),kg/ctn // a,240,30x30x30,9", 1, 9),
    "pieces by their unit": ("name,qty,uom,carton size (cm),kg/ctn // a,240,pcs,30x30x30,9", 240, 2160),
    "pallets of cartons": ("name,pallets,carton size (cm),kg each // a,2,9x9x9,1", 2, 2),
    "count in metres": ("name,qty,uom,size (cm),kg each // a,500,m,9x9x9,1 // b,2,box,9x9x9,1", 2, 2),
    "cartons, or what they hold": (
        "Item,Qty,Pcs/ctn,Size (cm),kg/ctn // a,10,24,60x40x40,10 // b,30,6,50x40x40,8",
        40,
        340,
    ),
    "cases, or what they hold": (
        "Item,Order qty,Case qty,Size (cm),kg/case // a,240,24,60x40x40,10 // b,30,6,50x40x40,8",
        15,
        140,
    ),
    "cases beside what they hold": (
        "Item,Qty,Case qty,Size (cm),kg/case // a,10,24,60x40x40,10 // b,5,6,50x40x40,8",
        15,
        140,
    ),
    "an unexplained count": ("name,size (cm),kg each,xyzzy // a,9x9x9,1,12 // b,9x9x9,1,7", 19, 19),
    "an unexplained pack size": ("name,qty,xyzzy,size (cm),kg/ctn // a,200,10,9x9x9,1 // b,72,6,9x9x9,1", 32, 32),
    "an unexplained column, smaller on one line": (
        "name,qty,xyzzy,size (cm),kg/ctn // a,2,80,9x9x9,1 // b,40,15,9x9x9,1",
        42,
        42,
    ),
    "unexplained packages": ("name,qty,xyzzy,size (cm),kg/ctn // a,200,7,9x9x9,1 // b,72,5,9x9x9,1", 12, 12),
    "a count in a name": ("name,size (cm),kg // 10 x Lamp,9x9x9,1", 1, 1),
    "a line that is not going": ("name,qty,size (cm),kg each,Ship? // a,2,9x9x9,1,no // b,3,9x9x9,1,yes", 3, 3),
    "two tables with bare weights": (
        "name,qty,size (cm),kg // a,2,60x40x40,9 // name,qty,size (mm),weight (g) // b,2,600x400x400,9000",
        4,
        27,
    ),
    "sizes of a piece": ("name,ctns,pcs/ctn,product size (cm) // a,2,24,9x9x9", 2, 0),
    "an unknown order of sizes": ("name,An x Al x Pr (cm),kg // a,9x8x7,1", 1, 1),
    "a greater height": ("name,Pallet L cm,Pallet W cm,Pallet H cm,Load height cm,kg // a,120,80,15,95,9", 1, 9),
    "a second box": ("name,L1 cm,W1 cm,H1 cm,L2 cm,kg // a,60,40,35,20,9", 1, 9),
    "a remark on a line's unit": ("name,size (cm),kg,notes // a,48x40x38,9,dims in inches", 1, 9),
    "a remark on a line's boxes": ("Item,Qty,Size (cm),kg each,Notes // a,2,60x40x35,14,2 boxes per item", 2, 28),
    "a column on the weight": ("Item,Qty,Size (cm),kg,Weight basis // a,2,60x40x35,14,total", 2, 14),
    "rotatable": ("name,size (cm),kg,rotatable // a,9x9x9,1,yes", 1, 1),
    "stack sensitive": ("Item,Size (cm),kg,Stack sensitive // a,60x40x35,15,yes", 1, 15),
    "an instruction on no line": ("name,size (cm),kg // a,9x9x9,1 // Do not stack", 1, 1),
}

CARTONS = "a,10,240,24,50x40x30,9 // b,5,100,20,50x40x40,8"
STATED |= {
    "pallets that say what they carry": (f"Pallet ID,Cases on pallet,Size (cm),Gross kg // {PALLETS}", 2, 780),
    "counted pallets and their boxes": (
        "Item,Pallets,Pallet boxes,Size (cm),kg/pallet // a,3,48,120x80x130,500",
        3,
        1500,
    ),
    "per pallet, with the pallet": (f"Item,Pallets,Size (cm),kg per pallet incl. pallet // {STACKS}", 5, 5780),
    "dittos beside a size run": (
        'Item,Size S,M,L,Ctns,Carton size (cm),kg/ctn // a,4,8,8,2,60x40x35,9 // b,4,8,8,3,-do-,9 // c,4,8,8,1,"""",-do-',
        6,
        54,
    ),
    "a ditto under a subtotal": (
        "Item,Ctns,Pcs,Size (cm),kg/ctn // a,2,8,60x40x35,9 // Subtotal grey,2,8,,18 // b,3,9,60x40x30,ditto",
        5,
        45,
    ),
    "dittos under the weights": (
        "Item,Ctns,Size (cm),Kilos each // a,2,60x40x35,9 // b,3,idem,idem // c,1,idem,idem",
        6,
        54,
    ),
}
PROVED |= {
    "a sum of single weights beside the lines' total": (
        "Item,Ctns,Size (cm),kg/ctn,Total kg // a,3,90x70x80,96.5,289.5 // b,21,60x45x40,8.3,174.3 // Total,24,,104.8,463.8",
        *BOTH,
    ),
    "pieces that agree with the cartons": (f"Item,Ctns,Total pcs,Pcs/ctn,Size (cm),kg/ctn // {CARTONS}", 15, 130),
}
OPEN |= {
    f"lines' weights under {header}": (f"Item,Pallets,Size (cm),{header} // {STACKS}", 5, 2140)
    for header in (
        *[
            "Weight including the pallet (kg)",
            "Gewicht inkl. Paletten (kg)",
            "Poids avec palettes (kg)",
            "kg w/ pallet",
        ],
        *["Weight of pallets (kg)", "Weight + pallet (kg)", "Peso bultos (kg)", "Weight and pallet (kg)"],
        *["Weight without pallets (kg)", "Peso sumando palet (kg)", "Packing weight (kg)"],
    )
} | {
    "a total against the header": (f"Item,Pallets,Size (cm),Pallet weight (kg) // {STACKS} // Total,5,,2140", 5, 2140),
    "a sum of single weights, so headed": (f"Item,Ctns,Size (cm),kg/ctn // {UNIT_WEIGHTS} // Total,24,,104.8", *BOTH),
    "a total against Stowly's own field": (
        "name,qty,size_cm,weight_kg // a,3,90x70x80,95 // b,2,90x70x80,5 // Total,5,,100",
        5,
        100,
    ),
    "a total in the titles against the header": (
        f"Gross weight:,2140 kg // Item,Pallets,Size (cm),kg/pallet // {STACKS}",
        5,
        2140,
    ),
    "a footer against the header": (f"Item,Pallets,Size (cm),kg each // {STACKS} // Total weight 2140 kg", 5, 2140),
    "more net than gross": ("Item,Ctns,Size (cm),Total G.W. (kg),N.W./ctn (kg) // a,4,40x30x20,12,11", 4, 48),
    "pieces against the cartons": (
        f"Item,Ctns,Total pcs,Pcs/ctn,Size (cm),kg/ctn // {CARTONS.replace('a,10', 'a,24')}",
        15,
        130,
    ),
    "a line's volume that is one package's": (
        "Item,Qty,Size (cm),Total kg,Total CBM // a,24,100x100x100,300,1",
        1,
        300,
    ),
    "a sum of single volumes": ("Item,Qty,Size (cm),Total kg,CBM // a,24,100x100x100,300,1 // Total,,,300,1", 1, 300),
    "an unknown kind of package": (
        "Item,Colli,Size (cm),kg each // a,3 IBCs,120x100x116,900 // b,1 octabin,120x100x90,300",
        4,
        3000,
    ),
    "a total under codes of packages": (
        "Item,Colli,Size (cm),kg // a,EP3,120x80x90,600 // b,BP2,120x100x90,300 // Total,5",
        2,
        900,
    ),
    "a title in other words": (f"Shipment gross weight 2140 kg // Item,Pallets,Size (cm),kg each // {STACKS}", 5, 2140),
    "a count run into its unit": ("Item,Pallets,Size (cm),Total kg // a,3EP,120x80x90,900", 3, 900),
    "an unknown word before the packages": ("Item,Packages,Size (cm),Total kg // a,4 big bags,90x90x90,900", 4, 900),
    "codes under a plural": ("Item,Pallets,Size (cm),Total kg // a,EUR1,120x80x90,900", 1, 900),
    "cartons on each of the pallets": (
        "Item,Pallets,Cartons on pallet,Carton size (cm),kg/ctn // a,2,24,40x30x30,10",
        48,
        480,
    ),
    "dittos under a cancelled line": (
        "Item,Ctns,Size (cm),kg/ctn,Status // a,5,60x40x40,10,Cancelled // b,4,ditto,12,ditto // c,3,ditto,ditto,ok",
        3,
        36,
    ),
    "a total against the header, beside a bare net weight": (
        "Item,Pallets,Size (cm),Net kg,Pallet gross kg // a,3,120x80x130,1380,1500 // Total,3,,1380,1500",
        3,
        1500,
    ),
    "cases on a pallet with no number": ("Item,Cases on pallet,Size (cm),Total kg // a,24,120x80x140,560", 1, 560),
}

TYPED = "Item,Ctns,Type,kg/ctn // Ovens,3,A,96.5 // Quilts,21,B,8.3"
STATED |= {
    "sizes in a legend": (f"{TYPED} // Type A: 90 x 70 x 80 cm // Type B,60x45x40 cm", *BOTH),
    "a table of types": (f"{TYPED} // Type,L cm,W cm,H cm // B,60,45,40 // A,90,70,80", *BOTH),
    "a table of types above the lines": (f"Type,L cm,W cm,H cm // B,60,45,40 // A,90,70,80 // {TYPED}", *BOTH),
    "a table of articles": (
        "SKU,Qty // K1,3 // K2,21 // SKU,L cm,W cm,H cm,kg each // K1,90,70,80,96.5 // K2,60,45,40,8.3",
        *BOTH,
    ),
    "one size for all": ("Carton size: 90x70x80 cm // Item,Ctns,kg/ctn // a,3,96.5 // b,21,8.3", *BOTH),
    "a table that goes on to its right": (
        "Ctn #,Size (cm),kg,,Ctn #,Size (cm),kg // 1,60x40x35,9,,3,60x40x30,7 // 2,60x40x20,5",
        3,
        21,
    ),
    "a form for each case": (
        "Case no.,1 of 2 // Size,90x70x80 cm // Weight,96 kg // Case no.,2 of 2 // Size,60x45x40 cm // Weight,8 kg",
        2,
        104,
    ),
    "ids too long for counts": (
        "Handling unit,Size (cm),kg // 3000644368,90x70x80,96 // 3000527857,60x45x40,8",
        2,
        104,
    ),
    "a header in an unknown language too": (f"Item,Xyzzy / No. of boxes,Size (cm),kg each // {UNIT_WEIGHTS}", *BOTH),
    "a volume in litres": ("Item,Ctns,Size (cm),kg each,Volume (dm3) // a,3,90x70x80,96.5,1512", 3, 289.5),
}
PROVED |= {
    "a subtotal by its sums alone": (
        f"Item,Ctns,Size (cm),Total kg // {LINE_WEIGHTS} // Ash Ltd,24,,463.8 // c,1,9x9x9,1",
        25,
        464.8,
    ),
}
OPEN |= {
    "a template's example": (f"Item,Ctns,Size (cm),kg each // e.g. Lamps,5,9x9x9,1 // {UNIT_WEIGHTS}", *BOTH),
    "a pallet's own height": ("Item,L cm,W cm,Goods height cm,Pallet height cm,kg // Tiles,120,80,85,15,300", 1, 300),
    "a row that is no cargo": (f"Item,Ctns,Size (cm),kg each // {UNIT_WEIGHTS} // Freight,1,,", *BOTH),
    "sizes left blank for the same again": (f"Item,Ctns,Size (cm),kg each // {UNIT_WEIGHTS} // c,2,,", 26, 480.4),
    "goods packed in the line above": ("Item,Qty,Size (cm),Total kg // a,1,90x70x80,96 // b,2,,4", 1, 100),
    "boxes side by side": (
        "Item,Sets,Box 1 size (cm),Box 1 kg,Box 2 size (cm),Box 2 kg // Bed,3,200x40x15,20,160x90x10,18 // Stool,2,50x40x40,5",
        8,
        124,
    ),
    "cartons beside their pallets, in an unknown word": (
        "Ctns,Carton size (cm),kg/ctn,Xyzzy L cm,Xyzzy W cm,Xyzzy H cm // 8,60x40x40,9,120,80,95",
        8,
        72,
    ),
    "a roll's cloth beside its width": ("Roll no,Length (m),Width (cm),Dia (cm),kg // 1,78,152,31,45", 1, 45),
    "a gross weight in an unknown word": ("Item,Ctns,Size (cm),Net kg each,Xyzzy // a,3,90x70x80,90,96.5", 3, 289.5),
    "counts like line numbers": ("Item,Size (cm),kg each,Xyzzy // a,9x9x9,1,1 // b,9x9x9,1,2 // c,9x9x9,1,3", 6, 6),
    "what is shipped, in an unknown word": ("Item,Cartons ordered,Xyzzy,Size (cm),kg/ctn // a,9,7,9x9x9,1", 7, 7),
    "no header that is known": ("Foo,Bar,Baz cm,Qux cm,Zap cm,Zot kg // a,3,90,70,80,96.5 // b,21,60,45,40,8.3", *BOTH),
    "no header at all": ("Ovens,3,90x70x80 cm,96.5 // Quilts,21,60x45x40 cm,8.3", *BOTH),
    "an unknown yes": ("Item,Size (cm),kg,Stackable // a,9x9x9,1,aye // b,9x9x9,1,nay", 2, 2),
}

STATED |= {
    "a carton's own code on each row": (
        "CARTON_NBR,UNITS_PACKED,Size (cm),kg // C0771201,14,40x30x20,5 // C0771202,28,31x22x15,2",
        2,
        7,
    ),
    "a country that looks like a unit": ("Item,Ctns,Size (cm),kg each,Country // a,3,90x70x80,96.5,IN", 3, 289.5),
    "a parcel's own code on each row": ("Xyzzy ID,Size (cm),kg // se-5511001,9x9x9,1 // se-5511002,9x9x9,1", 2, 2),
    "a ruled line": (f"Item,Ctns,Size (cm),kg each // ----,----,----,---- // {UNIT_WEIGHTS}", *BOTH),
    "pieces that are numbered": ("Piece,Size (cm),kg // 1 of 2,90x70x80,96 // 2 of 2,60x45x40,8", 2, 104),
    "a job's number that looks like a range": (
        "Job No,Pieces,Size (cm),kg each // A26-118,4,9x9x9,1 // A26-118,2,8x8x8,1",
        6,
        6,
    ),
}
OPEN |= {
    "a legend beside garments' sizes": (
        "Ctn qty,S,M,L,kg/ctn,Type // 3,5,9,5,96.5,A // 21,2,5,5,8.3,B // Type A: 90x70x80 cm // Type B: 60x45x40 cm",
        *BOTH,
    ),
    "serial codes under any header": (
        "CONTAINERID,ITEMNUMBER,QUANTITY,Size (cm),Total kg // CNT-009101,a,72,120x80x90,692 // CNT-009102,b,9,120x80x90,8",
        2,
        700,
    ),
    "cartons listed under their pallets": (
        "Level,HU,Qty,Size (cm),Total kg // 1,HU30041,1,120x100x142,748 // 2,,60,50x33x10,723 // 1,HU30042,1,120x80x90,252",
        2,
        1000,
    ),
    "contents with sizes of their own": (
        "Item,Qty,Size (cm),Total kg // Pallet,1,120x80x152,742 // Oil,30,30x20x22,400 // Olives,20,30x20x22,317",
        1,
        742,
    ),
    "numbered pallets of cases": (
        "N° palette,Nb de caisses,Size (cm),Total kg // 1,100,120x80x162,840 // 2,80,120x80x135,660 // 3,90,120x80x148,800",
        3,
        2300,
    ),
    "labelled pallets of cases": (
        "Pallet xyzzy,Crates,Size (cm),Total kg // P7,100,120x80x162,840 // P4,80,120x80x135,660",
        2,
        1500,
    ),
    "a status with a reason": (
        "name,qty,size (cm),kg each,Status // a,2,9x9x9,1,Packed // b,3,9x9x9,1,CANCELLED - late",
        2,
        2,
    ),
    "a carton's code under an unknown word": (
        "Carton xyzzy,Units,Size (cm),kg each // C0771201,14,40x30x20,5 // C0771202,28,31x22x15,2",
        2,
        7,
    ),
    "bins whose weights make up their pallet's": (
        "HU no,Size (cm),Gross kg // 7100,120x100x98,421 // 7101,40x30x30,198 // 7102,40x30x30,198",
        1,
        421,
    ),
    "a weight that may be volumetric": ("Artigo,Caixas,Size (cm),Peso/volume (kg) // a,28,58x55x92,9.5", 28, 266),
    "each row has its shipment's count": (
        "Xyzzy,Packages,Size (cm),kg each // 1,2,9x9x9,1 // 2,2,8x8x8,1 // 1,1,7x7x7,1 // 1,2,9x9x9,1 // 2,2,6x6x6,1",
        5,
        5,
    ),
}

# Headers over 240 and 100 things, packed 24 and 20 to a carton. In some cases a column of 6 and 4 stands between.
PACK_SIZES = [
    *["Order qty (pcs),Master carton Pcs", "Order qty,Carton pcs", "Qty,Master carton", "Qty,Master carton qty"],
    *["Qty,Case", "Qty,Case units", "Qty,Std carton qty", "Qty,Packing unit", "Cantidad,Cant. caja", "Qty,Inhalt"],
    *["Qty,Qty per shipper", "Qty,Shipper qty", "Order qty,Qty", "Total qty,Qty", "Qty,Pcs", "Qty,Qty per tray"],
    *["Rolls,Rolls/ctn", "Boxes,Boxes per carton", "Packs,Qty/case", "Bags,Bags/ctn", "Qty,Inner", "Qty,Pcs/inner"],
    *["Qty,Pkg qty", "Qty,Max per carton", "Qty,Ctn/pcs", "Qty,外箱数量", "Total pcs,MC qty", "Bottles,Case qty"],
    *["Order,Case qty", "Qty,Order multiple", "Bottles,Bottles/case"],
    *["Qty,Inner,Carton", "Qty,Inner box qty,Outer box qty", "Pcs,Pcs/pack,Pcs/ctn", "Qty,Inner pack,Master pack"],
]


@pytest.mark.parametrize("things", [240, 235])
@pytest.mark.parametrize("sizes", ["Size (cm),kg/ctn", "Carton size (cm),kg/ctn"])
@pytest.mark.parametrize("headers", PACK_SIZES)
def test_neither_a_pack_size_nor_the_things_packed_are_taken_for_the_packages(headers, sizes, things):
    first, second = ("6,24", "4,20") if headers.count(",") == 2 else ("24", "20")
    text = f"Item,{headers},{sizes} // a,{things},{first},50x40x30,9 // b,100,{second},50x40x40,8"
    assert (15, 130) in reachable(text)


@pytest.mark.parametrize(
    "text",
    [
        "Item,Master carton pcs,Size (cm),kg/ctn // a,24,50x40x30,9",
        "Item,Order qty,Carton size (cm),kg/ctn // a,240,50x40x30,9",
        "Item,Qty,Master carton size (cm),kg/ctn // a,240,50x40x30,9",
        "Item,Qty,Product size (cm),Carton size (cm),kg/ctn // a,240,9x9x9,50x40x30,9",
        "Item,Qty,Size (cm),kg/ctn // Mug (24 pcs per carton),240,50x40x30,9",
        "Item,Pcs,Pcs/pack,Carton size (cm),kg/ctn // a,240,6,50x40x30,9",
        "Item,Qty,Pcs/inner,Inners/ctn,Size (cm),kg/ctn // a,240,6,4,50x40x30,9",
        "Item,Qty,Inner/outer,Size (cm),kg/ctn // a,240,6/24,50x40x30,9",
        "Item,Pcs,Size (cm),Total kg,Remarks // a,240,40x30x20,190,packed in 10 cartons",
        "Item,Qty,UOM,Pcs/ctn,Size (cm),kg/ctn // a,48,CTN,24,50x40x30,9 // b,100,PCS,20,50x40x40,8",
        "Item,Bags,Pallet size (cm),Total kg // a,40,120x80x100,1000",
        "Item,Cartons,Pcs,Product size (cm),kg/ctn // a,10,240,19x19x19,9",
        "Item,Cartons,Pcs/ctn,Gift box size (cm),kg/ctn // a,10,24,19x19x19,9",
        "Item,Cartons,Box size (cm),Shipper size (cm),kg/ctn // a,10,19x19x19,50x40x30,9",
    ],
)
def test_a_count_and_sizes_that_may_be_of_different_things_are_asked_about(text):
    assert refusal(text).question


@pytest.mark.parametrize("case", STATED | PROVED)
def test_what_is_stated_or_proved_is_not_asked(case):
    text, *truth = (STATED | PROVED)[case]
    assert totals(read(text)) == tuple(truth)


@pytest.mark.parametrize("case", OPEN)
def test_what_is_open_is_asked_and_an_answer_gives_the_cargo(case):
    text, *truth = OPEN[case]
    assert refusal(text).question and refusal(text).columns[0].samples
    assert tuple(truth) in reachable(text)


@pytest.mark.parametrize("seed", range(60))
def test_a_bare_weight_is_never_misread_whatever_adds_it_up(seed):
    rng = random.Random(seed)
    of_lines, plain_sum, with_net, with_volume = (rng.random() < 0.5 for _ in range(4))
    lines = [(rng.choice([1, 2, 3, 10, 40, 200]), rng.randrange(30, 120), rng.randrange(6, 60)) for _ in range(3)]
    boxes, weight = sum(count for count, _, _ in lines), sum(count * each for count, _, each in lines)
    written = [each * (count if of_lines else 1) for count, _, each in lines]
    total = sum(written) if plain_sum else weight
    rows = [f"Item,Ctns,Size (cm),{rng.choice(['G.W. (kg)', 'Gross weight (kg)', 'Brutto kg'])},N.W. (kg),CBM"]
    for (count, length, _), gross in zip(lines, written, strict=True):
        net, volume = f"{gross * 0.9:.1f}" * with_net, f"{count * length * 0.002:.3f}" * with_volume
        rows.append(f"a,{count},{length}x50x40,{gross},{net},{volume}")
    rows.append(rng.choice([f"Total,{boxes},,{total}", f",{boxes},,{total}", f"Total gross weight: {total} kg", ""]))
    assert (boxes, weight) in reachable(" // ".join(rows))


def test_a_table_of_the_cargo_s_pallets_is_not_added_to_it_unasked():
    text = f"Item,Ctns,Size (cm),kg each // {UNIT_WEIGHTS} // Item,Pallets,Size (cm),kg each // all,3,120x100x150,180"
    assert reachable(text) == {BOTH, (3, 540), (27, 1003.8)}


def test_each_answer_shows_its_cargo_and_its_option():
    error = refusal("Item,Pallets,Size (cm),Weight (kg) // Water,2,120x80x150,1500", [("name", "Item")])
    assert [(answer.columns, answer.cargo) for answer in error.question.answers] == [
        ({"weight": "Weight (kg)"}, "2 boxes, 3 t, 2.88 m³"),
        ({"total_weight": "Weight (kg)"}, "2 boxes, 1.5 t, 2.88 m³"),
    ]
    assert '--columns "name=Item,total_weight=Weight (kg)"' in str(error)


def test_a_unit_that_makes_the_cargo_possible_is_offered():
    text = "name,size (cm),kg each // a,1.2x0.8x0.95,240"
    offered = list(refusal(text).choices.values())
    assert {"sizes_in": "m"} in offered and {"sizes_in": "mm"} not in offered
    assert read(text, {"sizes_in": "m"}).items[0].size == (1200, 800, 950)


def test_a_missing_unit_is_asked_for_where_the_container_has_one():
    with pytest.raises(ListError) as caught:
        read_problem((b"name,size\na,120x80x95", "list.csv"), ["20ft"])
    assert {answer.columns["sizes_in"]: answer.cargo for answer in caught.value.question.answers}[
        "cm"
    ] == "1 box, 0.912 m³"


@pytest.mark.parametrize(
    "headers",
    [
        "Qty (x100),Size (cm),kg each",
        "Qty ('000),Size (cm),kg each",
        "Qty (dozens),Size (cm),kg each",
        "Ctns,Size (1/10 cm),kg each",
        "Ctns,Size (cm),Gross kg per 10 boxes",
    ],
)
def test_figures_that_their_header_scales_are_not_taken_as_they_stand(headers):
    assert "seem to be scaled" in str(refusal(f"Item,{headers} // {UNIT_WEIGHTS}"))


def test_a_faulty_cell_is_named_before_anything_is_asked():
    error = refusal("Ctn no,Size (cm),kg // 02-Oct,60x40x35,4 // 11-15,60x40x30,40")
    assert "A2" in str(error) and error.question is None


def test_a_banner_does_not_make_a_count_the_name():
    assert [item.name for item in read(STATED["a banner"][0]).items] == ["a", "b"]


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
