"""How often placing is right, and FirePlace's evaluation: its measures, baselines, ablations and pairwise judge.

python benchmarks/placing/evaluate.py [SCENES_FOLDER TASKS.json] [--methods stowly,holodeck] [--model NAME] [--judge]
"""

import argparse
import json
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import baselines
import numpy as np
from PIL import Image
from tasks import Task

import stowly
from stowly.models import open_model
from stowly.placing.scene.poses import Poses
from stowly.placing.vision.selection import ask_choice
from stowly.placing.vision.steps import Vision
from stowly.scenes.example import write_example

# What a model does in each variant of Stowly; None is the default. Without a model they are all the same.
STEPS = {
    "stowly": None,
    "unlabelled": None,
    "no-geometry": None,
    "paper": ("outline", "anchors", "surfaces", "pruning"),
    "vision": ("anchors", "surfaces", "pruning"),
    "no-selection": ("outline", "surfaces", "pruning"),
    "no-pruning": ("outline", "anchors", "surfaces"),
}
METHODS = (*STEPS, "no-constraints", "holodeck", "layoutgpt")
_EXAMPLE_TASKS = Path(__file__).with_name("example_tasks.json")
_JUDGE = "In which picture is the object that is tinted red placed more as the request asks?"


def solve(method: str, task: Task, model, options) -> tuple[list[np.ndarray], float | None]:
    """Poses, best first, and the energy score: the share of the constraints that the artist's pose meets."""
    example = task.picture(task.truth)[0] if options.image_input else None
    if method == "layoutgpt":
        return baselines.layout_gpt(task, model, example), None
    if method == "holodeck":
        return baselines.holodeck(task, model, options.count, example)
    if method == "no-constraints":
        poses = baselines.by_chance(task, options.count * (4 if model else 1))
        grades = Vision(model, task.layout, task.camera, task.text).plausibility(task.body, poses) if model else None
        return [poses[i] for i in np.argsort(-np.array(grades))[: options.count]] if grades else poses, None
    scene = task.file(baselines.as_boxes(task) if method == "no-geometry" else task.scene, "scene")
    room = stowly.Room(scene, {} if method == "unlabelled" else task.labels, model=model)
    result = room.place(
        task.object_file(), "" if example else task.text, like=example, count=options.count,
        model_steps=STEPS[method], batch_size=options.batch_size, **task.fields["camera"],
    )  # fmt: skip
    if options.verbose:
        print("  anchors:", [(phrase, thing.title) for phrase, thing in result.findings.anchors], result.reason or "")
    return [placement.matrix for placement in result.placements], _energy_score(task, result)


def _energy_score(task: Task, result) -> float | None:
    reading = result.findings.reading
    if not reading.solutions:
        return None
    patch, body = reading.solutions[0].patch, reading.task.body
    truth = task.truth @ np.linalg.inv(body.to_body)
    pose = Poses(body, patch.surface, truth[None, :3, 3], np.arctan2(truth[0, 2:3], truth[2, 2:3]))
    # Artists let things sink or hover by up to 3 cm.
    touches = abs((truth[:3, 3] - reading.solutions[0].position) @ patch.towards) < 0.03
    met = [np.ravel(term.measure(pose)[0])[0] < 0.01 for term in reading.solver.terms if term.name]
    return float(np.mean([touches, patch.overhang(pose)[0] < 0.01, *met]))


def attempt(method: str, task: Task, model, options) -> tuple[dict[str, float | None], Image.Image | None]:
    """The scores of one method on one task, and a picture of its first pose. Whatever goes wrong is printed."""
    start = time.process_time()
    try:
        (poses, energy), refusal = solve(method, task, model, options), "no valid pose"
    except stowly.InputError as error:
        poses, energy, refusal = [], None, str(error).splitlines()[0][:100]
    scores = {"placed": bool(poses), "right": False, "CPU s": time.process_time() - start}
    if not poses:
        print(f"{task.name} {method}: {refusal}")
        return scores, None
    verdicts, (picture, visible) = [task.check(pose) for pose in poses], task.picture(poses[0])
    if faults := verdicts[0].impossible + verdicts[0].unasked:
        print(f"{task.name} {method}: {', '.join(faults)} ({verdicts[0].distance:.2f} m)")
    errors = [verdict.distance for verdict in verdicts]
    scores |= {"right": not faults, "valid": not verdicts[0].impossible, "energy": energy, "visibility": visible}
    scores |= {"first L2": errors[0], "min L2": min(errors), "mean L2": np.mean(errors)}
    if model:
        vision = Vision(model, task.layout, task.camera, task.text)
        scores["plausibility"] = vision.plausibility(task.body, poses[:1])[0]
    return scores, picture


def duels(task: Task, pictures: dict[str, Image.Image], model, random: np.random.Generator) -> Iterator[str]:
    for pair in combinations(pictures, 2):
        first, second = random.permutation(pair)
        parts = [f"The request: {task.text}", "First:", pictures[first], "Second:", pictures[second]]
        first_wins = ask_choice(model, _JUDGE, parts, ["first", "second"]) == "first"
        yield f"{first} over {second}" if first_wins else f"{second} over {first}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path, nargs="?", help="by default the example room")
    parser.add_argument("tasks", type=Path, nargs="?", default=_EXAMPLE_TASKS)
    parser.add_argument("--methods", default="stowly,unlabelled,no-geometry,no-constraints,holodeck", help=str(METHODS))
    parser.add_argument("--only", default="", help="task ids, with commas between")
    parser.add_argument("--model")
    parser.add_argument("--model-url")
    parser.add_argument("--count", type=int, default=3)
    parser.add_argument("--batch-size", type=int, default=3)
    parser.add_argument("--image-input", action="store_true", help="give a render of the artist's pose, not the text")
    parser.add_argument("--judge", action="store_true", help="have the model compare the methods in pairs")
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    model, methods = open_model(options.model, options.model_url), options.methods.split(",")
    if not model and (options.judge or options.image_input or "layoutgpt" in methods):
        parser.error("--judge, --image-input and layoutgpt need --model")
    scores, wins, random = defaultdict(lambda: defaultdict(list)), Counter(), np.random.default_rng(0)
    tasks = json.loads(options.tasks.read_text("utf-8"))
    tasks = [fields for fields in tasks if not options.only or fields["id"] in options.only.split(",")]
    for fields in tasks:
        with tempfile.TemporaryDirectory() as folder:
            task, pictures = Task(fields, options.scenes or write_example(folder)[0].parent, Path(folder)), {}
            for method in methods:
                row, picture = attempt(method, task, model, options)
                pictures |= {method: picture} if picture else {}
                for name, value in row.items():
                    scores[method][name] += [] if value is None else [value]
            wins.update(duels(task, pictures, model, random) if options.judge else ())
    print(f"{len(tasks)} tasks; model: {model.name if model else 'none'}")
    for method, row in scores.items():
        print(method, json.dumps({name: round(float(np.mean(values)), 3) for name, values in row.items() if values}))
    if options.judge:
        print("judge", json.dumps(wins))


if __name__ == "__main__":
    main()
