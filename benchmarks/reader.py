"""The built-in reader, judged on finished plans: python benchmarks/reader.py [CASES.jsonl...] [--judge TOOLS]

A case has a problem with sentences, and checks that say what the sentences mean. It is packed from the sentences alone
and judged as right, declined, short (valid, but cargo is left out) or wrong. Where the reader asks, each choice is
packed and judged. The checks are tested as typed rules, or else by the `cases.py` of an outside judge in TOOLS.
Reading is also timed alone, in CPU time.
"""

import argparse
import contextlib
import json
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np

import stowly
import stowly.api.pack  # So that the first sentence is charged only with what it adds.
from stowly.cargo import Problem
from stowly.core.errors import UnsureError
from stowly.rules import Rulebook, Statement, read_rules
from stowly.rules.review import Review

# For each check, the rule that demands the same, and the rule's names for the check's arguments.
AS_RULES = {
    "rests_on": ({"rule": "relative", "relation": "on"}, {"on": "others"}),
    "never_on": ({"rule": "never", "relation": "on"}, {"on": "others"}),
    "touches": ({"rule": "relative", "relation": "touching"}, {"side": "relation"}),
    "within": ({"rule": "zone"}, {"axis": "of", "low": "at_least", "high": "at_most"}),
    "further_along": ({"rule": "further"}, {"axis": "direction"}),
    "aligned": ({"rule": "aligned"}, {"axis": "axes"}),
    "upright": ({"rule": "orientation", "way": "upright"}, {}),
    "carries_at_most": ({"rule": "max_load"}, {"weight": "most"}),
    "stacked_at_most": ({"rule": "max_layers"}, {"layers": "most"}),
    "supported": ({"rule": "min_support"}, {}),
    "unloads_before": ({"rule": "unload_before"}, {}),
    "balanced": ({"rule": "centre_of_gravity"}, {"tolerance": "within"}),
    "separate_containers": ({"rule": "never", "relation": "with"}, {}),
    "per_container_at_most": ({"rule": "per_container"}, {}),
    "placed": ({"rule": "priority"}, {}),
}
AXES_IN_WORDS = {
    "of": {"x": "front", "y": "left", "z": "floor"},
    "direction": {"x": "door", "y": "right", "z": "ceiling"},
    "axes": {axis: [axis] for axis in "xyz"},
    "relation": {"+x": "in_front", "-x": "behind", "+y": "right", "-y": "left", "+z": "on", "-z": "under"},
}


def rule_of(check: dict) -> dict:
    rule, names = AS_RULES.get(check["check"], ({"rule": check["check"]}, {}))
    said = {key: value for key, value in check.items() if value not in (None, []) and (key, value) != ("low", 0)}
    given = {names.get(key, key): value for key, value in said.items() if key != "check"}
    return rule | {key: AXES_IN_WORDS[key][value] if key in AXES_IN_WORDS else value for key, value in given.items()}


def problem_of(case: dict) -> Problem:
    return Problem.from_dict({key: value for key, value in case["problem"].items() if key != "checks"})


def own_outcome(case: dict, seconds: float) -> str:
    problem = problem_of(case)
    try:
        plan = stowly.pack(problem, seconds=seconds, seed=0)
    except stowly.InputError:
        return "right" if case["expect"] == "refused" else "declined"
    if case["expect"] == "refused":
        return "wrong"
    if plan.unplaced:
        return "short"
    wanted = list(map(Statement, read_rules(list(map(rule_of, case["problem"]["checks"])))))
    review = Review(plan, Rulebook(problem, wanted))
    is_met = not review.faults() and all(report.met for report in review.reports()[: len(wanted)])
    return "right" if is_met else "wrong"


def read(case: dict) -> None:
    from stowly.language.preferences import read_preferences

    problem = problem_of(case)
    read_preferences(problem.preferences, problem)


def milliseconds(case: dict) -> float:
    """For each sentence, its cargo's index included."""
    start = time.process_time()
    with contextlib.suppress(stowly.InputError):
        read(case)
    return 1e3 * (time.process_time() - start) / len(case["problem"]["preferences"])


def verdict(case: dict, judge) -> str:
    try:
        read(case)
    except UnsureError as unsure:
        if case["expect"] == "refused":
            return "right"
        for choice in unsure.choices:
            texts = [choice.text if text == unsure.sentence else text for text in case["problem"]["preferences"]]
            answered = case | {"problem": case["problem"] | {"preferences": texts}}
            if verdict(answered, judge) in ("right", "among the choices"):
                return "among the choices"
        return "not among the choices"
    except stowly.InputError:
        pass
    return judge(case)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, nargs="*", default=sorted(Path(__file__).parent.glob("sentences/*.jsonl")))
    parser.add_argument("--judge", type=Path, metavar="TOOLS")
    parser.add_argument("--seconds", type=float, default=0.5)
    arguments = parser.parse_args()
    if arguments.judge:
        sys.path.insert(0, str(arguments.judge))
        from cases import outcome

    def judge(case: dict) -> str:
        return outcome(case, stowly, arguments.seconds)[0] if arguments.judge else own_outcome(case, arguments.seconds)

    sets = {path: list(map(json.loads, path.read_text(encoding="utf-8").splitlines())) for path in arguments.cases}
    first, *times = (milliseconds(case) for cases in sets.values() for case in cases)
    median, most = np.percentile(times, [50, 95])
    print(f"reading: first {first:.0f} ms, then median {median:.0f} ms and 95% within {most:.0f} ms")
    for path, cases in sets.items():
        counts = Counter()
        for case in cases:
            counts[found := verdict(case, judge)] += 1
            if found != "right":
                print(case["id"], found, *case["problem"]["preferences"], flush=True)
        print(path.name, dict(counts))


if __name__ == "__main__":
    main()
