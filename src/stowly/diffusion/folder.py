"""A weights folder: one fp16 file that both torch and ONNX Runtime read, and two small graphs that point into it."""

import zlib
from pathlib import Path

from stowly.core.errors import InputError
from stowly.core.files import PathLike

SHIPPED = Path(__file__).with_name("weights")
WEIGHTS = "denoiser.safetensors"
PREPARE_GRAPH = "prepare.onnx"
STEP_GRAPH = "step.onnx"
LENGTH_BYTES = 8

_FORMAT_VERSION = "1"
_MOST_HEADER_BYTES = 2**16


def weights_folder(weights: PathLike | None) -> Path:
    """The folder that `weights` names, or the shipped one."""
    folder = SHIPPED if weights is None else Path(weights).resolve()
    for name in (WEIGHTS, PREPARE_GRAPH, STEP_GRAPH):
        if not (folder / name).is_file():
            raise InputError(f"There is no {name} in {folder}. Name a folder that `stowly train --out` wrote.")
    return folder


def unreadable(folder: Path, cause: object) -> InputError:
    return InputError(f"Cannot read the model in {folder}: {cause}. Export it again with `stowly train --resume`.")


def header_of(weights: bytes) -> bytes:
    """The start of a safetensors file, which says where each tensor lies: a length, and that many bytes of JSON."""
    return weights[: LENGTH_BYTES + int.from_bytes(weights[:LENGTH_BYTES], "little")]


def stamp(weights: bytes) -> dict[str, str]:
    """What a graph records of the file that it points into. Any other layout would be misread in silence."""
    return {"format_version": _FORMAT_VERSION, "weights_header": f"{zlib.crc32(header_of(weights)):08x}"}


def check_stamp(folder: Path, found: dict[str, str]) -> None:
    with open(folder / WEIGHTS, "rb") as file:
        expected = stamp(file.read(_MOST_HEADER_BYTES))
    if (version := found.get("format_version")) != _FORMAT_VERSION:
        raise unreadable(folder, f"its format version is {version}, and this Stowly reads {_FORMAT_VERSION}")
    if found != expected:
        raise unreadable(folder, "its weights and its graphs do not belong together")
