"""Runs simt's kernels on a real GPU through numba.cuda, and holds the simulator against what it does."""
