"""Loads the kernel tests in the installed numba wheel, with simt as the numba.cuda that they import."""

import importlib
import sys
import unittest
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from unittest import mock

import simt.dropin

MODULES = (
    *("warp_ops", "sync", "sm", "atomics", "intrinsics", "math", "casting", "operator", "localmem", "constmem"),
    *("lang", "iterators", "slicing", "globals", "freevar", "minmax", "random", "record_dtype", "enums", "recursion"),
    *("cooperative_groups", "forall", "array_args", "idiv", "powi", "boolean", "complex", "laplace", "matmul"),
    "nondet",
)
# These are told that they are on a simulator. The first two then check values without reading PTX, and the others use
# small inputs: at a GPU's size, matmul is 4 billion multiply-adds.
SIMULATOR_VARIANTS = ("atomics", "constmem", "laplace", "matmul")
PACKAGE = "numba.cuda.tests.cudapy"


class WheelTests:
    """Finds the test modules, which simt does not serve. Their packages' own code, which loads CUDA, is not run."""

    folder = str(Path(find_spec("numba").origin).parent / "cuda" / "tests" / "cudapy")

    def find_spec(self, name, path, target=None):
        if name in ("numba.cuda.tests", PACKAGE):
            return ModuleSpec(name, None, is_package=True)
        return PathFinder.find_spec(name, [self.folder]) if name.startswith(f"{PACKAGE}.") else None


def serve():
    simt.dropin.install()
    sys.meta_path.insert(0, WheelTests())
    # Two modules import a type that extends numba's compiler. Its tests fail here, but the others have to load.
    extension_point = sys.modules["numba.cuda.cudaimpl"] = ModuleType("numba.cuda.cudaimpl")
    extension_point.lower = lambda *signature: lambda lowering: lowering


def tests_in(module):
    """Yields each test of one module with its short name, `module.Class.test`. Run it before asking for the next."""
    with mock.patch("numba.core.config.ENABLE_CUDASIM", module in SIMULATOR_VARIANTS):
        loaded = importlib.import_module(f"{PACKAGE}.test_{module}")
        for suite in unittest.defaultTestLoader.loadTestsFromModule(loaded):
            for test in suite:
                yield test.id().removeprefix(f"{PACKAGE}.test_"), test
