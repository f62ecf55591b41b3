"""`stowly place`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stowly.core.errors import InputError, UnsureError

if TYPE_CHECKING:
    from stowly.api.place_result import PlaceResult

SceneScale = Annotated[
    float | None, typer.Option(help="Metres in one unit of the scene, if its file lacks or mistakes that.")
]
SceneUp = Annotated[str | None, typer.Option(metavar="AXIS", help="The scene's up axis, such as +z.")]
ModelName = Annotated[str | None, typer.Option(metavar="NAME", help="A vision model; also STOWLY_MODEL.")]
ModelUrl = Annotated[str | None, typer.Option(metavar="URL", help="An OpenAI-compatible server for the model.")]
_NO_VALID_POSE = 3


def place(
    scene: Annotated[Path, typer.Argument(help="The scene: glTF, GLB, USD or OBJ.")],
    thing: Annotated[
        str, typer.Argument(metavar="OBJECT", help="A file (also STL or PLY), or a node of the scene to move.")
    ],
    text: Annotated[str, typer.Argument(help='Where it goes, such as "on the desk, left of the laptop".')] = "",
    out: Annotated[
        list[Path] | None, typer.Option(help="The result (.json, .png, .html) or the new scene (.glb, .usd*, .obj).")
    ] = None,
    labels: Annotated[
        Path | None, typer.Option(help="JSON that describes the nodes. Default: SCENE.labels.json.")
    ] = None,
    eye: Annotated[str | None, typer.Option(metavar="X,Y,Z", help="Where the speaker stands.")] = None,
    look_at: Annotated[str | None, typer.Option(metavar="X,Y,Z", help="What the speaker looks at.")] = None,
    as_seen: Annotated[
        bool, typer.Option(help="Left and right are always as seen from --eye, even for furniture at a wall.")
    ] = False,
    anchor: Annotated[
        list[str] | None, typer.Option(metavar="PHRASE=NODE", help="Say which node a phrase means.")
    ] = None,
    like: Annotated[
        Path | None, typer.Option(metavar="IMAGE", help="An example of the placement; needs a model.")
    ] = None,
    front: Annotated[
        str | None, typer.Option(metavar="AXIS", help="The object's front, such as -y. Default: +z.")
    ] = None,
    up: Annotated[str | None, typer.Option(metavar="AXIS", help="The object's up axis. Default: +y.")] = None,
    scale: Annotated[float | None, typer.Option(help="Multiplies the object's size: 0.001 for millimetres.")] = None,
    scene_scale: SceneScale = None,
    scene_up: SceneUp = None,
    count: Annotated[int, typer.Option(help="How many different poses to look for.")] = 3,
    pose: Annotated[int, typer.Option(help="Which of them to write; 1 is the best.")] = 1,
    seed: int = 0,
    model: ModelName = None,
    model_url: ModelUrl = None,
    model_steps: Annotated[
        str | None,
        typer.Option(
            help="What a model does in any case: outline,anchors,surfaces,pruning; all; none. "
            "Default: pruning, but none for a local model."
        ),
    ] = None,
    batch_size: Annotated[int, typer.Option(help="Candidates that the model sees at once.")] = 3,
) -> None:
    """Put an object into a 3D scene, from a sentence."""
    from stowly.api.place import Room
    from stowly.api.place_request import MODEL_STEPS
    from stowly.api.place_result import REPORT_SUFFIXES, check_result_path

    for path in out or []:
        check_result_path(path)
    if malformed := [pair for pair in anchor or [] if "=" not in pair]:
        raise InputError(f'--anchor takes PHRASE=NODE, as in "the desk=Desk_02" (got {malformed[0]!r}).')
    named = {"all": MODEL_STEPS, "none": ()}
    attempt = partial(
        Room(scene, labels, None, model, model_url, scene_scale, scene_up).place,
        thing,
        eye=_point(eye, "--eye"),
        look_at=_point(look_at, "--look-at"),
        as_seen=as_seen,
        seed=seed,
        count=max(count, pose),
        anchors={phrase: node.strip() for phrase, node in (pair.split("=", 1) for pair in anchor or [])},
        front=front,
        up=up,
        scale=scale,
        like=like,
        model_steps=None if model_steps is None else named.get(model_steps, model_steps.replace(",", " ").split()),
        batch_size=batch_size,
    )
    try:
        result = attempt(text)
    except UnsureError as unsure:
        from stowly.app.asking import choose_reading

        result = attempt(choose_reading(unsure).text)
    _print(result)
    for path in out or []:
        if result.placements or path.suffix.lower() in REPORT_SUFFIXES:
            result.write(path, pose - 1 if result.placements else 0)
            typer.echo(f"Wrote {path}")
    if not result.placements:
        typer.echo(f"No valid pose. {result.reason}", err=True)
        raise typer.Exit(_NO_VALID_POSE)


def _point(text: str | None, option: str) -> list[float] | None:
    try:
        return None if text is None else [float(part) for part in text.strip("()[] ").split(",")]
    except ValueError:
        raise InputError(f"{option} takes three numbers with commas between, such as 0,1.6,4 (got {text!r}).") from None


def _print(result: "PlaceResult") -> None:
    findings = result.findings
    lines = [f'Read     "{row["words"]}" as {row["plainly"]}' for row in findings.outline_rows()]
    lines += [f"Anchor   {phrase}: {thing.title}" for phrase, thing in findings.anchors]
    for thing, surface, free in findings.surfaces:
        clear = "" if free is None else f", {free:.2f} m free above"
        lines.append(f"Surface  {surface.polygon.area:.2f} m2 of {thing.name}{clear}")
    for number, placement in enumerate(result.placements, 1):
        grade = f", plausibility {placement.plausibility} of 4" if placement.plausibility else ""
        lines.append(f"Pose {number}   at ({', '.join(f'{value:.3f}' for value in placement.matrix[:3, 3])}){grade}")
        if number == 1:
            lines += [f"           {residual}" for residual in placement.residuals]
    for line in (*lines, *(f"Note     {note}" for note in findings.notes)):
        typer.echo("".join(character if character.isprintable() else "?" for character in line))
