"""Searches that need no model: filling one bin, choosing bins, compacting, and the bounds that stop them."""
