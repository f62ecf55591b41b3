import pytest

from stowly.language.amounts import read_amount


@pytest.mark.parametrize(
    ("text", "value", "kind"),
    [
        ("1,5 m", 1500, "length"),
        ("1,500mm", 1500, "length"),
        ("a metre and a half", 1500, "length"),
        ("two and a half metres", 2500, "length"),
        ("three quarters of a metre", 750, "length"),
        ("1m80", 1800, "length"),
        ("six foot two", 1879.6, "length"),
        ("5' 6\"", 1676.4, "length"),
        ("1 1/2 in", 38.1, "length"),
        ("a hundred and twenty five kilos", 125, "weight"),
        ("1 200 kg", 1200, "weight"),
        ("half a tonne", 500, "weight"),
        ("two thirds", 2 / 3, "share"),
        ("80 per cent", 0.8, "share"),
        ("a couple", 2, "number"),
        ("5 litres", 5, "other"),
    ],
)
def test_reads(text, value, kind):
    amount = read_amount(text)
    assert (float(amount.value), amount.kind) == (pytest.approx(value), kind)


@pytest.mark.parametrize("text", ["pumps", "2 or 3 m", "1/0 m", "2 m 5 kg", "9" * 40, "5 kg 3"])
def test_what_is_not_one_amount_is_none(text):
    assert read_amount(text) is None
