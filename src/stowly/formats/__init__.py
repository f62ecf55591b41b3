"""Packing lists in; tables, pictures and reports out."""
