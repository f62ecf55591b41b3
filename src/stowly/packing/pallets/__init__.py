"""Cartons onto pallets, and those into containers. Each stage is a problem like any other."""
