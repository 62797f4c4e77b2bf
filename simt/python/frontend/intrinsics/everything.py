"""Importing this fills the table. The families call back into the front end, so the package cannot do it itself."""

from simt.python.frontend.intrinsics import builtins, iterables, memory, methods, reductions, threads, vectors

__all__ = ["builtins", "iterables", "memory", "methods", "reductions", "threads", "vectors"]
