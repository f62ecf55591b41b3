"""Placing an object in a scene."""
