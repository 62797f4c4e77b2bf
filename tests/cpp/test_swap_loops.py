"""The plain read that starts a compare-and-swap loop is no race, however its bits reach the swap."""

import numpy as np
import pytest

import simt

pytest.importorskip("ziglang")
TEXT = """
using word = unsigned long long;
struct alignas(8) Pair { float value; int count; };

__global__ void as_int(float *a) {
  float old = *a, guess;
  do {
    guess = old;
    old = __int_as_float(atomicCAS((int *)a, __float_as_int(guess), __float_as_int(guess + 1)));
  } while (guess != old);
}

__global__ void by_union(float *a) {
  union { float real; unsigned bits; } guess, next;
  do {
    guess.real = *a;
    next.real = guess.real + 1;
  } while (atomicCAS((unsigned *)a, guess.bits, next.bits) != guess.bits);
}

__global__ void copied(float *a) {
  Pair old = *(Pair *)a;
  word guess, found;
  do {
    memcpy(&guess, &old, 8);
    Pair next{old.value + 1, old.count + 1};
    memcpy(&found, &next, 8);
    found = atomicCAS((word *)a, guess, found);
    memcpy(&old, &found, 8);
  } while (guess != found);
}

__global__ void packed(float *a) {
  word guess;
  do guess = word(__float_as_uint(a[1])) << 32 | __float_as_uint(a[0]);
  while (atomicCAS((word *)a, guess, __float_as_uint(__uint_as_float(guess) + 1)) != guess);
}

__global__ void unverified(float *a) { atomicCAS((int *)a, 0, __float_as_int(*a + 1)); }
"""


@pytest.fixture(scope="module")
def module():
    return simt.cpp(TEXT)


@pytest.mark.parametrize("name", ["as_int", "by_union", "copied", "packed"])
def test_a_guess_is_no_race(module, name):
    a = np.zeros(2, np.float32)
    module[name][2, 8](a)
    assert a[0] == 16


def test_a_read_that_no_swap_verifies_is_one(module):
    with pytest.raises(simt.KernelFault, match="race"):
        module.unverified[2, 8](np.zeros(2, np.float32))
