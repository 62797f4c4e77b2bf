"""Locks, flags and counters, which order threads only with a fence on each side."""

import numpy as np
import pytest
from numba import int32

from simt import cuda
from tests.checks.verdicts import clean, findings_of, has, one_schedule, ramp, run, zeros


@cuda.jit(device=True)
def acquire(lock, cell):
    while cuda.atomic.cas(lock, cell, 0, 1) != 0:
        pass
    cuda.threadfence()


@cuda.jit(device=True)
def release(lock, cell):
    cuda.threadfence()
    cuda.atomic.exch(lock, cell, 0)


@cuda.jit(device=True)
def post(flags, cell):
    cuda.threadfence()
    cuda.atomic.add(flags, cell, 1)


@cuda.jit(device=True)
def wait(flags, cell, count):
    while cuda.atomic.add(flags, cell, 0) < count:
        pass
    cuda.threadfence()


@clean
def test_a_lock_for_each_bin():
    def k(bins, locks):
        cell = cuda.grid(1) % 3
        acquire(locks, cell)
        bins[cell] += 1
        release(locks, cell)

    assert run(k, (2, 36), zeros(3), zeros(3)).tolist() == [24] * 3


@has("race")
def test_the_wrong_lock():
    def k(total, locks):
        acquire(locks, cuda.blockIdx.x)
        total[0] += 1
        release(locks, cuda.blockIdx.x)

    run(k, (2, 4), zeros(1), zeros(2))


@has("race")
def test_a_read_before_taking_the_lock():
    def k(total, lock):
        v = total[0]
        acquire(lock, 0)
        total[0] = v + 1
        release(lock, 0)

    run(k, (2, 4), zeros(1), zeros(1))


@has("race", "race")
def test_a_lock_released_by_a_plain_store():
    def k(total, lock):
        acquire(lock, 0)
        total[0] += 1
        cuda.threadfence()
        lock[0] = 0

    run(k, (2, 4), zeros(1), zeros(1))


@one_schedule
@clean
def test_a_lock_across_waves():
    def k(total, lock):
        if cuda.threadIdx.x == 0:
            acquire(lock, 0)
            total[0] += 1
            release(lock, 0)

    assert run(k, (300, 256), zeros(1), zeros(1)) == 300


@clean
def test_one_thread_locks_for_its_block():
    def k(total, lock):
        t = cuda.threadIdx.x
        if t == 0:
            acquire(lock, 0)
        cuda.syncthreads()
        total[t] += 1
        cuda.syncthreads()
        if t == 0:
            release(lock, 0)

    assert run(k, (3, 40), zeros(40), zeros(1)).tolist() == [3] * 40


@clean
def test_the_critical_section_is_inside_the_loop():
    def k(total, lock):
        done = False
        while not done:
            if cuda.atomic.exch(lock, 0, 1) == 0:
                cuda.threadfence()
                total[0] += 1
                release(lock, 0)
                done = True

    assert run(k, (1, 34), zeros(1), zeros(1)) == 34


@pytest.mark.parametrize("blocks", [1, 2])
def test_block_fences_reach_only_their_block(blocks):
    def k(total, lock):
        while cuda.atomic.cas(lock, 0, 0, 1):
            pass
        cuda.threadfence_block()
        total[0] += 1
        cuda.threadfence_block()
        cuda.atomic.exch(lock, 0, 0)

    assert len(findings_of(run, k, (blocks, 4), zeros(1), zeros(1))) == blocks - 1


@clean
def test_a_ticket_lock():
    def k(total, tickets):
        wait(tickets, 1, cuda.atomic.add(tickets, 0, 1))
        total[0] += 1
        post(tickets, 1)

    assert run(k, (2, 20), zeros(1), zeros(2)) == 40


@clean
def test_a_flag_polled_with_backoff():
    def k(out, data, flag):
        if cuda.grid(1) == 63:
            data[0] = 9
            post(flag, 0)
        delay, tries = 1, 0
        while cuda.atomic.add(flag, 0, 0) == 0:
            tries += 1
            if tries % 4 == 0:
                delay = min(delay * 2, 64)
            cuda.nanosleep(delay)
        cuda.threadfence()
        out[cuda.grid(1)] = data[0]

    assert run(k, (2, 32), zeros(64), zeros(1), zeros(1)).tolist() == [9] * 64


@has("race")
def test_a_flag_polled_with_plain_loads():
    def k(out, flag):
        if cuda.grid(1) == 32:
            post(flag, 0)
        elif cuda.grid(1) == 0:
            while flag[0] == 0:
                pass

    run(k, (2, 32), zeros(1), zeros(1))


@has("race")
def test_the_data_is_written_after_the_fence():
    def k(out, data, flag):
        if cuda.blockIdx.x == 0:
            cuda.threadfence()
            data[0] = 9
            cuda.atomic.exch(flag, 0, 1)
        else:
            wait(flag, 0, 1)
            out[0] = data[0]

    run(k, (2, 1), zeros(1), zeros(1), zeros(1))


@one_schedule
@clean
def test_the_producer_is_the_last_of_many_blocks():
    def k(out, data, flag):
        if cuda.threadIdx.x == 0:
            if cuda.blockIdx.x == cuda.gridDim.x - 1:
                data[0] = 9
                post(flag, 0)
            wait(flag, 0, 1)
            out[cuda.blockIdx.x] = data[0]

    assert run(k, (30, 256), zeros(30), zeros(1), zeros(1)).tolist() == [9] * 30


@clean
def test_decoupled_look_back():
    def k(out, sums, prefixes, status, ticket):
        if cuda.threadIdx.x == 0:
            b = cuda.atomic.add(ticket, 0, 1)
            sums[b] = b + 1
            post(status, b)
            before, j = 0, b - 1
            while j >= 0:
                state = cuda.atomic.add(status, j, 0)
                cuda.threadfence()
                if state == 2:
                    before += prefixes[j]
                    break
                if state == 1:
                    before += sums[j]
                    j -= 1
            out[b] = prefixes[b] = before + b + 1
            post(status, b)

    out = run(k, (20, 64), zeros(20), zeros(20), zeros(20), zeros(20), zeros(1))
    assert out.tolist() == ramp(20).cumsum().tolist()


@pytest.mark.parametrize("producers", ["all fence", "the first fences", "no barrier"])
@pytest.mark.parametrize("consumers", ["all fence", "the first fences"])
def test_the_last_block_done_sums_and_resets_the_counter(producers, consumers):
    def k(out, partial, done):
        last, t = cuda.shared.array(1, int32), cuda.threadIdx.x
        partial[cuda.blockIdx.x, t] = t
        if producers == "all fence":
            cuda.threadfence()
        if producers != "no barrier":
            cuda.syncthreads()
        if t == 0:
            if producers != "all fence":
                cuda.threadfence()
            last[0] = cuda.atomic.add(done, 0, 1) == cuda.gridDim.x - 1
            if consumers != "all fence":
                cuda.threadfence()
        cuda.syncthreads()
        if last[0]:
            if consumers == "all fence":
                cuda.threadfence()
            for b in range(cuda.gridDim.x):
                out[t] += partial[b, t]
            if t == 0:
                done[0] = 0

    assert len(findings_of(run, k, (4, 40), zeros(40), zeros((4, 40)), zeros(1))) == (producers == "no barrier")


@clean
def test_a_grid_barrier_made_of_a_counter():
    def k(rows, arrived):
        i = cuda.grid(1)
        for row in range(1, 4):
            rows[row, i] = rows[row - 1, 23 - i] + 1
            cuda.syncthreads()
            if cuda.threadIdx.x == 0:
                post(arrived, 0)
                wait(arrived, 0, row * cuda.gridDim.x)
            cuda.syncthreads()

    assert run(k, (3, 8), zeros((4, 24)), zeros(1))[3].tolist() == [3] * 24


@one_schedule  # If the producer runs far ahead, the first wait sees its last signal, and all is in order.
@pytest.mark.parametrize("acknowledged", [False, True])
def test_a_mailbox_may_be_refilled_only_once_it_is_read(acknowledged):
    def k(out, box, flags):
        for j in range(3):
            if cuda.grid(1) == 0:
                if acknowledged:
                    wait(flags, 1, j)
                box[0] = j
                post(flags, 0)
            else:
                wait(flags, 0, j + 1)
                out[j] = box[0]
                post(flags, 1)

    assert len(findings_of(run, k, (2, 1), zeros(3), zeros(1), zeros(2))) == (not acknowledged)


@clean
def test_a_compare_and_swap_loop_starts_from_a_plain_load():
    def k(product):
        old = product[0]
        while True:
            assumed = old
            old = cuda.atomic.cas(product, 0, assumed, assumed * 2)
            if old == assumed:
                break

    assert run(k, (2, 10), ramp(1)) == 2**20


@clean
def test_a_compare_and_swap_loop_in_a_device_function_reloads():
    @cuda.jit(device=True)
    def double(cell):
        while True:
            old = cell[0]
            if cuda.atomic.compare_and_swap(cell, old, old * 2) == old:
                return

    def k(products):
        double(products[cuda.blockIdx.x % 2 :])

    assert run(k, (4, 5), ramp(2)).tolist() == [2**10, 2**11]


@clean
def test_a_hash_table_is_filled_by_compare_and_swap():
    def k(keys, values):
        i, slot = cuda.grid(1), cuda.grid(1) % 3
        while cuda.atomic.cas(keys, slot, 0, i + 1) != 0:
            slot += 1
        values[slot] = i

    assert sorted(run(k, (2, 16), zeros(32), zeros(32))) == ramp(32).tolist()


@has("race")
def test_an_index_is_stored_beside_an_atomic_maximum():
    def k(where, best, a):
        i = cuda.grid(1)
        cuda.atomic.max(best, 0, a[i])
        if a[i] >= cuda.atomic.max(best, 0, 0):
            where[0] = i

    run(k, (1, 8), zeros(1), zeros(1), zeros(8))


@clean
def test_a_float_is_updated_by_swapping_its_bits():
    def k(total):
        bits = total.view(np.int32)
        while True:
            old = total[0]
            expected = np.float32(old).view(np.int32)
            if cuda.atomic.cas(bits, 0, expected, np.float32(old + 1).view(np.int32)) == expected:
                break

    assert run(k, (2, 4), zeros(1, np.float32)) == 8


@clean
def test_a_bounded_counter_looks_at_its_guess_before_swapping():
    def k(count):
        old = count[0]
        while old < 5:
            found = cuda.atomic.cas(count, 0, old, old + 1)
            if found == old:
                break
            old = found

    assert run(k, (2, 4), zeros(1)) == 5


@clean
def test_one_lane_signals_for_its_warp():
    def k(out, data, flag):
        t = cuda.threadIdx.x
        if cuda.blockIdx.x:
            data[t] = t
            cuda.threadfence()
            cuda.syncwarp()
            if t == 0:
                cuda.atomic.exch(flag, 0, 1)
        else:
            while t == 0 and cuda.atomic.add(flag, 0, 0) == 0:
                pass
            cuda.syncwarp()
            cuda.threadfence()
            out[t] = data[31 - t]

    assert run(k, (2, 32), zeros(32), zeros(32), zeros(1))[0] == 31


@one_schedule
@pytest.mark.parametrize("careless", [-1, 0, 700, 2047 - 64])
def test_one_thread_among_thousands_that_skips_its_fence(careless):
    def k(out, values, done):
        last, i, t = cuda.shared.array(1, int32), cuda.grid(1), cuda.threadIdx.x
        values[i] = 1
        if i != careless:
            cuda.threadfence()
        cuda.syncthreads()
        if t == 0:
            last[0] = cuda.atomic.add(done, 0, 1) == cuda.gridDim.x - 1
        cuda.syncthreads()
        if last[0]:
            cuda.threadfence()
            for j in range(t, values.size, 64):
                out[t] += values[j]

    findings = findings_of(run, k, (32, 64), zeros(64), zeros(2048), zeros(1))
    assert [(each.kind, each.count) for each in findings] == [("race", 1)] * (careless >= 0)
