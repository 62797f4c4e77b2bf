"""Shuffles, votes, matches and barriers, with partial masks, exited lanes and blocks of odd shapes."""

import numpy as np
from numba import cuda, int32, uint32

from tests.hardware.programs.common import FLOATS, FULL, INTEGERS, edges, for_each, numbers, run


@for_each(*INTEGERS, *FLOATS, "float16", "complex64")
def shuffles_keep_every_bit(dtype):
    def kernel(out, a):
        t = cuda.threadIdx.x
        out[0, t] = cuda.shfl_sync(FULL, a[t], 31 - t)
        out[1, t] = cuda.shfl_up_sync(FULL, a[t], 7)
        out[2, t] = cuda.shfl_down_sync(FULL, a[t], 13)
        out[3, t] = cuda.shfl_xor_sync(FULL, a[t], 21)

    a = np.resize(edges("float32" if dtype == "complex64" else dtype), 32).astype(dtype)
    return run(kernel, (1, 32), np.zeros((4, 32), dtype), a)


@for_each("int32", "int64", "float64")
def shuffles_by_odd_distances(dtype):
    def kernel(out, a, distances):
        t = cuda.threadIdx.x
        for row, distance in enumerate(distances):
            out[0, row, t] = cuda.shfl_sync(FULL, a[t], distance)
            out[1, row, t] = cuda.shfl_up_sync(FULL, a[t], distance)
            out[2, row, t] = cuda.shfl_down_sync(FULL, a[t], distance)
            out[3, row, t] = cuda.shfl_xor_sync(FULL, a[t], distance)

    a = (np.arange(32) * 0x100000001).astype(dtype)
    return run(kernel, (1, 32), np.zeros((4, 9, 32), dtype), a, np.int64([0, 31, 32, 33, 63, 64, -1, -31, 2**32 + 2]))


def each_lane_shuffles_by_its_own_distance():
    def kernel(out, distances):
        t = cuda.threadIdx.x
        out[0, t] = cuda.shfl_up_sync(FULL, t * 1.5, distances[t])
        out[1, t] = cuda.shfl_down_sync(FULL, t * 1.5, distances[t])
        out[2, t] = cuda.shfl_xor_sync(FULL, t * 1.5, distances[t])

    return run(kernel, (1, 64), np.zeros((3, 64)), numbers(64, high=32))


@for_each(*INTEGERS, *FLOATS)
def matches_compare_bits(dtype):
    def kernel(out, a):
        t = cuda.threadIdx.x
        out[0, t] = cuda.match_any_sync(FULL, a[t % 12])
        out[1, t], out[2, t] = cuda.match_all_sync(FULL, a[t % 2])
        out[3, t], out[4, t] = cuda.match_all_sync(FULL, a[5])

    return run(kernel, (1, 32), np.zeros((5, 32), np.int64), edges(dtype))


def _vote_in_every_way(out, t, mask):
    for row in range(3):
        wish = (t % 3 == 0, t >= 0, t < 0)[row]
        out[row, 0, t] = cuda.all_sync(mask, wish)
        out[row, 1, t] = cuda.any_sync(mask, wish)
        out[row, 2, t] = cuda.eq_sync(mask, wish)
        out[row, 3, t] = cuda.ballot_sync(mask, wish)
        out[row, 4, t] = cuda.match_any_sync(mask, int32(wish))
        out[row, 5, t], out[row, 6, t] = cuda.match_all_sync(mask, int32(wish))


@for_each(0x1, 0x80000000, 0x49249249, 0xFFFF0000, 0x0FF00FF0)
def votes_under_a_partial_mask(mask):
    vote = cuda.jit(device=True)(_vote_in_every_way)

    def kernel(out):
        t = cuda.threadIdx.x
        if mask >> t & 1:
            vote(out, t, mask)

    return run(kernel, (1, 32), np.zeros((3, 7, 32), np.int64))


@for_each(1, 20, 33)
def votes_after_lanes_have_exited(staying):
    vote = cuda.jit(device=True)(_vote_in_every_way)

    def kernel(out):
        t = cuda.threadIdx.x
        if t >= staying:
            return
        vote(out, t, FULL)

    return run(kernel, (1, 64), np.zeros((3, 7, 64), np.int64))


def votes_in_a_partial_warp():
    vote = cuda.jit(device=True)(_vote_in_every_way)
    return run(lambda out: vote(out, cuda.threadIdx.x, FULL), (1, 37), np.zeros((3, 7, 37), np.int64))


def groups_found_by_a_match_vote_among_themselves():
    def kernel(out, keys):
        t = cuda.threadIdx.x
        peers = cuda.match_any_sync(FULL, keys[t])
        out[0, t] = cuda.shfl_sync(peers, t, cuda.ffs(peers) - 1)
        out[1, t] = cuda.ballot_sync(peers, t % 2) & peers
        out[2, t] = cuda.popc(peers & cuda.lanemask_lt())
        out[3, t] = cuda.any_sync(peers, t == 5)

    return run(kernel, (1, 64), np.zeros((4, 64), np.int64), numbers(64, high=5))


@for_each("int8", "int32", "int64", "uint64", "float32")
def a_number_as_a_predicate(dtype):
    def kernel(out, a):
        t = cuda.threadIdx.x
        out[0, t] = cuda.ballot_sync(FULL, a[t % a.size])
        out[1, t] = cuda.any_sync(FULL, a[1])
        out[2, t] = cuda.all_sync(FULL, a[3])

    return run(kernel, (1, 32), np.zeros((3, 32), np.int64), np.int64([0, 2, 1, 256, 2**32, 3]).astype(dtype))


@for_each("int8", "int32", "int64", "uint32", "float32")
def a_number_counted_at_a_barrier(dtype):
    def kernel(out, a):
        t = cuda.threadIdx.x
        out[0, t] = cuda.syncthreads_count(a[t % a.size])
        out[1, t] = cuda.syncthreads_and(a[1])
        out[2, t] = cuda.syncthreads_or(a[4])

    return run(kernel, (1, 48), np.zeros((3, 48), np.int64), np.int64([0, 2, 1, 256, 2**32, -3]).astype(dtype))


@for_each(1, 32, 45, 70)
def counting_barriers_after_exits(staying):
    def kernel(out):
        t = cuda.threadIdx.x
        if t >= staying:
            return
        out[0, t] = cuda.syncthreads_count(1)
        out[1, t] = cuda.syncthreads_and(1)
        out[2, t] = cuda.syncthreads_or(int32(t == 44))
        out[3, t] = cuda.syncthreads_count(t & 1)

    return run(kernel, (1, 100), np.zeros((4, 100), np.int32))


def a_loop_that_ends_by_a_vote_of_the_block():
    def kernel(out):
        t, steps = cuda.threadIdx.x, 0
        n = t + 1
        while cuda.syncthreads_or(int32(n != 1)):
            if n != 1:
                n = 3 * n + 1 if n % 2 else n // 2
            steps += 1
        out[t] = steps

    return run(kernel, (1, 40), np.zeros(40, np.int32))


@for_each((5, 7, 1), (3, 4, 5), (1, 1, 40), (16, 3, 2), (33, 2, 1))
def warps_of_a_block_with_several_axes(block):
    def kernel(out):
        x, y, z = cuda.threadIdx.x, cuda.threadIdx.y, cuda.threadIdx.z
        out[0, x, y, z] = cuda.activemask()
        out[1, x, y, z] = cuda.laneid
        out[2, x, y, z] = cuda.shfl_sync(FULL, x + 100 * y + 10_000 * z, 0)
        out[3, x, y, z] = cuda.ballot_sync(FULL, y % 2)
        out[4, x, y, z] = cuda.match_any_sync(FULL, z)

    return run(kernel, (1, block), np.zeros((5, *block), np.int64))


def the_active_mask_in_branches_and_loops():
    def kernel(out, trips):
        t = cuda.threadIdx.x
        if t % 3 == 0:
            out[0, t] = cuda.activemask()
        cuda.syncwarp()
        out[1, t] = cuda.activemask()
        for trip in range(trips[t]):
            out[2 + trip, t] = cuda.activemask()

    return run(kernel, (1, 32), np.zeros((5, 32), np.int64), numbers(32, high=4))


def arithmetic_on_masks():
    def kernel(out):
        t = cuda.threadIdx.x
        ballot, below = cuda.ballot_sync(FULL, t > 20), cuda.lanemask_lt()
        out[0, t] = cuda.popc(ballot)
        out[1, t] = cuda.popc(ballot & below)
        out[2, t] = cuda.popc(ballot >> t)
        out[3, t] = cuda.clz(ballot ^ below)
        out[4, t] = cuda.clz(below)
        out[5, t] = cuda.brev(below)
        out[6, t] = cuda.ffs(~below)
        out[7, t] = cuda.popc(~below)
        out[8, t] = cuda.ballot_sync(FULL, True) == FULL
        out[9, t] = uint32(ballot) >> 28
        out[10, t] = cuda.match_any_sync(FULL, 1) == FULL

    return run(kernel, (1, 32), np.zeros((11, 32), np.int64))


def a_warp_shrinks_as_its_lanes_finish():
    def kernel(out, trips):
        t, trip = cuda.threadIdx.x, 0
        mask = cuda.ballot_sync(FULL, trips[t] > 0)
        while trip < trips[t]:
            out[t] += cuda.shfl_sync(mask, t + trip, 31 - cuda.clz(mask))
            trip += 1
            mask = cuda.ballot_sync(mask, trip < trips[t])

    return run(kernel, (1, 32), np.zeros(32, np.int64), numbers(32, high=9))


def half_warps_synchronise_apart():
    def kernel(out):
        t = cuda.threadIdx.x
        cells = cuda.shared.array(32, int32)
        mask, value = 0xFFFF << (t & 16), t
        for _ in range(2 if t < 16 else 5):
            cells[t] = value
            cuda.syncwarp(mask)
            value += cells[t & 16 | (t + 3) & 15]
            cuda.syncwarp(mask)
        out[t] = value

    return run(kernel, (1, 32), np.zeros(32, np.int32))
