"""Units of length and weight, as exact decimals."""

from decimal import Decimal
from typing import Literal

LengthUnit = Literal["mm", "cm", "dm", "m", "in", "ft"]
WeightUnit = Literal["g", "kg", "t", "oz", "lb"]

MILLIMETRES: dict[LengthUnit, Decimal] = {
    "mm": Decimal(1),
    "cm": Decimal(10),
    "dm": Decimal(100),
    "m": Decimal(1000),
    "in": Decimal("25.4"),
    "ft": Decimal("304.8"),
}
KILOGRAMS: dict[WeightUnit, Decimal] = {
    "g": Decimal("0.001"),
    "kg": Decimal(1),
    "t": Decimal(1000),
    "oz": Decimal("0.028349523125"),
    "lb": Decimal("0.45359237"),
}
FACTORS: dict[str, Decimal] = {**MILLIMETRES, **KILOGRAMS}  # type: ignore[dict-item]

_LENGTH_SPELLINGS: dict[LengthUnit, str] = {
    "mm": "mm mms mmt millimetre millimetres millimeter millimeters",
    "cm": "cm cms cmt centimetre centimetres centimeter centimeters zentimeter",
    "dm": "dm decimetre decimetres decimeter decimeters",
    "m": "m mtr mtrs metre metres meter meters",
    "in": 'in ins inh inch inches zoll " ″ ”',
    "ft": "ft foot feet ' ′ ’",
}
_WEIGHT_SPELLINGS: dict[WeightUnit, str] = {
    "g": "g gr grm gram grams gramm gramme grammes",
    "kg": "kg kgs kgm kilo kilos kilogram kilograms kilogramm kilogramme kilogrammes",
    "t": "t tne tonne tonnes tonnen",
    "oz": "oz ounce ounces",
    "lb": "lb lbs lbr pound pounds",
}
LENGTH_WORDS = {word: unit for unit, words in _LENGTH_SPELLINGS.items() for word in words.split()}
WEIGHT_WORDS = {word: unit for unit, words in _WEIGHT_SPELLINGS.items() for word in words.split()}
# What files hold besides. These are too short or too foreign to be told from other words in a sentence.
OTHER_SPELLINGS = {
    "mm": "мм 毫米 milímetros millimètres millimetri",
    "cm": "см 厘米 公分 centímetros centimètres centimetri",
    "m": "м 米 metros mètres metri",
    "in": "'' pouces pulgadas 英寸",
    "kg": "кг 公斤 千克 kilogramos",
    "g": "г гр 克 gms gramos",
    "t": "т 吨 mt mts ton tons",
    "lb": "磅 libras",
}


def kind_of(unit: str) -> str:
    return "length" if unit in MILLIMETRES else "weight"


def convert_length(value: Decimal, source: LengthUnit, target: LengthUnit) -> Decimal:
    return value * MILLIMETRES[source] / MILLIMETRES[target]


def convert_weight(value: Decimal, source: WeightUnit, target: WeightUnit) -> Decimal:
    return value * KILOGRAMS[source] / KILOGRAMS[target]
