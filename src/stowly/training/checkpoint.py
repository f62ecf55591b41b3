"""The state of a run on disk: enough to resume it, and a readable record of how it went."""

import io
import json
import pickle
from pathlib import Path
from typing import Any, NamedTuple

import torch

from stowly.core.errors import InputError
from stowly.core.files import write_atomically
from stowly.training.record import CHECKPOINT, RECORD, Record


class Checkpoint(NamedTuple):
    record: Record
    network: dict[str, Any]
    optimisers: list[dict[str, Any]]


def save_checkpoint(folder: Path, checkpoint: Checkpoint) -> None:
    text = json.dumps(checkpoint.record.to_dict(), indent=1)
    content = io.BytesIO()
    torch.save(checkpoint._asdict() | {"record": text}, content)
    write_atomically(folder / CHECKPOINT, content.getvalue())
    write_atomically(folder / RECORD, text.encode())


def load_checkpoint(folder: Path) -> Checkpoint:
    path = folder / CHECKPOINT
    if not path.is_file():
        raise InputError(f"There is no {CHECKPOINT} in {folder} to resume from. Leave out --resume to start a run.")
    try:
        saved = torch.load(path, "cpu", weights_only=True)
        return Checkpoint(Record.from_dict(json.loads(saved["record"])), saved["network"], saved["optimisers"])
    except (OSError, RuntimeError, EOFError, LookupError, TypeError, ValueError, pickle.UnpicklingError) as error:
        raise InputError(f"{path} is damaged, or no checkpoint of this Stowly. Start again in a new folder.") from error
