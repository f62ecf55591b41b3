"""How many packages a line has and what each weighs, checked against everything else that the list says."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from decimal import ROUND_DOWN, Decimal
from itertools import accumulate

from stowly.cargo.problem import Size
from stowly.formats.lists.columns import PACKAGE_RANGE, says_each
from stowly.formats.lists.figures import figure
from stowly.formats.lists.grid import Row
from stowly.formats.lists.rows import Body
from stowly.formats.lists.sizes import size_of
from stowly.formats.lists.table import FACTORS, ListError, Table, ask
from stowly.formats.lists.words import fold, heading

Count = Callable[[Row], int]

_IGNORE_TOTALS = {"if the lines are right": {"totals": "ignore"}}
_MILLIGRAM = Decimal("1e-6")
_STEEL, _DENSEST = Decimal("8e-6"), Decimal("23e-6")  # kg per cubic mm
_CUBIC_FOOT, _CUBIC_METRE = FACTORS["ft"] ** 3, FACTORS["m"] ** 3
_ROWS_WEIGHED_UP = 500


@dataclass(frozen=True)
class Amounts:
    size: Size
    count: int
    weight: Decimal | None

    @property
    def volume(self) -> Decimal:
        return self.size[0] * self.size[1] * self.size[2]


def choose_count(table: Table, rows: list[Row]) -> Count:
    """Packing lists count both packages and the pieces in them, and "Qty" may be either."""
    fields = table.fields
    if "quantity" in table.forced or table.meaning("quantity").has("package"):
        _refuse_other_package(table)
        return _reader(table, "quantity") if "quantity" in fields else lambda row: 1
    rows = rows[:_ROWS_WEIGHED_UP]
    readings: list[tuple[str, Count]] = []
    if "package_numbers" in fields:
        readings.append(("package_numbers", lambda row: _numbered(table, row)))
        if "package_numbers" in table.forced or any(PACKAGE_RANGE.search(_numbers(table, r)) for r in rows):
            return readings[0][1]
    pieces = "pieces" if "pieces" in fields else "quantity"
    if "pieces_per_package" in fields and pieces in fields:
        readings.append(("pieces", lambda row: _filled(table, row, pieces)))
        if "pieces" in table.forced:
            return readings[-1][1]
    elif "pieces" in fields:
        readings.append(("pieces as packages", _reader(table, "pieces")))
    if "quantity" in fields:
        readings.append(("quantity", _reader(table, "quantity")))
    if len(readings) == 1 and readings[0][0] == "pieces as packages":
        _refuse_pieces_in_cartons(table, rows, readings[0][1])
    if len(readings) < 2:
        return readings[0][1] if readings else lambda row: 1

    outcomes = {name: tuple(_tried(read, row) for row in rows) for name, read in readings}
    possible = [(name, read) for name, read in readings if any(outcomes[name])] or readings[:1]
    if len({outcomes[name] for name, _ in possible}) > 1:
        possible = [(name, read) for name, read in possible if _is_borne_out(table, rows, outcomes[name])] or possible
    if len({outcomes[name] for name, _ in possible}) == 1:
        return possible[0][1]
    choices = {}
    for name, _ in possible:
        key, column = {"pieces": ("pieces", pieces), "pieces as packages": ("quantity", "pieces")}.get(
            name, (name, name)
        )
        choices[f"{sum(filter(None, outcomes[name])):,} packages"] = {key: table.reference(fields[column])}
    raise ask("It is not clear which column counts packages and which the pieces inside them.", choices)


def _refuse_other_package(table: Table) -> None:
    counted, sized = table.meaning("quantity"), table.meaning("sizes" if "sizes" in table.fields else "length")
    if "quantity" not in table.forced and sized.has("package") and counted.has("pallet") != sized.has("pallet"):
        index = table.fields["quantity"]
        raise ask(
            f"{table.label(index)} counts another kind of package than the sizes describe.",
            {"if they are the same": {"quantity": table.reference(index)}},
        )


def _refuse_pieces_in_cartons(table: Table, rows: list[Row], count_of: Count) -> None:
    """In freight a piece is a package, but beside the sizes of a master carton it is what is inside."""
    sized = table.meaning("sizes" if "sizes" in table.fields else "length")
    counts = tuple(_tried(count_of, row) for row in rows)
    if sized.has("carton", "pallet") and set(counts) != {1} and not _is_borne_out(table, rows, counts):
        index = table.fields["pieces"]
        raise ask(
            f"{table.label(index)} counts pieces, but the sizes are of cartons, and nothing says how many there are.",
            {"if each piece is one carton": {"quantity": table.reference(index)}},
        )


def _reader(table: Table, field: str) -> Count:
    def read(row: Row) -> int:
        if (count := table.whole(row, field)) is None:
            raise ListError(f"{table.holds(row, field)}. Give the quantity, or 0 to leave the line out.")
        if table.fields[field] in row.merged:
            raise ListError(f"{table.where(row, field)} is merged over lines of different sizes. Give each its own.")
        return count

    return read


def _numbers(table: Table, row: Row) -> str:
    return "-".join(filter(None, (table.text(row, "package_numbers"), table.text(row, "last_package"))))


def _numbered(table: Table, row: Row) -> int:
    count = 0
    for part in re.split(r" ?[,;&+] ?", _numbers(table, row)):
        first, last = map(int, span.groups()) if (span := PACKAGE_RANGE.fullmatch(part)) else (1, 1)
        if not part or last < first or re.match(r"\d{4}-\d\d-\d\d", part):
            raise ListError(f"{table.holds(row, 'package_numbers')}, where a number or a range such as 3-32 is needed.")
        count += last - first + 1
    return count


def _filled(table: Table, row: Row, pieces: str) -> int:
    """A last package that is only part full takes as much room as the others."""
    if not (each := table.whole(row, "pieces_per_package")):
        raise ListError(f"{table.holds(row, 'pieces_per_package')}, so the packages cannot be counted.")
    return -(-_reader(table, pieces)(row) // each)


def _tried(read: Count, row: Row) -> int | None:
    try:
        return read(row)
    except ListError:
        return None


def _is_borne_out(table: Table, rows: list[Row], counts: tuple[int | None, ...]) -> bool:
    """Whether the lines' own total weights or volumes come out with these counts."""
    verdicts = []
    for row, count in zip(rows, counts, strict=True):
        with suppress(ListError):
            each, total = table.measure(row, "weight"), table.measure(row, "total_weight")
            volume, one = _stated_volume(table, row), Amounts(size_of(table, row), 1, None).volume
            if (
                count
                and volume
                and table.units_seen["length"]
                and (table.meaning("volume").has("total") or volume > 3 * one / 2)
            ):
                verdicts.append(abs(volume / (one * count) - 1) < Decimal("0.15"))
            elif count and each and total:
                verdicts.append(abs(total / (each * count) - 1) < Decimal("0.03"))
    return bool(verdicts) and all(verdicts)


def _stated_volume(table: Table, row: Row) -> Decimal | None:
    found = figure(table.text(row, "volume"))
    if found is None or not (value := table.value(row, "volume", found)):
        return None
    return value * (_CUBIC_FOOT if "ft" in fold(table.headers[table.fields["volume"]]) else _CUBIC_METRE)


def _slack(table: Table, row: Row, field: str, value: Decimal) -> Decimal:
    """How far rounding to the digits shown can have moved `value`, which is the cell in other units."""
    found = table.figure(row, field)
    written = table.value(row, field, found) if found else None
    return value / written * Decimal(1).scaleb(int(written.as_tuple().exponent)) / 2 if written else Decimal(0)


def read_amounts(table: Table, row: Row, count_of: Count, inside: list[Row]) -> Amounts:
    size, count = size_of(table, row), count_of(row)
    each, total = (_weight(table, row, field, inside) for field in ("weight", "total_weight"))
    checked = table.options.settings.get("totals") != "ignore"
    if each and total and count and abs(each * count - total) > _weight_slack(table, row, each, total, count):
        pieces = table.whole(row, "pieces") or table.whole(row, "pieces_per_package")
        if pieces and not table.meaning("weight").has("package"):
            each = None  # The weight of one piece, not of one package.
        elif checked:
            raise ask(
                f"{table.holds(row, 'total_weight')}, which is not {count} times the "
                f"{table.text(row, 'weight')} under {table.label(table.fields['weight'])}. Correct the line.",
                {
                    "to go by the weight of each": {"weight": table.reference(table.fields["weight"])},
                    "to go by the total": {"total_weight": table.reference(table.fields["total_weight"])},
                },
            )
    weight = each if each is not None or total is None or not count else total / count
    if weight is not None and weight < 10**15 and int(weight.as_tuple().exponent) < -6:
        weight = weight.quantize(_MILLIGRAM, ROUND_DOWN).normalize()
    amounts = Amounts(size, count, weight)
    if checked and count:
        _check_line(table, row, amounts)
    return amounts


def _weight(table: Table, row: Row, field: str, inside: list[Row]) -> Decimal | None:
    weight = table.measure(row, field)
    if (
        weight
        and table.fields[field] in row.merged
        and (field == "total_weight" or not says_each(table.meaning(field)))
    ):
        raise ListError(f"{table.where(row, field)} is merged over several lines. Give each line its own weight.")
    for other in inside:
        more = None if table.fields.get(field) in other.merged else table.measure(other, field)
        if more and more != weight and field == "total_weight":
            weight = (weight or 0) + more
        elif more and (more != weight or not table.text(other, "package_numbers")):
            raise ListError(
                f"{table.holds(other, field)}, but that row is inside the packages of row {row.number}. "
                "Give their whole weight once, or give the row its own sizes and quantity."
            )
    return weight


def _weight_slack(table: Table, row: Row, each: Decimal, total: Decimal, count: int) -> Decimal:
    return (
        total / 50
        + count * min(_slack(table, row, "weight", each), each / 10)
        + _slack(table, row, "total_weight", total)
    )


def _check_line(table: Table, row: Row, amounts: Amounts) -> None:
    if (
        "package_numbers" in table.fields
        and PACKAGE_RANGE.fullmatch(_numbers(table, row))
        and _tried(lambda r: _numbered(table, r), row) not in (None, amounts.count)
    ):
        raise ask(f"{table.holds(row, 'package_numbers')}, but the line has {amounts.count} packages.", _IGNORE_TOTALS)
    volume = (
        _stated_volume(table, row)
        if table.units_seen["length"] and table.fields.get("volume") not in row.merged
        else None
    )
    if volume:
        slack = 2 * _slack(table, row, "volume", volume)
        if all(
            not ours * 2 / 3 - slack <= volume <= ours * 3 / 2 + slack
            for ours in (amounts.volume, amounts.volume * amounts.count)
        ):
            raise ask(
                f"{table.holds(row, 'volume')}, but the line's sizes and quantity give "
                f"{amounts.volume * amounts.count / _CUBIC_METRE:.4g} m3. Check them and their unit.",
                _IGNORE_TOTALS,
            )


def check_list(table: Table, body: Body, lines: dict[Row, Amounts]) -> bool:
    """Refuse what only the whole list shows to be misread. True if a totals row confirmed the quantities."""
    _check_weight_basis(table, body, lines)
    if table.options.settings.get("totals") == "ignore" or len(lines) < len(body.cargo):
        return False
    confirmed = False
    for field in table.fields.keys() & {"quantity", "pieces", "weight", "total_weight"}:
        sums = [_running(table, body, field), *([_weighed(body, lines)] if field == "weight" else [])]
        for row, above in body.totals:
            stated = _stated(table, row, field)
            if stated and not any(_adds_up(table, body, row, above, field, stated, running) for running in sums):
                start = max(place for place in _boundaries(body) if place < above or not place)
                ours = (sums[-1][above] - sums[-1][start if above < len(lines) else 0]) or sums[-1][-1]
                unit = " kg" if "weight" in field and table.units_seen["weight"] else ""
                raise ask(
                    f"{table.holds(row, field)} as a total, but the lines add up to {ours.normalize():,f}{unit}. "
                    "A line may be missing or mistyped.",
                    _IGNORE_TOTALS,
                )
            confirmed |= bool(stated)
    return _check_package_statements(table, body, lines) or confirmed


def _check_package_statements(table: Table, body: Body, lines: dict[Row, Amounts]) -> bool:
    """Such as "Total cartons: 83", in whichever cells it stands."""
    running = list(accumulate((Decimal(lines[row].count) for row in body.cargo), initial=Decimal(0)))
    confirmed = False
    for row, above in body.totals:
        numbers = re.findall(r"\d[\d.,]*\d|\d", text := " ".join(row.cells))
        meaning = heading(re.sub(r"\d", "", text))
        if (
            len(numbers) == 1
            and numbers[0].isdecimal()
            and meaning.has("package")
            and meaning.only("total", "count", "number", "package", "carton")
        ):
            if not _adds_up(table, body, row, above, "quantity", Decimal(numbers[0]), running):
                raise ask(
                    f"The lines add up to {running[above] or running[-1]} packages, unlike {row}.", _IGNORE_TOTALS
                )
            confirmed = True
    return confirmed


def _stated(table: Table, row: Row, field: str) -> Decimal | None:
    """A totals row is free-form, so a cell that cannot be read there is passed over."""
    try:
        if "weight" not in field:
            return Decimal(table.whole(row, field) or 0)
        return table.measure(row, field)
    except ListError:
        return None


def _running(table: Table, body: Body, field: str) -> list[Decimal]:
    def own(row: Row) -> Decimal:
        return (table.fields[field] not in row.merged and _stated(table, row, field)) or Decimal(0)

    amounts = (sum(map(own, [row, *body.contents.get(row, [])]), Decimal(0)) for row in body.cargo if body.totals)
    return list(accumulate(amounts, initial=Decimal(0)))


def _weighed(body: Body, lines: dict[Row, Amounts]) -> list[Decimal]:
    return list(accumulate(((lines[row].weight or 0) * lines[row].count for row in body.cargo), initial=Decimal(0)))


def _boundaries(body: Body) -> set[int]:
    return {*body.breaks, *(above for _, above in body.totals), len(body.cargo)}


def _adds_up(
    table: Table, body: Body, row: Row, above: int, field: str, stated: Decimal, running: list[Decimal]
) -> bool:
    """A total may be of the rows back to any heading or earlier total or, if it stands first, of those after it."""
    slack = stated / 100 + _slack(table, row, field, stated) if "weight" in field else 0
    return any(abs(abs(running[above] - running[place]) - stated) <= slack for place in _boundaries(body))


def _check_weight_basis(table: Table, body: Body, lines: dict[Row, Amounts]) -> None:
    """A bare "Weight" is of one package, unless something in the list suggests that it is not."""
    meaning = table.meaning("weight")
    several = [line for line in lines.values() if line.count > 1 and line.weight]
    if "weight" not in table.fields or "weight" in table.forced or "total_weight" in table.fields:
        return
    column = table.reference(table.fields["weight"])
    choices = {"it is of one package": {"weight": column}, "it is of the whole line": {"total_weight": column}}
    label = table.label(table.fields["weight"])
    holds_pieces = "pieces_per_package" in table.fields or {"pieces", "quantity"} <= table.fields.keys()
    if holds_pieces and meaning.has("piece", "product") and not meaning.has("package"):
        raise ask(f"{label} seems to be the weight of one piece, but a package's gross weight is needed.", choices)
    if not several or says_each(meaning):
        return
    if all(table.units_seen.values()):
        densities = [(line.weight / line.volume, line.count) for line in several if line.weight]
        if any(density > _DENSEST for density, _ in densities) and all(d / count < _STEEL for d, count in densities):
            raise ask(f"As the weight of one package, {label} makes some denser than any metal.", choices)
    if len(lines) == len(body.cargo) and table.options.settings.get("totals") != "ignore":
        plain, weighed = _running(table, body, "weight"), _weighed(body, lines)
        for row, above in body.totals:
            if stated := _stated(table, row, "weight"):
                fits = [_adds_up(table, body, row, above, "weight", stated, sums) for sums in (plain, weighed)]
                if fits == [True, False]:
                    raise ask(
                        f"{table.holds(row, 'weight')}, the plain sum of its column, so {label} may be the weight "
                        "of each whole line rather than of one package.",
                        choices,
                    )
