"""Training and exporting the denoiser."""
