"""Text in pictures."""

from functools import cache

from PIL import ImageDraw, ImageFont

INK, MUTED, WARNING = "#1d2733", "#5d6b7a", "#9a5b00"

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


def write(draw: ImageDraw.ImageDraw, at: tuple[int, int], text: str, room: int, size: int, colour: str) -> None:
    """One line of text, cut short where it would pass `room` pixels."""
    face, line = font(size), " ".join(text.split())
    if (needed := face.getlength(line)) > room:
        line = line[: int(len(line) * room / needed) - 2] + "…"
    draw.text(at, line, colour, face)


@cache
def font(size: int) -> Font:
    # Pillow's own font has few accents, so a system font comes first: Linux's, Windows's, then macOS's.
    for name in ("DejaVuSans.ttf", "arial.ttf", "Arial.ttf"):
        try:
            return ImageFont.truetype(name, size)
        except OSError:
            continue
    return ImageFont.load_default(size)
