"""One colour for each item, the same in every output."""

import colorsys

# Far apart in hue and lightness, and light enough to take dark edges in print.
_FIRST = "#5b9bd5 #f2a65a #6fbf8f #e57a7a #a98fd6 #e8cf5f #5fc4c9 #e59ac4 #b08968 #a7c957 #7d8fb3 #d9b8a0".split()  # noqa: SIM905
_GOLDEN_TURN = 0.381966


def item_colour(kind: int) -> str:
    """The colour, as #rrggbb, of the problem's item number `kind`."""
    if kind < len(_FIRST):
        return _FIRST[kind]
    channels = colorsys.hls_to_rgb(kind * _GOLDEN_TURN % 1, (0.55, 0.66, 0.76)[kind % 3], 0.5)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()
