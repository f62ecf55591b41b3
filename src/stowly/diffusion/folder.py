"""A weights folder: one fp16 file that both torch and ONNX Runtime read, and two small graphs that point into it."""

from pathlib import Path

from stowly.core.errors import InputError
from stowly.core.files import PathLike

SHIPPED = Path(__file__).with_name("weights")
WEIGHTS = "denoiser.safetensors"
PREPARE_GRAPH = "prepare.onnx"
STEP_GRAPH = "step.onnx"
FORMAT_VERSION = "1"


def weights_folder(weights: PathLike | None) -> Path:
    """The folder that `weights` names, or the shipped one."""
    folder = SHIPPED if weights is None else Path(weights).resolve()
    for name in (WEIGHTS, PREPARE_GRAPH, STEP_GRAPH):
        if not (folder / name).is_file():
            raise InputError(f"There is no {name} in {folder}. Name a folder that `stowly train --out` wrote.")
    return folder


def unreadable(folder: Path, cause: object) -> InputError:
    return InputError(f"Cannot read the model in {folder}: {cause}. Export it again with `stowly train --resume`.")


def check_version(folder: Path, metadata: dict[str, str] | None) -> None:
    version = (metadata or {}).get("format_version")
    if version != FORMAT_VERSION:
        raise unreadable(folder, f"its format version is {version}, and this Stowly reads {FORMAT_VERSION}")
