"""Fragments, copies in flight, and a neighbour's shared memory."""

import numpy as np
import pytest

import simt
from simt.tracing import load

pytest.importorskip("ziglang")

SOURCE = """#include <cooperative_groups.h>
#include <cuda_pipeline.h>
#include <mma.h>
using namespace nvcuda::wmma;
__global__ void square(const half *a, float *c) {
  __shared__ __align__(32) half tile[16][16];
  __pipeline_memcpy_async(&tile[0][0] + 8 * threadIdx.x, a + 8 * threadIdx.x, 16);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, row_major> right;
  fragment<accumulator, 16, 16, 16, float> sums;
  fill_fragment(sums, 0);
  load_matrix_sync(left, &tile[0][0], 16);
  load_matrix_sync(right, &tile[0][0], 16);
  mma_sync(sums, left, right, sums);
  store_matrix_sync(c, sums, 16, mem_row_major);
}
__global__ void __cluster_dims__(1, 2) swap(int *out) {
  __shared__ int tile[4];
  auto cluster = cooperative_groups::this_cluster();
  cluster.sync();
  int *theirs = cluster.map_shared_rank(tile, 1 - cluster.block_rank());
  theirs[threadIdx.x] = 10 * blockIdx.y + threadIdx.x;
  cluster.sync();
  out[8 * blockIdx.x + 4 * blockIdx.y + threadIdx.x] = tile[threadIdx.x];
}
"""
A = (np.arange(256) % 7).astype(np.float16).reshape(16, 16)


@pytest.fixture(scope="module")
def kernels():
    return simt.cpp(SOURCE)


def saved_and_loaded(run, tmp_path):
    run.save(tmp_path / "run.json")
    return load(tmp_path / "run.json")


def last_step_on(run, line):
    return [step.number for step in run.steps if step.line == line][-1]


def test_a_copy_is_in_flight_until_its_wait_and_a_product_shows_its_lanes(show, kernels, tmp_path):
    run = saved_and_loaded(simt.trace(kernels.square[1, 32], A, np.zeros((16, 16), np.float32)), tmp_path)
    screen = show(run)
    screen.scrub(last_step_on(run, 8))
    assert set(screen.cells("tile", "in-flight")) == set(range(256))
    screen.scrub(last_step_on(run, 9))
    assert screen.cells("tile", "written") == {cell: str(cell % 7) for cell in range(256)}
    screen.scrub(last_step_on(run, 16))
    row, column = 9, 10
    for name, matrix, lane, item in [("A", A, 5, 6), ("B", A, 8, 7), ("D", A @ A, 5, 6)]:
        cell = screen(f'[data-fragment="{name}"] [data-cell="{16 * row + column}"]')
        assert cell.locator("text").text_content() == str(lane)
        title = f"{name}[{row}][{column}] = {matrix[row, column]:g}: item {item} of lane {lane}"
        assert cell.locator("title").text_content() == title


def test_a_neighbours_memory_is_drawn_beside_the_blocks_own(show, kernels, tmp_path):
    run = simt.trace(kernels.swap[(2, 2), 4], np.zeros(16, np.int32), blocks=[(1, 0), (1, 1)])
    assert run.blocks == [2, 3]
    screen = show(saved_and_loaded(run, tmp_path))
    screen.scrub(last_step_on(run, 24))
    assert screen.cells("tile@1", "stored") == {0: "0", 1: "1", 2: "2", 3: "3"}
    assert screen.cells("tile") == {0: "10", 1: "11", 2: "12", 3: "13"}
    assert not screen.cells("tile@0")
    assert screen('[data-array="tile@1"] .heading').text_content().endswith("of block 3")
    assert screen.arrows("store") == 4
