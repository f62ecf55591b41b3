import shutil

import numpy as np
import onnx
import pytest
import torch

from stowly.diffusion import load_denoiser, model_unit, sample
from stowly.diffusion.folder import SHIPPED, STEP_GRAPH
from stowly.training.export import export
from stowly.training.instances import paper_instances
from stowly.training.torch_denoiser import TorchDenoiser
from stowly.training.weights import read_network


@pytest.fixture(scope="module")
def network():
    return read_network(SHIPPED)


@pytest.fixture(scope="module")
def unrounded(tmp_path_factory):
    """The shipped export with its 8-bit products put back in floating point, so that it can be held to rounding."""
    folder = shutil.copytree(SHIPPED, tmp_path_factory.mktemp("export") / "weights")
    model = onnx.load(folder / STEP_GRAPH, load_external_data=False)
    for node in model.graph.node:
        if node.op_type == "QuantizeLinear":
            node.CopyFrom(onnx.helper.make_node("Identity", node.input[:1], node.output))
        elif node.op_type == "DynamicQuantizeMatMul":
            node.CopyFrom(onnx.helper.make_node("MatMul", node.input[:2], node.output))
    (folder / STEP_GRAPH).write_bytes(model.SerializeToString())
    return folder


def one_step(denoiser, batch, boxes, time):
    rng = np.random.default_rng(boxes)
    sizes = rng.uniform(0.3, 1, (batch, boxes, 3)) / boxes ** (1 / 3)
    sizes[1:, boxes // 2 :] = 0
    noisy, guess = (denoiser.from_numpy(part) for part in rng.standard_normal((2, batch, boxes, 3)))
    return denoiser.to_numpy(denoiser.bind(sizes)(noisy, guess, time))


@pytest.mark.parametrize("case", [(1, 1, 0.5), (3, 16, 1.0), (2, 37, 0.4), (1, 64, 0.02)])
def test_the_torch_network_and_the_shipped_export_agree(network, unrounded, case):
    expected = one_step(TorchDenoiser(network), *case)
    np.testing.assert_allclose(one_step(load_denoiser(unrounded), *case), expected, atol=1e-4)
    assert np.sqrt(np.mean((one_step(load_denoiser(), *case) - expected) ** 2)) < 0.05


def test_the_shipped_weights_survive_a_round_trip_through_torch(network, tmp_path):
    export(network, tmp_path)
    assert all((tmp_path / path.name).read_bytes() == path.read_bytes() for path in SHIPPED.glob("*.[os]*"))


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_the_one_sampler_runs_on_torch_and_repeats_with_its_seed(device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("no GPU")
    denoiser, sizes = TorchDenoiser(read_network(SHIPPED).to(device)), paper_instances("csd16", 2, 0)
    sizes = sizes / model_unit(sizes, (10, 10))

    def run(sizes):
        return sample(denoiser, sizes, 4, np.random.default_rng(1), renoise=True, guide=np.ones_like, inpaint=np.abs)

    first, other, again = run(sizes), run(sizes[::-1]), run(sizes)
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other)
    assert first.max() < 1.1
