"""Packing lists as people save them: CSV, TSV, XLSX, XLS and ODS."""

from stowly.formats.lists.options import FIELDS
from stowly.formats.lists.questions import Answer, Column, ListError, Question
from stowly.formats.lists.reading import ListReading, read_list

__all__ = ["FIELDS", "Answer", "Column", "ListError", "ListReading", "Question", "read_list"]
