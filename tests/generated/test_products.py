"""Kernels of fusable products against what a GPU gave for them. No rule was fitted to these."""

from functools import partial

import numpy as np
import pytest

import simt
from simt import cuda
from simt.checks.costs import CostCounter
from simt.gpu.recording import Recording, compare
from simt.gpu.targets import Target
from simt.ir.instructions import Bind
from tests.generated.products import FIRST_HALF, FIRST_SINGLE, Products, products_case
from tests.generated.replay import PRODUCTS, on_simulator


def differing(seeds):
    recorded = Recording.load(PRODUCTS).results
    return [seed for seed in seeds if compare(on_simulator(seed, products_case), recorded[str(seed)]) != "identical"]


def test_a_few_give_the_gpus_bits():
    assert differing([*range(FIRST_SINGLE, FIRST_SINGLE + 40), *range(FIRST_HALF, FIRST_HALF + 10)]) == []


@pytest.mark.slow
def test_nearly_all_give_the_gpus_bits():
    assert len(differing(range(FIRST_SINGLE, FIRST_SINGLE + 1000))) <= 7
    assert len(differing(range(FIRST_HALF, FIRST_HALF + 100))) <= 4


class Watched(Target):
    def __init__(self, **options):
        self.options = options

    def launch(self, kernel, grid, block, *args):
        kernel[grid, block].run(args, **self.options)


@pytest.mark.parametrize("seed", range(8))
def test_every_form_of_a_program_gives_the_same_bits(seed):
    run = partial(Products.run, Products(seed))
    [plain] = run(Target())
    for target in (Watched(observers=[CostCounter()]), Watched(schedule=simt.Random(1))):
        assert run(target)[0].tobytes() == plain.tobytes()


def test_the_cross_product_of_equal_vectors():
    @cuda.jit
    def k(out, x, y, u, v):
        left = x * v
        out[0] = left - y * u

    args = np.zeros(1, np.float32), *np.float32([0.1, 0.7, 0.1, 0.7])
    k[1, 1](*args)
    assert args[0][0] == np.float32(-4.4703485e-10)
    [overload] = k.overloads.values()
    bound = {each.variable for each in overload.observable.program.instructions() if isinstance(each, Bind)}
    assert "left" in bound
