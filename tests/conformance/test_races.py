"""Races in shared and global memory, beside correct programs that look alike."""

import numpy as np

from simt import cuda
from simt.cuda import int32
from tests.checks.verdicts import clean, has, ramp, run


def tree_sum(threads, between):
    def k(out):
        s = cuda.shared.array(threads, int32)
        t = cuda.threadIdx.x
        s[t] = out[t]
        cuda.syncthreads()
        d = threads // 2
        while d:
            if t < d:
                s[t] += s[t + d]
            if between == "block":
                cuda.syncthreads()
            if between == "warp":
                cuda.syncwarp()
            d //= 2
        if t == 0:
            out[0] = s[0]

    run(k, (1, threads), ramp(threads))


@clean
def test_tree_sum():
    tree_sum(128, "block")


@clean
def test_one_warp_tree_sum_with_syncwarp():
    tree_sum(32, "warp")


@has("race")
def test_tree_sum_without_barriers():
    tree_sum(128, "none")


@has("race")
def test_one_warp_assumes_lockstep():
    tree_sum(32, "none")


@has("race")
def test_syncwarp_where_a_block_barrier_is_needed():
    tree_sum(128, "warp")


def tiles(second_barrier):
    def k(out, a):
        s = cuda.shared.array(64, int32)
        t = cuda.threadIdx.x
        total = 0
        for base in range(0, a.size, 64):
            s[t] = a[base + t]
            cuda.syncthreads()
            total += s[63 - t]
            if second_barrier:
                cuda.syncthreads()
        out[t] = total

    run(k, (1, 64), ramp(64), ramp(256))


@clean
def test_tiles():
    tiles(True)


@has("race")
def test_tile_overwritten_while_read():
    tiles(False)


@has("race")
def test_scan_in_place():
    def k(out):
        s = cuda.shared.array(64, int32)
        t = cuda.threadIdx.x
        s[t] = out[t]
        for step in range(6):
            cuda.syncthreads()
            if t >= 1 << step:
                s[t] += s[t - (1 << step)]
        out[t] = s[t]

    run(k, (1, 64), ramp(64))


@has("race")
def test_syncwarp_mask_leaves_out_the_writer():
    def k(out):
        s = cuda.shared.array(32, int32)
        t = cuda.threadIdx.x
        s[t] = 0
        cuda.syncthreads()
        s[t] = t + 1
        cuda.syncwarp(0xFFFF if t < 16 else 0xFFFF0000)
        out[t] = s[t ^ 16]

    run(k, (1, 32), ramp(32))


@clean
def test_syncwarp_mask_covers_the_writer():
    def k(out):
        s = cuda.shared.array(32, int32)
        t = cuda.threadIdx.x
        s[t] = t + 1
        cuda.syncwarp(0xFFFF if t < 16 else 0xFFFF0000)
        out[t] = s[t ^ 8]

    run(k, (1, 32), ramp(32))


@has("race")
def test_sum_without_atomics():
    def k(out, a):
        out[0] += a[cuda.grid(1)]

    run(k, (1, 32), ramp(1), ramp(32))


@has("race")
def test_stencil_in_place():
    def k(a):
        i = cuda.grid(1)
        if 0 < i < a.size - 1:
            a[i] = a[i - 1] + a[i + 1]

    run(k, (1, 64), ramp(64))


@has("race")
def test_block_barrier_used_across_blocks():
    def k(out, partial):
        if cuda.threadIdx.x == 0:
            partial[cuda.blockIdx.x] = 100
        cuda.syncthreads()
        if cuda.grid(1) == 0:
            out[0] = partial[0] + partial[3]

    run(k, (4, 32), ramp(1), ramp(4))


@has("race")
def test_first_and_last_of_many_blocks_collide():
    def k(out):
        i = cuda.grid(1)
        out[i % out.size] = i

    run(k, (1024, 256), ramp(1024 * 256 - 1))


@has("race")
def test_plain_store_beside_atomics():
    def k(out):
        if cuda.grid(1) == 0:
            out[0] = 0
        cuda.atomic.add(out, 0, 1)

    run(k, (2, 32), ramp(1))


@has("race")
def test_output_aliases_input():
    def k(out, a):
        t = cuda.threadIdx.x
        out[t] = a[63 - t]

    a = cuda.to_device(ramp(64))
    run(k, (1, 64), a, a)


@clean
def test_everyone_raises_the_same_flag():
    def k(found, a):
        if a[cuda.grid(1)] > 10:
            found[0] = 1

    run(k, (2, 32), ramp(1), ramp(64))


@clean
def test_block_barrier_orders_global_memory():
    def k(a):
        t, base = cuda.threadIdx.x, cuda.blockIdx.x * 64
        v = a[base + 63 - t]
        cuda.syncthreads()
        a[base + t] = v

    run(k, (2, 64), ramp(128))


def handoff(fenced):
    def k(out, partial, done):
        if cuda.threadIdx.x == 0:
            partial[cuda.blockIdx.x] = 100
            if fenced:
                cuda.threadfence()
            if cuda.atomic.add(done, 0, 1) == cuda.gridDim.x - 1:
                if fenced:
                    cuda.threadfence()
                for b in range(cuda.gridDim.x):
                    out[0] += partial[b]

    run(k, (6, 32), ramp(1), ramp(6), np.zeros(1, np.int32))


@clean
def test_handoff_with_fences():
    handoff(True)


@has("race")
def test_handoff_without_fences():
    handoff(False)
