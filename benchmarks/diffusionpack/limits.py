"""The options of the benchmarks that a clock limits."""

import argparse
from pathlib import Path

from stowly.training.instances import PAPER_SETS


def add_limits(parser: argparse.ArgumentParser, count: int) -> None:
    parser.add_argument("--sets", nargs="+", choices=PAPER_SETS, default=PAPER_SETS)
    parser.add_argument("--count", type=int, default=count, help="instances of each set")
    parser.add_argument("--seconds", type=float, default=2.0)
    parser.add_argument("--nominal", action="store_true", help="count seconds by work done, as on a busy machine")
    parser.add_argument("--threads", type=int, default=2, help="for each call")
    parser.add_argument("--jobs", type=int, default=1, help="calls at once; each needs its threads' cores")
    parser.add_argument("--save", type=Path, help="a file of scores to keep and to carry on from")


def budget_of(options: argparse.Namespace) -> dict[str, float]:
    """As `stowly.pack` takes it."""
    return {"work" if options.nominal else "seconds": options.seconds, "threads": options.threads}
