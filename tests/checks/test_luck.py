"""Kernels that the default order happens to favour. A plain launch must find their faults all the same."""

import numpy as np
import pytest

import simt
from simt import cuda
from simt.runtime import execution
from tests.checks.test_handoffs import acquire, post, release, wait
from tests.checks.verdicts import findings_of, has, one_schedule, outcome, ramp, run, zeros


def kinds(kernel, config, *args):
    findings, advice = outcome(kernel, config, *args)
    return [str(each.kind) for each in (*findings, *advice)]


@one_schedule
@pytest.mark.parametrize("threads", [32, 256, 1024])
@pytest.mark.parametrize("fenced", [False, True])
def test_a_look_back_needs_its_first_fence_whatever_the_block_size(threads, fenced):
    def k(prefix, own, state):
        if cuda.threadIdx.x == 0:
            b = cuda.blockIdx.x
            own[b] = total = b + 1
            if fenced:
                cuda.threadfence()
            cuda.atomic.exch(state, b, 1)
            p = b - 1
            while p >= 0:
                seen = cuda.atomic.add(state, p, 0)
                if seen:
                    cuda.threadfence()
                    total += prefix[p] if seen == 2 else own[p]
                    p = -1 if seen == 2 else p - 1
            prefix[b] = total
            cuda.threadfence()
            cuda.atomic.exch(state, b, 2)

    assert kinds(k, (8, threads), zeros(8), zeros(8), zeros(8)) == ["race"] * (not fenced)


@one_schedule
@pytest.mark.parametrize(("goal", "expected"), [("every time", []), ("once", ["race"]), ("one short", ["race"])])
def test_a_hand_made_grid_barrier(goal, expected):
    def k(u, v, arrived):
        i, n, blocks = cuda.grid(1), u.size, cuda.gridDim.x
        for step in range(1, 4):
            v[i] = u[(i + 1) % n] + u[i - 1 if i else n - 1]
            cuda.syncthreads()
            if cuda.threadIdx.x == 0:
                post(arrived, 0)
                wait(arrived, 0, blocks if goal == "once" else step * blocks - (goal == "one short"))
            cuda.syncthreads()
            u, v = v, u

    assert kinds(k, (6, 8), ramp(48), ramp(48), zeros(1)) == [*expected, "waits-for-later-block"]


@one_schedule
@pytest.mark.parametrize("config", [(2, 1), (1, 64), (1, 2)], ids=["blocks", "warps", "lanes"])
@pytest.mark.parametrize("producer_is_first", [False, True])
@pytest.mark.parametrize("early", [0, 1])
def test_a_consumer_that_is_one_slot_early(config, producer_is_first, early):
    def k(out, slots, filled):
        first, last = cuda.grid(1) == 0, cuda.grid(1) == cuda.gridsize(1) - 1
        if first if producer_is_first else last:
            for j in range(4):
                slots[j] = j
                post(filled, 0)
        elif first or last:
            for j in range(4):
                wait(filled, 0, j + 1 - early * (j == 3))
                out[j] = slots[j]

    findings = findings_of(run, k, config, zeros(4), zeros(4), zeros(1))
    assert [each.kind for each in findings] == ["race"] * early
    assert all("held back" in each.why for each in findings)


@one_schedule
@has("race")
def test_a_lock_that_only_happens_to_stand_between_two_accesses():
    def k(out, data, lock):
        if cuda.blockIdx.x == 0:
            data[0] = 1
        acquire(lock, 0)
        release(lock, 0)
        if cuda.blockIdx.x == 1:
            out[0] = data[0]

    run(k, (2, 1), zeros(1), zeros(1), zeros(1))


@one_schedule
@pytest.mark.parametrize("outside", ["nothing", "clears", "reads"])
def test_a_threads_own_turn_at_a_lock_does_not_cover_its_other_accesses(outside):
    clears, reads = outside == "clears", outside == "reads"

    def k(out, total, lock):
        if clears and cuda.blockIdx.x == 0:
            total[0] = 0
        acquire(lock, 0)
        total[0] += 1
        release(lock, 0)
        if reads and cuda.blockIdx.x == cuda.gridDim.x - 1:
            out[0] = total[0]

    assert kinds(k, (3, 1), zeros(1), zeros(1), zeros(1)) == ["race"] * (clears or reads)


@one_schedule
def test_a_rerun_leaves_no_mark_and_a_plain_lock_needs_none(monkeypatch, capsys):
    def flag(total, flags):
        if cuda.blockIdx.x:
            wait(flags, 0, 1 + cuda.atomic.add(flags, 1, 1))
        total[0] += 1
        print("done")
        post(flags, 0)

    def lock(total, flags):
        acquire(flags, 0)
        total[0] += 1
        release(flags, 0)

    orders, usual = [], execution.hostile_orders
    monkeypatch.setattr(execution, "hostile_orders", lambda *args: orders.append(usual(*args)) or orders[-1])
    assert run(flag, (2, 1), cuda.to_device(zeros(1)), zeros(2))[0] == 2
    assert run(lock, (2, 40), zeros(1), zeros(1)) == 80
    assert orders[0] and not orders[1] and capsys.readouterr().out == "done\n" * 2


@pytest.fixture
def reruns(monkeypatch):
    orders, usual = [], execution.hostile_orders
    monkeypatch.setattr(execution, "hostile_orders", lambda *args: orders.extend(usual(*args)) or orders)
    return orders


@one_schedule
@pytest.mark.parametrize("under_it", [False, True])
def test_a_ticket_lock_is_tried_in_one_other_order(under_it, reruns):
    def k(out, data, tickets, serving):
        if cuda.blockIdx.x == 0 and not under_it:
            data[0] = 1
        mine = cuda.atomic.add(tickets, 0, 1)
        while cuda.atomic.add(serving, 0, 0) != mine:
            pass
        cuda.threadfence()
        if under_it:
            data[0] += 1
        post(serving, 0)
        if cuda.blockIdx.x == 1 and not under_it:
            out[0] = data[0]

    assert kinds(k, (2, 1), zeros(1), zeros(1), zeros(1), zeros(1)) == ["race"] * (not under_it)
    assert len(reruns) == 1


@one_schedule
@has("race")
def test_a_race_between_two_others_that_shows_when_a_third_is_late():
    def k(out, data, tickets, ready):
        b = cuda.blockIdx.x
        if b % 2 == 0:
            data[cuda.atomic.add(tickets, 0, 1)] = b
            post(ready, b // 2)
        else:
            wait(ready, 0, 1)
            out[b] = data[0]

    run(k, (3, 1), zeros(3), zeros(2), zeros(1), zeros(2))


@one_schedule
@has("deadlock")
def test_a_ticket_lock_that_is_passed_on_by_the_blocks_number():
    def k(total, tickets, serving):
        mine = cuda.atomic.add(tickets, 0, 1)
        while cuda.atomic.add(serving, 0, 0) != mine:
            pass
        cuda.threadfence()
        total[0] += 1
        cuda.threadfence()
        cuda.atomic.exch(serving, 0, cuda.blockIdx.x + 1)

    run(k, (4, 1), zeros(1), zeros(1), zeros(1))


@one_schedule
def test_a_queue_of_work_waits_for_no_block(reruns):
    def k(out, cursor):
        while True:
            job = cuda.atomic.add(cursor, 0, 1)
            if job >= out.size:
                break
            out[job] = job

    assert run(k, (3, 4), zeros(50), zeros(1)).tolist() == list(range(50))
    assert not reruns


@one_schedule
@pytest.mark.parametrize("blocks", [3, 5, 6, 30])
def test_blocks_that_end_before_the_last_starts_do_not_need_it(blocks, reruns):
    def k(holders):
        if cuda.threadIdx.x == 0:
            while True:
                seen = cuda.atomic.add(holders, 0, 0)
                if seen < 2 and cuda.atomic.cas(holders, 0, seen, seen + 1) == seen:
                    break
            cuda.atomic.sub(holders, 0, 1)

    assert kinds(k, (blocks, 64), zeros(1)) == []
    assert bool(reruns) == (blocks == 3)


@one_schedule
@has("race")
def test_a_last_block_that_counts_itself_in_a_large_launch():
    def k(out, data, done):
        b = cuda.blockIdx.x
        if cuda.threadIdx.x == 0:
            data[b] = b
            post(done, 0)
            if b == cuda.gridDim.x - 1:
                wait(done, 0, b)
                out[0] = data[b - 1]

    run(k, (200, 1024), zeros(1), zeros(200), zeros(1))


@one_schedule
def test_a_poll_that_is_also_the_signal_waits_for_later_blocks():
    def k(present):
        while cuda.atomic.or_(present, 0, 1 << cuda.blockIdx.x) != 15:
            pass

    assert kinds(k, (4, 1), zeros(1)) == ["waits-for-later-block"]


@one_schedule
@pytest.mark.parametrize("slip", ["none", "no fence", "no syncwarp", "outside"])
def test_a_lock_that_one_lane_takes_for_its_warp(slip, reruns):
    fences, syncs, outside = slip != "no fence", slip != "no syncwarp", slip == "outside"

    def k(totals, lock):
        if outside and cuda.grid(1) < 32:
            totals[cuda.laneid] = 0
        if cuda.laneid == 0:
            acquire(lock, 0)
        cuda.syncwarp()
        totals[cuda.laneid] += 1
        if syncs:
            cuda.syncwarp()
        if cuda.laneid == 0:
            if fences:
                cuda.threadfence()
            cuda.atomic.exch(lock, 0, 0)

    assert kinds(k, (2, 64), zeros(32), zeros(1)) == ["race"] * (slip != "none")
    assert bool(reruns) == outside


@one_schedule
@pytest.mark.parametrize("by_ticket", [False, True])
def test_a_chain_must_place_its_data_by_the_ticket_too(by_ticket):
    def k(out, totals, tickets, ready):
        mine = cuda.shared.array(1, np.int32)
        if cuda.threadIdx.x == 0:
            mine[0] = ticket = cuda.atomic.add(tickets, 0, 1)
            totals[ticket if by_ticket else cuda.blockIdx.x] = 1
            if ticket:
                wait(ready, ticket - 1, 1)
            post(ready, ticket)
        cuda.syncthreads()
        out[cuda.grid(1)] = totals[mine[0] - 1] if mine[0] else 0

    assert kinds(k, (9, 4), zeros(36), zeros(9), zeros(1), zeros(9)) == ["race"] * (not by_ticket)


@one_schedule
def test_a_trace_of_a_lucky_run_has_the_finding():
    @cuda.jit
    def k(out, data, flag):
        if cuda.blockIdx.x == 0:
            data[0] = 1
            post(flag, 0)
        else:
            wait(flag, 0, 0)
            out[0] = data[0]

    run = simt.trace(k[2, 1], zeros(1), zeros(1), zeros(1))
    assert [each.kind for each in run.findings] == ["race"] and None not in run.site_steps[0]


@one_schedule
@pytest.mark.parametrize(
    ("awaited", "advised"), [("next", True), ("last", True), ("previous", False), ("ticket", False)]
)
@pytest.mark.parametrize("config", [(3, 4), (70, 1024)])
def test_waiting_for_a_later_block_gets_advice(awaited, advised, config):
    def k(flags, tickets):
        if cuda.threadIdx.x == 0:
            b, last = cuda.blockIdx.x, cuda.gridDim.x - 1
            if awaited == "ticket":
                b = cuda.atomic.add(tickets, 0, 1)
            cuda.atomic.exch(flags, b, 1)
            other = min(b + 1, last) if awaited == "next" else last if awaited == "last" else max(b - 1, 0)
            while cuda.atomic.add(flags, other, 0) == 0:
                pass

    assert kinds(k, config, zeros(70), zeros(1)) == ["waits-for-later-block"] * advised


@one_schedule
def test_a_walk_over_flags_that_are_set_is_not_a_wait_for_a_later_block():
    def k(flags, tickets, totals):
        if cuda.threadIdx.x == 0:
            other = cuda.atomic.add(tickets, 0, 1)
            totals[other] = 1
            post(flags, other)
            while other > 0:
                if cuda.atomic.add(flags, other - 1, 0):
                    cuda.threadfence()
                    other -= totals[other - 1]

    def nested(flags, tickets, totals):
        if cuda.threadIdx.x == 0:
            tile = cuda.atomic.add(tickets, 0, 1)
            for other in range(tile):
                seen = 0
                while seen == 0:
                    seen = cuda.atomic.add(flags, other, 0)
                cuda.threadfence()
                totals[tile] += totals[other]
            post(flags, tile)

    for kernel in (k, nested):
        assert kinds(kernel, (8, 4), zeros(8), zeros(1), zeros(8)) == []


@one_schedule
def test_a_walk_that_comes_to_a_later_block_gets_advice():
    def k(flags, steps):
        if cuda.threadIdx.x == 0:
            steps[cuda.blockIdx.x] = 1
            post(flags, cuda.blockIdx.x)
            other = 0
            while other < cuda.gridDim.x:
                if cuda.atomic.add(flags, other, 0):
                    cuda.threadfence()
                    other += steps[other]

    assert kinds(k, (4, 4), zeros(4), zeros(4)) == ["waits-for-later-block"]


@one_schedule
@pytest.mark.parametrize("config", [(1, 4), (4, 1)], ids=["lanes", "blocks"])
def test_a_look_before_a_swap_is_not_mended_by_a_barrier(config):
    def k(owners):
        for cell in range(2):
            if owners[cell] == 0:
                cuda.atomic.cas(owners, cell, 0, 1)

    [race], _ = outcome(k, config, zeros(2))
    assert "the value that the atomic returns" in race.fix


@pytest.mark.parametrize("skipping", ["by thread", "by block", "nobody"])
def test_one_barrier_on_different_trips(skipping):
    def k(out):
        for i in range(4):
            if (
                i
                == (cuda.threadIdx.x if skipping == "by thread" else cuda.blockIdx.x if skipping == "by block" else 9)
                % 5
            ):
                continue
            cuda.syncthreads()
            out[cuda.grid(1)] += 1

    assert [each.kind for each in findings_of(run, k, (2, 36), zeros(72))] == ["barrier"] * (skipping == "by thread")


@has("barrier")
def test_an_inner_loops_barrier_on_different_trips_of_the_outer():
    def k(out):
        for outer in range(2):
            for _ in range(1 + (outer == cuda.threadIdx.x)):
                cuda.syncthreads()

    run(k, (1, 2), zeros(1))


@one_schedule
@pytest.mark.parametrize("blocks", [2, 3, 40])
def test_a_full_hash_table_is_a_deadlock(blocks):
    @cuda.jit
    def insert(table):
        slot = cuda.grid(1) % table.size
        while cuda.atomic.cas(table, slot, -1, cuda.grid(1)) != -1:
            slot = (slot + 1) % table.size

    findings = insert[blocks, 64].run((np.full(100, -1, np.int32),), step_limit=50_000).findings
    assert [each.kind for each in findings] == ["deadlock"]


@pytest.mark.parametrize(("posts_awaited", "is_race"), [(1, True), (2, False)])
def test_a_store_between_two_signals_needs_the_second(posts_awaited, is_race):
    @cuda.jit
    def k(out, data, count):
        if cuda.blockIdx.x == 0:
            cuda.threadfence()
            cuda.atomic.add(count, 0, 1)
            data[0] = 1
            cuda.threadfence()
            cuda.atomic.add(count, 0, 1)
        else:
            while cuda.atomic.add(count, 0, 0) < posts_awaited:
                pass
            cuda.threadfence()
            out[0] = data[0]

    outcome = k[2, 1].run([zeros(1), zeros(1), zeros(1)])
    assert [each.kind for each in outcome.findings] == ["race"] * is_race


@pytest.mark.parametrize(("counts_awaited", "is_race"), [(1, True), (2, False)])
def test_a_flag_is_reset_only_after_its_last_count(counts_awaited, is_race):
    @cuda.jit
    def k(flag):
        if cuda.blockIdx.x == 0:
            cuda.threadfence()
            cuda.atomic.add(flag, 0, 1)
            cuda.atomic.add(flag, 0, 1)
        else:
            while cuda.atomic.add(flag, 0, 0) < counts_awaited:
                pass
            cuda.threadfence()
            flag[0] = 0

    assert [each.kind for each in k[2, 1].run([zeros(1)]).findings] == ["race"] * is_race
