"""Errors, units, limits and safe file writing."""
