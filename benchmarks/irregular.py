"""Kernels that leave few lanes to run at once, or order them by hand: `python -m benchmarks.irregular [NAME ...]`.

Each line is the least processor time of several runs, and each result is checked.
"""

import argparse
import time
from collections.abc import Callable

import numpy as np

from benchmarks.runners import forget_launches
from simt import cuda

Run = Callable[[], object]
WORKLOADS: dict[str, Callable[[np.random.Generator], Run]] = {}


def workload(make: Callable[[np.random.Generator], Run]) -> Callable[[np.random.Generator], Run]:
    WORKLOADS[make.__name__] = make
    return make


def checked(launch: Callable[..., None], wanted: object, out: np.ndarray, *others: object) -> Run:
    """A launch on fresh copies, whose first argument must come out as wanted."""

    def run() -> None:
        args = [each.copy() if isinstance(each, np.ndarray) else each for each in (out, *others)]
        launch(*args)
        assert np.array_equal(args[0], wanted)

    return run


def zeros(shape: int | tuple[int, ...]) -> np.ndarray:
    return np.zeros(shape, np.int32)


@cuda.jit(device=True)
def acquire(locks, cell):
    while cuda.atomic.cas(locks, cell, 0, 1) != 0:
        pass
    cuda.threadfence()


@cuda.jit(device=True)
def release(locks, cell):
    cuda.threadfence()
    cuda.atomic.exch(locks, cell, 0)


@cuda.jit
def transfer(balance, locks, payer, payee):
    i = cuda.grid(1)
    low, high = min(payer[i], payee[i]), max(payer[i], payee[i])
    acquire(locks, low)
    acquire(locks, high)
    balance[payer[i]] -= 1
    balance[payee[i]] += 1
    release(locks, high)
    release(locks, low)


def transfers(rng: np.random.Generator, threads: int) -> Run:
    def run() -> None:
        payer = rng.integers(0, 1024, threads)
        payee = (payer + rng.integers(1, 1024, threads)) % 1024
        wanted = np.bincount(payee, minlength=1024) - np.bincount(payer, minlength=1024)
        checked(transfer[threads // 256, 256], wanted, zeros(1024), zeros(1024), payer, payee)()

    return run


WORKLOADS["transfers_1024"] = lambda rng: transfers(rng, 1024)
WORKLOADS["transfers_10240"] = lambda rng: transfers(rng, 10240)


@workload
def fence_in_every_thread(rng: np.random.Generator) -> Run:
    """262,144 threads each publish a value, and the last block adds them up."""

    @cuda.jit
    def k(out, values, done):
        last, t = cuda.shared.array(1, np.int32), cuda.threadIdx.x
        values[cuda.grid(1)] = t
        cuda.threadfence()
        cuda.syncthreads()
        if t == 0:
            last[0] = cuda.atomic.add(done, 0, 1) == cuda.gridDim.x - 1
        cuda.syncthreads()
        if last[0]:
            cuda.threadfence()
            total = 0
            for i in range(t, values.size, 256):
                total += values[i]
            out[t] = total

    return checked(k[1024, 256], np.arange(256) * 1024, zeros(256), zeros(1 << 18), zeros(1))


@workload
def in_place(rng: np.random.Generator) -> Run:
    """64 blocks each rotate their row 200 times: 6,553,600 accesses."""

    @cuda.jit
    def k(rows):
        b, t = cuda.blockIdx.x, cuda.threadIdx.x
        for _ in range(200):
            value = rows[b, (t + 1) % 256]
            cuda.syncthreads()
            rows[b, t] = value
            cuda.syncthreads()

    rows = rng.integers(0, 100, (64, 256), np.int32)
    return checked(k[64, 256], np.roll(rows, -200, 1), rows)


@workload
def wavefront(rng: np.random.Generator) -> Run:
    """32 blocks each fill a table of 128 by 128 by its diagonals: 2,064,512 accesses."""

    @cuda.jit
    def k(tables):
        b, row = cuda.blockIdx.x, cuda.threadIdx.x + 1
        for diagonal in range(2, 255):
            column = diagonal - row
            if 1 <= column < 128:
                tables[b, row, column] += max(tables[b, row - 1, column], tables[b, row, column - 1])
            cuda.syncthreads()

    tables = rng.integers(0, 9, (32, 128, 128), np.int32)
    wanted = tables.copy()
    for row, column in np.ndindex(127, 127):
        wanted[:, row + 1, column + 1] += np.maximum(wanted[:, row, column + 1], wanted[:, row + 1, column])
    return checked(k[32, 127], wanted, tables)


@workload
def time_steps(rng: np.random.Generator) -> Run:
    """1,000 launches of a stencil on 1,024 cells of device arrays."""

    @cuda.jit
    def k(new, old):
        i = cuda.grid(1)
        if 0 < i < old.size - 1:
            new[i] = max(old[i - 1], old[i + 1])

    start = zeros(1024)
    start[0] = 1

    def run() -> None:
        new, old = cuda.to_device(start), cuda.to_device(start)
        for _ in range(1000):
            k[4, 256](new, old)
            new, old = old, new
        assert old.copy_to_host().sum() == 1001

    return run


@workload
def one_thread(rng: np.random.Generator) -> Run:
    """A running sum of 20,000 values."""

    @cuda.jit
    def k(out, a):
        if cuda.grid(1) == 0:
            total = 0
            for i in range(a.size):
                total += a[i]
                out[i] = total

    a = rng.integers(0, 100, 20_000, np.int32)
    return checked(k[1, 32], a.cumsum(), zeros(a.size), a)


@cuda.jit
def guarded_product(out, a):
    left, right = cuda.shared.array((16, 16), np.int32), cuda.shared.array((16, 16), np.int32)
    (column, row), x, y, n = cuda.grid(2), cuda.threadIdx.x, cuda.threadIdx.y, a.shape[0]
    total = 0
    for base in range(0, n, 16):
        if row < n and base + x < n:
            left[y, x] = a[row, base + x]
        else:
            left[y, x] = 0
        right[y, x] = a[base + y, column] if base + y < n and column < n else 0
        cuda.syncthreads()
        for j in range(16):
            total += left[y, j] * right[j, x]
        cuda.syncthreads()
    if row < n and column < n:
        out[row, column] = total


def product(rng: np.random.Generator, side: int) -> Run:
    a = rng.integers(0, 9, (side, side), np.int32)
    return checked(guarded_product[(32, 32), (16, 16)], a @ a, zeros((side, side)), a)


WORKLOADS["tiles_500"] = lambda rng: product(rng, 500)
WORKLOADS["tiles_512"] = lambda rng: product(rng, 512)


@workload
def hash_table(rng: np.random.Generator) -> Run:
    """65,536 keys go into a table twice that size, and are looked up again."""

    @cuda.jit
    def insert(found, table, keys):
        key = keys[cuda.grid(1)]
        slot = key % table.size
        while cuda.atomic.cas(table, slot, 0, key) != 0:
            slot = (slot + 1) % table.size
        found[cuda.grid(1)] = cuda.atomic.add(table, slot, 0)

    keys = (rng.choice(1 << 30, 1 << 16, replace=False) + 1).astype(np.int32)
    return checked(insert[256, 256], keys, zeros(keys.size), zeros(1 << 17), keys)


@workload
def look_back(rng: np.random.Generator) -> Run:
    """A scan of the totals of 256 blocks, each of which adds up those before it."""

    @cuda.jit
    def k(prefix, own, state, a):
        total, b = cuda.shared.array(1, np.int32), cuda.blockIdx.x
        if cuda.threadIdx.x == 0:
            total[0] = 0
        cuda.syncthreads()
        cuda.atomic.add(total, 0, a[cuda.grid(1)])
        cuda.syncthreads()
        if cuda.threadIdx.x == 0:
            own[b] = running = total[0]
            cuda.threadfence()
            cuda.atomic.exch(state, b, 1)
            p = b - 1
            while p >= 0:
                seen = cuda.atomic.add(state, p, 0)
                cuda.threadfence()
                if seen == 2:
                    running += prefix[p]
                    break
                if seen == 1:
                    running += own[p]
                    p -= 1
            prefix[b] = running
            cuda.threadfence()
            cuda.atomic.exch(state, b, 2)

    a = rng.integers(0, 9, 1 << 16, np.int32)
    return checked(k[256, 256], a.reshape(256, 256).sum(axis=1).cumsum(), zeros(256), zeros(256), zeros(256), a)


@workload
def swap_loop(rng: np.random.Generator) -> Run:
    """2,048 threads add to one cell by compare-and-swap."""

    @cuda.jit
    def k(out):
        old = out[0]
        while True:
            found = cuda.atomic.cas(out, 0, old, old + 1)
            if found == old:
                break
            old = found

    return checked(k[8, 256], [2048], zeros(1))


@workload
def union_find(rng: np.random.Generator) -> Run:
    """16,384 edges join the nodes of a random tree."""

    @cuda.jit(device=True)
    def root(parent, node):
        while True:
            above = cuda.atomic.add(parent, node, 0)
            if above == node:
                return node
            node = above

    @cuda.jit
    def k(joins, parent, other):
        a, b = cuda.grid(1) + 1, other[cuda.grid(1)]
        while True:
            a, b = root(parent, a), root(parent, b)
            if a == b:
                break
            if cuda.atomic.cas(parent, max(a, b), max(a, b), min(a, b)) == max(a, b):
                cuda.atomic.add(joins, 0, 1)

    n = 1 << 14
    return checked(k[64, 256], [n], zeros(1), np.arange(n + 1), rng.integers(0, np.arange(1, n + 1)))


@workload
def binary_search(rng: np.random.Generator) -> Run:
    """100 launches in which 64 threads each find a key among 4,096."""

    @cuda.jit
    def k(out, sorted_, keys):
        low, high = 0, sorted_.size
        while low < high:
            middle = (low + high) // 2
            if sorted_[middle] < keys[cuda.grid(1)]:
                low = middle + 1
            else:
                high = middle
        out[cuda.grid(1)] = low

    sorted_, keys = np.sort(rng.random(4096)), rng.random(64)
    once = checked(k[2, 32], sorted_.searchsorted(keys), zeros(64), sorted_, keys)
    return lambda: [once() for _ in range(100)]


@workload
def ticket_lock(rng: np.random.Generator) -> Run:
    """512 threads draw a number each, and add to one cell when it is called."""

    @cuda.jit
    def k(total, drawn, called):
        number = cuda.atomic.add(drawn, 0, 1)
        while cuda.atomic.add(called, 0, 0) != number:
            pass
        cuda.threadfence()
        total[0] += 1
        cuda.threadfence()
        cuda.atomic.add(called, 0, 1)

    return checked(k[8, 64], [512], zeros(1), zeros(1), zeros(1))


@workload
def chain(rng: np.random.Generator) -> Run:
    """Each of 256 blocks waits for the one before it, and adds that one's total to all its values."""

    @cuda.jit
    def k(values, totals, ready):
        before, b = cuda.shared.array(1, np.int32), cuda.blockIdx.x
        if cuda.threadIdx.x == 0:
            while b > 0 and cuda.atomic.add(ready, b, 0) == 0:
                pass
            cuda.threadfence()
            before[0] = totals[b]
            totals[b + 1] = before[0] + values[cuda.grid(1)]
            cuda.threadfence()
            cuda.atomic.exch(ready, b + 1, 1)
        cuda.syncthreads()
        values[cuda.grid(1)] += before[0]

    values = rng.integers(0, 9, 256 * 64, np.int32)
    wanted = values + (values[::64].cumsum() - values[::64]).repeat(64)
    return checked(k[256, 64], wanted, values, zeros(257), zeros(257))


@workload
def task_graph(rng: np.random.Generator) -> Run:
    """32 warps take 1,000 tasks from a queue. Each task follows two others, and the later of those enqueues it."""

    @cuda.jit
    def k(depth, before, starts, after, waiting, queue, ends):
        while cuda.laneid == 0:
            slot = cuda.atomic.add(ends, 0, 1)
            if slot >= depth.size:
                break
            task = -1
            while task < 0:
                task = cuda.atomic.add(queue, slot, 0)
            cuda.threadfence()
            if before[task, 0] >= 0:
                depth[task] = max(depth[before[task, 0]], depth[before[task, 1]]) + 1
            cuda.threadfence()
            for edge in range(starts[task], starts[task + 1]):
                if cuda.atomic.sub(waiting, after[edge], 1) == 1:
                    cuda.threadfence()
                    cuda.atomic.exch(queue, cuda.atomic.add(ends, 1, 1), after[edge])

    count, roots = 1000, 64
    tasks, wanted = np.arange(count, dtype=np.int32), zeros(count)
    before = np.where(tasks[:, None] < roots, -1, tasks[:, None] - rng.integers(1, roots, (count, 2), np.int32))
    for task in tasks[roots:]:
        wanted[task] = wanted[before[task]].max() + 1
    edges = before.argsort(axis=None).astype(np.int32)
    starts = before.take(edges).searchsorted(np.arange(count + 1)).astype(np.int32)
    state = zeros(count) + 2, np.where(tasks < roots, tasks, -1), np.array([0, roots], np.int32)
    return checked(k[8, 128], wanted, zeros(count), before, starts, edges // 2, *state)


@workload
def smallest_eight(rng: np.random.Generator) -> Run:
    """1,024 threads each keep the least 8 of 256 values in order, in a local array, and give the last."""

    @cuda.jit
    def k(out, columns):
        least, i = cuda.local.array(8, np.int32), cuda.grid(1)
        for place in range(8):
            least[place] = 1 << 30
        for row in range(256):
            value, place = columns[row, i], 7
            if value < least[7]:
                while place > 0 and least[place - 1] > value:
                    least[place] = least[place - 1]
                    place -= 1
                least[place] = value
        out[i] = least[7]

    columns = rng.integers(0, 1 << 20, (256, 1024), np.int32)
    return checked(k[8, 128], np.sort(columns, axis=0)[7], zeros(1024), columns)


def least_seconds(run: Run) -> float:
    """Of up to seven runs, stopping once there are two and they have taken a second."""
    times: list[float] = []
    while len(times) < 2 or (len(times) < 7 and sum(times) < 1):
        forget_launches()
        start = time.process_time()
        run()
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(WORKLOADS)}; all by default")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for name in args.names or WORKLOADS:
        print(f"| {name} | {least_seconds(WORKLOADS[name](np.random.default_rng(args.seed))) * 1e3:,.1f} |", flush=True)


if __name__ == "__main__":
    main()
