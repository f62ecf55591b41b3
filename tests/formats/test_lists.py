"""Lists as people type them. In the tables below, " // " is a line break."""

# ruff: noqa: E501

import pytest

from stowly import InputError
from stowly.formats.lists import ListError, read_list
from stowly.formats.problems import read_problem

PUMPS, TOWELS = ("Pumps", 1200, 800, 950, 412.5, 2), ("Towels", 580, 380, 420, 11.2, 40)
HEADER = "name,qty,length_cm,width_cm,height_cm,weight_kg"
BODY = "Pumps,2,120,80,95,412.5 // Towels,40,58,38,42,11.2"


def read(text, encoding="utf-8", **options):
    return read_list(text.replace(" // ", "\n").encode(encoding), "list.csv", **options)


def read_as_each(text, encoding="utf-8", columns=()):
    """The only question allowed is whether a bare weight is of one package, and the answer is yes."""
    try:
        return read(text, encoding, columns=columns)
    except ListError as error:
        each, line = error.question.answers[:2]
        assert (*each.columns, *line.columns) == ("weight", "total_weight")
        return read(text, encoding, columns=[*columns, *each.columns.items()])


def cargo(reading):
    return [(i.name, *map(float, i.size), i.weight and float(i.weight), i.quantity) for i in reading.items]


SAME_CARGO = {
    "plain": f"{HEADER} // {BODY}",
    "titles, blank rows and a footer": f"Example Ltd, 4 Quay St //  // Date:,2026-03-02 // {HEADER} // ,,,,, // {BODY} // Signed:,,Date:",
    "totals": f"{HEADER} // {BODY} // Total,42,,,,1273",
    "totals first": f"{HEADER} // Total,42,,,,1273 // {BODY}",
    "totals without a label": f"{HEADER} // {BODY} // ,42,,,,1273",
    "totals in words": f"{HEADER} // {BODY} // Total cartons:,42 // Gross weight,1273 kg",
    "sums of every column": f"{HEADER},Total kg // Pumps,2,120,80,95,412.5,825 // Towels,40,58,38,42,11.2,448 // ,42,178,118,137,423.7,1273",
    "subtotals": f"{HEADER} // Pumps,2,120,80,95,412.5 // Ash Total,2,,,,825 // Towels,40,58,38,42,11.2 // Subtotal,40 // Grand total,42",
    "repeated header": f"{HEADER} // Pumps,2,120,80,95,412.5 // {HEADER} // Towels,40,58,38,42,11.2",
    "second table in other units": f"{HEADER} // Pumps,2,120,80,95,412.5 // name,H (mm),L (mm),W (mm),qty,weight (g) // Towels,420,580,380,40,11200",
    "repeated line": f"{HEADER} // Pumps,1,120,80,95,412.5 // Towels,40,58,38,42,11.2 // Pumps,1,120,80,95,412.5",
    "quantity of zero": f"{HEADER} // {BODY} // Lamps,0,1,1,1,1",
    "two header rows": "Item,Cartons,Size (cm),,,Weight (kg), // ,,L,W,H,Net,Gross // Pumps,2,120,80,95,400,412.5 // Towels,40,58,38,42,10,11.2",
    "row of units": f"Item,Qty,Length,Width,Height,Weight // ,pcs,cm,cm,cm,kg // {BODY}",
    "units in a remark": f"All sizes in cm; weights in kg // Item,Qty,Length,Width,Height,Weight // {BODY}",
    "one header over three columns": "Item,Qty,L x W x H (cm),,,,,kg // Pumps,2,120,x,80,x,95,412.5 // Towels,40,58,x,38,x,42,11.2",
    "order of sizes in the header": "Item,Qty,HxWxD (cm),kg // Pumps,2,95x80x120,412.5 // Towels,40,42*38*58,11.2",
    "order of sizes in the cell": "Item,Qty,Size,Weight // Pumps,2 pcs,H95 W80 L120 cm,0.4125 t // Towels,40 ctns,380W x 580L x 420H mm,11200g",
    "unit columns": "DESCR,DEPTH,WIDTH,HEIGHT,DIM_UOM,GrossWgt,WGT_UOM,NO_OF_PKGS // Pumps,1.2,0.8,0.95,M,412.5,KG,2.000 // Towels,58,38,42,CM,11200,G,40.000",
    "product and carton sizes": "Item,Cartons,Product size (cm),Carton size (cm),kg // Pumps,2,1x2x3,120x80x95,412.5 // Towels,40,1x2x3,58x38x42,11.2",
    "line weights": "Item,Pieces,Size (cm),Total weight (kg) // Pumps,2,120x80x95,825 // Towels,40,58x38x42,448",
    "gross total beats net each": "Item,Qty,Size (cm),Net kg each,Total gross kg // Pumps,2,120x80x95,400,825 // Towels,40,58x38x42,10,448",
    "weight of a piece": "Item,Cartons,Pcs,Size (cm),Unit weight (kg),Total weight (kg) // Pumps,2,4,120x80x95,206.25,825 // Towels,40,800,58x38x42,0.56,448",
    "chargeable weight": "Item,Qty,Size (cm),Chargeable weight (kg),Weight (kg) // Pumps,2,120x80x95,500,412.5 // Towels,40,58x38x42,20,11.2",
    "carton ranges": "Ctn No.,Item,Qty,Size (cm),G.W. (kg) // 1-2,Pumps,4,120x80x95,412.5 // 3-42,Towels,800,58x38x42,11.2",
    "first and last carton": "Carton No.,,Item,Size (cm),G.W. (kg) // From,To,,, // 1,2,Pumps,120x80x95,412.5 // 3,42,Towels,58x38x42,11.2",
    "pieces and pieces per carton": "Item,Total pcs,Pcs/ctn,Size (cm),G.W./ctn (kg) // Pumps,2,1,120x80x95,412.5 // Towels,790,20,58x38x42,11.2",
    "order qty": "Item,Order qty,Size (cm),kg // Pumps,2,120x80x95,412.5 // Towels,40,58x38x42,11.2",
    "across the page": "Item,Pumps,Towels // Cartons,2,40 // Length (cm),120,58 // Width (cm),80,38 // Height (cm),95,42 // Weight (kg),412.5,11.2",
    "T for total": "Item,H/U count,Pieces,Size (cm),G.W. (kg),T.G.W. // Pumps,2,9,120x80x95,412.5,825 // Towels,40,900,58x38x42,11.2,448",
    "two languages": "Koli No Carton No,Product,Koli İçi Adet Pcs per Carton,Size (cm),Mass (kg) // 1-2,Pumps,1,120x80x95,412.5 // 3-42,Towels,30,58x38x42,11.2 // ,42 packages,,,1273",
    "German": "Pos.;Bezeichnung;Anzahl;Länge [mm];Breite [mm];Höhe [mm];Bruttogewicht [kg] // 1;Pumps;2;1.200;800;950;412,50 // 2;Towels;40;580;380;420;11,20",
    "French": "Désignation;Nb de colis;L (mm);l (mm);H (mm);Poids en kg // Pumps;2;1 200;800;950;412,5 // Towels;40;580;380;420;11,2",
    "Spanish": "Nombre\tBultos\tAlto (m)\tAncho (m)\tLargo (m)\tPeso bruto (kg) // Pumps\t2\t0,95\t0,8\t1,2\t412,5 // Towels\t40\t0,42\t0,38\t0,58\t11,2",
    "Russian": "Наименование;Кол-во мест;Габариты ДхШхВ, см;Вес брутто, кг // Pumps;2;120х80х95;412,5 // Towels;40;58х38х42;11,2",
    "Chinese": "品名,每箱数量,箱数,外箱尺寸(厘米),每箱毛重(公斤) // Pumps,1,2,120*80*95,412.5 // Towels,20,40,58*38*42,11.2",
    "net and tare": "Item,Qty,Size (cm),Net kg each,Tare kg each // Pumps,2,120x80x95,400,12.5 // Towels,40,58x38x42,10,1.2",
    "crated beside bare": "Item,Qty,Size (cm),Crated size (cm),Weight (kg),Crated weight (kg) // Pumps,2,1x2x3,120x80x95,400,412.5 // Towels,40,1x2x3,58x38x42,10,11.2",
    "packed beside ordered": "Item,Qty ordered,Qty packed,Size (cm),kg,Shipping // Pumps,3,2,120x80x95,412.5,80.50 // Towels,50,40,58x38x42,11.2,65",
    "numbers that count no packages": "Item,Qty,Packing group,Box type,Pallet spaces,Size (cm),kg // Pumps,2,3,4,2,120x80x95,412.5 // Towels,40,2,7,1,58x38x42,11.2",
    "load weight, and units after in": f"Item,Qty,L (in cm),W (in cm),H (in cm),Load weight per box (in kg) // {BODY}",
    "abbreviations and slips": f"Nazwa,Quantitiy,Dł. [cm],Szer. [cm],Wys. [cm],Wieght (kg) // {BODY}",
    "initials run together": "Item,Qty,Size HWD (cm),kg // Pumps,2,95x80x120,412.5 // Towels,40,42x38x58,11.2",
    "Portuguese initials, height first": "Produto,Volumes,A x L x C (cm),kg // Pumps,2,95x80x120,412.5 // Towels,40,42x38x58,11.2",
    "order of sizes in a remark": "Sizes are H x W x D in cm // Item,Qty,Size,kg // Pumps,2,95x80x120,412.5 // Towels,40,42x38x58,11.2",
    "carton weight beside the line's net": "Item,Ctns,Size (cm),Carton weight (kg),Net weight (kg) // Pumps,2,120x80x95,412.5,800 // Towels,40,58x38x42,11.2,400",
    "Markdown": "| Item | Qty | Size (cm) | kg | // |---|---|---|---| // | Pumps | 2 | 120x80x95 | 412.5 | // | Towels | 40 | 58x38x42 | 11.2 |",
}


@pytest.mark.parametrize("form", SAME_CARGO)
def test_every_form_gives_the_same_cargo(form):
    assert cargo(read_as_each(SAME_CARGO[form])) == [PUMPS, TOWELS]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    assert read(f"{HEADER}\r\nPièces détachées,2,120,80,95,412.5\r\n", encoding).items[0].name == "Pièces détachées"


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        ("Nazwa,Ilość,Długość (cm),Szerokość,Wysokość,Waga (kg)", "cp1250"),
        ("Název,Počet,Délka (cm),Šířka,Výška,Hmotnost (kg)", "cp1250"),
        ("Περιγραφή,Ποσότητα,Μήκος (cm),Πλάτος,Ύψος,Βάρος (kg)", "cp1253"),
        ("สินค้า,จำนวนกล่อง,ยาว (ซม.),กว้าง (ซม.),สูง (ซม.),น้ำหนักต่อกล่อง (กก.)", "utf-8"),
        ("품명,수량,길이(cm),너비(cm),높이(cm),중량(kg)", "cp949"),
        ("Наименование,Количество,Длина (см),Ширина,Высота,Вес (кг)", "cp1251"),
    ],
)
def test_national_code_pages(header, encoding):
    assert cargo(read_as_each(f"{header} // {BODY}", encoding)) == [PUMPS, TOWELS]


def test_another_encoding_is_named_and_can_be_given():
    hebrew = f"תיאור,כמות,אורך (cm),רוחב,גובה,משקל (kg) // {BODY}"
    with pytest.raises(InputError, match="encoding"):
        read(hebrew, "cp1255")
    assert cargo(read_as_each(hebrew, "cp1255", [("encoding", "cp1255")])) == [PUMPS, TOWELS]


@pytest.mark.parametrize(
    ("cell", "size"),
    [
        ('"48"" x 40"" x 5\'6"""', (1219.2, 1016, 1676.4)),
        ("47 1/2 x 10¼ x 10 in", (1206.5, 260.35, 254)),
        ("Ø60 x 90 cm", (600, 600, 900)),
        ("1.2m x 80cm x 950mm", (1200, 800, 950)),
        ("120/80/95 cm", (1200, 800, 950)),
    ],
)
def test_sizes_in_one_cell(cell, size):
    assert cargo(read(f"name,size // drum,{cell}"))[0][1:4] == size


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("", "empty"),
        (HEADER, "no rows"),
        ("name,qty,cbm // a,2,3", "length and width and height"),
        (f"{HEADER} // {BODY} // plus 2 pallets 120x80x95", "cargo in row 4"),
        (f"{HEADER} // {BODY} // Lamps,TBC,,,,", "C4"),
        ("name,size (cm) // a,2 @ 120x80x95", "B2.*three sizes"),
        ("name,ctns,pcs/ctn,product size (cm) // a,2,24,9x9x9", "one piece"),
        (f"{HEADER} // a,2,TBC,80,95,4", "C2.*TBC"),
        (f"{HEADER} // {BODY} // Lamps,3,,,,", "C4"),
        (f"{HEADER} // {BODY} // Total,42 // Lamps,3,TBC,TBC,TBC,", "C5"),
        (f"{HEADER} // a,,120,80,95,4 // b,1,9,9,9,1", "B2.*empty"),
        (f"{HEADER} // a,,120,80,95,4", "qty.*empty"),
        (f"{HEADER} // a,2.5,120,80,95,4", "B2.*whole"),
        (f"{HEADER} // a,2 dozen,120,80,95,4", "B2"),
        (f"{HEADER} // a,-2,120,80,95,4", "B2.*below zero"),
        (f"{HEADER} // a,2,0,80,95,4", "C2"),
        (f"{HEADER} // a,2,1e30,80,95,4", "Row 2.*60 m"),
        (f"{HEADER} // a,2,120,80,95,4 cm", "F2"),
        (f"{HEADER} // a,2,120,80,95,4 kg total", "F2"),
        (f"{HEADER} // a,2,120,80,95,10-12", "F2"),
        (f"{HEADER} // {BODY} // Bolts, 10,2,120,80,95,4", "more cells in row 4"),
        (f'{HEADER} // "Pumps,2,120,80,95,4 // {BODY}', "quotation mark"),
        (f"{HEADER},stackable // a,2,9,9,9,1,maybe", "G2.*yes or no"),
        ("name,size // a,120x80x95 cm // b,12x8x9", "B3.*no unit"),
        ("name,size (cm) // a,120x80x95 // b,12x8", "B3.*three sizes"),
        (f"Truck,Length,Width,Height // van,300,170,180 // {HEADER} // {BODY}", "second table"),
        (
            "Truck,Count,Length,Width,Height,Payload // van,2,300,170,180,900 // Item,Qty,Size // a,2,9x9x9",
            "second table",
        ),
        ("Item,Boxes,Size (cm) // a,some,9x9x9 // b,4,9x9x9 // c,a few,9x9x9", "B2.*not a number"),
    ],
)
def test_a_faulty_list_is_refused_by_its_cell(text, named):
    with pytest.raises(InputError, match=named):
        read(text)


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("Stackable", ["Y", "no"], {"stackable": [True, False]}),
        ("Stackable", ["x", ""], {"stackable": [True, False]}),
        ("Top loading allowed?", ["Yes", "No"], {"stackable": [True, False]}),
        ("NO_STACK", ["1", "0"], {"stackable": [False, True]}),
        ("Non-stackable", ["x", ""], {"stackable": [False, True]}),
        ("This side up", ["x", ""], {"rotation": ["upright", "upright"]}),
        ("Kippbar", ["ja", "nein"], {"rotation": ["any", "upright"]}),
        ("Do not tilt", ["yes", "no"], {"rotation": ["upright", "any"]}),
        ("Rotation", ["none", "all"], {"rotation": ["none", "any"]}),
        ("Vertical", ["width/height", ""], {"vertical": [("width", "height"), None]}),
        ("Remarks", ["THIS SIDE UP", "", "frobnicate"], {"rotation": ["upright", "upright", "upright"]}),
        ("Remarks", ["fragile", "not fragile"], {"tags": [("fragile",), ()], "rotation": ["upright", "upright"]}),
        ("Remarks", ["NON-STACKABLE / UPRIGHT", "stackable"], {"stackable": [False, True]}),
        ("Remarks", ["max 50 kg on top", ""], {"max_load": [50, None]}),
        ("Max load on top (t)", ["0.05", ""], {"max_load": [50, None]}),
        ("Drop", ["Stop 2", "1"], {"stop": [2, 1]}),
        ("Priority", ["1", "2", ""], {"priority": [1000, 999, 0]}),
        ("Priority", ["low", "High"], {"priority": [-1, 1]}),
        ("Tags", ["wet|smelly", ""], {"tags": [("wet", "smelly"), ()]}),
        ("SKU", ["000101", "7"], {"attributes": [{"sku": "000101"}, {"sku": "7"}]}),
        ("Value", ["12", ""], {"attributes": [{"value": 12}, {}]}),
    ],
)
def test_further_columns(header, cells, expected):
    items = read(
        " // ".join([f"{HEADER},{header}", *(f"item {n},1,9,9,9,1,{cell}" for n, cell in enumerate(cells))])
    ).items
    assert {field: [getattr(item, field) for item in items] for field in expected} == expected


@pytest.mark.parametrize(
    ("header", "cell"), [("Max stack", "3"), ("Notes", "stack max 3 high"), ("Notes", "Max. 3 layers")]
)
def test_a_layer_limit_becomes_a_rule(header, cell):
    assert read(f"{HEADER},{header} // a,9,9,9,9,1,{cell}").rules == (
        {"rule": "max_layers", "items": {"names": ["a"]}, "most": 3},
    )


def test_an_instruction_in_a_name_counts_and_a_total_station_is_cargo():
    items = read(f"{HEADER} // Press (do not stack),1,9,9,9,1 // Total station,1,9,9,9,1").items
    assert [(item.name, item.stackable) for item in items] == [("Press (do not stack)", False), ("Total station", True)]


def test_a_lone_instruction_far_down_a_long_list_counts():
    rows = [f"item {n},1,9,9,9,1,lot {n}," for n in range(600)] + ["press,1,9,9,9,1,do not stack,", "drum,1,9,9,9,1,,x"]
    items = read(" // ".join([f"{HEADER},Info,Fragile", *rows])).items
    assert (items[-2].stackable, items[-1].tags) == (False, ("fragile",))


def test_a_total_under_a_column_of_flags_does_not_make_it_a_layer_limit():
    items = read(f"{HEADER},Stackable // a,1,9,9,9,1,1 // b,1,9,9,9,1,1 // c,1,9,9,9,1,0 // Total,3,27,27,27,3,2").items
    assert [item.stackable for item in items] == [True, True, False]


def test_the_pieces_in_a_bundle_are_not_bundles():
    with pytest.raises(ListError) as caught:
        read("Species,Pcs in bundle,Size (cm) // Oak,40,300x90x60")
    assert "Each row is one package" in caught.value.choices


def test_a_fraction_with_a_hyphen_is_one_size():
    assert cargo(read("name,L in,W in,H in // a,10,15-3/4,10"))[0][1:4] == (254, 400.05, 254)


def test_shared_names_are_told_apart():
    rows = "a,1,9,9,9,1,Ash // a,1,9,9,9,1,Birch // b,1,9,9,9,1,Ash // b,1,8,9,9,1,Ash // a (Ash),1,9,9,9,1,Ash"
    names = [item.name for item in read(f"{HEADER},Customer // {rows}").items]
    assert names == ["a (Ash, 2)", "a (Birch)", "b (row 4)", "b (row 5)", "a (Ash)"]


def test_a_mixed_carton_is_one_package():
    text = "Ctn no,Item,Pcs,Ctns,Size (cm),kg,Notes // 1,Cups,6,1,9x9x9,3, // ,Saucers,6,,,,fragile // 2,Jugs,2,1,8x8x8,2, // Total,,14,2"
    assert [(i.name, i.quantity, i.tags) for i in read(text).items] == [
        ("Cups + Saucers", 1, ("fragile",)),
        ("Jugs", 1, ()),
    ]


def test_headings_become_an_attribute():
    items = read(f"{HEADER} // Ash Ltd // Pumps,2,120,80,95,412.5 // Birch Ltd // Towels,40,58,38,42,11.2").items
    assert [item.attributes for item in items] == [{"section": "Ash Ltd"}, {"section": "Birch Ltd"}]


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("", "name=1,quantity=B,length=#3,width=4,height=5,weight=6"),
        ("p,q,r,s,u,v // ", "name=p,quantity=q,length=r,width=s,height=u,weight=v"),
        ("name,qty,width,length,height,weight // ", {"#3": "length", "#4": "width"}),
    ],
)
def test_columns_can_be_named(header, columns):
    assert cargo(read(header + BODY, units="cm", columns=columns)) == [PUMPS, TOWELS]


def test_the_reading_of_each_column_is_data():
    reading = read(f"{HEADER},Customer // Pumps,2,120,80,95,412.5,Ash", columns={"#6": "attribute"})
    assert [(c.field, c.unit) for c in reading.columns][2::2] == [("length", "cm"), ("height", "cm"), (None, None)]
    assert reading.items[0].weight is None and reading.columns[6].samples == ("Ash",)
    assert "'length_cm' as length in cm" in reading.notes[0]


@pytest.mark.parametrize(("header", "cell"), [("name,qty,L,W,H,kg each", "C2"), ("name,qty,L (cm),W,H,weight", "F2")])
def test_numbers_without_a_unit_are_refused_against_a_preset(header, cell):
    source = (f"{header}\nPumps,2,120,80,95,412.5".encode(), "list.csv")
    with pytest.raises(ListError, match=f"{cell}.*--units") as caught:
        read_problem(source, ["20ft"])
    assert len(caught.value.columns) == 6
    assert cargo(read_problem(source, ["20ft"], units="cm").problem) == [PUMPS]


def test_the_example_is_a_part_load_for_a_20_ft_container(pytestconfig):
    problem = read_problem(pytestconfig.rootpath / "examples" / "shipment.csv", ["20ft"]).problem
    assert 0.65 < sum(item.volume * item.quantity for item in problem.items) / problem.containers[0].volume < 0.75


STANDS, LIES = [(200, 200, 900)], [(200, 900, 200), (900, 200, 200)]


@pytest.mark.parametrize(
    ("text", "orientations"),
    [
        ("name,Diameter (cm),Height (cm) // drum,20,90", STANDS),
        ("name,Diameter (cm),Length (cm) // pipe,20,90", LIES),
        ("name,Diameter (cm),Length (cm),Width (cm),Height (cm) // pipe,20,90,,", LIES),
        ("name,Diameter (cm),Length (cm),Height (cm) // drum,20,,90", STANDS),
        ("name,Diameter (cm),Length (cm),Notes // roll,20,90,keep upright", STANDS),
        ("name,Diameter (cm),Height (cm),Notes // roll,20,90,any way up", sorted(STANDS + LIES)),
        ("name,Size // drum,Ø20 x 90 cm", STANDS),
        ("name,Size // pipe,L900 x Ø200 mm", LIES),
        ("name,Size // pipe,Ø10 x 600 cm", [(100, 6000, 100), (6000, 100, 100)]),
    ],
)
def test_a_line_with_a_diameter_is_a_cylinder(text, orientations):
    (item,) = read(text).items
    assert item.is_cylinder and item.orientations() == orientations


def test_something_round_in_a_box_is_a_box():
    items = read("name,Diameter (cm),Length (cm),Width (cm),Height (cm) // fan,40,45,45,20 // tin,,9,9,20").items
    assert [(item.shape, item.length) for item in items] == [(None, 450), (None, 90)]


@pytest.mark.parametrize("cell", ["max", "Fill", "as many as fit"])
@pytest.mark.parametrize("header", ["Qty", "Cartons"])
def test_a_quantity_may_be_left_open(header, cell):
    items = read(f"Item,{header},Size (cm),kg each // a,2,60x40x35,9 // b,{cell},60x40x35,8 // Total,2").items
    assert [(item.quantity, item.weight) for item in items] == [(2, 9), (None, 8)]
    with pytest.raises(ListError, match="one package's weight"):
        read(f"Item,{header},Size (cm),Total kg // b,{cell},60x40x35,800")
