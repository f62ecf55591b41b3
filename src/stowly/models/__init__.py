"""The client for language and vision models."""

from stowly.models.model import Backend, Model, ModelError, Part, Turn
from stowly.models.names import open_model

__all__ = ["Backend", "Model", "ModelError", "Part", "Turn", "open_model"]
