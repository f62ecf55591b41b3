"""Renders of the scene, and what a vision model makes of them."""
