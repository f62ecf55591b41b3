"""No instruction about stacking or tipping is reversed or passed over, wherever it stands."""

import pytest

from stowly.formats.lists import ListError, read_list
from stowly.formats.problems import read_problem

HEADER = "Item,Qty,Size (cm),kg each"


def listed(column, *cells, above="", below="", names=("Lamp", "Pump", "Seal")):
    rows = [f'{name},1,60x40x35,12,"{cell}"' for name, cell in zip(names, cells, strict=False)]
    return "\n".join([above, f'{HEADER},"{column}"', *rows, below]).encode()


def read(*cells, columns=None, **parts):
    return read_list(listed(*cells, **parts), "list.csv", columns=columns)


def stackable(*cells, **parts):
    return [item.stackable for item in read(*cells, **parts).items]


@pytest.mark.parametrize(
    "header",
    [
        *["Empilhável (Sim/Não)", "Piętrowanie tak/nie", "Gerbable (1 = oui; 0 = non)", "Stackable or not"],
        *["Sovrapp.", "Rakatolható", "Load bearing", "是否可堆叠"],
    ],
)
def test_a_header_that_asks_whether_it_stacks(header):
    assert stackable(header, "Y", "N") == [True, False]


def test_a_temperature_is_no_limit_on_stacking():
    assert stackable("Observations", "+4 °C, gerbable", "+4 °C, ne pas gerber") == [True, False]


@pytest.mark.parametrize("header", ["Stacking prohibited", "Stapelverbot", "段積み禁止", "Cannot be stacked"])
def test_a_header_that_forbids_stacking(header):
    assert stackable(header, "Y", "N") == [False, True]


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        *[(header, "Y") for header in ["Top load", "Can go on top of others", "Stack restriction", "Crushable"]],
        *[
            (header, "Y")
            for header in ["Tilt sensor", "Must lie flat", "Doppelbar", "Stackble", "Stackable / Non-stackable"]
        ],
        ("Max stack height (cm)", "180"),
    ],
)
def test_a_column_that_may_be_about_handling_is_no_mere_attribute(header, cell):
    with pytest.raises(ListError, match="not clear") as caught:
        read(header, cell)
    assert read(header, cell, columns=caught.value.choices["Go on without it"]).items[0].stackable


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("Top priority", "N"),
        ("Returnable", "N"),
        ("Tip", "Koli"),
        ("Category", "Stacking chairs"),
        ("Capacity (l)", "20"),
    ],
)
def test_a_column_that_only_looks_like_handling_is_an_attribute(header, cell):
    (item,) = read(header, cell).items
    assert (item.stackable, item.max_load, list(item.attributes)) == (True, None, [header.lower()])


def test_an_unclear_column_is_asked_about_though_its_cells_repeat_those_of_another():
    with pytest.raises(ListError, match="Stack on top"):
        read_list(f"{HEADER},Can tip,Stack on top?\na,1,9x9x9,1,N,N".encode(), "list.csv")


def test_each_unknown_answer_is_asked_about():
    with pytest.raises(ListError, match="aye") as caught:
        read("Stackable", "aye", "yea", "nay", columns="yes=yea")
    assert stackable(
        "Stackable", "aye", "yea", "nay", columns={**caught.value.choices["It means yes"], "no": "nay"}
    ) == [True, True, False]


def test_an_x_beside_a_tick_is_a_cross_and_beside_a_yes_is_refused():
    assert stackable("Stackable", "✓", "x") == [True, False]
    with pytest.raises(ListError, match="yes or no"):
        read("Stackable", "yes", "x")


@pytest.mark.parametrize(
    "remark",
    [
        *["Stackable: N", "Stackable - no", "inte stapelbar", "do not tilt or stack"],
        *["please don't put anything on top of these", "no weight on it", "上面不能压货", "Jangan ditumpuk", "DNS"],
        *["Top freight only", "Do not overstow", "Single tier only", "must not be overstowed"],
    ],
)
def test_a_denial_and_a_word_for_stacking_keep_the_top_free(remark):
    assert stackable("Notes", remark, "") == [False, True]


@pytest.mark.parametrize(
    "remark",
    [
        "no stacking restrictions",
        "Gabelstapler nötig",
        "5 layers corrugated",
        "stack ok",
        "Order no. 12",
        "do not freeze",
    ],
)
def test_a_remark_that_forbids_nothing(remark):
    reading = read("Notes", remark)
    assert reading.items[0].stackable and not reading.rules


@pytest.mark.parametrize(
    "remark",
    [
        "stackable, but only light goods",
        "no heavy items on top",
        "load on top",
        "do not bend, stack or drop",
        "No encimar",
        "Fragile. Nicht hochheben",
    ],
)
def test_a_condition_on_stacking_is_refused(remark):
    with pytest.raises(ListError, match="about stacking") as caught:
        read("Notes", remark, "")
    assert stackable("Notes", remark, "", columns=caught.value.choices["Put nothing on such lines"]) == [False, True]


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("Notes", "stackable (2 high)"),
        ("Notes", "2-fach stapelbar"),
        ("Notes", "最多堆2层"),
        ("Stackable", "Yes - max 2 high"),
    ],
)
def test_layer_limits(header, cell):
    assert [rule["most"] for rule in read(header, cell).rules] == [2]


def test_limits_count_in_a_name_and_in_a_second_remark():
    text = (
        f"{HEADER},Notes,Comments\nPump (max 2 high),1,9x9x9,1,fragile,\nSeal,1,9x9x9,1,fragile,can take 1.5 t on top"
    )
    reading = read_list(text.encode(), "list.csv")
    assert (reading.rules[0]["items"]["names"], reading.items[1].max_load) == (["Pump (max 2 high)"], 1500)


def test_a_name_is_no_remark():
    assert all(stackable("Notes", "", "", "", names=["Non-slip stacking mat", "Table top only", "Stapler"]))


def test_floor_only_becomes_a_hard_rule():
    from stowly.rules import read_rules

    (rule,) = read_rules(read_problem((listed("Notes", "", "bottom only"), "list.csv"), ["20ft"]).problem.rules)
    assert (rule.rule, rule.hard, list(rule.items.names)) == ("on_floor", True, ["Pump"])


@pytest.mark.parametrize(
    ("remark", "rotation"),
    [
        ("", "upright"),
        ("may be laid on its side", "any"),
        ("keep dry", "upright"),
        ("must not be tipped", "upright"),
        ("any way up", "any"),
    ],
)
def test_only_a_line_s_own_remark_lets_it_tip(remark, rotation):
    assert read("Notes", "this side up", remark).items[1].rotation == rotation


def test_remarks_that_change_nothing_are_named():
    assert "'away from food'" in read("Notes", "away from food").notes[-1]


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({"above": "Stackable:,No", "columns": "remarks=all"}, [False, False]),
        ({"below": "Note: all packages are non-stackable", "columns": "remarks=all"}, [False, False]),
        ({"below": "* do not stack", "names": ["Lamp", "Pump *"]}, [True, False]),
        ({"above": "Stack & Store Ltd", "below": "All cargo is stackable"}, [True, True]),
    ],
)
def test_an_instruction_outside_the_lines(parts, expected):
    assert stackable("Notes", "", "", **parts) == expected


@pytest.mark.parametrize(
    "text", ["Stackable:,No", "Only the lamps can be stacked", "All glass is non-stackable", "* do not stack"]
)
def test_an_instruction_for_some_lines_is_refused(text):
    with pytest.raises(ListError, match=r"which lines|about stacking"):
        read("Notes", "", "", below=text)


def test_an_instruction_can_head_the_lines_under_it():
    text = f"{HEADER}\nLamp,1,9x9x9,1\nNon-stackable\nPump,1,9x9x9,1".encode()
    assert [item.stackable for item in read_list(text, "list.csv", columns="remarks=below").items] == [True, False]


def test_an_instruction_can_be_given_to_a_line_that_it_mentions():
    text = f"{HEADER}\nLamp,1,9x9x9,1\nPump,1,9x9x9,1\nThe pump must not be stacked".encode()
    with pytest.raises(ListError, match="which lines") as caught:
        read_list(text, "list.csv")
    answer = next(answer for answer in caught.value.question.answers if "Pump" in answer.label)
    assert [item.stackable for item in read_list(text, "list.csv", columns=answer.columns).items] == [True, False]


def test_an_instruction_on_no_line_can_be_applied_to_all():
    assert stackable("Notes", "", "", below="Do not stack", columns="remarks=no_stack") == [False, False]


@pytest.mark.parametrize(
    ("header", "cells"), [("Loaded by", ("Forklift", "hand", "")), ("Forklift", ("yes", "no", ""))]
)
def test_a_column_says_what_goes_by_forklift(header, cells):
    rows = [f"box {number},60,40,30,{cell}" for number, cell in enumerate(cells)]
    text = "\n".join([f"Name,Length (cm),Width (cm),Height (cm),{header}", *rows])
    assert [item.loaded_by for item in read_list(text.encode(), "list.csv").items] == ["forklift", "hand", None]


@pytest.mark.parametrize(
    ("header", "cells", "field"),
    [
        ("Loose", ("yes", "no"), "loose"),
        ("Palletised?", ("N", "Y"), "loose"),
        ("Packing", ("Loose", "Carton"), "loose"),
        ("Notes", ("Fragile, do not palletise", "contains loose parts"), "loose"),
        ("Ships alone", ("x", ""), "alone"),
        ("Notes", ("ship separately", "leave the seals alone"), "alone"),
    ],
)
def test_a_line_may_go_loose_or_alone(header, cells, field):
    assert [getattr(item, field) for item in read(header, *cells).items] == [True, None]
