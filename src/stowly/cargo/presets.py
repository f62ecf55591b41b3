"""Common containers, trailers and pallets, in mm and kg. They are typical figures: real equipment varies."""

import re
from dataclasses import dataclass

from stowly.cargo.container import Container

PALLET_LOAD_HEIGHT = 1800

# Name, title, inside length, width and height, payload, and door width and height.
_EQUIPMENT = (
    ("20ft", "20 ft container", 5898, 2352, 2393, 28_260, (2338, 2280)),
    ("40ft", "40 ft container", 12032, 2352, 2393, 26_730, (2338, 2280)),
    ("40hc", "40 ft high cube", 12032, 2350, 2695, 26_500, (2338, 2580)),
    ("45hc", "45 ft high cube", 13556, 2352, 2698, 25_660, (2340, 2590)),
    ("20ft-reefer", "20 ft reefer", 5440, 2280, 2180, 27_400, (2280, 2180)),
    ("40ft-reefer", "40 ft reefer", 11590, 2280, 2180, 25_680, (2280, 2180)),
    ("40hc-reefer", "40 ft high cube reefer, to its load line", 11560, 2290, 2420, 29_000, (2290, 2420)),
    ("box-van", "3.5 t box van", 4200, 2100, 2200, 1_000, (2050, 2100)),
    ("rigid", "18 t rigid truck", 7300, 2480, 2500, 9_500, (2440, 2400)),
    ("tautliner", "13.6 m tautliner", 13600, 2480, 2680, 24_000, (2480, 2680)),
    ("53ft", "53 ft dry van", 16002, 2540, "2743.2", 20_412, ("2489.2", "2743.2")),
    ("eur-pallet", "EUR pallet (EPAL 1)", 1200, 800, PALLET_LOAD_HEIGHT, 1_500, None),
    ("eur2-pallet", "EUR 2 pallet (EPAL 2)", 1200, 1000, PALLET_LOAD_HEIGHT, 1_250, None),
    ("gma-pallet", "US GMA pallet, 48 x 40 in", "1219.2", 1016, PALLET_LOAD_HEIGHT, 1_134, None),
)
# The front axle or kingpin, and the rear axle group: from the front wall, and what each takes beyond the empty vehicle.
_AXLES = {
    "box-van": {"front_x": -1450, "rear_x": 2850, "front_most": 450, "rear_most": 1_300},
    "rigid": {"front_x": -700, "rear_x": 4900, "front_most": 2_900, "rear_most": 7_600},
    "tautliner": {"front_x": 1600, "rear_x": 9300, "front_most": 10_000, "rear_most": 19_000},
    "53ft": {"front_x": 914, "rear_x": 13100, "front_most": 10_400, "rear_most": 11_100},
}
# A pallet's own height and weight.
_DECKS: dict[str, dict[str, int | str]] = {
    "eur-pallet": {"deck": 144, "tare": 25},
    "eur2-pallet": {"deck": 162, "tare": 35},
    "gma-pallet": {"deck": "139.7", "tare": 18},
}
_OTHER_NAMES = {
    "20ft": "20 20gp 20dv 20dc 20std 20foot 20ftcontainer",
    "40ft": "40 40gp 40dv 40dc 40std 40foot 40ftcontainer",
    "40hc": "40hq 40fthc 40fthq 40highcube 40fthighcube",
    "45hc": "45ft 45hq 45fthc",
    "20ft-reefer": "20rf 20reefer",
    "40ft-reefer": "40rf 40reefer",
    "40hc-reefer": "40rh 40hr 40rq 40hcrf 40hqreefer",
    "box-van": "luton lutonvan",
    "rigid": "rigidtruck 18t 18trigid",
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
            | {"door": door and {"width": door[0], "height": door[1]}, "axles": _AXLES.get(name)}
            | _DECKS.get(name, {})
        ),
    )
    for name, title, length, width, height, payload, door in _EQUIPMENT
}


def find_preset(name: str) -> Preset | None:
    """By its name or a trade name such as 40'HQ, whatever the case and punctuation."""
    key = re.sub(r"[\W_]", "", name.lower())
    return next((PRESETS[own] for own in PRESETS if key in (own.replace("-", ""), *_OTHER_NAMES[own].split())), None)
