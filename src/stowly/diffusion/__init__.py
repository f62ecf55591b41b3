"""DiffusionPack's sampler and the runtime of its denoiser. Arrays in, arrays out."""

from stowly.diffusion.denoiser import MAX_BOXES, Denoiser
from stowly.diffusion.loading import load_denoiser
from stowly.diffusion.sampler import Chain, sample
from stowly.diffusion.units import model_unit

__all__ = ["MAX_BOXES", "Chain", "Denoiser", "load_denoiser", "model_unit", "sample"]
