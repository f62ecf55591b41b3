"""Compare models on the same unseen instances of each family of cargo: the test for replacing the shipped weights."""

import argparse

import numpy as np

from stowly.diffusion import load_denoiser
from stowly.training.instances import PAPER_SETS, cut_blocks, loose_cartons
from stowly.training.validation import Instances

FAMILIES = (*PAPER_SETS, "pieces32", "pieces64", "cartons12", "cartons24", "cartons48")
_SEED = 31


def instances(family: str, count: int) -> Instances:
    if family in PAPER_SETS:
        return Instances.of_paper(family, count, _SEED)
    rng, boxes = np.random.default_rng(_SEED), int(family[-2:])
    if family.startswith("cartons"):
        return Instances.padded([loose_cartons(boxes, rng) for _ in range(count)])
    blocks = np.tile((120, 80, 100), (count, 1))
    return Instances(cut_blocks(blocks, np.full(count, boxes), np.full(count, 8), boxes, rng)[1], blocks * (1, 1, 3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", help="weights to compare with the shipped ones")
    parser.add_argument("--families", nargs="+", choices=FAMILIES, default=FAMILIES)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--candidates", type=int, default=8)
    parser.add_argument("--steps", type=int, default=16)
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    denoisers = [None, *(load_denoiser(folder, options.device) for folder in (None, *options.folders))]
    print("UR %; after each folder's, its gain over the shipped model and the standard error of that gain")
    for family in options.families:
        own = instances(family, options.count)
        control, shipped, *others = (
            own.utilisation(own.propose(denoiser, options.candidates, options.steps, np.random.default_rng(_SEED)))
            for denoiser in denoisers
        )
        parts = [f"{family}: no model {control.mean():.2f}", f"shipped {shipped.mean():.2f}"]
        for folder, rates in zip(options.folders, others, strict=True):
            gains = rates - shipped
            parts.append(f"{folder} {rates.mean():.2f} ({gains.mean():+.2f} ± {gains.std() / len(gains) ** 0.5:.2f})")
        print(*parts, sep="; ", flush=True)


if __name__ == "__main__":
    main()
