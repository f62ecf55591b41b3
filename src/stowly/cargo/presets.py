"""Common containers, trailers and pallets, in mm and kg. They are typical figures: real equipment varies."""

import re
from dataclasses import dataclass

from stowly.cargo.problem import Container

PALLET_LOAD_HEIGHT = 1800

# Name, title, inside length, width and height, payload, and door width and height.
_EQUIPMENT = (
    ("20ft", "20 ft container", 5898, 2352, 2393, 28_260, (2338, 2280)),
    ("40ft", "40 ft container", 12032, 2352, 2393, 26_730, (2338, 2280)),
    ("40hc", "40 ft high cube", 12032, 2350, 2695, 26_500, (2338, 2580)),
    ("45hc", "45 ft high cube", 13556, 2352, 2698, 25_660, (2340, 2590)),
    ("20ft-reefer", "20 ft reefer", 5440, 2280, 2180, 27_400, (2280, 2180)),
    ("40ft-reefer", "40 ft reefer", 11590, 2280, 2180, 25_680, (2280, 2180)),
    ("tautliner", "13.6 m tautliner", 13600, 2480, 2680, 24_000, (2480, 2680)),
    ("53ft", "53 ft dry van", 16002, 2540, "2743.2", 20_412, ("2489.2", "2743.2")),
    ("eur-pallet", "EUR pallet (EPAL 1)", 1200, 800, PALLET_LOAD_HEIGHT, 1_500, None),
    ("eur2-pallet", "EUR 2 pallet (EPAL 2)", 1200, 1000, PALLET_LOAD_HEIGHT, 1_250, None),
    ("gma-pallet", "US GMA pallet, 48 x 40 in", "1219.2", 1016, PALLET_LOAD_HEIGHT, 1_134, None),
)
_OTHER_NAMES = {
    "20ft": "20 20gp 20dv 20dc 20std 20foot 20ftcontainer",
    "40ft": "40 40gp 40dv 40dc 40std 40foot 40ftcontainer",
    "40hc": "40hq 40fthc 40fthq 40highcube 40fthighcube",
    "45hc": "45ft 45hq 45fthc",
    "20ft-reefer": "20rf 20reefer",
    "40ft-reefer": "40rf 40reefer",
    "tautliner": "136m curtainsider",
    "53ft": "53 53ftvan 53ftdryvan dryvan",
    "eur-pallet": "eur eur1 euro europallet epal epal1",
    "eur2-pallet": "eur2 epal2",
    "gma-pallet": "gma usgma uspallet",
}


@dataclass(frozen=True)
class Preset:
    title: str
    container: Container


PRESETS = {
    name: Preset(
        title,
        Container.from_dict(
            {"name": name, "length": length, "width": width, "height": height, "max_weight": payload, "count": None}
            | {"door": door and {"width": door[0], "height": door[1]}}
        ),
    )
    for name, title, length, width, height, payload, door in _EQUIPMENT
}


def find_preset(name: str) -> Preset | None:
    """By its name or a trade name such as 40'HQ, whatever the case and punctuation."""
    key = re.sub(r"[\W_]", "", name.lower())
    return next((PRESETS[own] for own in PRESETS if key in (own.replace("-", ""), *_OTHER_NAMES[own].split())), None)
