"""Each misuse of tensor cores, copies, barriers, clusters and inline PTX, and what is said of it."""

import numpy as np
import pytest

import simt
from simt.errors import CompileError, LaunchError
from simt.reports.rules import Rules

_HEAD = """#include <cooperative_groups.h>
#include <cuda/barrier>
#include <cuda_pipeline.h>
#include <mma.h>
using namespace nvcuda::wmma;
#define t threadIdx.x
#define TILES __shared__ __align__(32) half tile[32][16]; __shared__ int words[64]; \\
  __shared__ cuda::barrier<cuda::thread_scope_block> bar; auto cluster = cooperative_groups::this_cluster(); \\
  fragment<matrix_a, 16, 16, 16, half, row_major> a; fragment<matrix_b, 16, 16, 16, half, col_major> b; \\
  fragment<accumulator, 16, 16, 16, float> c;
#define LDMATRIX(at) asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" \\
  : "=r"(words[t]) : "r"((unsigned)__cvta_generic_to_shared(at)))
#define COPY(to, from) __pipeline_memcpy_async(to, from, 4), __pipeline_commit()
#define HALF_WRITTEN for (int i = t; i < 128; i += 32) (&tile[0][0])[i] = 1; \\
  fill_fragment(b, 1); fill_fragment(c, 0); load_matrix_sync(a, tile[0], 16); mma_sync(c, a, b, c);
"""
_LAUNCH = {"short": (1, 16), "two": (1, 64), "pair": (2, 32)}  # By the first word of a name. Any other is one warp.
FAULTS = {
    "under_a_branch": (
        "warp-sync",
        "only part of a warp",
        "if (t < 16) load_matrix_sync(a, tile[0], 16); __syncthreads();",
    ),
    "after_an_exit": ("warp-sync", "only part of a warp", "if (t == 31) return; load_matrix_sync(a, tile[0], 16);"),
    "in_two_places": ("warp-sync", "only part of a warp", "if (t & 1) LDMATRIX(tile); else LDMATRIX(tile[1]);"),
    "short_warp": ("warp-sync", "only part of a warp", "load_matrix_sync(a, tile[0], 16);"),
    "own_tile": ("warp-sync", "different tiles", "load_matrix_sync(a, tile[t / 16], 16);"),
    "leading_dimension": ("misaligned", "is 20, which is no multiple of 8", "load_matrix_sync(a, tile[0], 20);"),
    "tile_start": ("misaligned", "at byte 16 of", "load_matrix_sync(a, tile[0] + 8, 16);"),
    "row_start": ("misaligned", "starts 8 bytes past", "LDMATRIX(tile[t] + 4);"),
    "tile_too_low": ("out-of-bounds", "tile", "load_matrix_sync(a, tile[17], 16);"),
    "unwritten_rows": (
        "uninitialized",
        "tile[8][",
        "HALF_WRITTEN store_matrix_sync((float *)g, c, 16, mem_row_major);",
    ),
    "unset_sums": (
        "uninitialized",
        "c.x[0]",
        "fill_fragment(a, 1), fill_fragment(b, 1), mma_sync(c, a, b, c); g[t] = c.x[0];",
    ),
    "two_warps_store": ("race", "g[", "fill_fragment(c, t); store_matrix_sync((float *)g, c, 16, mem_row_major);"),
    "source_changed": ("race", "asynchronous copy", "COPY(words + t, g + t); g[t] = 1; __pipeline_wait_prior(0);"),
    "one_target": ("race", "asynchronous copy", "COPY(words, g + t); __pipeline_wait_prior(0);"),
    "wait_after_barrier": (
        "race",
        "asynchronous copy",
        "COPY(words + t, g); __syncthreads(); __pipeline_wait_prior(0); g[1 + t] = words[t ^ 1];",
    ),
    "copy_backwards": ("out-of-bounds", "from global memory to shared", "COPY(g + t, words + t);"),
    "copy_size": ("api", "size of 12 bytes", "__pipeline_memcpy_async(words, g, 12);"),
    "copy_alignment": ("misaligned", "no multiple of 8", "if (!t) __pipeline_memcpy_async(words, g + 1, 8);"),
    "too_few_arrive": ("barrier", "never gets all", "if (!t) init(&bar, 33); __syncthreads(); bar.arrive_and_wait();"),
    "tested_for_ever": (
        "barrier",
        "never gets all",
        "if (!t) init(&bar, 1); __syncthreads(); while (!__mbarrier_test_wait(&bar.__state, 0)) {}",
    ),
    "never_started": ("uninitialized", "bar", "bar.arrive();"),
    "odd_count": ("barrier", "expect 20 arrivals", 'asm volatile("bar.sync 1, 20;");'),
    "seventeenth": ("barrier", "no barrier number 16", 'asm volatile("bar.sync %0, 32;" :: "r"(g[16]));'),
    "pair_too_early": (
        "race",
        "may not have started",
        "cluster.map_shared_rank(words, 1 - blockIdx.x)[t] = 1; cluster.sync();",
    ),
    "pair_too_late": (
        "race",
        "may have exited",
        "cluster.sync(); cluster.map_shared_rank(words, 1 - blockIdx.x)[t] = 1;",
    ),
    "pair_one_of_two_excused": (
        "race",
        "may have exited",
        "cluster.map_shared_rank(words, 1 - blockIdx.x)[t] = 1; cluster.sync(); // simt: ignore[race]\n"
        "cluster.map_shared_rank(words, 1 - blockIdx.x)[t] = 2;",
    ),
    "halves_past_end": ("out-of-bounds", "g would be at byte 1,024", "((half2 *)g)[225 + t] = half2(1, 2);"),
    "pair_third": (
        "out-of-bounds",
        "rank 2, in a cluster of 2",
        "cluster.sync(); cluster.map_shared_rank(words, 2)[t] = 1; cluster.sync();",
    ),
    "pair_past_end": (
        "out-of-bounds",
        "index 64",
        "cluster.sync(); cluster.map_shared_rank(words, 0)[64] = 1; cluster.sync();",
    ),
}
CLEAN = {
    "only_written_rows": "HALF_WRITTEN g[t] = c.x[0];",
    "test_then_arrive": "if (!t) init(&bar, 32); __syncwarp(); "
    "g[t] = __mbarrier_test_wait(&bar.__state, 0); bar.arrive_and_wait();",
    "started_by_all": "init(&bar, 32); __syncthreads(); bar.arrive_and_wait();",
    "two_with_few_lanes": 'if (t >= 40) return; words[t] = 1; asm volatile("bar.sync 1, 64;"); g[t] = words[39 - t];',
    "pair_excused": "cluster.map_shared_rank(words, 1 - blockIdx.x)[t] = 1; // simt: ignore[race]\n",
    "pair_own_rank": "cluster.map_shared_rank(words, blockIdx.x)[t] = 1;",
}
REFUSED = {
    "wgmma": ("instruction wgmma.fence.sync.aligned", 'asm volatile("wgmma.fence.sync.aligned;");'),
    "bulk": ("instruction cp.async.bulk.commit_group", 'asm volatile("cp.async.bulk.commit_group;");'),
    "modifier": ("instruction prmt.b32.f4e", 'asm("prmt.b32.f4e %0, %0, %0, %0;" : "+r"(g[0]));'),
    "counter": ("does not know %pm0", 'asm("mov.u32 %0, %%pm0;" : "=r"(g[0]));'),
    "operands": ("needs more operands", 'asm("add.u32 %0, %0;" : "+r"(g[0]));'),
    "loop": ("cannot run bra", 'asm("{.reg .pred p; L: setp.eq.u32 p, %0, 0; @p bra L;}" : "+r"(g[0]));'),
}


@pytest.fixture(scope="module")
def kernels():
    bodies = {name: case[-1] for name, case in (FAULTS | REFUSED).items()} | CLEAN
    return simt.cpp(
        _HEAD
        + "".join(
            f"__global__ void {'__cluster_dims__(2)' * name.startswith('pair')} {name}(int *g) {{ TILES\n{body} }}\n"
            for name, body in bodies.items()
        )
    )


def findings_of(kernels, name):
    launch = kernels[name][_LAUNCH.get(name.partition("_")[0], (1, 32))]
    return launch.run([np.arange(256, dtype=np.int32)], rules=Rules()).findings


@pytest.mark.parametrize("name", FAULTS)
def test_fault(kernels, name):
    kind, words, body = FAULTS[name]
    (finding,) = findings_of(kernels, name)
    assert finding.kind == kind and words in finding.summary
    assert body.splitlines()[-1] in finding.sites[-1].span.line_text


@pytest.mark.parametrize("name", CLEAN)
def test_no_fault(kernels, name):
    assert findings_of(kernels, name) == []


@pytest.mark.parametrize("name", REFUSED)
def test_other_ptx_fails_by_name(kernels, name):
    with pytest.raises(CompileError, match=REFUSED[name][0]) as error:
        findings_of(kernels, name)
    assert REFUSED[name][1] in error.value.span.line_text


def test_a_grid_must_be_whole_clusters(kernels):
    with pytest.raises(LaunchError, match="no whole number of clusters"):
        kernels.pair_own_rank[3, 32]


def test_a_register_may_have_one_percent_sign_as_under_nvcc(write):
    write("lane.h", '#define LANE(x) asm volatile("mov.u32 %0, %laneid;" : "=r"(x))\n')
    source = """
        #include "lane.h"
        __global__ void k(int *g, int tid) {
          int lane, thread;
          LANE(lane);
          asm("{ .reg .u32 %t; mov.u32 %t, %tid.x;"
              "add.u32 %0, %t, %%ntid.x; }" : "=r"(thread));
          g[lane] = thread %tid;
        }
    """
    simt.cpp(write("k.cu", source)).k[1, 4](out := np.zeros(4, np.int32), 5)
    assert out.tolist() == [4, 0, 1, 2]
