"""Kernels near each roof, far from both, and full of work that a compiler removes. Every block has data of its own."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from simt import cuda

CPP = Path(__file__).with_name("roofline.cu")
ONE, SMALL = np.float32(1), np.float32(0.125)


@cuda.jit
def triad(out: Any, a: Any, b: Any) -> None:
    i = cuda.grid(1)
    out[i] = a[i] + SMALL * b[i]


@cuda.jit
def every_eighth(out: Any, a: Any) -> None:
    i = cuda.grid(1)
    out[i] = a[8 * i]


@cuda.jit
def transposed(out: Any, a: Any) -> None:
    first, t = cuda.blockIdx.x * 1024, cuda.threadIdx.x
    out[first + t % 32 * 32 + t // 32] = a[first + t]


@cuda.jit
def block_sum(out: Any, a: Any) -> None:
    cells, t, step = cuda.shared.array(256, np.float32), cuda.threadIdx.x, 128
    cells[t] = a[cuda.grid(1)]
    while step > 0:
        cuda.syncthreads()
        if t < step:
            cells[t] += cells[t + step]
        step //= 2
    if t == 0:
        out[8 * cuda.blockIdx.x] = cells[0]


@cuda.jit
def histogram(out: Any, a: Any) -> None:
    cuda.atomic.add(out, 8 * cuda.blockIdx.x + a[cuda.grid(1)] % 8, 1)


@cuda.jit
def plain_product(out: Any, a: Any, b: Any) -> None:
    first, row, column = cuda.blockIdx.x * 1024, cuda.threadIdx.x // 32, cuda.threadIdx.x % 32
    total = np.float32(0)
    for k in range(32):
        total += a[first + row * 32 + k] * b[first + k * 32 + column]
    out[cuda.grid(1)] = total


@cuda.jit
def squares(out: Any, a: Any) -> None:
    i = cuda.grid(1)
    x, y = a[i], a[i] + ONE
    for _ in range(1024):
        x, y = x * x - SMALL, y * y - ONE
    out[i] = x + y


@cuda.jit
def uneven(out: Any, a: Any) -> None:
    i = cuda.grid(1)
    x = a[i]
    for _ in range(cuda.laneid * 16):
        x = x * x - SMALL
    out[i] = x


@cuda.jit
def functions(out: Any, a: Any) -> None:
    i = cuda.grid(1)
    x = a[i]
    for _ in range(64):
        x = math.exp(-x) + math.sqrt(x)
    out[i] = x


@cuda.jit(fastmath=True)
def normalised(out: Any, a: Any) -> None:
    i = cuda.grid(1)
    x = a[i]
    for _ in range(256):
        x = (x + ONE) / math.sqrt(x)
    out[i] = x


@cuda.jit(fastmath=True)
def rescaled(out: Any, a: Any) -> None:
    i = cuda.grid(1)
    x = a[i]
    for _ in range(512):
        x = x * np.float32(3) * np.float32(0.33) + ONE + SMALL
    out[i] = x


@cuda.jit
def hashed(out: Any, a: Any) -> None:
    i = cuda.grid(1)
    x = np.uint32(a[i])
    for _ in range(64):
        x = np.uint32((x ^ x >> 13) * 0x5BD1E995)
    out[i] = x


@cuda.jit(device=True)
def costly(x: Any) -> Any:
    for _ in range(24):
        x = x * x - SMALL
    return x


@cuda.jit
def hoisted(out: Any, a: Any) -> None:
    i = cuda.grid(1)
    total = np.float32(0)
    for _ in range(32):
        total += costly(a[i])
    out[i] = total


@cuda.jit
def folded(out: Any, a: Any) -> None:
    i = cuda.grid(1)
    total = a[i]
    for k in range(16):
        total = total * ONE + costly(np.float32(k) / 16)
    out[i] = total


@cuda.jit
def unused(out: Any, a: Any, b: Any) -> None:
    i = cuda.grid(1)
    x = b[8 * i]
    for _ in range(32):
        x = costly(x)
    out[i] = a[i]


@cuda.jit
def rarely_needed(out: Any, a: Any, b: Any) -> None:
    i = cuda.grid(1)
    x = costly(costly(b[8 * i]))
    if a[i] < 0:
        out[i] = x


class Cells(NamedTuple):
    """An array with so many cells for each thread."""

    each: float = 1
    dtype: str = "float32"


class Case(NamedTuple):
    """A kernel in `CPP` goes by its name."""

    kernel: Any
    blocks: int
    args: tuple[Any, ...]
    threads: int = 256


CELL, WHOLE, DOUBLE = Cells(), Cells(dtype="int32"), Cells(dtype="float64")
MANY, FULL = 2**20, 132 * 256
_CHAINS, _TILES = (CELL, Cells(8)), (Cells(32), Cells(32))

GROUPS = {
    "streaming": {
        "copy by float4": Case("copy_vectors", MANY // 4, (Cells(4), Cells(4))),
        "read by float4": Case("read_vectors", MANY // 32, (CELL, Cells(32), 8)),
        "write by float4": Case("write_vectors", MANY // 4, (Cells(4), 1)),
        "read 128 MiB": Case("read_vectors", 4096, (CELL, Cells(32), 8)),
        "triad": Case(triad, MANY, (CELL, CELL, CELL)),
        "triad in float64": Case(triad, MANY // 2, (DOUBLE, DOUBLE, DOUBLE)),
        "every eighth cell": Case(every_eighth, MANY // 8, (CELL, Cells(8))),
    },
    "within the cache": {
        "read 16 MiB": Case("read_vectors", 512, (CELL, Cells(32), 8)),
        "copy 16 MiB": Case("copy_vectors", 4096, (Cells(4), Cells(4))),
        "one block reads 4 MiB": Case("read_vectors", 1, (CELL, Cells(1024), 256), 1024),
        "one block writes 4 MiB": Case("write_vectors", 1, (Cells(1024), 256), 1024),
    },
    "arithmetic": {
        "float32": Case("float_chains", FULL, (*_CHAINS, 256)),
        "float32, in Python": Case(squares, FULL, (CELL, CELL)),
        "float32, in 8 blocks": Case("float_chains", 8, (*_CHAINS, 1024), 1024),
        "float64": Case("double_chains", FULL, (Cells(2), Cells(16), 256)),
        "float64, in Python": Case(squares, FULL, (DOUBLE, DOUBLE)),
        "half2": Case("half_chains", FULL, (*_CHAINS, 128)),
        "bfloat162": Case("bfloat_chains", FULL, (*_CHAINS, 128)),
        "__expf": Case("fast_exponentials", FULL, (*_CHAINS, 64)),
        "__log2f": Case("fast_logarithms", FULL, (*_CHAINS, 64)),
        "__sinf and __cosf": Case("fast_sines", FULL, (*_CHAINS, 64)),
        "rsqrtf": Case("roots", FULL, (*_CHAINS, 64)),
        "division": Case("divisions", FULL, (*_CHAINS, 64)),
        "exp and sqrt": Case(functions, FULL, (CELL, CELL)),
        "division by a root, fastmath": Case(normalised, FULL, (CELL, CELL)),
    },
    "tensor cores": {
        "WMMA, half": Case("tensor_half", FULL // 8, (*_TILES, 128)),
        "WMMA, int8": Case("tensor_bytes", FULL // 8, (*_TILES, 128)),
        "WMMA, tf32": Case("tensor_tf32", FULL // 8, (*_TILES, 128)),
        "WMMA, double": Case("tensor_double", FULL // 8, (*_TILES, 128)),
    },
    "held up by something else": {
        "plain transpose": Case(transposed, MANY // 8, (CELL, CELL), 1024),
        "sum by a tree": Case(block_sum, MANY, (Cells(1 / 32), CELL)),
        "histogram": Case(histogram, MANY // 2, (Cells(1 / 32, "int32"), WHOLE)),
        "plain products": Case(plain_product, MANY // 8, (CELL, CELL, CELL), 1024),
        "tiled products": Case("tiled_product", FULL, (Cells(16), Cells(16), Cells(16))),
        "uneven loops": Case(uneven, FULL, (CELL, CELL)),
        "integer hash": Case(hashed, MANY // 2, (WHOLE, WHOLE)),
    },
    "work that the compiler removes": {
        "a loop's invariant": Case(hoisted, MANY // 2, (CELL, CELL)),
        "constants": Case(folded, MANY // 2, (CELL, CELL)),
        "constant factors, fastmath": Case(rescaled, FULL, (CELL, CELL)),
        "an unused result": Case(unused, MANY // 8, (CELL, CELL, Cells(8))),
        "a result that is rarely needed": Case(rarely_needed, MANY // 8, (CELL, CELL, Cells(8))),
        "overwritten stores": Case("overwritten", MANY // 2, (CELL, CELL)),
    },
}
CASES = {name: case for group in GROUPS.values() for name, case in group.items()}
