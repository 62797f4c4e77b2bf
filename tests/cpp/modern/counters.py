"""Kernels of one warp whose bank conflicts and tensor operations Nsight Compute has counted."""

import numpy as np

_LDMATRIX = """
  unsigned r[4] = {{}};
  asm volatile("ldmatrix.sync.aligned.m8n8.{form}.shared.b16 {registers}, [%4];"
               : "+r"(r[0]), "+r"(r[1]), "+r"(r[2]), "+r"(r[3]) : "r"(address) : "memory");
  out[t] = make_uint4(r[0], r[1], r[2], r[3]);
"""
_BY_LANE = {
    "ldmatrix_x1": _LDMATRIX.format(form="x1", registers="{%0}"),
    "ldmatrix_x2": _LDMATRIX.format(form="x2", registers="{%0, %1}"),
    "ldmatrix_x4": _LDMATRIX.format(form="x4", registers="{%0, %1, %2, %3}"),
    "ldmatrix_x4_trans": _LDMATRIX.format(form="x4.trans", registers="{%0, %1, %2, %3}"),
    "stmatrix_x4": """asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %1, %1, %1};"
                                   :: "r"(address), "r"(0) : "memory");""",
    "load_16": "out[t] = tile[in[t]];",
    "store_16": "tile[in[t]] = make_uint4(0, 0, 0, 0); __syncwarp(); out[t] = tile[t];",
    "copy_16": """__pipeline_memcpy_async(tile + in[t], out + t, 16); __pipeline_commit(); __pipeline_wait_prior(0);""",
}
_WMMA = """
  fragment<matrix_a, {shape}, {given}, {layout}_major> a;
  fragment<matrix_b, {shape}, {given}, col_major> b;
  fragment<accumulator, {shape}, {added}> c;
  load_matrix_sync(a, ({held} *)tile, in[1] * 16 / sizeof({held}));
  load_matrix_sync(b, ({held} *)tile + 256, in[1] * 16 / sizeof({held}));
  fill_fragment(c, 0);
  mma_sync(c, a, b, c);
  store_matrix_sync(({added} *)out, c, 16, mem_row_major);
"""
_BY_TILE = {
    f"wmma_{held.split()[-1]}_{layout}": _WMMA.format(shape=shape, given=given, held=held, added=added, layout=layout)
    for shape, given, held, added, layout in (
        ("16, 16, 16", "half", "half", "float", "row"),
        ("16, 16, 16", "half", "half", "float", "col"),
        ("16, 16, 16", "signed char", "signed char", "int", "row"),
        ("16, 16, 8", "precision::tf32", "float", "float", "row"),
        ("8, 8, 4", "double", "double", "double", "row"),
    )
}
_KERNEL = """
extern "C" __global__ void {name}(int *in, uint4 *out) {{
  __shared__ __align__(128) uint4 tile[1024];
  int t = threadIdx.x;
  for (int i = t; i < 1024; i += 32) tile[i] = make_uint4(in[0], in[0], in[0], in[0]);
  __syncwarp();
  unsigned address = __cvta_generic_to_shared(tile + in[t]);
  {body}
}}
"""


def cases():
    """The source, and for each launch its kernel and the 16-byte cell of each lane."""
    lane = np.arange(32, dtype=np.int32)
    strided = {f"stride {stride}": lane * stride for stride in (2, 3, 4, 5, 8, 9)}
    shuffled = {f"random {seed}": np.random.PCG64(seed).random_raw(256).argsort()[:32] for seed in range(3)}
    patterns = {"dense": lane, "swizzled": lane * 8 + lane % 8, **strided, **shuffled}
    shared = {"pairs": lane // 2 * 8, "one cell": lane * 0}
    launches = {
        f"{name}, {label}": (name, cells.astype(np.int32))
        for name in (*_BY_LANE, *_BY_TILE)
        for label, cells in (strided if name in _BY_TILE else patterns | shared if name[0] == "l" else patterns).items()
    }
    head = "#include <cuda_pipeline.h>\n#include <mma.h>\nusing namespace nvcuda::wmma;\n"
    return head + "".join(_KERNEL.format(name=n, body=b) for n, b in (_BY_LANE | _BY_TILE).items()), launches
