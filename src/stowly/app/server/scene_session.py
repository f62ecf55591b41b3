"""An uploaded scene, the object that is being placed in it, and the last result."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from threading import Lock
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from pydantic import Field
from starlette.datastructures import FormData

from stowly.app.server.uploads import save_upload
from stowly.core.arrays import FloatArray
from stowly.core.documents import Document
from stowly.core.errors import InputError
from stowly.core.limits import MAX_SENTENCE_CHARACTERS

if TYPE_CHECKING:
    from stowly.api.place_result import PlaceResult
    from stowly.models import Model

Axis = Literal["+X", "-X", "+Y", "-Y", "+Z", "-Z"]
Point = tuple[float, float, float]
Row = tuple[float, float, float, float]
Matrix = tuple[Row, Row, Row, Row]


class SceneFrame(Document):
    scale: float | None = Field(None, gt=0, description="Metres in one of the file's units, if it has them wrong")
    up: Axis | None = None


class PlaceOrder(Document):
    text: str = Field(description="Where the object goes")
    anchors: dict[str, str] = Field(default_factory=dict, description="A phrase of the text -> the thing that it means")
    eye: Point | None = Field(None, description="Where the speaker stands, in the coordinates of scene.glb")
    look_at: Point | None = None
    as_seen: bool = Field(False, description="Left and right are those of that view, whichever way furniture faces")
    front: Axis | None = None
    up: Axis | None = None
    scale: float | None = Field(None, gt=0)
    seed: int = Field(0, ge=0, le=2**32 - 1)


class Placing(Document):
    """How an object was once placed: its order, and what the answer to that gave."""

    order: PlaceOrder
    view_matrix: Matrix
    to_view: Matrix
    label: str = Field("", max_length=MAX_SENTENCE_CHARACTERS)


class SceneSession:
    def __init__(self, upload: FormData | None, model: "Model | None") -> None:
        """Without an upload, it is the example room with the example object."""
        from stowly.api.place import Room
        from stowly.scenes.example import write_example
        from stowly.scenes.reading import SCENE_SUFFIXES

        # Deleted once the server forgets this session, or ends.
        self._folder = TemporaryDirectory(prefix="stowly-", ignore_cleanup_errors=True)
        self._root = Path(self._folder.name).resolve()
        self._lock = Lock()
        self._object: Path | None = None
        self._object_folder: Path | None = None
        self._result: PlaceResult | None = None
        self._sentence: str | None = None
        with self.in_use():
            if upload is None:
                self._scene, self._object, self._sentence = write_example(self._root)
            else:
                self._scene = save_upload(upload, self._root / "scene", SCENE_SUFFIXES)
            frame = SceneFrame.from_dict({key: upload[key] for key in ("scale", "up") if upload and upload.get(key)})
            self.room = Room(self._scene, root=self._root, model=model, scene_scale=frame.scale, scene_up=frame.up)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """One request at a time; and a refusal names files as they were uploaded, not by their place on the server."""
        with self._lock:
            try:
                yield
            except InputError as error:
                error.args = (self._as_uploaded(error),)
                raise

    def _as_uploaded(self, refusal: InputError) -> str:
        return str(refusal).replace(str(self._root), "")

    def describe(self) -> dict[str, Any]:
        return {
            "scene": self._scene.name,
            "object": self._object and self._object.name,
            "sentence": self._sentence,
            "things": self.room.names,
        }

    def take_object(self, upload: FormData) -> None:
        from stowly.scenes.reading import OBJECT_SUFFIXES, read_scene

        folder = Path(mkdtemp(dir=self._root))
        spare: Path | None = folder
        try:
            path = save_upload(upload, folder, OBJECT_SUFFIXES)
            read_scene(path, folder)  # A bad file is refused now, and the earlier object stays.
            self._object, self._result = path, None
            spare, self._object_folder = self._object_folder, folder
        finally:
            if spare is not None:
                shutil.rmtree(spare, ignore_errors=True)

    def place(self, order: PlaceOrder) -> dict[str, Any]:
        self._result = result = self._solve(order, self.room.to_view)
        return result.to_dict() | {"label": result.unplaced.label, "to_view": self.room.to_view.tolist()}

    def restore(self, placing: Placing) -> str | None:
        """Add the object where it was. If the scene's units or way up have changed since, that pose means nothing, so
        the object is placed anew from its order. Returns the reason if that fails."""
        if np.allclose(placing.to_view, self.room.to_view):
            self.room.restore(self._object_path, np.array(placing.view_matrix), placing.label)
        else:
            try:
                self.room.add(self._solve(placing.order, np.array(placing.to_view)))
            except InputError as refusal:
                return self._as_uploaded(refusal)
        self._result, self._object_folder = None, None
        return None

    @property
    def _object_path(self) -> Path:
        if self._object is None:
            raise InputError("There is no object to place yet. Upload one first.")
        return self._object

    def _solve(self, order: PlaceOrder, to_view: FloatArray) -> "PlaceResult":
        from_view = np.linalg.pinv(to_view)
        eye, look_at = (point and tuple((from_view @ (*point, 1))[:3]) for point in (order.eye, order.look_at))
        options = order.model_dump(include={"anchors", "as_seen", "front", "up", "scale", "seed"})
        return self.room.place(self._object_path, order.text, eye=eye, look_at=look_at, **options)

    def result(self, pose: int | None = None) -> "PlaceResult":
        """The last result, which must have the pose numbered `pose` if that is given."""
        if self._result is None:
            raise InputError("Nothing has been placed in this scene yet.")
        if pose is not None and pose >= (count := len(self._result.placements)):
            raise InputError(f"There is no pose {pose}: the result has {count}, counted from 0.")
        return self._result

    def keep(self, pose: int) -> None:
        self.room.add(self.result(pose), pose)
        self._result, self._object_folder = None, None  # The scene now needs that object's files.
