"""Numba's compiler, less the work that kernels have no need of."""
