import json
import shutil
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest
import torch

import stowly
from stowly.api.train import train
from stowly.diffusion import load_denoiser
from stowly.diffusion.folder import SHIPPED, WEIGHTS
from stowly.training import trainer
from stowly.training.checkpoint import load_checkpoint
from stowly.training.network import Network
from stowly.training.objective import Objective
from stowly.training.optimisers import Muon, Optimisers
from stowly.training.settings import RECIPES, Settings
from stowly.training.sources import Cuts
from stowly.training.torch_denoiser import TorchDenoiser
from stowly.training.weights import read_network

TINY = {"width": 32, "layers": 1, "max_boxes": 16, "data": {"csd": 1}, "batch": 4}

# Saves after every report, and kills itself at the second. The export is tested elsewhere, and is slow.
KILLED_MIDWAY = """
import os, signal, sys
from stowly.api.train import train
from stowly.training import trainer

def die(record):
    if record.seconds > 0.1:
        os.kill(os.getpid(), signal.SIGKILL)

if __name__ == "__main__":
    trainer._CHECKPOINT_SECONDS = trainer._REPORT_SECONDS = 0.05
    train(sys.argv[1], 5, threads=1, device="cpu", on_progress=die, **{settings})
"""

EACH_PEER = """
import os, sys, torch
from stowly.api.train import train
from stowly.training import trainer

def save(self):
    torch.save(self._network.state_dict(), f"{{sys.argv[1]}}/{{os.environ['RANK']}}.pt")

if __name__ == "__main__":
    trainer.Trainer._save, trainer.Trainer._validate, trainer.export = save, lambda self: None, lambda *_: None
    record = train(sys.argv[1], 0.005, device="cpu", **{settings})
    assert record.layouts == record.steps * 2 * 8 > 0
"""


@pytest.fixture(autouse=True)
def one_thread():
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


def script(folder, source):
    (folder / "run.py").write_text(source.format(settings=TINY | {"recipe": "paper"}))
    return str(folder / "run.py")


@pytest.mark.parametrize("recipe", RECIPES)
def test_the_loss_falls(recipe):
    torch.manual_seed(0)
    network = Network(Settings(recipe=recipe, width=32, layers=1).architecture(on_gpu=False))
    objective, optimisers = Objective(network), Optimisers(network, RECIPES[recipe], 0.01)
    losses = []
    for step, layouts in enumerate(torch.from_numpy(Cuts().make(16, np.random.default_rng(0))).split(16)[:60]):
        (loss := objective(layouts)).backward()
        optimisers.step(step, 0.2)
        losses.append(loss.item())
    assert np.mean(losses[-20:]) < 0.95 * np.mean(losses[:3])


def test_the_shipped_model_scores_well_under_our_loss_and_data():
    torch.manual_seed(0)
    with torch.no_grad():
        loss = Objective(read_network(SHIPPED))(torch.from_numpy(Cuts().make(16, np.random.default_rng(0))[:64]))
    assert loss < 0.45


def test_muon_matches_torchs():
    ours, theirs = ([torch.nn.Parameter(torch.ones(shape)) for shape in [(8, 24), (8, 24), (24, 8)]] for _ in range(2))
    optimisers = Muon(ours, 0.01), torch.optim.Muon(theirs, 0.01, 0.04, adjust_lr_fn="match_rms_adamw")
    torch.manual_seed(0)
    for _ in range(3):
        for one, other in zip(ours, theirs, strict=True):
            one.grad = torch.randn_like(one)
            other.grad = one.grad.clone()
        for optimiser in optimisers:
            optimiser.step()
    torch.testing.assert_close(ours, theirs, atol=5e-4, rtol=0)


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_killed_run_resumes_and_exports_a_model_that_packs(tmp_path):
    out = tmp_path / "run"
    assert subprocess.run([sys.executable, script(tmp_path, KILLED_MIDWAY), out]).returncode == -signal.SIGKILL
    killed = load_checkpoint(out).record
    assert killed.steps > 0
    assert not (out / WEIGHTS).exists()
    with pytest.raises(stowly.InputError, match="--resume"):
        train(out, 1)
    with pytest.raises(stowly.InputError, match="began with width = 32"):
        train(out, 1, resume=True, width=64)

    record = train(out, (killed.seconds + 0.2) / 60, resume=True, device="cpu", threads=1)
    assert record.steps > killed.steps
    assert load_checkpoint(out).optimisers[0]["state"][0]["step"] == record.steps
    assert json.loads((out / "training.json").read_text())["validations"][-1]["utilisation"]["csd16"] > 30

    sizes, noisy = np.full((2, 5, 3), 0.4), np.random.default_rng(0).standard_normal((2, 5, 3), np.float32)
    expected = TorchDenoiser(read_network(out)).bind(sizes)(*[torch.from_numpy(noisy)] * 2, 0.3)
    np.testing.assert_allclose(load_denoiser(out).bind(sizes)(noisy, noisy, 0.3), expected, atol=0.01)
    cube = {"length": 2, "width": 2, "height": 2}
    problem = {"containers": [{"name": "bin", **cube, "height": 4}], "items": [{"name": "cube", **cube, "quantity": 2}]}
    assert stowly.pack(problem, method="diffusion", weights=out, work=0.01).box_count == 2


def test_two_processes_under_torchrun_keep_one_model(tmp_path):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    subprocess.run([*launcher, "--nproc-per-node=2", script(tmp_path, EACH_PEER), tmp_path], check=True)
    first, second = (torch.load(tmp_path / f"{rank}.pt") for rank in range(2))
    assert first["blocks.0.out.weight"].any()
    torch.testing.assert_close(first, second, atol=0, rtol=0)


def test_fine_tuning_on_a_packing_list_stops_when_asked_and_exports(tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "_REPORT_SECONDS", 0.01)
    monkeypatch.setattr(trainer.Trainer, "_validate", lambda self: None)
    (cargo := tmp_path / "list.csv").write_text("name,length mm,width mm,height mm,quantity\ntray,400,300,125,6\n")
    stop, settings = threading.Event(), {"cargo": [cargo], "containers": ["eur-pallet"], "cargo_share": 1, "batch": 1}
    stop.set()
    record = train(tmp_path / "run", 60, fine_tune="shipped", max_boxes=16, threads=1, stop=stop, **settings)
    assert record.seconds < 60
    tuned, shipped = (read_network(folder).blocks[0].up.weight for folder in (tmp_path / "run", SHIPPED))
    torch.testing.assert_close(tuned, shipped, atol=1e-3, rtol=0)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"minutes": 0}, "more than 0"),
        ({"minutes": float("nan")}, "more than 0"),
        ({"data": {"csv": 1}}, "'csd', 'rsd' or 'cartons'"),
        ({"width": 100}, "multiple of 32"),
        ({"fine_tune": "shipped", "layers": 2}, "keeps the size"),
        ({"fine_tune": "nowhere"}, "stowly train --out"),
        ({"resume": True}, "no checkpoint.pt"),
        ({"cargo": ["missing.csv"]}, "missing.csv"),
        ({"containers": ["20ft"]}, "--cargo"),
        ({"device": "tpu"}, "Choose cpu"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_written(tmp_path, options, cause):
    with pytest.raises(stowly.InputError, match=cause):
        train(tmp_path / "run", **{"minutes": 1} | options)
    assert not (tmp_path / "run").exists()


def test_an_earlier_model_is_never_overwritten_and_a_damaged_checkpoint_is_named(tmp_path):
    shutil.copy(SHIPPED / WEIGHTS, tmp_path)
    with pytest.raises(stowly.InputError, match="already holds a model"):
        train(tmp_path, 1)
    (tmp_path / "checkpoint.pt").write_bytes(b"PK cut off")
    with pytest.raises(stowly.InputError, match="damaged"):
        train(tmp_path, 1, resume=True)
