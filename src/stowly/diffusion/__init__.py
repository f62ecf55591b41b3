"""The denoiser and its sampler: arrays in, arrays out."""
