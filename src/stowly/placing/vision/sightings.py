"""What a vision model has said of each object. A look takes seconds, so the answers are kept beside the scene."""

import json
from collections import defaultdict
from functools import cache
from pathlib import Path

from PIL import Image
from pydantic import BaseModel, Field

from stowly.core.documents import Document
from stowly.core.errors import InputError
from stowly.core.files import write_atomically
from stowly.models import Model
from stowly.models.local import Scorer
from stowly.placing.scene.layout import Layout
from stowly.placing.scene.objects import SceneObject
from stowly.placing.vision.portraits import Portraits

_LONGEST_NAME = 120


class Sighting(Document):
    node: str = ""
    label: str | None = None  # Empty if the model could not name it.
    odds: dict[str, float] = Field(default_factory=dict)  # The log-odds of "yes", by view and question.


class SightingsFile(Document):
    format_version: int = Field(1, ge=1, le=1)
    models: dict[str, dict[str, Sighting]] = Field(default_factory=dict)  # By model, then by the object's likeness.


# The page opens its scene anew, in a new folder, after each undo. What was seen must outlast that.
_IN_THIS_PROCESS = defaultdict[str, dict[str, Sighting]](dict)


class Sightings:
    def __init__(self, model: Model, scorer: Scorer, layout: Layout) -> None:
        self._model, self._scorer = model, scorer
        self.path = Path(layout.scene.path or "scene").with_suffix(".seen.json")
        try:
            self._file = SightingsFile.from_file(self.path) if self.path.is_file() else SightingsFile()
        except InputError as error:
            raise InputError(f"{error} Correct {self.path.name}, or delete it to have the model look again.") from None
        self._known = dict(self._file.models.get(model.name, {}))
        self._image = cache(lambda thing, view: Portraits(layout, thing).image(view))

    def label(self, thing: SceneObject) -> str:
        if (seen := self._of(thing)).label is None:
            seen = self._note(thing, label=name_in(self._model, self._image(thing, "alone")))
        return seen.label or ""

    def odds(self, thing: SceneObject, view: str, question: str) -> float:
        key = f"{view}: {question}"
        if key not in (seen := self._of(thing)).odds:
            odds = self._scorer.odds_of_yes(self._image(thing, view), f"{question}\nAnswer yes or no.")
            seen = self._note(thing, odds=seen.odds | {key: round(odds, 2)})
        return seen.odds[key]

    def save(self) -> None:
        if self._known != self._file.models.get(self._model.name, {}):
            self._file = SightingsFile(models=self._file.models | {self._model.name: dict(self._known)})
            write_atomically(self.path, json.dumps(self._file.to_dict(), indent=1, ensure_ascii=False).encode())

    def _of(self, thing: SceneObject) -> Sighting:
        earlier = _IN_THIS_PROCESS[self._model.name].get(thing.likeness, Sighting(node=thing.name))
        return self._known.setdefault(thing.likeness, earlier)

    def _note(self, thing: SceneObject, **fields: object) -> Sighting:
        seen = self._of(thing).model_copy(update=fields)
        self._known[thing.likeness] = _IN_THIS_PROCESS[self._model.name][thing.likeness] = seen
        return seen


class _Name(BaseModel):
    name: str


def name_in(model: Model, picture: Image.Image) -> str:
    """What the model calls the object in a picture, or "" if it does not know. A small model then talks around it."""
    # No example is given, because a small model answers with the example.
    name = model.ask("Answer with its name only.", [picture, "What is this object?"], _Name).name
    words = name.lower().strip(" .").split()
    if words[:1] in (["this"], ["the"], ["it"]) or len(name) > _LONGEST_NAME:
        return ""
    return " ".join(words[words[:1] in (["a"], ["an"]) :])
