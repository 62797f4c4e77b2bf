"""The puzzle course. What a notebook calls is in notebook.py, and what a puzzle's author imports in authoring.py."""

import importlib
from typing import Any

__all__ = ["check", "costs", "crosscheck", "download", "experiment", "measured", "progress", "show", "solution"]


def __getattr__(name: str) -> Any:
    """Listing puzzles and giving hints need no simulator, so it is imported only when a notebook asks for it."""
    if name not in __all__:
        raise AttributeError(f"simt.course has no {name!r}. A notebook can call {', '.join(__all__)}.")
    return getattr(importlib.import_module("simt.course.notebook"), name)
