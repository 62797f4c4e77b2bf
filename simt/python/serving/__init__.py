"""Serves simt's stand-in under the name `numba.cuda`, and gives the name back."""
