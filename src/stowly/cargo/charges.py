"""What one loaded container weighs and costs."""

import math

from stowly.cargo.container import Container
from stowly.cargo.measures import EDGES
from stowly.cargo.problem import Units
from stowly.core.units import KILOGRAMS, MILLIMETRES

_HAIR = 1e-9  # Sums of decimal weights are not exact in binary, and must not be rounded up a step for that.


def gross_weight(container: Container, cargo_weight: float) -> float:
    return cargo_weight + float(container.tare or 0)


def billed_weight(container: Container, cargo_weight: float, units: Units | None) -> float | None:
    """In the unit of its tariff, if it has one."""
    if not (tariff := container.tariff):
        return None
    assert units and units.length and units.weight
    length = float(MILLIMETRES[units.length] / MILLIMETRES["cm" if tariff.unit == "kg" else "in"])
    volume = math.prod(length * float(getattr(container.outside or container, edge)) for edge in EDGES)
    gross = gross_weight(container, cargo_weight) * float(KILOGRAMS[units.weight] / KILOGRAMS[tariff.unit])
    billed, step = max(gross, volume / float(tariff.divisor)), float(tariff.step)
    return round(step * math.ceil(billed / step - _HAIR) if step else billed, 9)


def cost_of(container: Container, cargo_weight: float, units: Units | None) -> float | None:
    """Its own cost, and its tariff's price."""
    billed, cost = billed_weight(container, cargo_weight, units), float(container.cost or 0)
    if container.tariff is None or billed is None:
        return None if container.cost is None else cost
    bands = [(float(weight), float(price)) for weight, price in container.tariff.bands] or [(0.0, 0.0)]
    weight, price = next((band for band in bands if billed <= band[0]), bands[-1])
    return round(cost + price + float(container.tariff.rate) * max(0.0, billed - weight), 9)
