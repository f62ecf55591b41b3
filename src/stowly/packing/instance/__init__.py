"""A problem in integers, and its solutions.

A *box type* is all the items that no size, limit or rule tells apart. A *bin type* is a type of container, with the
constraints that hold inside it. A *packing* is the boxes of one bin, and a solution is a list of packings.
"""

from stowly.packing.instance.bin_type import BinType
from stowly.packing.instance.box_types import BoxTypes
from stowly.packing.instance.instance import Instance
from stowly.packing.instance.packing import Packing

__all__ = ["BinType", "BoxTypes", "Instance", "Packing"]
