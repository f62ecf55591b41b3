"""The denoiser on the CPU, by ONNX Runtime."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from stowly.core.arrays import FloatArray
from stowly.diffusion.denoiser import Array, Denoise
from stowly.diffusion.folder import PREPARE_GRAPH, STEP_GRAPH, check_stamp, unreadable

# Boxes in one run of a graph. More would push the activations out of a core's cache, and take more memory.
_BOXES_AT_ONCE = 128


class Graphs:
    """The two sessions of a weights folder. Each run takes one core, and any number may go at once."""

    def __init__(self, folder: Path) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._prepare, self._step = (
                onnxruntime.InferenceSession(folder / name, options, ["CPUExecutionProvider"], enable_fallback=False)
                for name in (PREPARE_GRAPH, STEP_GRAPH)
            )
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            raise unreadable(folder, error) from error
        for session in (self._prepare, self._step):
            check_stamp(folder, session.get_modelmeta().custom_metadata_map)
        self._context_names = [output.name for output in self._prepare.get_outputs()]

    def prepare(self, sizes: Array) -> dict[str, Array]:
        return dict(zip(self._context_names, self._prepare.run(None, {"sizes": sizes}), strict=True), sizes=sizes)

    def step(self, context: dict[str, Array], noisy: Array, guess: Array, time: float) -> Array:
        return self._step.run(None, {"noisy": noisy, "guess": guess, "time": np.array([time], "f"), **context})[0]


class OnnxDenoiser:
    """Shares the candidates among threads, which is faster than sharing each of the network's small operations."""

    def __init__(self, graphs: Graphs, threads: int) -> None:
        self._graphs, self._threads = graphs, threads

    def bind(self, sizes: FloatArray) -> Denoise:
        batch, boxes, _ = sizes.shape
        count = min(batch, self._threads * -(-batch * boxes // (_BOXES_AT_ONCE * self._threads)))
        parts = [slice(batch * part // count, batch * (part + 1) // count) for part in range(count)]
        contexts = self._each(lambda rows: self._graphs.prepare(self.from_numpy(sizes[rows])), parts)

        def denoise(noisy: Array, guess: Array, time: float) -> Array:
            def run(part: int) -> Array:
                return self._graphs.step(contexts[part], noisy[parts[part]], guess[parts[part]], time)

            return np.concatenate(self._each(run, range(count)))

        return denoise

    def noise_source(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Callable[[], Array]:
        return lambda: rng.standard_normal(shape, np.float32)

    def from_numpy(self, array: FloatArray) -> Array:
        return np.ascontiguousarray(array, np.float32)

    def to_numpy(self, array: Array) -> FloatArray:
        return np.asarray(array, float)

    def _each(self, work: Callable[[Any], Any], parts: Sequence[Any]) -> list[Any]:
        alone = self._threads == 1 or len(parts) == 1
        return list(map(work, parts) if alone else _pool(self._threads, os.getpid()).map(work, parts))


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """One for each process, because a forked child inherits no threads."""
    return ThreadPoolExecutor(threads, "denoiser")
