"""Choose where the denoiser runs, and keep it loaded."""

import os
import threading
from functools import lru_cache
from pathlib import Path

from stowly.core.errors import needs_extra
from stowly.core.files import PathLike
from stowly.diffusion.denoiser import Denoiser
from stowly.diffusion.folder import WEIGHTS, weights_folder
from stowly.diffusion.runtime import Graphs, OnnxDenoiser

_LOADING = threading.Lock()


def load_denoiser(weights: PathLike | None = None, device: str = "cpu", threads: int | None = None) -> Denoiser:
    """The model in the folder `weights`, or the shipped one: by ONNX Runtime on "cpu", by torch on "cuda"."""
    folder = weights_folder(weights)
    written = (folder / WEIGHTS).stat().st_mtime_ns  # A folder that was trained further is read again.
    with _LOADING:
        if device == "cpu":
            return OnnxDenoiser(_graphs(folder, written), threads or os.cpu_count() or 1)
        return _on_gpu(folder, written, device)


@lru_cache(maxsize=2)
def _graphs(folder: Path, written: int) -> Graphs:
    return Graphs(folder)


@lru_cache(maxsize=2)
def _on_gpu(folder: Path, written: int, device: str) -> Denoiser:
    with needs_extra("train", f"Sampling on {device!r}"):
        from stowly.training.torch_denoiser import load_on_device
    return load_on_device(folder, device)
