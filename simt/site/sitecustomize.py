"""Pyodide runs this as it starts. Each look into the notebook's folder is a request to the page, so that comes last."""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any


class InstalledFirst:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None = None, target: Any = None) -> ModuleSpec | None:
        return None if path else PathFinder.find_spec(name, [folder for folder in sys.path if folder], target)


if __name__ == "sitecustomize":
    sys.meta_path.insert(sys.meta_path.index(PathFinder), InstalledFirst)
