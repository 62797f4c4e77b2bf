"""A kernel full of products that a compiler may fuse with sums, from a number."""

import random

import numpy as np

from simt.gpu.recording import Case
from tests.generated.generator import kernel_from
from tests.generated.statements import indented

THREADS, ROWS = 16, 12
RUN = 10_000  # So many seeds work in float32, then as many in float16, and so on.
FIRST_SINGLE, FIRST_HALF = 22_000, 32_000  # Of those that are recorded. Rules were fitted to others.
CONSTANTS = (0.1, 0.3, 0.5, 0.7, 1.0, 1.1, 2.0, 3.0, -0.9, -1.7)

PREAMBLE = """\
import math

from numpy import {real} as real

from simt import cuda


@cuda.jit(device=True)
def lerp(a, b, t):
    return a + (b - a) * t


@cuda.jit(device=True)
def times(a, b):
    return a * b


@cuda.jit
def generated(out, x, p, q, n):
    i = cuda.grid(1)
"""


class Products:
    def __init__(self, seed):
        self.seed, self.rng = seed, random.Random(seed)
        self.dtype = np.dtype("float16" if seed // RUN % 2 else "float32")
        self.names, self.stored = [], 0
        lines = [f"{self.fresh()} = x[{row}, i]" for row in range(self.rng.randint(3, 6))]
        for _ in range(self.rng.randint(2, 5)):
            lines += self.statement()
        lines += [self.store(name) for name in self.names[-2:]]
        self.source = PREAMBLE.format(real=self.dtype) + "\n".join(indented(lines)) + "\n"

    def fresh(self):
        self.names.append(f"v{len(self.names)}")
        return self.names[-1]

    def store(self, value):
        self.stored += 1
        return f"out[{self.stored - 1}, i] = {value}"

    def one_of(self, *weighted):
        weights, makers = zip(*weighted, strict=True)
        return self.rng.choices(makers, weights)[0]()

    # ---- expressions. In a loop, `k` names its counter.

    def constant(self):
        return f"real({self.rng.choice(CONSTANTS)})"

    def leaf(self, k=None):
        return self.one_of(
            (10, lambda: self.rng.choice(self.names)),
            (2, lambda: self.rng.choice("pq")),
            (2, lambda: f"x[{self.rng.randrange(ROWS)}, i]"),
            (8 * bool(k), lambda: f"x[{k} + {self.rng.randrange(ROWS - 6)}, i]"),
        )

    def factor(self, depth, k):
        return self.one_of(
            (16, lambda: self.leaf(k)),
            (1, lambda: f"-{self.leaf(k)}"),
            (3 * bool(depth), lambda: f"({self.sum(depth - 1, k)})"),
        )

    def product(self, depth=1, k=None):
        def factor():
            return self.factor(depth, k)

        return self.one_of(
            (12, lambda: f"{factor()} * {factor()}"),
            (2, lambda: f"{self.constant()} * {factor()}"),
            (1, lambda: f"{factor()} * {factor()} * {factor()}"),
            (2, lambda: f"{factor()} ** 2" if self.dtype == np.float32 else f"{factor()} * {self.constant()}"),
            (1, lambda: f"times({factor()}, {factor()})"),
        )

    def term(self, depth, k):
        single = self.dtype == np.float32
        return self.one_of(
            (12, lambda: self.product(depth, k)),
            (8, lambda: self.leaf(k)),
            (1, self.constant),
            (0.5, lambda: f"abs({self.product(0, k)})"),
            (0.5 * single, lambda: f"{self.leaf(k)} / real({self.rng.choice((3, 4))})"),
            (0.5 * single, lambda: f"math.sqrt(abs({self.leaf(k)}))"),
            (0.5, lambda: f"max({self.leaf(k)}, {self.leaf(k)})"),
            (0.5, lambda: f"lerp({self.leaf(k)}, {self.leaf(k)}, {self.leaf(k)})"),
        )

    def sum(self, depth=1, k=None):
        terms = [self.product(depth, k), *(self.term(depth, k) for _ in range(self.rng.choice((1, 1, 1, 2))))]
        self.rng.shuffle(terms)
        return terms[0] + "".join(f" {self.rng.choice('++-')} {term}" for term in terms[1:])

    # ---- statements

    def statement(self):
        return self.one_of(
            (6, lambda: self.define(self.sum())),
            (3, lambda: self.define(self.product())),
            (2, lambda: [self.update()]),
            (1, lambda: [self.store(self.sum())]),
            (2, self.branch),
            (2, self.loop),
            (1, self.local_array),
        )

    def define(self, value):
        return [f"{self.fresh()} = {value}"]

    def update(self, k=None, name=None):
        name = name or self.rng.choice(self.names[-3:])
        return self.one_of(
            (4, lambda: f"{name} {self.rng.choice('++-')}= {self.product(1, k)}"),
            (1, lambda: f"{name} = {name} * {self.leaf(k)} + {self.leaf(k)}"),
            (1, lambda: f"{name} = {self.sum(0, k)}"),
        )

    def branch(self):
        test = self.rng.choice((f"{self.leaf()} > {self.leaf()}", f"{self.leaf()} < real(0)", "i % 3 == 0"))
        lines = [f"if {test}:", *indented([self.update()])]
        return lines + ["else:", *indented([self.update()])] * (self.rng.random() < 0.5)

    def loop(self):
        lines = self.define(self.one_of((3, lambda: "real(0)"), (2, self.leaf), (1, self.product)))
        body = [self.update("k", self.names[-1])]
        return [*lines, f"for k in range({self.rng.choice(('n', 'n', 2, 3, 4, 6))}):", *indented(body)]

    def local_array(self):
        array, length = f"own{len(self.names)}", self.rng.randint(2, 4)
        lines = [f"{array} = cuda.local.array({length}, real)"]
        if self.rng.random() < 0.5:
            lines += [f"for k in range({length}):", f"    {array}[k] = {self.product(0, 'k')}"]
        else:
            lines += [f"{array}[{place}] = {self.term(0, None)}" for place in range(length)]
        if self.rng.random() < 0.5:
            return lines + self.define(" + ".join(f"{array}[{place}]" for place in range(length)))
        return [*lines, *self.define(self.leaf()), f"for k in range({length}):", f"    {self.names[-1]} += {array}[k]"]

    def run(self, target):
        rng = random.Random(-self.seed)
        numbers = np.array([rng.uniform(-1.2, 1.2) for _ in range(ROWS * THREADS + 2)], self.dtype)
        out, x = target.upload(np.zeros((self.stored, THREADS), self.dtype)), numbers[2:].reshape(ROWS, THREADS)
        target.launch(
            kernel_from(self.source, f"products {self.seed}"), 1, THREADS, out, target.upload(x), *numbers[:2], 5
        )
        return [target.download(out)]


def products_case(seed):
    return Case(str(seed), Products(seed).run)
