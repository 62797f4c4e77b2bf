"""Each rewrite for speed takes place, and gives what the program as written gives."""

import random

import numpy as np
import pytest

from simt import cuda
from simt.ir.instructions import Branch, Compute
from simt.ir.opcodes import Op
from simt.machine import steps
from simt.machine.events import Observer
from tests.loading import execute

INTEGERS = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
LANES = 48


class Quick(Observer):
    def begin(self, setup):
        self.code = list(setup.program.instructions())

    def count(self, kind, op=None):
        return sum(type(each) is kind and (op is None or each.operation.op is op) for each in self.code)


class Watching(Observer):
    watches_steps = True


@pytest.fixture(autouse=True)
def compiled_at_once(monkeypatch):
    monkeypatch.setattr(steps, "_WARM", 0)


def numbers(dtype, seed):
    limits, rng = np.iinfo(dtype), np.random.default_rng(seed)
    edges = np.array([limits.min, limits.max, 0, 1, 5, 127], dtype)
    return rng.permutation([*edges, *edges, *rng.integers(limits.min, limits.max, LANES - 12, dtype)])


def same_both_ways(lines, first="int64", second="int64"):
    """The lines find two loaded values in `x` and `y`, and leave their result in `r`."""
    lines = ["t = cuda.threadIdx.x", "x, y, r = a[t], b[t], 0", *lines, "out[t] = r"]
    source = "def kernel(out, a, b):\n" + "".join(f"    {line}\n" for line in lines)
    kernel = cuda.jit(execute(source, f"rewrite{abs(hash(source))}.py", {"cuda": cuda, "np": np})["kernel"])
    quick, a, b = Quick(), numbers(first, 1), numbers(second, 2)
    for threads in (LANES, 1):
        results = []
        for observer in (Watching(), quick, quick):
            outcome = kernel[1, threads].run((out := np.zeros(LANES, np.int64), a, b), observers=[observer])
            results.append((sorted({str(each.kind) for each in outcome.findings}), out.tolist()))
        assert results[0] == results[1] == results[2], source
    return quick


@pytest.mark.parametrize("seed", range(32))
def test_integers_of_any_width(seed):
    rng, own = random.Random(seed), INTEGERS[seed % 8]

    def value(depth):
        if not depth:
            return rng.choice(["x", "x", "y", rng.choice(["1", "5", "-1", "127", "200", "-129", "70000", "2**32 + 5"])])
        return f"({value(depth - 1)} {rng.choice('+-*&|^')} {value(rng.randrange(depth))})"

    def statement():
        test = f"{value(0)} {rng.choice(['<', '<=', '==', '!=', '>', '>='])} {value(0)}"
        change = f"r {rng.choice('+-|^')}= np.int64({value(0)})"
        cut = f"np.int64(np.{rng.choice([own, own, *INTEGERS])}({value(rng.randrange(3))}))"
        return rng.choice([f"if {test}: {change}", f"r = r if {test} else {rng.choice(['1', cut])} + r", f"r ^= {cut}"])

    same_both_ways([statement() for _ in range(8)], own, rng.choice([own, own, *INTEGERS[:7]]) if seed % 8 < 7 else own)


def test_narrow_values_are_not_widened_for_nothing():
    quick = same_both_ways(["r = np.uint8(x * 77 + y)", "if x < 200: r += 1"], "uint8", "uint8")
    (product,), (test,) = (
        [each for each in quick.code if type(each) is Compute and each.operation.op is op]
        for op in (Op.MULTIPLY, Op.LESS)
    )
    assert product.operation.params == test.operation.params == (np.uint8, np.uint8)


def test_a_value_is_widened_once():
    quick = same_both_ways(["if x + y > 0: out[t] = x - 1", "r = x * 3"], "int16")
    assert sum(type(each) is Compute and each.operation.params == (np.int16,) for each in quick.code) == 1


@pytest.mark.parametrize(
    "test",
    [
        "x < 0 or y < 0 or x % 3 == 1 or a[y & 7] > 0",
        "x > 0 and not y // 5 > 9 and a[y & 7] > 0",
        "not (x > 0 and 0 <= y < 2**62) or a[y & 7] > 0",
    ],
)
def test_lanes_part_once_for_all_the_tests_before_a_load(test):
    assert same_both_ways([f"if {test}: r = b[x & 7]"]).count(Branch) <= 2 + test.startswith("not")


def test_a_short_branch_may_divide_but_not_by_what_may_be_zero():
    assert same_both_ways(["if x > 0: r = x % 7 + y // 3"]).count(Branch) == 0
    assert same_both_ways(["if y > 0: r = x % y"]).count(Branch) == 1


def test_any_true_byte_adds_once():
    @cuda.jit
    def k(out, flags):
        t = cuda.threadIdx.x
        x, flag = out[t], flags[t]
        out[t] = (x + 1 if flag else x) + (x if flag else x - 10)

    for _ in range(2):
        k[1, 3](out := np.full(3, 100), np.array([0, 1, 255], np.uint8).view(np.bool_))
        assert out.tolist() == [190, 201, 201]
