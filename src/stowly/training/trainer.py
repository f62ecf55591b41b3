"""Train the denoiser for a time, with checkpoints and validation on the way, and export it."""

import math
import threading
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from stowly.core.errors import InputError
from stowly.diffusion.folder import weights_folder
from stowly.training.checkpoint import Checkpoint, save_checkpoint
from stowly.training.export import export
from stowly.training.feed import Feed
from stowly.training.gradients import Gradients
from stowly.training.network import Network
from stowly.training.objective import Objective
from stowly.training.optimisers import Optimisers
from stowly.training.own_cargo import OwnCargo
from stowly.training.peers import Peers
from stowly.training.record import Record, Validation
from stowly.training.settings import RECIPES, Settings
from stowly.training.sources import GENERATORS, Source
from stowly.training.torch_denoiser import TorchDenoiser
from stowly.training.validation import Validator
from stowly.training.weights import read_network

_CPU_BATCH = 16
_LAYOUTS_PER_BATCH = {16: 2, 32: 1, 64: 1 / 3}  # About equal work, by slots.
_BATCHES_AHEAD = 64
_FINE_TUNING_RATE = 0.3
_REPORT_SECONDS = 1.0
_CHECKPOINT_SECONDS = 30.0
_VALIDATION_SECONDS = 120.0
_VALIDATION_SHARE = 0.1


class Trainer:
    def __init__(
        self, settings: Settings, cargo: OwnCargo | None, folder: Path, peers: Peers, saved: Checkpoint | None
    ) -> None:
        self._settings, self._folder, self._peers = settings, folder, peers
        self._on_gpu, recipe = peers.device.type == "cuda", RECIPES[settings.recipe]
        self._sources: dict[str, Source] = GENERATORS | ({"cargo": cargo} if cargo else {})
        self._validator = Validator(cargo, settings.max_boxes, thorough=self._on_gpu)
        self._batch = settings.batch or (recipe.batch if self._on_gpu else _CPU_BATCH)
        torch.manual_seed(settings.seed)
        if saved:
            self._network = Network(saved.record.architecture)
            self._network.load_state_dict(saved.network)
        elif start := settings.fine_tune:
            self._network = read_network(weights_folder(None if start == "shipped" else start))
        else:
            self._network = Network(settings.architecture(self._on_gpu))
        rate = recipe.learning_rate
        if settings.fine_tune:  # The noise of a small batch would undo what the model knows.
            rate *= _FINE_TUNING_RATE * min(1, self._batch * peers.count / recipe.batch) ** 0.5
        self._optimisers = Optimisers(self._network.to(peers.device), recipe, settings.learning_rate or rate)
        self._record = saved.record if saved else Record(settings=settings, architecture=self._network.architecture)
        if saved:
            self._optimisers.restore(saved.optimisers)

    def run(self, seconds: float, on_progress: Callable[[Record], None], stop: threading.Event) -> Record:
        """Train until the record shows `seconds`, or `stop` is set."""
        self._note(hardware=self._peers.hardware)
        self._save()
        if self._record.seconds < seconds:
            self._train(seconds, on_progress if self._peers.leads else lambda record: None, stop)
        if not stop.is_set():
            self._validate()
        self._save()
        if self._peers.leads:
            export(self._network, self._folder)
        return self._record

    def _train(self, seconds: float, on_progress: Callable[[Record], None], stop: threading.Event) -> None:
        settings, peers = self._settings, self._peers
        rng = np.random.default_rng([settings.seed, peers.rank, self._record.steps, 1])
        searching = any(self._sources[name].searches for name in settings.shares)
        workers = max(1, peers.cores - 2 if self._on_gpu else peers.cores // 4)
        torch.set_num_threads(1 if self._on_gpu else max(1, peers.cores - workers * searching))
        with Feed(self._sources, settings.shares, settings.slots, workers, _BATCHES_AHEAD * self._batch, rng) as feed:
            if settings.fine_tune and not self._record.steps:
                self._validate()
            torch.manual_seed(rng.integers(2**63))
            gradients = Gradients(peers.sharing_gradients(Objective(self._network)))
            if self._on_gpu:
                self._compile(gradients, feed)
            made_before = Counter(self._record.made)
            save_at, validate_at = (self._record.seconds + wait for wait in (_CHECKPOINT_SECONDS, _VALIDATION_SECONDS))
            stopped = 0.0
            while self._record.seconds < seconds and not stopped:
                self._steps(gradients, feed, seconds)
                self._note(made=dict(made_before + Counter(feed.made)))
                if self._record.seconds >= validate_at:
                    began = time.monotonic()
                    self._validate()
                    pause = (time.monotonic() - began) / _VALIDATION_SHARE
                    validate_at = self._record.seconds + max(_VALIDATION_SECONDS, pause)
                if self._record.seconds >= save_at:
                    self._save()
                    save_at += _CHECKPOINT_SECONDS
                on_progress(self._record)
                (stopped,) = peers.agree(stop.is_set())

    def _compile(self, gradients: Gradients, feed: Feed) -> None:
        """Meet every shape once, off the clock. Meanwhile the workers fill the pools."""
        self._network.compile_parts()
        batches = [self._layouts(feed, slots) for slots in set(self._settings.slots)]
        if self._peers.count == 1:
            gradients.record(batches)
        else:  # Averaging between peers is driven from Python.
            for batch in batches:
                gradients(batch)
        self._network.zero_grad(set_to_none=False)
        self._peers.wait_for_device()

    def _steps(self, gradients: Gradients, feed: Feed, seconds: float) -> None:
        """Step until a report is due, never waiting for the device in between."""
        record, cycle = self._record, self._settings.slots
        steps, layouts, losses = record.steps, record.layouts, []
        origin, now = time.monotonic() - record.seconds, record.seconds
        while now < min(record.seconds + _REPORT_SECONDS, seconds):
            batch = self._layouts(feed, cycle[steps % len(cycle)])
            losses.append(gradients(batch))
            self._optimisers.step(steps, now / seconds)
            steps, layouts = steps + 1, layouts + len(batch) * self._peers.count
            (now,) = self._peers.agree(time.monotonic() - origin)
        mean = torch.stack(losses).mean().item()
        now, diverged = self._peers.agree(time.monotonic() - origin, not math.isfinite(mean))
        if diverged:
            raise InputError(f"Training diverged by step {steps:,}. Start again with a lower --learning-rate.")
        self._note(seconds=now, steps=steps, layouts=layouts, loss=mean)

    def _layouts(self, feed: Feed, slots: int) -> Tensor:
        layouts = torch.from_numpy(feed.batch(math.ceil(self._batch * _LAYOUTS_PER_BATCH[slots]), slots))
        return layouts.pin_memory().to(self._peers.device, non_blocking=True) if self._on_gpu else layouts

    def _validate(self) -> None:
        record = self._record
        if not self._peers.leads or (record.validations and record.validations[-1].steps == record.steps):
            return
        plain = Network(record.architecture)  # The compiled network would compile again for each new shape.
        plain.load_state_dict(self._network.state_dict())
        scores = self._validator.utilisation(TorchDenoiser(plain.to(self._peers.device)))
        self._note(
            control=record.control or self._validator.utilisation(None),
            validations=(*record.validations, Validation(steps=record.steps, utilisation=scores)),
        )

    def _save(self) -> None:
        if self._peers.leads:
            save_checkpoint(
                self._folder, Checkpoint(self._record, self._network.state_dict(), self._optimisers.state())
            )

    def _note(self, **changes: Any) -> None:
        self._record = self._record.model_copy(update=changes)
