"""Edge values of every operation and cast, as a GPU computes them.

To record them again, on a machine with an NVIDIA card and the `gpu` extra:

    python -m tests.numerics.recording tests/numerics/gpu_values.json.xz
"""

import argparse
import base64
import datetime
import json
import lzma
import multiprocessing
import random
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from simt.ir.arithmetic.dtypes import SCALARS
from simt.python.numerics import bitcast, cast, names, resolve
from tests.numerics.expressions import arities, define, expression

FORMAT = 1
PATH = Path(__file__).with_name("gpu_values.json.xz")
MOST_LANES = 900
DENSE_LANES = 300

_INTEGERS = [0, 1, -1, 2, -2, 3, 7, -7, 10, 23, 31, 32, 39, 63, 64, 70, -100, 2**16 + 1, 2**32 + 3, 0x123456789ABCDEF1]
_FEW_FLOATS = [0.0, -0.0, 1.0, -1.0, 2.0, 0.5, -2.5, 0.1, 7.3, -100.7, np.inf, -np.inf, np.nan]
_FLOATS = [*_FEW_FLOATS, -0.5, 1.5, 3.0, -3.0, -0.3, 0.999, 1e-5, 25.0, 12345.678, 1e10, -1e20]
_NEAR_INTEGER_LIMITS = [
    sign * 2.0**power + step for power in (7, 8, 15, 16, 31, 32, 63, 64) for sign in (1, -1) for step in (-1, -0.5, 0)
]
_COMPLEXES = [0, 1, -1, 2, 1j, -0.5j, 1 + 1j, -2.5 + 0.1j, 0.3 - 7.3j, -3 - 4j, complex(np.inf, 1), complex(1, np.nan)]
# The compiler rewrites an operator with a constant operand, and simt takes shortcuts.
_LITERALS = {
    "operator.floordiv": [0, 1, -1, 3, 32, -4, 0.1, 2.0],
    "operator.mod": [0, 1, -1, 3, 32, -4, 0.1, 1.0],
    "operator.truediv": [0, 3, 0.1],
    "operator.pow": [0, 1, 2, 3, 5, -1, -2, 0.5, 2.0],
    "operator.lshift": [0, 5, 63, 64, 70, -1],
    "operator.rshift": [0, 5, 63, 64, 70, -1],
    "builtins.max": [0, 0.0],
    "builtins.min": [0, 0.0],
    "builtins.round": [0, 2, -1],
}
# Beside equal types, these pairs are recorded: each converts its operands in a way of its own.
_MIXED = [
    "i4 u8",
    "u8 i4",
    "i8 u8",
    "u4 i4",
    "i1 u1",
    "? i4",
    "f4 i4",
    "i8 f4",
    "f8 i4",
    "f4 i8",
    "f8 i8",
    "f8 u8",
    "f4 f8",
    "f2 i1",
    "f2 f4",
    "c8 f4",
    "c16 i8",
]


class Case(NamedTuple):
    name: str
    args: tuple[np.dtype, ...]
    literal: int | float | None = None  # the last argument, if it is written in the kernel
    dense: bool = False  # many ordinary values in place of the edge values

    def __str__(self):
        operands = [*self.args] if self.literal is None else [*self.args[:-1], self.literal]
        return f"{self.name}({', '.join(map(str, operands))}){' dense' * self.dense}"

    def operations(self):
        family, _, target = self.name.partition(".")
        find = {"cast": cast, "bitcast": bitcast}.get(family)
        if find is None:
            return resolve(self.name, self.args, (None, self.literal) if isinstance(self.literal, int) else None)
        operation = find(self.args[0], np.dtype(target))
        return operation and (operation,)

    def simulate(self, *values):
        """simt's results for the arguments that are not literals, cast as the front end casts them."""
        if self.literal is not None:
            values = (*values, self.args[-1].type(self.literal))
        with np.errstate(all="ignore"):
            return [
                operation.function(
                    *(cast(x.dtype, param).function(x) for x, param in zip(values, operation.params, strict=True))
                )
                for operation in self.operations()
            ]

    def inputs(self):
        """An array for each argument that is not a literal."""
        dtypes = self.args if self.literal is None else self.args[:-1]
        draw = random.Random(0).random  # the one method whose results Python promises never to change
        if self.dense:
            return [ordinary_values(dtype, draw) for dtype in dtypes]
        columns = [edge_values(dtype, alone=len(dtypes) == 1) for dtype in dtypes]
        rows = list(product(*(range(len(column)) for column in columns)))
        if len(rows) > MOST_LANES:
            rows = sorted(rows, key=lambda _: draw())[:MOST_LANES]
        return [column[list(indices)] for column, indices in zip(columns, zip(*rows, strict=True), strict=True)]


def ordinary_values(dtype, draw):
    """Small integers, or floats of either sign from about 1/16 to 16."""
    if dtype.kind == "i":
        return np.array([int(draw() * 24) - 8 for _ in range(DENSE_LANES)], dtype)
    return np.array([(2 * draw() - 1) * 2 ** (int(draw() * 9) - 4) for _ in range(DENSE_LANES)], dtype)


def edge_values(dtype, alone):
    """The operand of a unary operation (`alone`) can afford more."""
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        return np.unique(np.append(np.array(_INTEGERS).astype(dtype), np.array([limits.min, limits.max], dtype)))
    if dtype.kind == "c":
        return np.array([complex(*parts) for parts in product(_FEW_FLOATS, repeat=2)] if alone else _COMPLEXES, dtype)
    limits = np.finfo(dtype)
    values = [*_FLOATS, limits.max, limits.smallest_subnormal, *(_NEAR_INTEGER_LIMITS if alone else [])]
    with np.errstate(over="ignore"):
        return np.array(values, np.float64).astype(dtype)


@cache
def cases():
    requests = [
        Case(f"{family}.{to}", (source,)) for family in ("cast", "bitcast") for source in SCALARS for to in SCALARS
    ]
    for name in names():
        for arity in arities(name):
            requests += [Case(name, args) for args in _argument_types(name, arity)]
            requests += [Case(name, args, dense=True) for args in _argument_types(name, arity) if _is_real(name, args)]
    for (name, literals), dtype in product(_LITERALS.items(), map(np.dtype, ["i4", "i8", "u4", "u8", "f4", "f8"])):
        requests += [Case(name, (dtype, np.dtype(type(literal))), literal) for literal in literals]
    return list({str(case): case for case in requests if case.operations()}.values())


def _is_real(name, args):
    """Whether this is arithmetic on floats, whose rounding only many values can show."""
    found = resolve(name, args)
    return found and found[0].params == args and args[0].kind == found[0].result.kind == "f" and args[-1].kind != "u"


def _argument_types(name, arity):
    """For operators and built-ins, every type; for the rest, every type that is taken without a cast."""
    mixed = [tuple(map(np.dtype, pair.split())) for pair in _MIXED]
    chosen = [(dtype,) * arity for dtype in SCALARS] + (mixed if arity == 2 else [])
    if name.startswith(("operator.", "builtins.")):
        return chosen
    chosen += [(SCALARS[0], dtype, dtype) for dtype in SCALARS if arity == 3]
    return [args for args in chosen if (found := resolve(name, args)) and found[0].params == args]


def _run_on_gpu(case):
    """The results as (type, bytes) pairs, or the error if numba-cuda refuses the case."""
    from numba import cuda

    warnings.simplefilter("ignore")
    inputs = case.inputs()
    outputs = [np.zeros(len(inputs[0]), operation.result) for operation in case.operations()]
    sources, targets = "abc"[: len(inputs)], "xy"[: len(outputs)]
    operands = [f"{source}[i]" for source in sources] + ([] if case.literal is None else [f"({case.literal})"])
    kernel = define(
        f"def f({', '.join(targets + sources)}):\n"
        "    i = cuda.threadIdx.x + 32 * cuda.blockIdx.x\n"
        "    if i < len(a):\n"
        f"        {', '.join(f'{t}[i]' for t in targets)} = {expression(case.name, operands)}"
    )
    try:
        cuda.jit(kernel)[MOST_LANES // 32 + 1, 32](*outputs, *inputs)
    except Exception as error:
        return f"{type(error).__name__}: {error}"[:300]
    return [(output.dtype.name, base64.b16encode(output.tobytes()).decode()) for output in outputs]


def record(path):
    from numba import cuda

    todo = cases()
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        results = dict(zip(map(str, todo), pool.map(_run_on_gpu, todo, chunksize=4), strict=True))
    card = cuda.get_current_device().name
    recording = {
        "format": FORMAT,
        "card": card.decode() if isinstance(card, bytes) else card,
        "date": datetime.date.today().isoformat(),
        "versions": {package: version(package) for package in ("numba-cuda", "numba", "numpy")},
        "results": results,
    }
    path.write_bytes(lzma.compress(json.dumps(recording).encode()))


@cache
def load():
    """From each recorded case's text to its result arrays, or to the error that it raised."""
    recording = json.loads(lzma.decompress(PATH.read_bytes()))
    if recording["format"] != FORMAT:
        raise ValueError(f"{PATH} has format {recording['format']}, not {FORMAT}: record it again")
    return {
        case: result
        if isinstance(result, str)
        else [np.frombuffer(base64.b16decode(data), dtype) for dtype, data in result]
        for case, result in recording["results"].items()
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path)
    record(parser.parse_args().path)
