"""Meshes in and out, surfaces and rendering."""
