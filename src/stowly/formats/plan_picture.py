"""A plan as a PNG: each container and each different pallet, with its figures and a legend. Needs no display."""

import io
from collections.abc import Iterator

from PIL import Image, ImageDraw

from stowly.cargo import Plan
from stowly.cargo.layers import layers_of
from stowly.cargo.securing import securing_work
from stowly.formats import wording
from stowly.formats.colours import item_colour
from stowly.formats.drawing import drawing, layer_drawing
from stowly.formats.lettering import INK, MUTED, WARNING, write
from stowly.formats.levels import DECK_COLOUR, Levels, Shown

_WIDTH, _MARGIN, _LINE = 1400, 40, 28
_ROOM = _WIDTH - 2 * _MARGIN
_CONTAINERS_SHOWN, _PALLETS_SHOWN, _LAYERS_SHOWN = 12, 24, 4
_LEGEND_ENTRIES, _LEGEND_COLUMNS = 30, 3
_CAPTION_FACTS = ("Pallets", "Boxes", "Fill", "Weight", "Billed weight", "Loading metres")

Cell = tuple[str, str, Image.Image]
"""A title, a caption and a picture."""


def plan_png(plan: Plan) -> bytes:
    levels = Levels(plan)
    containers, pallets = levels.containers[:_CONTAINERS_SHOWN], levels.pallets[:_PALLETS_SHOWN]
    columns = 1 if len(containers) <= 1 else 2 if len(containers) <= 4 else 3
    bands = [_heading(plan, len(levels.all) - len(containers) - len(pallets))]
    bands += _rows([_container_cell(shown, levels, _ROOM // columns - 16) for shown in containers], columns)
    columns = 3 if len(pallets) <= 3 else 6
    bands += _rows([_pallet_cell(shown, _ROOM // columns - 16) for shown in pallets], columns)
    if len(alone := levels.pallets or levels.containers) == 1 and "Layers" in alone[0].facts:
        bands += _rows(_layer_cells(alone[0], _ROOM // _LAYERS_SHOWN - 16), _LAYERS_SHOWN)
    bands.append(_legend(plan))
    page, top = Image.new("RGB", (_WIDTH, sum(band.height for band in bands) + 2 * _MARGIN), "white"), _MARGIN
    for band in bands:
        page.paste(band, (_MARGIN, top))
        top += band.height
    content = io.BytesIO()
    page.save(content, "PNG", compress_level=3)
    return content.getvalue()


def _heading(plan: Plan, hidden: int) -> Image.Image:
    left_out = wording.listed([f"{left.quantity:,} × {left.item}" for left in plan.unplaced])
    remarks = (
        f"{wording.counted(hidden, 'more load')} not shown." * (hidden > 0),
        "Orange outlines mark what must be secured." * any(container.securing for container in plan.containers),
        left_out and f"Left out: {left_out}",
    )
    draw = ImageDraw.Draw(band := Image.new("RGB", (_ROOM, 3 * _LINE), "white"))
    write(draw, (0, 0), wording.headline(plan), _ROOM, 30, INK)
    write(draw, (0, 44), " ".join(filter(None, remarks)), _ROOM, 18, WARNING)
    return band


def _rows(cells: list[Cell], columns: int) -> Iterator[Image.Image]:
    width = _ROOM // columns
    for first in range(0, len(cells), columns):
        draw = ImageDraw.Draw(band := Image.new("RGB", (_ROOM, cells[first][2].height + 3 * _LINE), "white"))
        for column, (title, caption, picture) in enumerate(cells[first : first + columns]):
            write(draw, (column * width, 0), title, width - 16, 19 if columns < 6 else 16, INK)
            write(draw, (column * width, _LINE), caption, width - 16, 17 if columns < 3 else 14, MUTED)
            band.paste(picture, (column * width, 2 * _LINE))
        yield band


def _container_cell(shown: Shown, levels: Levels, width: int) -> Cell:
    facts, load = shown.facts, levels.opened(shown.load)
    caption = " · ".join(f"{label} {facts[label]}" for label in _CAPTION_FACTS if label in facts)
    colours = [DECK_COLOUR if levels.is_pallet(kind) else item_colour(kind) for kind in load.kinds.tolist()]
    picture = drawing(load, colours, securing_work(shown.load), width, (width + 16) * 3 // 5)
    return f"{shown.title}, {facts.get('Inside') or facts['Room']}", caption, picture


def _colours(shown: Shown) -> list[str]:
    return list(map(item_colour, shown.load.kinds.tolist()))


def _pallet_cell(shown: Shown, width: int) -> Cell:
    caption = shown.facts.get("Layers") or wording.counted(len(shown.load), "box", "boxes")
    caption += ", do not stack" * (shown.loaded.max_load == 0)
    return f"{shown.copies:,} × {shown.loaded.label}", caption, drawing(shown.load, _colours(shown), (), width, width)


def _layer_cells(shown: Shown, width: int) -> list[Cell]:
    load = shown.load
    height = min(width, int(width * load.extent[1] / load.extent[0]) + 4)
    return [
        (
            wording.layer_title(layer),
            f"{len(layer.boxes):,} from above",
            layer_drawing(load, layer.boxes, _colours(shown), width, height),
        )
        for layer in layers_of(load)[:_LAYERS_SHOWN]
    ]


def _legend(plan: Plan) -> Image.Image:
    placed, width = plan.placed, _ROOM // _LEGEND_COLUMNS
    items = [(kind, item.name) for kind, item in enumerate(plan.problem.items) if placed[item.name]]
    entries = [(item_colour(kind), f"{placed[name]:,} × {name}") for kind, name in items[:_LEGEND_ENTRIES]]
    if more := len(items) - len(entries):
        entries.append(("white", f"and {wording.counted(more, 'more item')}"))
    draw = ImageDraw.Draw(band := Image.new("RGB", (_ROOM, -(-len(entries) // _LEGEND_COLUMNS) * _LINE), "white"))
    for index, (colour, text) in enumerate(entries):
        x, y = index % _LEGEND_COLUMNS * width, index // _LEGEND_COLUMNS * _LINE
        draw.rounded_rectangle((x, y + 2, x + 17, y + 19), 4, colour)
        write(draw, (x + 26, y), text, width - 40, 17, INK)
    return band
