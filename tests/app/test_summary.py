import io

from rich.console import Console
from sample_plans import AWKWARD, van_plan

from stowly.app.summary import print_summary


def printed(plan):
    console = Console(file=io.StringIO(), width=200)
    print_summary(plan, console)
    return " ".join(console.file.getvalue().split())


def test_the_summary_gives_the_figures_what_was_left_out_and_numbered_rules():
    text = printed(van_plan())
    for expected in (
        "20 of 21 boxes loaded in 2 × van Method: search.",
        "Fill 34.5% Weight 959 kg of 1,100 kg",
        "Centre of gravity 63.4 cm from the front wall, 77.9 cm from the left, 57 cm up Loading metres 1.80",
        "1 × piano longer than every container",
        "1. Nothing rests on glassware (must): met You said “please, nothing on the glass” Set aside “please”",
        "2. Towels stay low (if possible): 99% met Matched towels Gave way at towels (box 6 of container 1)",
    ):
        assert expected in text


def test_names_are_neither_markup_nor_terminal_codes():
    text = printed(van_plan(AWKWARD))
    assert "[bold]" in text
    assert "\x1b" not in text


def test_many_containers_become_a_short_table():
    plan = van_plan()
    text = printed(plan.model_copy(update={"containers": plan.containers * 15}))
    assert "20 van 2 2.0%" in text
    assert "and 10 more" in text
