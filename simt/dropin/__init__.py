"""Runs code written for numba.cuda on simt, unchanged: as a script, under pytest, or in a notebook."""

from simt.python.serving.importer import install, installed, serving, uninstall

__all__ = ["install", "installed", "serving", "uninstall"]
