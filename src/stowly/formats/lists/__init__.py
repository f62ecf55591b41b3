"""Packing lists as people save them: CSV, TSV and XLSX."""

from stowly.formats.lists.options import FIELDS
from stowly.formats.lists.reading import ListReading, read_list
from stowly.formats.lists.table import Column, ListError

__all__ = ["FIELDS", "Column", "ListError", "ListReading", "read_list"]
