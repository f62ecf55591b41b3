"""Wall time of one call of the sampler, from sizes to centres in host memory."""

import argparse
import time

import numpy as np

from stowly.diffusion import load_denoiser, model_unit, sample
from stowly.training.instances import BIN, paper_instances


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--candidates", type=int, default=128)
    parser.add_argument("--steps", type=int, default=16)
    parser.add_argument("--repeats", type=int, default=20, help="each on another instance")
    options = parser.parse_args()
    denoiser, rng = load_denoiser(None, options.device, options.threads), np.random.default_rng(0)
    for name in ("csd16", "csd32"):
        sizes, times = paper_instances(name, 1 + options.repeats, 0), []
        for instance in sizes / model_unit(sizes, BIN[:2]):
            began = time.perf_counter()
            sample(denoiser, np.tile(instance, (options.candidates, 1, 1)), options.steps, rng, renoise=True)
            times.append(1000 * (time.perf_counter() - began))
        print(
            f"{name}: median {np.median(times[1:]):.1f} ms; the first call of this shape {times[0]:.0f} ms", flush=True
        )


if __name__ == "__main__":
    main()
