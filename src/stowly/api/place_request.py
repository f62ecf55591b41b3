"""One placement: from the sentence to graded poses, with a model's help where there is one."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from PIL import Image

from stowly.core.errors import InputError, UnsureError
from stowly.language.outlines import read_outline
from stowly.language.placing_model import ask_outline
from stowly.models.local import Scorer
from stowly.placing.grounding.anchors import Anchors
from stowly.placing.grounding.names import matches
from stowly.placing.grounding.viewpoint import Viewpoint
from stowly.placing.outline import Outline
from stowly.placing.result import Findings
from stowly.placing.scene.body import Body
from stowly.placing.scene.copies import copies_of
from stowly.placing.scene.layout import Layout
from stowly.placing.scene.objects import SceneObject
from stowly.placing.solving.search import Reading, agreed, search
from stowly.placing.solving.solver import Solution
from stowly.placing.vision.recognition import Doubts, labels_from, recognise
from stowly.placing.vision.sightings import Sightings
from stowly.placing.vision.steps import Vision
from stowly.placing.vocabulary import describe, split_words

MODEL_STEPS = ("outline", "anchors", "surfaces", "pruning")


@dataclass
class Request:
    viewpoint: Viewpoint
    body: Body
    own_words: tuple[str, ...]  # What the object's label or name calls it.
    text: str
    example: Image.Image | None
    anchors: Mapping[str, str]
    count: int
    seed: int
    vision: Vision | None
    model_steps: Collection[str] | None

    def findings(self) -> Findings:
        try:
            reading = self._solved(self._outline())
        except UnsureError as unsure:
            reading = self._whichever(unsure)
        surfaces = self.vision.chosen_surfaces if self.vision else ()
        return Findings(self.text, reading, self._graded(reading)[: self.count], surfaces)

    @property
    def _large(self) -> Vision | None:
        """Only a large model writes outlines and chooses among anchors. A small one scores one picture at a time."""
        return None if self.vision is None or isinstance(self.vision.model.backend, Scorer) else self.vision

    def _doing(self, step: str) -> Vision | None:
        """The model, if it does this step in any case. A small one's grades say little, and each takes seconds."""
        usual = ("pruning",) if self._large else ()
        return self.vision if step in (usual if self.model_steps is None else self.model_steps) else None

    def _outline(self) -> Outline:
        if self.example is None and not self._doing("outline"):
            try:
                return self._read(self.text)
            except InputError:
                if self._large is None or not self.text.strip():
                    raise
        if self.vision is None:
            raise InputError("Placing from an example image needs a vision model. Name one with --model.")
        things = list(dict.fromkeys(thing.label or thing.name for thing in self.viewpoint.layout.objects))[:150]
        return ask_outline(self.vision.model, self.text, self.vision.picture.image(), things, self.example)

    def _read(self, text: str) -> Outline:
        return read_outline(text, lambda reference: bool(matches(self.viewpoint.layout, reference.words)))

    def _whichever(self, unsure: UnsureError) -> Reading:
        """There is no need to ask which reading is meant, if one pose meets them all. One alone is only a guess."""
        with suppress(InputError):
            readings = [self._solved(self._read(choice.text)) for choice in unsure.choices]
            if len(readings) > 1 and (reading := agreed(readings)):
                listed = "; ".join(choice.words for choice in unsure.choices)
                reading.notes.append(f"The sentence may be read in several ways, and the pose meets each: {listed}.")
                return reading
        raise unsure

    def _solved(self, outline: Outline) -> Reading:
        if outline.subject in ((), ("one",)):
            outline = replace(outline, subject=self.own_words if describe(self.own_words).head else ())
        viewpoint, body = self.viewpoint, self.body.in_posture(outline.posture)
        recognised, notes = self._recognised(outline)
        if labels := labels_from(recognised):
            layout = Layout(viewpoint.layout.scene.labelled(labels), viewpoint.layout.placed)
            viewpoint = Viewpoint(layout, viewpoint.camera, viewpoint.as_seen)
        anchors = Anchors(
            viewpoint,
            outline,
            copies_of(viewpoint.layout, body.faces),
            self._pinned(viewpoint.layout),
            chooser=self._large.choose_anchor if self._large else None,
            always_look=bool(self._doing("anchors")),
            least_width=0.7 * min(body.size[0], body.size[2]),
            recognised=recognised,
        )
        adviser, count = self._doing("surfaces"), self.count * (2 if self._doing("pruning") else 1)
        reading = search(anchors, body, count, self.seed, adviser.advise if adviser else None)
        reading.notes += notes
        return reading

    def _recognised(self, outline: Outline) -> tuple[Doubts, list[str]]:
        """What a small model takes the nouns for, and notes on that. A large one chooses during the search."""
        if self.vision is None or not isinstance(scorer := self.vision.model.backend, Scorer):
            return {}, []
        pinned = self._pinned(self.viewpoint.layout)
        references = [reference for reference in outline.references if reference.phrase.lower() not in pinned]
        seen, notes = Sightings(self.vision.model, scorer, self.viewpoint.layout), []
        try:
            found = recognise(self.viewpoint, references, seen, bool(self._doing("anchors")))
        finally:  # Minutes of looking must not be lost to Ctrl-C.
            try:
                seen.save()
            except InputError as error:
                notes.append(f"What the model saw is not kept. {error}")
        if nouns := ", ".join(noun for noun, things in found.items() if things):
            notes.append(f"The model picked out by sight: {nouns}. A label or an anchor overrules it.")
        return found, notes

    def _pinned(self, layout: Layout) -> dict[str, SceneObject]:
        things, pinned = {thing.name: thing for thing in layout.things}, {}
        for phrase, names in self.anchors.items():
            if self.text and not set(split_words(phrase)) - {"the"} <= set(split_words(self.text)):
                raise InputError(f'The anchor "{phrase}" is not a phrase of the sentence.')
            members = [names] if names in things else names.split(" + ")
            if missing := [name for name in members if name not in things]:
                raise InputError(f"The scene has no node with surfaces called {missing[0]!r}.")
            bare = phrase.strip().lower().removeprefix("the ")
            pinned[bare] = pinned[f"the {bare}"] = SceneObject.group([things[name] for name in members])
        return pinned

    def _graded(self, reading: Reading) -> list[tuple[Solution, int | None]]:
        """Poses that the model finds sensible (3 or 4), best first; if there are none, those that it likes most."""
        if not (vision := self._doing("pruning")) or not reading.solutions:
            return [(solution, None) for solution in reading.solutions]
        poses = [solution.matrix for solution in reading.solutions]
        grades = vision.plausibility(reading.task.body, poses, self.example)
        if max(grades) < 3:
            reading.notes.append(f"The model grades no pose above {max(grades)} of 4.")
        graded = sorted(zip(reading.solutions, grades, strict=True), key=lambda pair: -pair[1])
        return [(solution, grade) for solution, grade in graded if grade >= min(3, max(grades))]
