"""Sentences to rules and outlines."""
