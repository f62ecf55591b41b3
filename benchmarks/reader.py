"""The built-in reader on sentences with outside checks: python benchmarks/reader.py TOOLS CASES.jsonl... [--seconds S]

TOOLS is the folder with the outside `cases.py` and `judge.py`. Each case is packed and judged as right, declined, short
(valid, but cargo is left out) or wrong. Reading is also timed alone, in CPU time.
"""

import argparse
import contextlib
import json
import sys
import time
from pathlib import Path

import numpy as np

import stowly
from stowly.cargo import Problem
from stowly.language.preferences import read_preferences


def reading_times(path: Path) -> list[float]:
    """Milliseconds for each sentence, its cargo's index included."""
    times = []
    for line in path.read_text(encoding="utf-8").splitlines():
        problem = Problem.from_dict(
            {key: value for key, value in json.loads(line)["problem"].items() if key != "checks"}
        )
        start = time.process_time()
        with contextlib.suppress(stowly.InputError):
            read_preferences(problem.preferences, problem)
        times.append(1e3 * (time.process_time() - start) / len(problem.preferences))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tools", type=Path)
    parser.add_argument("cases", type=Path, nargs="+")
    parser.add_argument("--seconds", type=float, default=2.0)
    arguments = parser.parse_args()
    sys.path.insert(0, str(arguments.tools))
    import cases

    first, *times = (milliseconds for path in arguments.cases for milliseconds in reading_times(path))
    print(f"reading: first {first:.0f} ms, then median {np.median(times):.1f} ms and at most {max(times):.1f} ms")
    for path in arguments.cases:
        print(path.name, dict(cases.run(path, stowly, arguments.seconds)))


if __name__ == "__main__":
    main()
