"""How packing lists with known cargo are read: right unasked, asked, refused or misread.

    python benchmarks/lists.py FOLDER [--why]

FOLDER holds the lists and truth.json, which gives each file's `boxes`, `weight_kg`, `volume_m3` and, if there are any,
`unstackable_boxes`. A reading is right if the counts are exact and the weight and volume are within 0.5%. A question
has a true answer if one that it offers gives that reading, at once or within six questions in all. The
search gives up after 1,500 questions for one list, which then counts as having none.
"""

import argparse
import json
import math
from collections import Counter
from itertools import islice
from pathlib import Path

from stowly import InputError
from stowly.formats.lists import ListError
from stowly.formats.problems import read_problem

VERDICTS = RIGHT, ANSWERED, UNANSWERED, REFUSED, MISREAD = (
    "right unasked",
    "asked with a true answer",
    "asked with none",
    "refused",
    "misread",
)
MOST_QUESTIONS, MOST_TRIES = 6, 1500
TOLERANCE = 0.005


def read(path, entries):
    """The cargo in the terms of truth.json, or the error."""
    try:
        items = read_problem(path, ["40hc"], columns=entries).problem.items
    except InputError as error:
        return error
    lines = [(item, item.quantity or 0) for item in items]
    return {
        "boxes": sum(count for _, count in lines),
        "unstackable_boxes": sum(count for item, count in lines if not item.stackable),
        "weight_kg": float(sum((item.weight or 0) * count for item, count in lines)),
        "volume_m3": float(sum(math.prod(item.size) * count for item, count in lines)) / 1e9,
    }


def is_true(cargo, truth):
    counted = all(cargo[key] == (truth.get(key) or 0) for key in ("boxes", "unstackable_boxes"))
    measures = ((cargo[key], truth[key] or 0) for key in ("weight_kg", "volume_m3"))
    return counted and all(math.isclose(ours, true, rel_tol=TOLERANCE) for ours, true in measures)


def answers_to(outcome):
    return outcome.question.answers if isinstance(outcome, ListError) and outcome.question else ()


def true_answers(path, truth, question):
    """The labels of the shortest series of answers that gives the truth, if any does."""
    waiting = [((), (), question)]
    for labels, given, asked in islice(waiting, MOST_TRIES):
        for answer in answers_to(asked):
            series, entries = (*labels, answer.label), (*given, *answer.columns.items())
            outcome = read(path, entries)
            if isinstance(outcome, dict) and is_true(outcome, truth):
                return series
            if len(series) < MOST_QUESTIONS and answers_to(outcome):
                waiting.append((series, entries, outcome))
    return None


def judge(path, truth):
    """The verdict, the answers that it took, and what the first reading gave."""
    outcome = read(path, ())
    if isinstance(outcome, dict):
        return RIGHT if is_true(outcome, truth) else MISREAD, (), outcome
    if not answers_to(outcome):
        return REFUSED, (), outcome
    labels = true_answers(path, truth, outcome)
    return ANSWERED if labels else UNANSWERED, labels or (), outcome


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--why", action="store_true", help="show each question, refusal and wrong reading")
    arguments = parser.parse_args()
    truths = json.loads((arguments.folder / "truth.json").read_text("utf-8"))
    tally = Counter()
    for name, truth in truths.items():
        verdict, labels, outcome = judge(arguments.folder / name, truth)
        tally[verdict] += 1
        print(f"{name:40} {verdict}{': ' if labels else ''}{'; then '.join(labels)}")
        if arguments.why and verdict != RIGHT:
            print(f"{outcome}\nThe truth: {truth}\n")
    print(f"\n{len(truths)} lists")
    for verdict in VERDICTS:
        print(f"{tally[verdict]:4} {tally[verdict] / len(truths):4.0%}  {verdict}")


if __name__ == "__main__":
    main()
