"""The built-in reader on sentences with outside checks: python benchmarks/reader.py TOOLS CASES.jsonl... [--seconds S]

TOOLS is the folder with the outside `cases.py` and `judge.py`. Each case is packed and judged as right, declined, short
(valid, but cargo is left out) or wrong. Where the reader asks, each choice is packed and judged. Reading is also timed
alone, in CPU time.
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
from stowly.cargo import Problem
from stowly.core.errors import UnsureError


def read(case: dict) -> None:
    from stowly.language.preferences import read_preferences

    problem = Problem.from_dict({key: value for key, value in case["problem"].items() if key != "checks"})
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
    return judge(case)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tools", type=Path)
    parser.add_argument("cases", type=Path, nargs="+")
    parser.add_argument("--seconds", type=float, default=2.0)
    arguments = parser.parse_args()
    sys.path.insert(0, str(arguments.tools))
    from cases import outcome

    import stowly.api.pack  # So that the first sentence is charged only with what it adds.

    sets = {path: list(map(json.loads, path.read_text(encoding="utf-8").splitlines())) for path in arguments.cases}
    first, *times = (milliseconds(case) for cases in sets.values() for case in cases)
    median, most = np.percentile(times, [50, 95])
    print(f"reading: first {first:.0f} ms, then median {median:.0f} ms and 95% within {most:.0f} ms")
    for path, cases in sets.items():
        counts = Counter()
        for case in cases:
            counts[found := verdict(case, lambda one: outcome(one, stowly, arguments.seconds))] += 1
            if found != "right":
                print(case["id"], found, *case["problem"]["preferences"], flush=True)
        print(path.name, dict(counts))


if __name__ == "__main__":
    main()
