"""Whole kernels in many styles. Each is checked against NumPy, or against itself run as plain Python."""

import cmath
import enum
import math
from collections import namedtuple

import numba
import numpy as np
import pytest
from numba import float32, int32, int64, uint32, uint64

import simt
from simt import cuda
from simt.errors import LaunchError

FULL = 0xFFFFFFFF
TPB = 8
NEIGHBOURS = ((-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1))
PRIMES = np.array([2, 3, 5, 7, 11, 13])
Vector = namedtuple("Vector", "x y z")


class State(enum.IntEnum):
    OUTSIDE = 0
    NUMBER = 1
    WORD = 2


def noise(*shape, seed=0):
    return np.random.default_rng(seed).uniform(-4, 4, shape)


def integers(high, *shape, seed=0):
    return np.random.default_rng(seed).integers(0, high, shape)


# ---- one thread's work, which Python can do too


def gcd(i, a):
    x, y = i + 12, a[i % a.size]
    while y:
        x, y = y, x % y
    return x


def insertion_sort_of_a_copy(i, a):
    own = cuda.local.array(6, int64)
    for j in range(len(own)):
        own[j] = a[(i * 7 + j * j) % len(a)]
    for j in range(1, 6):
        key, place = own[j], j - 1
        while place >= 0 and own[place] > key:
            own[place + 1] = own[place]
            place -= 1
        own[place + 1] = key
    return own[0] + 100 * own[3] + 10000 * own[-1]


def binary_search(i, a):
    low, high = 0, len(PRIMES) - 1
    while low <= high:
        middle = (low + high) >> 1
        if PRIMES[middle] == i:
            return middle
        elif PRIMES[middle] < i:
            low = middle + 1
        else:
            high = middle - 1
    return ~low


def is_prime(i, a):
    for divisor in range(2, int(math.sqrt(i)) + 1):
        if i % divisor == 0:
            break
    else:
        return i > 1
    return False


def edit_distance(i, a):
    left, right = a[: i % 7], a[i % 5 : i % 5 + 6]
    previous, current = cuda.local.array(8, int32), cuda.local.array(8, int32)
    for j in range(len(right) + 1):
        previous[j] = j
    for row, x in enumerate(left, 1):
        current[0] = row
        for column, y in enumerate(right, 1):
            current[column] = min(
                previous[column] + 1, current[column - 1] + 1, previous[column - 1] + (x % 3 != y % 3)
            )
        previous, current = current, previous
    return previous[len(right)]


def mandelbrot(i, a):
    c, z = complex(-2 + i / 16, 0.3), 0j
    for step in range(40):
        z = z * z + c
        if abs(z) > 2:
            return step
    return -1


def newton(i, a):
    x, error = 1.0 + i, math.inf
    while error > 1e-9:
        better = x - (x**3 - i - 1) / (3 * x**2)
        error, x = abs(better - x), better
    return x


def modular_power(i, a):
    base, exponent, result = a[i % a.size] + 2, i, 1
    while exponent > 0:
        if exponent & 1:
            result = result * base % 1000003
        base, exponent = base * base % 1000003, exponent >> 1
    return result


def explicit_stack(i, a):
    stack, top, total = cuda.local.array((16, 2), int64), 1, 0
    stack[0] = 0, i
    while top:
        top -= 1
        low, high = stack[top]
        if high - low <= 1:
            total += low * high
            continue
        middle = (low + high) // 2
        stack[top, 0], stack[top, 1] = low, middle
        stack[top + 1, :] = (middle, high)
        top += 2
    return total


def state_machine(i, a):
    state, tokens = State.OUTSIDE, 0
    for code in a[: i % 20]:
        match code % 4:
            case 0:
                state = State.OUTSIDE
            case 1 | 2 if state == State.OUTSIDE:
                state, tokens = State.NUMBER, tokens + 1
            case 3:
                tokens += state != State.WORD
                state = State.WORD
    return tokens * 10 + state


def vectors(i, a):
    def dot(p, q):
        return p.x * q.x + p.y * q.y + p.z * q.z

    scale = lambda p, s: Vector(p.x * s, p.y * s, p.z * s)  # noqa: E731
    v = Vector(1.0 * i, 2.0, z=-0.5)
    for _ in range(i % 3):
        v = scale(v, 1 / math.sqrt(dot(v, v)) + 1)
    return dot(v, v)


def best_pair(i, a):
    best = (-1, -1)
    for j in range(i % 9):
        for k in range(j + 1, 9):
            if (a[j] ^ a[k], -k) > best:
                best = (a[j] ^ a[k], -k)
    return best[0] * 100 + best[1]


def fourier_term(i, a):
    total = 0
    for n, sample in enumerate(a[:8]):
        total += sample * cmath.exp(-2j * math.pi * i * n / 8)
    return total.real + 2 * total.imag


def digits(i, a):
    n, reversed_, count = -a[i % a.size] * 997, 0, 0
    sign = -1 if n < 0 else +1
    n = abs(n)
    while True:
        n, digit = divmod(n, 10)
        reversed_, count = reversed_ * 10 + digit, count + 1
        if not n:
            break
    return sign * reversed_ + count


def windows(i, a):
    table = a[:24].reshape(4, 6)
    part = table[i % 4 :, :: i % 3 + 1]
    return part.sum() + part.T[-1, 0] + sum(part[0][::-1][:2]) + max(part[:, 0])


def kahan(i, a):
    total = correction = 0.0
    for x, y in zip(a, a[i % 5 :]):  # noqa: B905
        term = x / (y + 1) - correction
        bigger = total + term
        correction, total = bigger - total - term, bigger
    return total


def counter_in_a_closure(i, a):
    seen = 0

    def note(value):
        nonlocal seen
        if value > i:
            seen += value
            return True
        return False

    hits = 0
    for value in a:
        hits += note(value) and note(value // 2)
    return seen * 100 + hits


def optional_result(i, a):
    found = None
    for place in range(len(a) - 1, -1, -1):
        if a[place] == i:
            found = place
    return -1 if found is None else found * 2


def loop_that_never_repeats(i, a):
    x = i
    if i % 2:
        while True:
            x += 5
            break
    return x


class PlainCuda:
    class local:
        @staticmethod
        def array(shape, dtype):
            return np.zeros(shape, str(dtype))


@pytest.mark.parametrize("schedule", [None, simt.Random(1)], ids=["lockstep", "random"])
@pytest.mark.parametrize(
    "work",
    [
        *(gcd, insertion_sort_of_a_copy, binary_search, is_prime, edit_distance, mandelbrot, newton, modular_power),
        *(explicit_stack, state_machine, vectors, best_pair, fourier_term, digits, windows, kahan),
        *(counter_in_a_closure, optional_result, loop_that_never_repeats),
    ],
)
def test_each_thread_computes_what_python_does(work, schedule, monkeypatch):
    device = cuda.jit(device=True)(work)

    @cuda.jit
    def kernel(out, a):
        i = cuda.grid(1)
        if i < out.size:
            out[i] = device(i, a)

    out, a = np.zeros(45), integers(50, 30)
    assert not kernel[2, 24].run((out, a), schedule).findings
    monkeypatch.setitem(globals(), "cuda", PlainCuda)
    np.testing.assert_allclose(out, [work(i, a) for i in range(45)], rtol=1e-9, atol=1e-9)


# ---- recursion


@cuda.jit(device=True)
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


@cuda.jit("int64(int64, int64)", device=True)
def ackermann(m, n):
    if m == 0:
        return n + 1
    return ackermann(m - 1, 1 if n == 0 else ackermann(m, n - 1))


@cuda.jit(device=True)
def partitions(n, largest):
    count, part = int(n == 0), 1
    while part <= min(n, largest):
        count += partitions(n - part, part)
        part += 1
    return count


@cuda.jit(device=True)
def frames(n):
    own = cuda.local.array(2, int64)
    own[0], own[1] = n, n * n
    below = frames(n - 1) if n > 0 else 0.5
    return below * 2 + own[0] + own[1]


@cuda.jit(device=True)
def quicksort(a):
    if len(a) > 1:
        place = 0
        for j in range(len(a) - 1):
            if a[j] < a[-1]:
                a[j], a[place] = a[place], a[j]
                place += 1
        a[place], a[-1] = a[-1], a[place]
        quicksort(a[:place])
        quicksort(a[place + 1 :])


@cuda.jit(device=True)
def tree_sum(cells, stride):
    if stride == 0:
        return
    if cuda.threadIdx.x < stride:
        cells[cuda.threadIdx.x] += cells[cuda.threadIdx.x + stride]
    cuda.syncthreads()
    tree_sum(cells, stride // 2)


@pytest.mark.parametrize("schedule", [None, simt.WarpByWarp(), simt.Random(2)], ids=["lockstep", "warp", "random"])
def test_each_lane_recurses_to_its_own_depth(schedule):
    @cuda.jit
    def kernel(out):
        i = cuda.grid(1)
        for repeat in range(2):
            out[0, i] += fibonacci(i % 8 + repeat)
        out[1, i] = ackermann(i % 3, i % 2 + 1)
        out[2, i] = partitions(i % 7, i)
        out[3, i] = frames(i % 4)

    out = np.zeros((4, 36))
    assert not kernel[1, 36].run([out], schedule).findings
    i = np.arange(36)
    np.testing.assert_array_equal(out[0], np.array([1, 2, 3, 5, 8, 13, 21, 34])[i % 8])
    np.testing.assert_array_equal(out[1], np.array([[2, 3], [3, 4], [5, 7]])[i % 3, i % 2])
    np.testing.assert_array_equal(out[2], np.array([1, 1, 2, 3, 5, 7, 11])[i % 7])
    np.testing.assert_array_equal(out[3], np.array([1, 4, 14, 40])[i % 4])


def test_a_long_recursion_is_not_taken_for_a_hang():
    @cuda.jit
    def kernel(out):
        out[0] = partitions(out[0], out[0])

    out = np.array([14])
    kernel[1, 1](out)
    assert out[0] == 135


def test_an_argument_that_only_the_second_call_passes_on():
    @cuda.jit(device=True)
    def total(low, high):
        if low == high:
            return low
        middle = (low + high) // 2
        return total(low, middle) + total(middle + 1, high)

    @cuda.jit
    def kernel(ends):
        ends[0] = total(ends[0], ends[1])

    kernel[1, 1](ends := np.array([1, 10]))
    assert ends[0] == 55


def test_recursion_over_slices():
    @cuda.jit
    def kernel(rows):
        quicksort(rows[cuda.grid(1)])

    rows = noise(40, 12)
    expected = np.sort(rows)
    kernel[2, 20](rows)
    np.testing.assert_array_equal(rows, expected)


def test_recursion_with_a_barrier():
    @cuda.jit
    def kernel(rows):
        tree_sum(rows[cuda.blockIdx.x], cuda.blockDim.x // 2)

    rows = integers(9, 3, 64)
    expected = rows.sum(axis=1)
    kernel[3, 64](rows)
    np.testing.assert_array_equal(rows[:, 0], expected)


def test_recursion_past_the_limit_names_the_call():
    @cuda.jit
    def kernel(out):
        out[0] = frames(out[0])

    kernel[1, 1](np.array([255]))
    with pytest.raises(LaunchError, match="frames is 256 calls deep") as caught:
        kernel[1, 1](np.array([256]))
    assert "frames(n - 1)" in caught.value.__notes__[0]


# ---- kernels that use the grid


def test_life_on_a_torus():
    @cuda.jit
    def step(after, before):
        x, y = cuda.grid(2)
        height, width = before.shape
        if not (0 <= y < height and x < width):
            return
        count = 0
        for dy, dx in NEIGHBOURS:
            count += before[(y + dy) % height, (x + dx) % width]
        after[y, x] = count == 3 or (before[y, x] and count in (2, 3))

    before = integers(2, 9, 13).astype(bool)
    after = np.empty_like(before)
    step[(2, 2), (8, 8)](after, before)
    count = sum(np.roll(before, shift, (0, 1)).astype(int) for shift in NEIGHBOURS)
    np.testing.assert_array_equal(after, (count == 3) | (before & (count == 2)))


def test_hashes_in_unsigned_arithmetic():
    @cuda.jit
    def kernel(out, wide):
        i = cuda.grid(1)
        h = uint32(2166136261)
        for shift in range(0, 32, 8):
            h = uint32((h ^ ((i * 2654435761 >> shift) & 0xFF)) * 16777619)
        z = uint64(i) + uint64(0x9E3779B97F4A7C15)
        z = (z ^ (z >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
        out[i], wide[i] = h, z ^ (z >> uint64(31))

    out, wide = np.zeros(9, np.uint32), np.zeros(9, np.uint64)
    kernel.forall(9, tpb=9)(out, wide)
    for i in range(9):
        h, z = 2166136261, i + 0x9E3779B97F4A7C15
        for byte in (i * 2654435761 % 2**32).to_bytes(4, "little"):
            h = (h ^ byte) * 16777619 % 2**32
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        assert (out[i], wide[i]) == (h, z ^ z >> 31)


def test_particles_as_records():
    particle = np.dtype(
        [("position", "f4", (2,)), ("speed", "f4", (2,)), ("bounces", "i2"), ("name", "S3")], align=True
    )

    @cuda.jit(device=True)
    def advance(p, dt):
        for axis in range(len(p.position)):
            p.position[axis] += p["speed"][axis] * dt
            if p.position[axis] < 0:
                p.bounces += 1

    @cuda.jit
    def kernel(out, particles, dt):
        tile = cuda.shared.array(TPB, particle)
        i = cuda.threadIdx.x
        tile[i] = particles[i]
        advance(tile[i], dt)
        cuda.syncthreads()
        out[i] = tile[TPB - 1 - i]

    particles = np.zeros(TPB, particle)
    particles["position"], particles["speed"], particles["name"] = (
        noise(TPB, 2),
        noise(TPB, 2, seed=1),
        list("abcdefgh"),
    )
    out = np.zeros_like(particles)
    kernel[1, TPB](out, particles, np.float32(0.5))
    moved = (particles["position"] + particles["speed"] / 2)[::-1]
    np.testing.assert_array_equal(out["position"], moved)
    np.testing.assert_array_equal(out["bounces"], (moved < 0).sum(axis=1))
    np.testing.assert_array_equal(out["name"], particles["name"][::-1])


def test_a_factory_with_an_operator_and_a_type():
    def make(combine, dtype, width):
        combine = cuda.jit(combine, device=True)

        @cuda.jit
        def scan(a):
            cells = cuda.shared.array(shape=(2, width), dtype=dtype)
            i, source, target = cuda.threadIdx.x, cells[0], cells[1]
            source[i], offset = a[i], 1
            while offset < width:
                cuda.syncthreads()
                target[i] = combine(source[i - offset], source[i]) if i >= offset else source[i]
                source, target = target, source
                offset <<= 1
            a[i] = source[i]

        return scan

    for combine, ufunc in (lambda x, y: x + y, np.add), (lambda x, y: max(x, y), np.maximum):
        a = integers(99, 40)
        expected = ufunc.accumulate(a)
        make(combine, numba.from_dtype(a.dtype), 40)[1, 40](a)
        np.testing.assert_array_equal(a, expected)


@pytest.mark.parametrize(
    ("inline", "arguments", "arrays"), [("never", (1.0, 2.0), 1), ("never", (1, 2), 2), ("always", (1.0, 2.0), 2)]
)
def test_each_compiled_copy_of_a_function_has_its_own_shared_array(inline, arguments, arrays):
    """The counts are those of the declarations in numba-cuda's PTX."""

    @cuda.jit(device=True, inline=inline)
    def keep(value):
        cuda.shared.array(1, float32)[0] = value

    @cuda.jit("void()")
    def kernel():
        keep(arguments[0])
        keep(arguments[1])

    assert kernel.get_shared_mem_per_block() == 4 * arrays


def test_a_gpu_puzzles_answer():
    def dot_test(cuda):
        def call(out, a, b, size) -> None:
            shared = cuda.shared.array(TPB, numba.float32)
            i = cuda.blockIdx.x * cuda.blockDim.x + cuda.threadIdx.x
            if i < size:
                shared[cuda.threadIdx.x] = a[i] * b[i]
            cuda.syncthreads()
            if cuda.threadIdx.x == 0:
                total = 0
                for k in range(size):
                    total += shared[k]
                out[0] = total

        return call

    out = np.zeros(1)
    cuda.jit(dot_test(cuda))[(1, 1), (TPB, 1)](out, np.arange(6), np.arange(6), 6)
    assert out[0] == 55


def test_float_maximum_by_compare_and_swap_on_the_bits():
    @cuda.jit
    def kernel(best, a):
        bits, mine = best.view(np.int32), a[cuda.grid(1)]
        old = cuda.atomic.add(bits, 0, 0)
        while int32(old).view(float32) < mine:
            assumed, old = old, cuda.atomic.cas(bits, 0, old, mine.view(int32))
            if assumed == old:
                break

    best, a = np.float32([-np.inf]), noise(70).astype(np.float32)
    kernel[2, 35](best, a)
    assert best[0] == a.max()


def test_argmin_as_a_pair_through_shuffles():
    @cuda.jit(device=True)
    def down(pair, offset):
        return cuda.shfl_down_sync(FULL, pair[0], offset), cuda.shfl_down_sync(FULL, pair[1], offset)

    @cuda.jit
    def kernel(out, a):
        best = a[cuda.blockIdx.x, cuda.laneid], cuda.laneid
        for offset in (16, 8, 4, 2, 1):
            other = down(best, offset)
            if other < best:
                best = other
        if cuda.laneid == 0:
            out[cuda.blockIdx.x] = best[1]

    a, out = integers(9, 5, 32), np.zeros(5, int)
    kernel[5, 32](out, a)
    np.testing.assert_array_equal(out, a.argmin(axis=1))


def test_tuples_enums_records_and_times_as_arguments():
    @cuda.jit
    def kernel(out, days, arrays, v, state, record, delay):
        i = cuda.grid(1)
        out[i] = (arrays[i % 2][i] + state - 1) * v.y + record.weight + (state == State.WORD)
        days[i] += delay

    out, days = np.zeros(4), np.array(["2024-02-28"] * 4, "M8[D]")
    record = np.rec.array([(100.0,)], [("weight", "f8")])[0]
    arrays = np.arange(4), cuda.to_device(np.arange(4) * 10)
    kernel[1, 4](out, days, arrays, Vector(1, 2.0, 3), State.WORD, record, np.timedelta64(2, "D"))
    assert out.tolist() == [103, 123, 107, 163]
    assert str(days[3]) == "2024-03-01"


def test_a_captured_device_array_is_not_frozen():
    counts, frozen = cuda.to_device(np.zeros(2, np.int32)), np.ones(1, np.int32)

    @cuda.jit
    def kernel():
        cuda.atomic.add(counts, cuda.grid(1) % 2, frozen[0])

    kernel[1, 5]()
    frozen[0], counts[1] = 9, 10
    kernel[1, 5]()
    assert counts.copy_to_host().tolist() == [6, 12]


def test_the_dispatchers_methods():
    @cuda.jit
    def kernel(a, x):
        cells = cuda.shared.array(10, float32)
        cells[0] = x
        a[0] = cells[0]

    a = np.zeros(1)
    special = kernel.specialize(a, 1)
    special[1, 1](a, np.int8(2))
    assert (a[0], special.specialized, kernel.specialized) == (2, True, False)
    assert special.get_shared_mem_per_block() == 40
    with pytest.raises(TypeError, match="No matching definition"):
        special[1, 1](np.zeros(1, np.float32), 1)
    kernel[1, 1](a, 0.5)
    assert kernel.get_max_threads_per_block() == {(numba.float64[::1], numba.float64): 1024}
    assert kernel.overloads[kernel.signatures[0]].max_cooperative_grid_blocks((32, 8)) == 132 * 8
    with pytest.raises(NotImplementedError, match="inspect_asm is left out"):
        kernel.inspect_asm()
