"""The globals that the bodies in verdicts/ can name. This is executed with `cuda` set to simt's or to numba's."""

# ruff: noqa: F401, F821

import cmath
import enum
import math
import operator
import random
import types
from collections import namedtuple

import numba
import numpy as np
from numba import boolean, complex64, float32, float64, int8, int32, int64, uint8, uint32, uint64
from numba.extending import overload, register_jitable

N, ZERO, SHAPE, OFF, ON, HALF, NOTHING, TEXT = 4, 0, (2, 3), False, True, 0.5, None, "sum"
NP32, NP64, NPF = np.int32(3), np.int64(3), np.float32(1.5)
TABLE, GRID = np.arange(4), np.asfortranarray(np.arange(6.0).reshape(2, 3))
TABLES, MIXED, NESTED = (np.arange(3), np.arange(3) * 2), (1, 2.5), ((1, 2), (3, 4))
LIST, DICT, RANGE, SLICE, BYTES = [1, 2], {"x": 1}, range(3), slice(1, 3), b"ab"
DTYPE, PAIR_DTYPE = np.dtype("f4"), np.dtype([("x", "f4"), ("y", "i4")])
PAIR_TYPE, PAIRS = numba.from_dtype(PAIR_DTYPE), np.array([(1, 2), (3, 4)], PAIR_DTYPE)
Point = namedtuple("Point", "x y")
Padded = namedtuple("Padded", "x y", defaults=[7])
ORIGIN, SPACE = Point(1, 2.0), types.SimpleNamespace(n=3)
Colour = enum.Enum("Colour", {"RED": 1, "GREEN": 2})
Level = enum.IntEnum("Level", {"LOW": 1, "HIGH": 5})
Ratio = enum.Enum("Ratio", {"HALF": 0.5, "WHOLE": 1.0})
Word = enum.Enum("Word", {"YES": "yes", "NO": "no"})
Bits = enum.IntFlag("Bits", {"ONE": 1, "TWO": 2})
MODULE = types.ModuleType("settings")
vars(MODULE).update(SIZE=4, SHAPE=(2, 2), FLAG=False)
device, literal_unroll = cuda.jit(device=True), cuda.literal_unroll


class Settings:
    size = 3


def plain(x):
    return x + 1


@numba.njit
def jitted(x):
    return x * 2


@register_jitable
def registered(x, y=3):
    return x + y


def overloaded(x):
    raise NotImplementedError


@overload(overloaded, target="generic")
def _overloaded(x):
    if isinstance(x, numba.types.Integer):
        return lambda x: x + 1
    if isinstance(x, numba.types.Array):
        return lambda x: x[0]


@numba.vectorize
def vectorized(x, y):
    return x + y


@cuda.jit
def kernel(array):
    array[0] = 1


@device
def same(x):
    return x


@device
def sized(n):
    return cuda.local.array(n, float32).size


@device
def typed(dtype):
    return cuda.local.array(2, dtype)[0]


@device
def four():
    return 4


@device
def defaulted(x, y=2):
    return x + y


@device
def optional(x, y=None):
    if y is None:
        return x
    return x + y[0]


@device
def flagged(x, flag=False):
    if flag:
        return x[0]
    return x


@device
def starred(*xs):
    return xs[0]


@device
def keyword_only(x, *, y=1):
    return x + y


@device
def positive(x):
    if x > 0:
        return x


@device
def mixed(x):
    if x > 0:
        return x
    return 0.5


@device
def either(flag, x, y):
    return x if flag else y


@device
def tail(array):
    return array[1:]


@device
def row(array, number):
    return array[number]


@device
def halves(array):
    return array[:2], array[2:]


@device
def tile():
    return cuda.shared.array(4, float32)


@device
def apply(function, x):
    return function(x)


@device
def fails(x):
    raise ValueError("always")


@device
def counting(n):
    yield from range(n)


@device
def squares(n):
    for number in range(n):
        yield number * number


@device
def factorial(n):
    return 1 if n < 2 else n * factorial(n - 1)


@device
def fibonacci(n):
    if n < 2:
        return n
    return fibonacci(n - 1) + fibonacci(n - 2)


@device
def runaway(n):
    return runaway(n)


@device
def halving(x, y):
    if x > 1 and y > 0:
        return x + halving(x - y, y)
    return y


@device
def even(n):
    if n == 0:
        return True
    return odd(n - 1)


@device
def odd(n):
    if n == 0:
        return False
    return even(n - 1)


@cuda.jit("i8(i8)", device=True)
def declared_fibonacci(n):
    return n if n < 2 else declared_fibonacci(n - 1) + declared_fibonacci(n - 2)


@device
def search(array, low, high, wanted):
    if low >= high:
        return -1
    if array[low] == wanted:
        return low
    return search(array, low + 1, high, wanted)


@cuda.jit(device=True, inline="always")
def merged_tail(array):
    return array[1:]


@cuda.jit(device=True, inline="always")
def merged_flag(x, flag):
    if flag:
        return x[0]
    return x


@cuda.jit("float32(float64)", device=True)
def widened(x):
    return x * 2


@cuda.jit("(float32[::1],)", device=True)
def first(array):
    return array[0]


@cuda.jit(["int64(int64)", "float32(float32)"], device=True)
def either_type(x):
    return x


@numba.njit
def jitted_on_arrays(array):
    return array[0] + len(array)


@device
def ackermann(m, n):
    if m == 0:
        return n + 1
    if n == 0:
        return ackermann(m - 1, 1)
    return ackermann(m - 1, ackermann(m, n - 1))


@numba.njit("int64(int64)")
def jitted_for_the_cpu(x):
    return x


@device
def last(*xs):
    if len(xs) == 1:
        return xs[0]
    return xs[1]


@device
def sized_like(items):
    return cuda.local.array(len(items), float32).size
