"""Kernels that run every shape of the tensor cores on bits that are the same on every machine."""

from itertools import product

import numpy as np

BLOCKS, REGION = 24, 8192  # A block has a region of bytes for each of A, B and C, and four for its results.
# Bits of exponent and of fraction.
_FLOATS = {"f16": (5, 10), "bf16": (8, 7), "tf32": (8, 23), "f32": (8, 23), "f64": (11, 52)}
_BYTES = {"f16": 2, "bf16": 2, "tf32": 4, "f32": 4, "f64": 8, "s8": 1, "u8": 1, "s32": 4}
_NAMES = {"f16": "half", "bf16": "__nv_bfloat16", "tf32": "float", "f32": "float", "f64": "double"}
_NAMES |= {"s8": "signed char", "u8": "unsigned char", "s32": "int"}

MMA = [
    *(f"m16n8k{k}.row.col.{c}.f16.f16.{c}" for k in (8, 16) for c in ("f16", "f32")),
    *(f"m16n8k{k}.row.col.f32.bf16.bf16.f32" for k in (8, 16)),
    *(f"m16n8k{k}.row.col.f32.tf32.tf32.f32" for k in (4, 8)),
    *(f"{shape}.row.col.f64.f64.f64.f64" for shape in ("m8n8k4", "m16n8k4", "m16n8k8", "m16n8k16")),
    *("m8n8k16.row.col.s32.s8.s8.s32", "m16n8k16.row.col.s32.u8.s8.s32", "m16n8k32.row.col.s32.s8.u8.s32"),
    *("m16n8k32.row.col.satfinite.s32.s8.s8.s32", "m16n8k16.row.col.satfinite.s32.u8.u8.s32"),
]
_SHAPES = ((16, 16, 16), (32, 8, 16), (8, 32, 16))
_TYPES = (("f16", "f32", "f32"), ("f16", "f16", "f16"), ("bf16", "f32", "f32"), ("s8", "s32", "s32"))
WMMA = [
    *product(_SHAPES, _TYPES, ("row", "col")),
    *product([(16, 16, 8)], [("tf32", "f32", "f32")], ("row", "col")),
    *product([(8, 8, 4)], [("f64", "f64", "f64")], ("row", "col")),
    *product(_SHAPES[:1], [("u8", "s32", "s32"), ("f16", "f16", "f32"), ("f16", "f32", "f16")], ["row"]),
]

_HEAD = f"""
#include <cuda_bf16.h>
#include <mma.h>
using namespace nvcuda::wmma;
template <class T> __device__ T *region(char *all, int count, int which) {{
  return (T *)(all + (blockIdx.x * count + which) * {REGION});
}}
template <class F, class T> __device__ void show(const F &f, T *to) {{
  for (int i = 0; i < f.num_elements; i++) to[threadIdx.x * f.num_elements + i] = f.x[i];
}}
template <class F, class T> __device__ void set(F &f, const T *from) {{
  for (int i = 0; i < f.num_elements; i++) f.x[i] = from[threadIdx.x * f.num_elements + i];
}}
"""


def _numbers(kind, seed, is_sum):
    """Blocks 0 and 1 number their cells. The others range from ordinary values to zeros, subnormals and NaNs."""
    size = _BYTES[kind]
    bits, choice = np.random.PCG64(seed).random_raw((2, BLOCKS, REGION // size))
    block = np.arange(BLOCKS)[:, None]
    choice = (choice >> 8).astype(np.int64)
    if kind in _FLOATS:
        width, fraction = _FLOATS[kind]
        top, bias = (1 << width) - 1, (1 << width - 1) - 1
        spread = np.array([1, 3, 8, 14, 3, 3, 6, 2])[block % 8]
        low, high = (0, top - 4) if is_sum or kind == "f16" else (bias // 2 - 5, bias + bias // 2)
        centre = np.select([block % 8 == 4, block == 13, block == 21], [low, high, 1], bias)
        exponent = np.clip(centre + choice % (2 * spread + 1) - spread, 0, top - 1)
        exponent = np.where((block == 15) & ((choice >> 20) % 40 == 0), top, exponent)
        sign = bits >> 63 << width + fraction
        bits = bits & (1 << fraction) - 1
        bits = np.where((exponent == top) & ((choice >> 30) % 4 > 0), 0, bits) | exponent.astype(np.uint64) << fraction
        bits = np.where(((block % 8 == 6) | (block == 20)) & ((choice >> 20) % 4 > 0), 0, bits) | sign
    elif is_sum:
        bits = np.where(block % 2, bits, (bits >> 48) + (1 << 31) - (1 << 15))
    bits[:2] = np.arange(bits.shape[1]) >> np.array([[0], [8]]) & 255
    return bits.astype(f"u{size}").view(np.uint8)


def _inputs(a, b, c):
    return np.stack([_numbers(kind, seed, seed == 2) for seed, kind in enumerate((a, b, c))], axis=1)


def _mma(name, form):
    *_, a, b, c = form.split(".")
    m, n, k = map(int, form.split(".")[0][1:].replace("n", " ").replace("k", " ").split())
    word, letter = ("double", "d") if c == "f64" else ("unsigned", "r")
    counts = [
        cells * _BYTES[kind] // (256 if c == "f64" else 128) for cells, kind in ((m * k, a), (k * n, b), (m * n, c))
    ]
    places = iter(range(sum(counts) + counts[2]))
    lists = ", ".join("{" + ", ".join(f"%{next(places)}" for _ in range(count)) + "}" for count in (counts[2], *counts))
    outputs = ", ".join(f'"={letter}"(region<{word}>(out, 4, 0)[threadIdx.x * 8 + {i}])' for i in range(counts[2]))
    inputs = ", ".join(
        f'"{letter}"(region<{word}>(in, 3, {which})[threadIdx.x * 8 + {i}])'
        for which, count in enumerate(counts)
        for i in range(count)
    )
    body = f'asm volatile("mma.sync.aligned.{form} {lists};" : {outputs} : {inputs});'
    return _kernel(name, body), _inputs(a, b, c)


def _wmma(name, shape, types, layout):
    sizes, other = ", ".join(map(str, shape)), {"row": "col", "col": "row"}[layout]
    held, added, result = (_NAMES[each] for each in types)
    given = "precision::tf32" if types[0] == "tf32" else held
    body = f"""
      fragment<matrix_a, {sizes}, {given}, {layout}_major> a;
      fragment<matrix_b, {sizes}, {given}, {other}_major> b;
      fragment<accumulator, {sizes}, {added}> c;
      fragment<accumulator, {sizes}, {result}> d;
      load_matrix_sync(a, region<{held}>(in, 3, 0), 48);
      load_matrix_sync(b, region<{held}>(in, 3, 1), 48);
      load_matrix_sync(c, region<{added}>(in, 3, 2), 48, mem_{layout}_major);
      show(a, region<{held}>(out, 4, 0)), show(b, region<{held}>(out, 4, 0) + 512), show(c, region<{added}>(out, 4, 1));
      mma_sync(d, a, b, c);
      store_matrix_sync(region<{result}>(out, 4, 2), d, 48, mem_{other}_major);
      set(a, region<{held}>(in, 3, 0)), set(b, region<{held}>(in, 3, 1)), set(c, region<{added}>(in, 3, 2));
      mma_sync(d, a, b, c{", true" * (types[1] == "s32")});
      show(d, region<{result}>(out, 4, 3));
    """
    return _kernel(name, body), _inputs(types[0], types[0], types[1])


def _moves(name, count, turned):
    """ldmatrix, then stmatrix the other way round to other rows, and movmatrix."""
    registers = "{" + ", ".join(f"%{i}" for i in range(count)) + "}"
    form = f"sync.aligned.m8n8.x{count}"
    body = f"""
      __shared__ __align__(16) unsigned tile[256];
      unsigned r[4], t = threadIdx.x, *to = region<unsigned>(out, 4, 0), base = __cvta_generic_to_shared(tile);
      for (int i = t; i < 256; i += 32) tile[i] = region<unsigned>(in, 3, 0)[i];
      __syncwarp();
      asm volatile("ldmatrix.{form}{".trans" * turned}.shared.b16 {registers}, [%{count}];"
                   : {", ".join(f'"=r"(r[{i}])' for i in range(count))} : "r"(base + t * 5 % 64 * 16) : "memory");
      __syncwarp();
      asm volatile("stmatrix.{form}{".trans" * (not turned)}.shared.b16 [%{count}], {registers};"
                   :: {", ".join(f'"r"(r[{i}])' for i in range(count))}, "r"(base + t * 7 % 64 * 16) : "memory");
      __syncwarp();
      for (int i = t; i < 256; i += 32) to[i] = tile[i];
      for (int i = 0; i < {count}; i++) to[256 + 32 * i + t] = r[i];
      asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(to[512 + t]) : "r"(r[0]));
    """
    return _kernel(name, body), _inputs("u8", "u8", "u8")


def _kernel(name, body):
    return f'extern "C" __global__ void {name}(char *in, char *out) {{ {body} }}\n'


def cases():
    """The source, and for each kernel its name and its input."""
    made = {f"mma_{form}".replace(".", "_"): (_mma, form) for form in MMA}
    made |= {"wmma_{}x{}x{}_{}_{}_{}_{}".format(*each[0], *each[1], each[2]): (_wmma, *each) for each in WMMA}
    made |= {f"moves_x{count}_{turned}": (_moves, count, turned) for count in (1, 2, 4) for turned in (0, 1)}
    kernels = {name: make(name, *settings) for name, (make, *settings) in made.items()}
    return _HEAD + "".join(text for text, _ in kernels.values()), {name: data for name, (_, data) in kernels.items()}
