"""Routes that place an object. A scene is uploaded once, and then takes any number of objects and sentences."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException

from stowly.app.server.exchange import file_response, form_body, json_body, json_response, parsed, service_of
from stowly.app.server.scene_session import PlaceOrder, Placing, SceneFrame, SceneSession
from stowly.app.server.work import Recent, Workers
from stowly.core import limits

router = APIRouter(prefix="/scenes", tags=["Placing"])

Pose = Annotated[int, Query(ge=0, description="Which of the poses, from 0")]

_SCENES_KEPT = 6
_MODEL_FIELDS: dict[str, dict[str, Any]] = {
    "files": {"type": "array", "items": {"type": "string", "format": "binary"}, "description": "With what it links to"},
    "main": {"type": "string", "description": "The file to open, if several are 3D models"},
}


def new_scene_list() -> Recent[SceneSession]:
    return Recent(_SCENES_KEPT, "The server no longer has this scene. Upload it again.")


@router.post("", openapi_extra=form_body(**_MODEL_FIELDS, **SceneFrame.model_json_schema()["properties"]))
async def upload_scene(request: Request) -> Response:
    """Open a scene. The answer has its `id`, and the `things` in it by name."""
    async with service_of(request).solvers.turn(), request.form(max_files=limits.MAX_UPLOAD_FILES) as form:
        return await _open(request, form)


@router.post("/example")
async def open_example(request: Request) -> Response:
    """Open a small furnished room, with an object and a `sentence` to try."""
    async with service_of(request).solvers.turn():
        return await _open(request, None)


@router.post("/{id}/object", openapi_extra=form_body(**_MODEL_FIELDS))
async def upload_object(request: Request, id: str) -> Response:
    """Set the object to place."""
    workers = service_of(request).solvers

    def take(scene: SceneSession) -> Response:
        scene.take_object(form)
        return _described(id, scene)

    async with workers.turn(), request.form(max_files=limits.MAX_UPLOAD_FILES) as form:
        return await _with_scene(request, id, workers, take)


@router.post("/{id}/place", openapi_extra=json_body(PlaceOrder))
async def place(request: Request, id: str) -> Response:
    """Find poses, best first. If an anchor is unclear, the refusal has its `phrase` and the `candidates` for it."""
    from stowly.placing.errors import AmbiguousAnchor

    workers = service_of(request).solvers
    async with workers.turn():
        body = await request.body()
        try:
            return await _with_scene(request, id, workers, lambda s: json_response(s.place(parsed(PlaceOrder, body))))
        except AmbiguousAnchor as error:
            return json_response({"detail": str(error), "phrase": error.phrase, "candidates": error.candidates}, 422)


@router.post("/{id}/keep")
async def keep(request: Request, id: str, pose: Pose = 0) -> Response:
    """Add the object to the scene in that pose, so that the next one is placed around it."""

    def add(scene: SceneSession) -> Response:
        scene.keep(pose)
        return _described(id, scene)

    return await _chore(request, id, add)


@router.post("/{id}/restore", openapi_extra=json_body(Placing))
async def restore(request: Request, id: str) -> Response:
    """Add the object as it was once placed, in a scene that was uploaded again. `misfit` says why not, if it is not."""

    def add(scene: SceneSession) -> Response:
        misfit = scene.restore(parsed(Placing, body))
        return json_response({"id": id, **scene.describe(), "misfit": misfit})

    workers = service_of(request).solvers
    async with workers.turn():
        body = await request.body()
        return await _with_scene(request, id, workers, add)


@router.get("/{id}/kept.glb", response_class=Response)
async def kept_file(request: Request, id: str) -> Response:
    """The scene's own file with whatever was kept, and its labels."""
    return await _chore(request, id, lambda scene: file_response(scene.room.edited_glb(), "placed", "glb"))


@router.get("/{id}/scene.glb", response_class=Response)
async def scene_model(request: Request, id: str) -> Response:
    """The scene with whatever was kept, in metres with Y up."""
    return await _chore(request, id, lambda scene: file_response(scene.room.glb(), "scene", "glb"))


@router.get("/{id}/object.glb", response_class=Response)
async def object_model(request: Request, id: str) -> Response:
    """The object of the last result, which each pose's `view_matrix` puts into scene.glb."""
    return await _chore(request, id, lambda scene: file_response(scene.result().object_glb(), "object", "glb"))


@router.get("/{id}/result/{format}", response_class=Response)
async def result_file(
    request: Request, id: str, format: Literal["glb", "png", "html", "json"], pose: Pose = 0
) -> Response:
    """The last result as a file. As glb, it is the scene with the object added in that pose."""
    return await _chore(
        request, id, lambda scene: file_response(scene.result(pose).render(f".{format}", pose), "placed", format)
    )


async def _open(request: Request, upload: FormData | None) -> Response:
    service = service_of(request)
    scene = await service.solvers.run(lambda: SceneSession(upload, service.settings.model))
    return _described(request.app.state.scenes.add(scene), scene)


def _described(name: str, scene: SceneSession) -> Response:
    return json_response({"id": name, **scene.describe()})


async def _chore(request: Request, name: str, work: Callable[[SceneSession], Response]) -> Response:
    clerks = service_of(request).clerks
    async with clerks.turn():
        return await _with_scene(request, name, clerks, work)


async def _with_scene(
    request: Request, name: str, workers: Workers, work: Callable[[SceneSession], Response]
) -> Response:
    try:
        scene: SceneSession = request.app.state.scenes[name]
    except HTTPException as error:
        return json_response({"detail": error.detail, "forgotten": True}, error.status_code)

    def alone() -> Response:
        with scene.in_use():
            return work(scene)

    return await workers.run(alone)
