"""A well-defined kernel, with its launch and inputs, from a number."""

import linecache
import random
from functools import partial

import numpy as np

from simt.gpu.recording import Case
from tests.generated.expressions import FLOATS, SIGNED, UNSIGNED
from tests.generated.statements import COMMUTING_ATOMICS, WHOLE_BLOCK, Statements, indented

GEOMETRIES = ((1, 32), (1, 96), (2, 64), (2, 48), (3, 33), (4, 20))  # Blocks and threads, with partial warps.
STATEMENTS = 7
SPECIAL_FLOATS = (0.0, -0.0, np.inf, -np.inf, np.nan, 1e-40, 3e38, 0.5, -1.0)

PREAMBLE = """\
import math

from numpy import float16, float32, float64, int8, int16, int32, int64, uint8, uint16, uint32, uint64

from simt import cuda


@cuda.jit(device=True)
def larger(a, b):
    if a > b:
        return a
    return b


@cuda.jit
def generated(whole, real, totals, own, n, {inputs}):
    i, thread = cuda.grid(1), cuda.threadIdx.x
    alive = int32((1 << min(32, cuda.blockDim.x - thread // 32 * 32)) - 1)
    tile = cuda.shared.array(96, {shared_type})
    posts = cuda.shared.array(96, {shared_type})
    bins = cuda.shared.array(8, int32)
    scratch = cuda.local.array(4, int16)
    for slot in range(4):
        scratch[slot] = slot
    tile[thread] = thread
    if thread < 8:
        bins[thread] = thread
    cuda.syncthreads()
"""


def draw_value(rng, dtype):
    if np.dtype(dtype).kind == "f":
        return rng.choice(SPECIAL_FLOATS) if rng.random() < 0.08 else rng.uniform(-200, 200)
    low, high = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
    return rng.choice((rng.randint(low, high), rng.randint(max(low, -9), 9), rng.choice((low, high, 0, 1))))


def kernel_from(source, name):
    filename = f"<generated {name}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    namespace = {"__name__": __name__}
    exec(compile(source, filename, "exec"), namespace)
    return namespace["generated"]


class Generated:
    def __init__(self, seed):
        rng = random.Random(seed)
        self.seed = seed
        self.blocks, self.threads = rng.choice(GEOMETRIES)
        types = [rng.choice(list(family)) for family in (SIGNED, SIGNED, UNSIGNED, UNSIGNED, FLOATS, FLOATS)]
        self.variables = {f"v{number}": dtype for number, dtype in enumerate(types)}
        self.source = self.write(rng)
        if seed % 16 == 0:  # Rarely, as float16 takes NVIDIA's compiler several times as long.
            types[-1] = "float16"
        size = self.blocks * self.threads
        with np.errstate(over="ignore"):
            self.inputs = [np.array([draw_value(rng, dtype) for _ in range(size)], dtype) for dtype in types]

    def write(self, rng):
        shared_type = rng.choice([*SIGNED, *UNSIGNED, *FLOATS])
        statements = Statements(rng, self.variables, shared_type)
        lines = [f"{name} = {dtype}({name}s[i])" for name, dtype in self.variables.items()]
        for _ in range(STATEMENTS):
            lines += statements.statement(WHOLE_BLOCK, 2)
        lines += [f"whole[{row}, i] = v{row}" for row in range(4)] + [f"real[{row}, i] = v{4 + row}" for row in (0, 1)]
        inputs = ", ".join(f"{name}s" for name in self.variables)
        return PREAMBLE.format(inputs=inputs, shared_type=shared_type) + "\n".join(indented(lines)) + "\n"

    def kernel(self):
        return kernel_from(self.source, f"kernel {self.seed}")

    def run(self, target):
        size = self.blocks * self.threads
        shapes = [((4, size), np.int64), ((2, size), np.float64), ((len(COMMUTING_ATOMICS), 4), np.int32)]
        outputs = [target.upload(np.full(shape, -1, dtype)) for shape, dtype in shapes]
        outputs.append(target.upload(np.full(size, 3, np.uint32)))
        target.launch(self.kernel(), self.blocks, self.threads, *outputs, 3, *map(target.upload, self.inputs))
        return [target.download(output) for output in outputs]


def run_generated(seed, target):
    return Generated(seed).run(target)


def generated_case(seed):
    return Case(str(seed), partial(run_generated, seed))
