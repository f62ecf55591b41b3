"""FirePlace's evaluation: distances, energy, visibility and plausibility, baselines, ablations and the pairwise judge.

python benchmarks/placing/evaluate.py SCENES_FOLDER TASKS.json [--methods stowly,holodeck] [--model NAME] [--judge]
"""

import argparse
import json
import tempfile
import time
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path

import baselines
import numpy as np
from tasks import Task

import stowly
from stowly.models import open_model
from stowly.placing.scene.poses import Poses
from stowly.placing.vision.selection import ask_choice
from stowly.placing.vision.steps import Vision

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path)
    parser.add_argument("tasks", type=Path)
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
    tasks = [
        t
        for t in json.loads(options.tasks.read_text("utf-8"))
        if not options.only or t["id"] in options.only.split(",")
    ]
    for fields in tasks:
        with tempfile.TemporaryDirectory() as folder:
            task, best = Task(fields, options.scenes, Path(folder)), {}
            for method in methods:
                start, row = time.process_time(), scores[method]
                try:
                    poses, energy = solve(method, task, model, options)
                except stowly.InputError as refusal:
                    poses, energy = [], None
                    print(f"{task.name} {method}: {str(refusal)[:100]}")
                row["CPU s"].append(time.process_time() - start)
                row["placed"].append(bool(poses))
                if not poses:
                    continue
                errors = [np.linalg.norm(task.centre(pose) - task.centre(task.truth)) for pose in poses]
                best[method], visible = task.picture(poses[0])
                for name, value in {
                    "first L2": errors[0],
                    "min L2": min(errors),
                    "mean L2": np.mean(errors),
                    "visibility": visible,
                    "energy": energy,
                }.items():
                    row[name] += [] if value is None else [value]
                if model:
                    row["plausibility"] += Vision(model, task.layout, task.camera, task.text).plausibility(
                        task.body, poses[:1]
                    )
            for pair in combinations(best, 2) if options.judge else ():
                first, second = random.permutation(pair)
                parts = [f"The request: {task.text}", "First:", best[first], "Second:", best[second]]
                winner = first if ask_choice(model, _JUDGE, parts, ["first", "second"]) == "first" else second
                wins[f"{winner} over {second if winner == first else first}"] += 1
    print(f"{len(tasks)} tasks; model: {model.name if model else 'none'}; L2 in metres, over the tasks placed")
    for method, row in scores.items():
        print(method, json.dumps({name: round(float(np.mean(values)), 2) for name, values in row.items() if values}))
    if options.judge:
        print("judge", json.dumps(wins))


if __name__ == "__main__":
    main()
