"""Kernels that can never finish are reported, and slow ones are left alone.

Some run only in lockstep: a long cycle takes long to show in scattered lanes, and memory that goes in circles is
noticed only while all lanes run together.
"""

import pytest
from numba import float32, int32

from simt import cuda
from tests.checks.verdicts import FULL, clean, has, one_schedule, run, zeros


def never_ends(program):
    """A step limit turns a loop that the watchdog misses into a failure instead of a hang."""

    def test(schedule):
        findings = cuda.jit(program)[2, 34].run((zeros(68), zeros(4)), schedule, step_limit=60_000).findings
        assert [finding.kind for finding in findings] == ["deadlock"]

    return test


@never_ends
def test_the_index_is_never_advanced(out, flags):
    i, total = cuda.grid(1), 0.0
    while i < out.size:
        total += out[i] + 1
    out[i] = total


@never_ends
def test_a_spin_that_backs_off_by_its_count(out, flags):
    tries = 0
    while cuda.atomic.add(flags, 0, 0) == 0:
        tries += 1
        if tries % 8 == 0:
            cuda.threadfence()


@never_ends
def test_a_lock_is_passed_round_for_ever(out, flags):
    while cuda.threadIdx.x < 3:
        while cuda.atomic.cas(flags, 0, 0, 1) != 0:
            pass
        cuda.atomic.exch(flags, 0, 0)


@clean
def test_a_count_ends_the_loop_only_through_a_flag_and_an_inner_loop():
    def k(out):
        count, done = 0, False
        while not done:
            count += 1
            for _ in range(2):
                if count < 700:
                    break
            else:
                done = True
        out[cuda.grid(1)] = count

    run(k, (1, 2), zeros(2))


@never_ends
def test_it_keeps_storing(out, flags):
    i = cuda.grid(1)
    while i < out.size:
        out[i] += 1


@never_ends
def test_a_stride_that_is_halved_but_never_below_zero(out, flags):
    d = 32
    while d >= 0:
        cuda.syncthreads()
        d //= 2


@never_ends
def test_a_binary_search_that_stalls_in_one_thread(out, flags):
    low, high = 0, 8
    while low < high:
        middle = (low + high) // 2
        if cuda.grid(1) == 40:
            low = middle
        else:
            high = middle
    cuda.syncthreads()


@never_ends
def test_cycles_of_different_lengths(out, flags):
    j = 0
    while j != 99:
        j = (j + 1) % (cuda.threadIdx.x + 2)


@one_schedule
@never_ends
def test_a_long_cycle(out, flags):
    j = 0
    while j != 1:
        j = (j + 2) % 1000


@one_schedule
@never_ends
def test_a_float_too_large_to_count(out, flags):
    x = float32(16777000)
    while x < 2e7:
        x += float32(1)


@never_ends
def test_an_inner_loop_that_ends(out, flags):
    while flags[0] == 0:
        j = 0
        while j < 3:
            j += 1
        for _ in range(2):
            cuda.syncwarp()


@never_ends
def test_a_cycle_in_a_linked_list(out, flags):
    node, length = 0, 0
    while node != -1:
        node = flags[node]
        length += 1
    out[cuda.grid(1)] = length


@one_schedule
@never_ends
def test_memory_that_flips(out, flags):
    i = cuda.grid(1)
    while out[i] < 2:
        out[i] = 1 - out[i]


@never_ends
def test_a_flag_nobody_raises_with_a_growing_delay(out, flags):
    delay = 1
    while cuda.atomic.add(flags, 0, 0) == 0:
        cuda.nanosleep(delay)
        delay = min(delay * 2, 256)


@never_ends
def test_a_barrier_inside_a_lock(out, flags):
    while cuda.atomic.cas(flags, cuda.blockIdx.x, 0, 1):
        pass
    cuda.syncthreads()
    cuda.atomic.exch(flags, cuda.blockIdx.x, 0)


@never_ends
def test_two_locks_in_opposite_orders(out, flags):
    b = cuda.blockIdx.x
    if cuda.threadIdx.x == 0:
        cuda.atomic.exch(flags, b, 1)
        cuda.atomic.add(flags, 2, 1)
        while cuda.atomic.add(flags, 2, 0) < 2:
            pass
        while cuda.atomic.cas(flags, 1 - b, 0, 1):
            pass


@never_ends
def test_the_flag_is_raised_after_a_barrier_that_the_waiter_holds_up(out, flags):
    if cuda.threadIdx.x == 0:
        while cuda.atomic.add(flags, cuda.blockIdx.x, 0) == 0:
            pass
    cuda.syncthreads()
    cuda.atomic.exch(flags, cuda.blockIdx.x, 1)


@never_ends
def test_one_thread_polls_for_its_block(out, flags):
    ready = cuda.shared.array(1, int32)
    while True:
        if cuda.threadIdx.x == 0:
            ready[0] = cuda.atomic.add(flags, 0, 0)
        cuda.syncthreads()
        if ready[0]:
            break
        cuda.syncthreads()


@one_schedule
@never_ends
def test_a_changed_flag_that_is_always_set_again(out, flags):
    changed, t = cuda.shared.array(1, int32), cuda.threadIdx.x
    while True:
        if t == 0:
            changed[0] = 0
        cuda.syncthreads()
        if t == 3:
            changed[0] = 1
        cuda.syncthreads()
        if not changed[0]:
            break
        cuda.syncthreads()


@one_schedule
@has("deadlock")
def test_a_grid_barrier_with_more_blocks_than_a_gpu_holds():
    def k(arrived):
        if cuda.threadIdx.x == 0:
            cuda.atomic.add(arrived, 0, 1)
            while cuda.atomic.add(arrived, 0, 0) < cuda.gridDim.x:
                pass
        cuda.syncthreads()

    run(k, (270, 1024), zeros(1))


@one_schedule
@has("deadlock")
def test_a_lock_never_released_across_waves():
    def k(lock):
        while cuda.atomic.cas(lock, 0, 0, 1):
            pass

    run(k, (20, 256), zeros(1))


@clean
def test_a_long_count_in_memory():
    def k(out):
        while out[cuda.grid(1)] < 3000:
            out[cuda.grid(1)] += 1

    assert run(k, (1, 2), zeros(2))[0] == 3000


@clean
def test_a_long_count_by_an_atomic_whose_result_is_dropped():
    def k(out):
        while cuda.atomic.add(out, 0, 0) < 2000:
            cuda.atomic.add(out, 0, 1)

    assert run(k, (1, 1), zeros(1)) == 2000


@clean
def test_the_same_short_loop_many_times():
    def k(out):
        for _ in range(400):
            d = 4
            while d:
                d //= 2
                out[cuda.grid(1)] += 1

    assert run(k, (1, 2), zeros(2))[0] == 1200


@pytest.mark.parametrize("worker", [0, 32])
@clean
def test_a_wait_for_a_slow_thread(worker):
    def k(out, flag):
        if cuda.grid(1) == worker:
            j = 0
            while j < 1500:
                j += 1
            for _ in range(1500):
                j += 1
            cuda.atomic.exch(flag, 0, j)
        while cuda.atomic.add(flag, 0, 0) == 0:
            pass

    run(k, (1, 33), zeros(1), zeros(1))


@clean
def test_a_wait_that_gives_up():
    def k(out, flag):
        tries = 0
        while cuda.atomic.add(flag, 0, 0) == 0:
            tries += 1
            if tries == 2000:
                break
        out[cuda.grid(1)] = tries

    assert run(k, (1, 2), zeros(2), zeros(1))[0] == 2000


@clean
def test_a_neighbour_counts_for_a_lane_whose_own_state_repeats():
    def k(out):
        n = 0
        while cuda.shfl_sync(FULL, n, 0) < 1000:
            if cuda.threadIdx.x == 0:
                n += 1
        out[cuda.grid(1)] = n

    assert run(k, (1, 2), zeros(2))[0] == 1000


@clean
def test_a_counting_barrier_ends_a_long_loop():
    def k(out):
        n = 1000 * cuda.threadIdx.x
        while cuda.syncthreads_or(n):
            n = max(n - 1, 0)
            out[cuda.grid(1)] += 1

    assert run(k, (1, 2), zeros(2))[0] == 1000


@clean
def test_a_slow_loop_releases_a_waiter_as_a_side_effect():
    def k(out, flag):
        n = 0
        while cuda.atomic.add(flag, 0, 0) == 0:
            n += 1
            if n == 1500 and cuda.threadIdx.x == 1:
                cuda.atomic.exch(flag, 0, 1)

    run(k, (1, 2), zeros(2), zeros(1))


@one_schedule
def test_a_grid_that_fills_the_gpu_with_spinning_blocks_takes_few_steps_to_report():
    def k(flag):
        while cuda.atomic.add(flag, 0, 0) == 0:
            pass

    findings = cuda.jit(k)[4096, 1024].run((zeros(1),), step_limit=10_000).findings
    assert [finding.kind for finding in findings] == ["deadlock"]
