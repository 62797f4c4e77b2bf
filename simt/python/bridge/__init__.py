"""Carries a kernel between simt and the real numba.cuda."""
