"""The playground notebook. Its kernels are cut from simt.kernels, so they are the ones that the tests hold."""

import inspect
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell

from simt.course import build
from simt.kernels import reduction, sort

NAME = "playground.ipynb"
INTRODUCTION = f"""\
# Playground

{build.TO_START}

Two real kernels, to step through and to break. Run a cell with Shift+Enter, click the picture below it, and step with
the arrow keys. Then change the code and run it again."""
SETUP = """\
from typing import Any

import numpy as np

import simt
from simt import cuda
from simt.kernels.rows import locate, row_count"""
REDUCTION = """\
## The largest of 32 numbers

Each lane of a warp holds one number. At every round it takes the candidate of a lane to its right, and keeps the
better. Try a `distance` that starts at `lanes // 4`, or put the shuffles under `if cuda.laneid < distance:`."""
REDUCE = """\
a = np.random.default_rng(1).integers(0, 100, 32).astype(np.float32)
value, index = np.zeros(1, np.float32), np.zeros(1, np.int32)
steps = simt.trace(warp_reduction[1, WARP], a.reshape(1, -1, 1), value, index, np.float32(-np.inf), True)
print(f"The kernel finds {value[0]} at {index[0]}. NumPy finds {a.max()} at {a.argmax()}.")
steps"""
SORTING = """\
## A bitonic sort

Four threads sort eight numbers in shared memory, and each orders one pair at every step. Take a `cuda.syncthreads()`
out of `merge_in_shared`, and see the race."""
SORT = """\
a = np.float32([52, 17, 88, 34, 71, 95, 23, 46]).reshape(1, -1, 1)
keys, indices = np.zeros_like(a), np.zeros(a.shape, np.int32)
launch = sort_short_rows[1, a.size // 2, 0, a.size * SHARED_BYTES_PER_ELEMENT]
steps = simt.trace(launch, a, keys, indices, False)
print(f"The kernel gives {keys.ravel()}. NumPy gives {np.sort(a.ravel())}.")
steps"""


def text() -> str:
    reducing = _code(reduction, "WARP ALL_LANES NO_INDEX", "better best_of_share best_of_lanes report warp_reduction")
    helpers = "less order_pair runs_backwards shared_tile merge_in_shared fill sort_short_rows"
    sorting = _code(sort, "PADDING SHARED_BYTES_PER_ELEMENT", helpers)
    cells = [
        new_markdown_cell(INTRODUCTION),
        new_markdown_cell(REDUCTION),
        new_code_cell("\n\n\n".join([SETUP, *reducing, REDUCE])),
        new_markdown_cell(SORTING),
        new_code_cell("\n\n\n".join([SETUP, *sorting, SORT])),
    ]
    return nbformat.writes(build.notebook_of(build.identified("playground", cells))) + "\n"


def _code(module: Any, constants: str, functions: str) -> list[str]:
    settings = "\n".join(f"{name} = {getattr(module, name)!r}" for name in constants.split())
    return [settings, *(inspect.getsource(getattr(module, name).py_func).strip() for name in functions.split())]
