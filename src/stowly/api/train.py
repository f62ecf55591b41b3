"""Train a denoiser, or carry on training one."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from stowly.cargo import Plan, Problem
from stowly.core.documents import parse_json, refusal
from stowly.core.errors import InputError, needs_extra
from stowly.core.files import PathLike, read_bytes
from stowly.core.limits import MAX_TRAINING_MINUTES
from stowly.diffusion.folder import WEIGHTS
from stowly.training.record import CHECKPOINT, Record
from stowly.training.settings import Settings


def train(
    out: PathLike,
    minutes: float,
    *,
    resume: bool = False,
    device: str = "auto",
    threads: int | None = None,
    on_progress: Callable[[Record], None] = lambda record: None,
    stop: threading.Event | None = None,
    **settings: Any,
) -> Record:
    """Train for `minutes` in all, counting those of the run that is resumed, and export to the folder `out`.

    `settings` are the fields of `stowly.training.settings.Settings`. Layouts are made in worker processes, so a script
    must call this under `if __name__ == "__main__":`.
    """
    if not 0 < minutes <= MAX_TRAINING_MINUTES:
        raise InputError(f"Train for more than 0 and at most {MAX_TRAINING_MINUTES:,} minutes, not {minutes}.")
    if threads is not None and threads < 1:
        raise InputError(f"Training needs at least 1 thread, not {threads}.")
    folder, asked = Path(out), _settings(settings)
    if not resume and ((folder / CHECKPOINT).exists() or (folder / WEIGHTS).exists()):
        raise InputError(f"{folder} already holds a model. Carry on with --resume, or name another folder.")
    with needs_extra("train", "Training"):
        from stowly.training.checkpoint import load_checkpoint
        from stowly.training.own_cargo import OwnCargo
        from stowly.training.peers import joined
        from stowly.training.trainer import Trainer

    saved = load_checkpoint(folder) if resume else None
    chosen = _unchanged(saved.record.settings, asked) if saved else asked
    if not chosen.cargo and asked.model_fields_set & {"containers", "units", "cargo_share"}:
        raise InputError("--container, --units and --cargo-share describe your own cargo. Name its files with --cargo.")
    cargo = OwnCargo([_document(Path(path), chosen) for path in chosen.cargo]) if chosen.cargo else None
    with joined(device, threads) as peers:
        trainer = Trainer(chosen, cargo, folder, peers, saved)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error
        return trainer.run(60 * minutes, on_progress, stop or threading.Event())


def _settings(given: dict[str, Any]) -> Settings:
    """With whole paths, so that the run resumes from any directory."""
    given = {name: value for name, value in given.items() if value is not None}
    if "cargo" in given:
        given["cargo"] = [str(Path(path).resolve()) for path in given["cargo"]]
    if "containers" in given:
        given["containers"] = [str(Path(s).resolve()) if Path(s).is_file() else s for s in given["containers"]]
    if given.get("fine_tune", "shipped") != "shipped":
        given["fine_tune"] = str(Path(given["fine_tune"]).resolve())
    try:
        return Settings.model_validate(given)
    except ValidationError as error:
        raise refusal(error, given, "training run") from None


def _unchanged(saved: Settings, asked: Settings) -> Settings:
    for name in sorted(asked.model_fields_set):
        if getattr(asked, name) != getattr(saved, name):
            raise InputError(
                f"The run began with {name} = {getattr(saved, name)}, and cannot resume with {getattr(asked, name)}. "
                "Leave that option out, or start a new run from this one with --fine-tune."
            )
    return saved


def _document(path: Path, settings: Settings) -> Problem | Plan:
    from stowly.api.pack import check
    from stowly.formats.problems import read_problem

    if path.suffix.lower() == ".json":
        document = parse_json(read_bytes(path), str(path))
        if isinstance(document, dict) and "problem" in document:
            plan = Plan.from_dict(document)
            if faults := check(plan):
                raise InputError(f"The plan in {path} is not valid, so it cannot teach: {faults[0]}")
            return plan
    return read_problem(path, settings.containers, settings.units).problem
