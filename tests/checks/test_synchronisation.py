"""Barriers and warp functions that some threads miss."""

from numba import int32

from simt import cuda
from tests.checks.verdicts import FULL, clean, has, outcome, run, zeros


@has("barrier")
def test_uneven_trips_then_another_barrier():
    def k(out):
        for _ in range(cuda.threadIdx.x, 100, 64):
            cuda.syncthreads()
        cuda.syncthreads()

    run(k, (1, 64), zeros(1))


def test_uneven_trips_then_an_exit_get_only_advice():
    def k(out):
        for i in range(cuda.threadIdx.x, 100, 64):
            cuda.syncthreads()
            out[i] = 1

    findings, advice = outcome(k, (1, 64), zeros(100))
    assert (findings, [each.kind for each in advice]) == ([], ["skipped-barrier"])


@has("barrier")
def test_a_barrier_inside_the_guard_of_a_tree_sum():
    def k(out):
        for step in range(3):
            if cuda.threadIdx.x < 32 >> step:
                cuda.syncthreads()
        cuda.syncthreads()

    run(k, (2, 64), zeros(1))


@has("barrier")
def test_one_device_function_called_from_two_branches():
    @cuda.jit(device=True)
    def step(out, v):
        cuda.syncthreads()
        out[cuda.grid(1)] = v

    def k(out):
        if cuda.threadIdx.x < 32:
            step(out, 1)
        else:
            step(out, 2)

    run(k, (1, 64), zeros(64))


@has("barrier")
def test_a_continue_skips_the_second_barrier():
    def k(out):
        for j in range(3):
            cuda.syncthreads()
            if cuda.threadIdx.x == j:
                continue
            cuda.syncthreads()

    run(k, (1, 8), zeros(1))


@clean
def test_trips_differ_between_blocks_and_inner_loops_between_threads():
    def k(out):
        for _ in range(cuda.blockIdx.x + 1):
            for _ in range(cuda.threadIdx.x % 3):
                out[cuda.grid(1)] += 1
            cuda.syncthreads()
        cuda.syncthreads()

    run(k, (3, 40), zeros(120))


@clean
def test_a_loop_until_the_block_agrees():
    def k(out):
        v = cuda.threadIdx.x
        while cuda.syncthreads_or(v):
            v //= 2
            out[cuda.grid(1)] += 1

    assert run(k, (1, 40), zeros(40))[0] == 6


@has("barrier")
def test_one_block_misses_the_grid_sync():
    def k(out):
        if cuda.blockIdx.x:
            cuda.cg.this_grid().sync()

    run(k, (3, 8), zeros(1))


@has("barrier")
def test_blocks_wait_at_different_grid_syncs():
    def k(out):
        grid = cuda.cg.this_grid()
        if cuda.threadIdx.x < 4:
            grid.sync()
        cuda.syncthreads()

    run(k, (2, 8), zeros(1))


@has("warp-sync")
def test_a_mask_made_from_the_thread_number_instead_of_the_lane():
    def k(out):
        cuda.syncwarp(1 << cuda.threadIdx.x)

    run(k, (1, 64), zeros(1))


@has("warp-sync")
def test_masks_that_overlap():
    def k(out):
        t = cuda.threadIdx.x
        out[t] = cuda.ballot_sync(FULL if t < 16 else 0xFFFF0000, True)

    run(k, (1, 32), zeros(32))


@has("warp-sync")
def test_masks_that_overlap_in_two_branches():
    def k(out):
        t = cuda.threadIdx.x
        if t < 16:
            cuda.syncwarp(0x00FFFFFF)
        else:
            cuda.syncwarp(0xFFFFFF00)

    run(k, (1, 32), zeros(32))


@has("warp-sync")
def test_a_full_mask_meets_a_half_mask_in_another_branch():
    def k(out):
        t = cuda.threadIdx.x
        if t < 16:
            out[t] = cuda.ballot_sync(FULL, True)
        else:
            out[t] = cuda.ballot_sync(0xFFFF0000, True)
        cuda.syncthreads()

    run(k, (1, 32), zeros(32))


@has("warp-sync")
def test_different_shuffles_in_two_branches():
    def k(out):
        t = cuda.threadIdx.x
        out[t] = cuda.shfl_up_sync(FULL, t, 1) if t % 2 else cuda.shfl_down_sync(FULL, t, 1)

    run(k, (1, 32), zeros(32))


@has("warp-sync")
def test_a_vote_in_a_loop_with_uneven_trips():
    def k(out):
        for i in range(cuda.threadIdx.x, 40, 32):
            out[i] = cuda.any_sync(FULL, i > 3)
        cuda.syncwarp()

    run(k, (1, 32), zeros(40))


@clean
def test_a_mask_that_shrinks_as_lanes_leave_the_loop():
    def k(out):
        i, mask = cuda.threadIdx.x, FULL
        while True:
            mask = cuda.ballot_sync(mask, i < 40)
            if i >= 40:
                break
            out[i] = cuda.shfl_sync(mask, i, 0)
            i += 32
        cuda.syncwarp()

    assert run(k, (1, 32), zeros(40)).tolist() == [0] * 32 + [32] * 8


@clean
def test_groups_from_a_match_and_from_the_active_mask():
    def k(counts):
        t = cuda.threadIdx.x
        if t % 5:
            peers = cuda.match_any_sync(cuda.activemask(), t % 3)
            cuda.syncwarp(peers)
            if peers & cuda.lanemask_lt() == 0:
                cuda.atomic.add(counts, 0, cuda.popc(int32(peers)))

    assert run(k, (1, 50), zeros(1)) == 40


@clean
def test_a_shrinking_mask_in_one_call_while_others_exit():
    def k(out):
        t = cuda.threadIdx.x
        for width in (32, 16, 8):
            if t >= width:
                return
            cuda.syncwarp((1 << width) - 1)

    run(k, (1, 32), zeros(1))
