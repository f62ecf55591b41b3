import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from stowly import InputError
from stowly.diffusion import load_denoiser
from stowly.diffusion.folder import SHIPPED, STEP_GRAPH, WEIGHTS


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED, tmp_path / "modèle 1")


def one_step(denoiser):
    noisy = np.ones((1, 2, 3), np.float32)
    return denoiser.bind(np.full((1, 2, 3), 0.5))(noisy, noisy, 0.5)


def test_the_shipped_model_is_under_30_mb():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 30e6


def test_sampling_imports_no_torch():
    code = "import sys, stowly.diffusion as d; d.load_denoiser(); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_linked_files_load_as_installers_leave_them(folder, tmp_path, link):
    (tmp_path / "installed").mkdir()
    for path in folder.iterdir():
        link(path, tmp_path / "installed" / path.name)
    np.testing.assert_array_equal(one_step(load_denoiser(tmp_path / "installed")), one_step(load_denoiser()))


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(InputError, match="stowly train --out"):
        load_denoiser(tmp_path)


@pytest.mark.parametrize("name", [WEIGHTS, STEP_GRAPH])
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_file_that_is_cut_off_is_refused(folder, name, share):
    os.truncate(folder / name, int(share * (folder / name).stat().st_size))
    with pytest.raises(InputError, match="Cannot read the model"):
        load_denoiser(folder)


def test_weights_of_another_network_are_refused_not_misread(folder):
    content = (folder / WEIGHTS).read_bytes()
    longer_header = (int.from_bytes(content[:8], "little") + 8).to_bytes(8, "little") + b" " * 8
    (folder / WEIGHTS).write_bytes(longer_header + content[8:])
    with pytest.raises(InputError, match="do not belong"):
        load_denoiser(folder)


@pytest.mark.parametrize(("device", "cause"), [("gpu", "Choose cpu, cuda"), ("cuda:99", "CUDA devices")])
def test_a_device_that_is_not_there_is_refused(device, cause):
    with pytest.raises(InputError, match=cause):
        load_denoiser(device=device)
