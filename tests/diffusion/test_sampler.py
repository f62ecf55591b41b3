import copy

import numpy as np
import pytest

from stowly import InputError
from stowly.diffusion import MAX_BOXES, Chain, load_denoiser, model_unit, sample
from stowly.diffusion.runtime import OnnxDenoiser
from stowly.diffusion.schedule import signal, transitions
from stowly.diffusion.units import SPREAD, state_of
from stowly.training.instances import paper_instances


class Gaussian(OnnxDenoiser):
    """The exact denoiser for centres that are normal about `mean`."""

    def __init__(self, mean, deviation):
        self.mean, self.variance = state_of(mean), (deviation * SPREAD) ** 2

    def bind(self, sizes):
        def denoise(noisy, guess, time):
            strength = signal(time)
            gain = strength * self.variance / (strength**2 * self.variance + 1 - strength**2)
            return self.mean + gain * (noisy - strength * self.mean)

        return denoise


SIZES = np.full((400, 8, 3), 0.2)


def rng():
    return np.random.default_rng(5)


def cut_block(candidates):
    sizes = paper_instances("csd16", 1, 3)
    return np.repeat(sizes / model_unit(sizes, (10, 10)), candidates, 0)


def test_ddpm_recovers_a_known_distribution():
    centres = sample(Gaussian(0.3, 0.2), SIZES, 250, rng(), renoise=False)
    assert centres.mean() == pytest.approx(0.3, abs=0.01)
    assert centres.std() == pytest.approx(0.2, abs=0.01)


@pytest.mark.parametrize("renoise", [False, True])
@pytest.mark.parametrize("steps", [1, 7, 500])
def test_each_step_keeps_the_schedules_signal_and_noise(steps, renoise):
    for index, move in enumerate(transitions(steps, renoise)):
        now, then = signal(move.time), signal(1 - (index + 1) / steps)
        assert move.of_guess + move.of_state * now == pytest.approx(then)
        assert move.of_state**2 * (1 - now**2) + move.variance == pytest.approx(1 - then**2, abs=1e-9)


@pytest.mark.parametrize("renoise", [False, True])
def test_guidance_moves_samples_down_the_gradient_whatever_its_unit(renoise):
    def guided(slope):
        gradient = np.broadcast_to([0, 0, slope], SIZES.shape)
        return sample(Gaussian(0.5, 0.2), SIZES, 16, rng(), renoise=renoise, guide=lambda centres: gradient)

    free, lowered = guided(0.0), guided(1e-3)
    assert lowered[..., 2].mean() < free[..., 2].mean() - 0.05
    np.testing.assert_allclose(lowered[..., :2], free[..., :2], atol=1e-5)
    np.testing.assert_allclose(guided(1e6), lowered, atol=1e-5)


def test_inpainted_values_survive_to_the_end():
    def pin(centres):
        centres[:, 0] = 0.1
        return centres

    centres = sample(Gaussian(0.5, 0.2), SIZES, 8, rng(), renoise=True, inpaint=pin, guide=np.ones_like)
    np.testing.assert_allclose(centres[:, 0], 0.1, atol=1e-6)


@pytest.mark.parametrize(("last", "calls"), [(1, 1), (3, 3), (99, 8)])
def test_projection_acts_on_the_last_steps(last, calls):
    seen = []

    def snap(centres):
        seen.append(centres)
        return centres.round(1)

    centres = sample(Gaussian(0.5, 0.2), SIZES, 8, rng(), renoise=False, project=snap, project_last=last)
    assert len(seen) == calls
    np.testing.assert_allclose(centres, seen[-1].round(1), atol=1e-6)


def test_stopping_early_gives_the_guess_not_the_noise():
    centres = sample(Gaussian(0.3, 0.0), SIZES, 100, rng(), renoise=False, should_stop=lambda: True)
    np.testing.assert_allclose(centres, 0.3, atol=1e-6)


def test_a_copy_of_a_chain_leaves_the_original_where_it_was():
    chain = Chain(Gaussian(0.5, 0.2), SIZES, 4, rng(), renoise=True)
    chain.step()
    before = chain.centres()
    copy.copy(chain).step()
    assert chain.steps_left == 3
    np.testing.assert_array_equal(chain.centres(), before)


def test_the_shipped_model_rebuilds_a_cut_block():
    sizes = cut_block(2)
    centres = sample(load_denoiser(threads=1), sizes, 12, rng(), renoise=True)
    low, high = centres - sizes / 2, centres + sizes / 2
    shared = (np.minimum(high[:, :, None], high[:, None]) - np.maximum(low[:, :, None], low[:, None])).clip(0).prod(3)
    assert (shared.sum((1, 2)) - 1).min() < 0.1
    assert low.min() > -0.05
    assert high.max() < 1.05


def test_a_seed_repeats_on_several_threads():
    first, again = (sample(load_denoiser(threads=3), cut_block(5), 3, rng(), renoise=True) for _ in range(2))
    np.testing.assert_array_equal(first, again)


def test_padding_and_other_problems_in_the_batch_change_only_the_rounding():
    denoiser, sizes = load_denoiser(threads=1), cut_block(1)
    noisy = rng().standard_normal((2, 20, 3), np.float32)
    batch = np.concatenate([np.pad(sizes, ((0, 0), (0, 4), (0, 0))), np.full((1, 20, 3), 0.3)])
    together = denoiser.bind(batch)(noisy, noisy, 0.4)
    np.testing.assert_allclose(together[:1, :16], denoiser.bind(sizes)(noisy[:1, :16], noisy[:1, :16], 0.4), atol=0.1)


def test_a_single_box_can_be_sampled():
    assert np.isfinite(sample(load_denoiser(), np.array([[[0.5, 0.5, 1.0]]]), 2, rng(), renoise=True)).all()


@pytest.mark.parametrize(("boxes", "steps", "cause"), [(MAX_BOXES + 1, 4, "limit is 64"), (4, 0, "from 1 to 500")])
def test_requests_past_the_limits_are_refused(boxes, steps, cause):
    with pytest.raises(InputError, match=cause):
        sample(Gaussian(0.5, 0.2), np.ones((1, boxes, 3)), steps, rng(), renoise=True)
