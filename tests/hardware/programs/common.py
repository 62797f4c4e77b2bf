"""What the programs share. Each public function of the other files is one program, and returns its results."""

import numpy as np
from numba import cuda

FULL = 0xFFFFFFFF
WORDS = ("int32", "uint32", "int64", "uint64")
INTEGERS = ("int8", "uint8", "int16", "uint16", *WORDS)
FLOATS = ("float32", "float64")


def for_each(*variants):
    """The program is run once with each of these as its argument."""

    def mark(program):
        program.variants = variants
        return program

    return mark


def rounds(program):
    """Its floats may differ by fused multiply-adds or by the math library."""
    program.rounds = True
    return program


def run(function, configuration, *args, **options):
    """Launches it, and returns the arrays among its arguments."""
    cuda.jit(**options)(function)[configuration](*args)
    return [arg for arg in args if isinstance(arg, np.ndarray)]


def raised(action):
    """The name of the exception that the action ends in."""
    try:
        action()
        cuda.synchronize()
    except Exception as error:
        return type(error).__name__
    return "nothing"


def numbers(shape, dtype="int32", low=0, high=100):
    return np.random.RandomState(1).randint(low, high, shape).astype(dtype)


def fractions(shape, dtype="float32"):
    return np.random.RandomState(2).uniform(-4, 4, shape).astype(dtype)


def edges(dtype):
    """Twelve values at which a type's arithmetic is most likely to go wrong."""
    if np.dtype(dtype).kind == "f":
        info = np.finfo(dtype)
        small = [info.smallest_subnormal, -info.tiny / 2, info.tiny]
        return np.array([0.0, -0.0, 1, -1.5, 2.5, np.nan, np.inf, -np.inf, info.max, *small], dtype)
    info = np.iinfo(dtype)
    middle = info.max // 2
    wanted = [0, 1, 2, 3, 7, -1, -5, middle, middle + 1, info.max - 1, info.max, info.min + 1]
    return np.array([value % 2**64 for value in wanted], np.uint64).astype(dtype)


def edge_pairs(dtype):
    return np.repeat(edges(dtype), 12), np.tile(edges(dtype), 12)
