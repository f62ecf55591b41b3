"""Compiled geometry and search on flat integer arrays. Kernels allocate nothing and release the GIL."""
