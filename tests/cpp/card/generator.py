"""A well-defined C++ kernel, with its launch and inputs, from a number.

Its threads diverge, communicate and exit, and yet it has no race and uses no unset value.
"""

import random
from itertools import count

import numpy as np

from tests.cpp.card.expressions import FLOATS, INTEGERS, SIGNED, UNSIGNED, Expressions
from tests.cpp.card.trials import Batch, Trial
from tests.generated.generator import draw_value

KERNELS, BATCH, STATEMENTS = 2000, 50, 8
GEOMETRIES = ((1, 32), (1, 96), (2, 64), (2, 48), (3, 16), (2, 80))  # Blocks and threads, with half warps.
TYPES = INTEGERS | FLOATS

PREAMBLE = """\
#include <cmath>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
namespace cg = cooperative_groups;

struct Item {
  char tag;
  float weight;
  struct { unsigned low : 5; int high : 11; } bits;
  __device__ Item mixed(const Item &other) const { return {char(tag ^ other.tag), weight - other.weight, other.bits}; }
};
union Bytes {
  unsigned word;
  signed char each[4];
  __device__ Bytes(unsigned word) : word(word) {}
};
struct Rule { __device__ virtual unsigned apply(unsigned x) const { return x + 1; } };
struct Scaling : Rule {
  unsigned factor;
  __device__ Scaling(unsigned factor) : factor(factor) {}
  __device__ unsigned apply(unsigned x) const override { return x * factor; }
};
__constant__ short table[4][2] = {{3, -1}, {400, 15}, {-9, 26}, {5, -3589}};
template <typename T> __device__ T larger(T a, T b) { if (a > b) return a; return b; }
template <typename T> __device__ void exchange(T &a, T &b) { T kept = a; a = b; b = kept; }
__device__ int digit_sum(int n) { return n ? n % 10 + digit_sum(n / 10) : 0; }
__device__ unsigned halved(unsigned x) { return x / 2; }
__device__ unsigned tripled(unsigned x) { return x * 3; }
__device__ unsigned (*const functions[])(unsigned) = {halved, tripled};
"""
KERNEL = """\
extern "C" __global__ void generated_{seed}(long long *whole, double *real, unsigned *totals, uint4 *own,
    short *spare, {inputs}) {{
  const int i = blockIdx.x * blockDim.x + threadIdx.x, t = threadIdx.x;
  const unsigned alive = blockDim.x - t / 32 * 32 < 32 ? 0xffff : 0xffffffff;
  __shared__ {shared} tile[6][16];
  __shared__ unsigned bins[8];
  short scratch[4] = {{0, 1, 2, 3}};
  Item item = {{char(i), i / 3.f, {{unsigned(t) & 31, -t}}}};
  if (t < 8) bins[t] = t;
  __syncthreads();
{body}
  whole[5 * i + 4] = item.tag + item.bits.low * 256 + item.bits.high * 65536ll + scratch[0] + scratch[3];
}}
"""


def block(head, lines):
    return [f"{head} {{".lstrip(), *(f"  {line}" for line in lines), "}"]


class Statements(Expressions):
    def __init__(self, rng, variables, shared, threads):
        super().__init__(rng, variables)
        self.shared, self.threads = shared, threads
        self.numbers = count()

    def fresh(self, stem):
        return f"{stem}{next(self.numbers)}"

    def integer_target(self):
        return self.variable(INTEGERS)

    def alone(self, depth, in_loop=False):
        """What a thread may do whatever the others are doing."""
        simple = [self.assign] * 4 + [self.update, self.through_pointer, self.record, self.vector, self.atomic]
        if depth and self.rng.random() < 0.45:
            return self.pick(self.choice, self.choice, self.loop, self.switch, self.skip)(depth - 1, in_loop)
        if in_loop and self.rng.random() < 0.25:
            return [f"if ({self.condition(1)}) {self.pick('break', 'continue')};"]
        return self.pick(*simple, self.virtual_call)()

    def several(self, depth, in_loop):
        return [line for _ in range(self.rng.randint(1, 2)) for line in self.alone(depth, in_loop)]

    def assign(self):
        name, kind = self.pick(*self.variables.items())
        return [f"{name} = {self.of_type(kind, self.pick(1, 2, 2, 3))};"]

    def update(self):
        word, real = self.variable(UNSIGNED), self.variable(FLOATS)
        return self.pick(
            [f"{word} {self.pick('+=', '-=', '^=', '|=')} (unsigned long long)({self.integer(2)});"],
            [f"{self.integer_target()} >>= {self.below(8)};", f"{word}{self.pick('++', '--')};"],
            [f"{real} {self.pick('+=', '-=', '/=')} {self.number(2)};"],
        )

    def through_pointer(self):
        place = self.pick(f"scratch + {self.below(4)}", f"spare + 8 * i + {self.below(8)}")
        lines = [f"short *p = {self.condition(0)} ? {place} : &scratch[1];", f"*p ^= {self.integer(1)};"]
        return block("", [*lines, f"exchange(*p, scratch[{self.below(4)}]);", f"{self.integer_target()} ^= p[0];"])

    def record(self):
        fields = f"char({self.integer(1)}), float({self.real(1)}), {{{self.below(32)}, int({self.integer(1)} % 1000)}}"
        return self.pick(
            [f"item = item.mixed(Item{{{fields}}});"],
            [f"item.bits.{self.pick('low', 'high')} = {self.integer(2)};"],
            [f"for (short &each : scratch) each ^= {self.integer(1)};"],
        )

    def vector(self):
        lines = ["uint4 v = own[i];", f"own[i] = make_uint4(v.w, v.x + unsigned({self.integer(1)}), v.y, v.z);"]
        return block("", [*lines, f"{self.integer_target()} ^= v.{self.pick(*'xyzw')};"])

    def atomic(self):
        """Each cell has one operation, which commutes."""
        row, name = self.pick(*enumerate(("Add", "Sub", "Min", "Max", "And", "Or", "Xor")))
        return [f"atomic{name}(totals + {4 * row} + {self.below(4)}, unsigned({self.integer(1)}));"]

    def virtual_call(self):
        lines = [f"Rule plain; Scaling scaling({self.integer(1)});"]
        lines += [f"const Rule *rule = {self.condition(0)} ? &plain : &scaling;"]
        return block("", [*lines, f"{self.integer_target()} = rule->apply({self.integer(1)});"])

    def choice(self, depth, in_loop):
        lines = block(f"if ({self.condition(2)})", self.several(depth, in_loop))
        return lines + (block("else", self.several(depth, in_loop)) if self.rng.random() < 0.6 else [])

    def loop(self, depth, _):
        k, laps, body = self.fresh("k"), self.below(5), self.several(depth, True)
        body.insert(0, f"{self.integer_target()} ^= {k};")
        return self.pick(
            block(f"for (int {k} = {laps}; {k} > 0; {k}--)", body),
            block("", [f"int {k} = 0;", *block(f"while ({k}++ < 4 && {self.condition(1)})", body)]),
            block("", [f"int {k} = {laps};", *block("do", body), f"while (--{k} > 0);"]),
        )

    def switch(self, depth, in_loop):
        lines = []
        for label in [*(f"case {each}" for each in self.rng.sample(range(6), 3)), "default"]:
            lines += block(f"{label}:", self.alone(depth, in_loop)) + self.pick(["break;"], ["break;"], [])
        return block(f"switch ({self.below(6)})", lines)

    def skip(self, depth, in_loop):
        label = self.fresh("after")
        inner = [*self.alone(depth, True), f"if ({self.condition(1)}) goto {label};"]
        loop = block("for (int lap = 0; lap < 2; lap++)", inner)
        return [*block("", loop + self.several(depth, in_loop)), f"{label}:;"]

    def together(self, depth):
        """What every thread of the block must reach."""
        if self.rng.random() < 0.55:
            return self.alone(2)
        if depth and self.rng.random() < 0.25:
            heads = (
                "for (unsigned lap = 0; lap < 2 + blockIdx.x; lap++)",
                f"if (__syncthreads_or({self.condition(1)}))",
            )
            return block(self.pick(*heads), self.together(depth - 1) + self.together(depth - 1))
        return self.pick(self.share, self.count_up, self.shuffle, self.shuffle, self.vote, self.part, self.tile)()

    def share(self):
        source = self.below(self.threads)
        taken = f"tile[{source} / 16][{source} % 16]"
        target = self.variable(FLOATS if self.shared in FLOATS else INTEGERS)
        given = f"tile[t / 16][t % 16] = {self.of_type(self.shared, 2)};"
        return [given, "__syncthreads();", f"{target} = {taken};", "__syncthreads();"]

    def count_up(self):
        added = f"atomic{self.pick('Add', 'Xor', 'Max')}_block(bins + {self.below(8)}, unsigned({self.integer(1)}));"
        return [added, "__syncthreads();", f"{self.integer_target()} ^= bins[{self.below(8)}];", "__syncthreads();"]

    def shuffle(self):
        name, kind = self.pick(*self.variables.items())
        width = self.pick(2, 4, 8, 16, *[32] * 3 * (self.threads % 32 == 0))
        lane = self.pick(self.below(width), str(self.rng.randrange(32)))
        value = self.real(1) if kind in FLOATS else self.integer(1)
        return [f"{name} = __shfl{self.pick('', '_up', '_down', '_xor')}_sync(alive, {value}, {lane}, {width});"]

    def vote(self):
        forms = (
            f"__{self.pick('ballot', 'any', 'all')}_sync(alive, {self.condition(1)})",
            f"__match_any_sync(alive, {self.below(4)})",
            f"__reduce_{self.pick('add', 'min', 'max')}_sync(alive, short({self.integer(1)}))",
            f"__syncthreads_count({self.condition(1)})",
        )
        return [f"{self.integer_target()} ^= {self.pick(*forms)};"]

    def part(self):
        forms = (
            f"__shfl_sync(mask, {self.integer(1)}, __ffs(mask) - 1)",
            f"__reduce_{self.pick('add', 'xor', 'max')}_sync(mask, unsigned({self.integer(1)}))",
            f"__ballot_sync(mask, {self.condition(1)})",
        )
        inside = [*self.alone(1), f"{self.integer_target()} ^= {self.pick(*forms)};"]
        head = [f"bool chosen = {self.condition(1)};", "unsigned mask = __ballot_sync(alive, chosen);"]
        return block("", head + block("if (chosen)", inside))

    def tile(self):
        tile = f"cg::tiled_partition<{self.pick(4, 8, 16)}>(cg::this_thread_block())"
        return self.pick(
            [f"{self.variable(FLOATS)} = cg::reduce({tile}, float({self.real(1)}), cg::plus<float>());"],
            [
                f"{self.integer_target()} = cg::{self.pick('in', 'ex')}clusive_scan"
                f"({tile}, unsigned({self.integer(1)}));"
            ],
        )


def generated(seed):
    rng = random.Random(seed)
    blocks, threads = rng.choice(GEOMETRIES)
    kinds = [rng.choice(list(family)) for family in (SIGNED, SIGNED, UNSIGNED, UNSIGNED, FLOATS, FLOATS)]
    variables = {f"v{number}": kind for number, kind in enumerate(kinds)}
    statements = Statements(rng, variables, rng.choice(list(TYPES)), threads)
    lines = [f"{kind} {name} = {name}s[i];" for name, kind in variables.items()]
    lines += [line for _ in range(STATEMENTS) for line in statements.together(2)]
    if rng.random() < 0.3:
        lines += [f"if ({statements.condition(1)} && t % 4 == 1) return;", *statements.alone(2)]
    lines += [f"whole[5 * i + {row}] = v{row};" for row in range(4)]
    lines += [f"real[3 * i + {row}] = {value};" for row, value in enumerate(("v4", "v5", "item.weight"))]
    inputs = ", ".join(f"const {kind} *{name}s" for name, kind in variables.items())
    body = "\n".join(f"  {line}" for line in lines)
    size = blocks * threads
    outputs = [np.full((size, 5), -1, np.int64), np.full((size, 3), -1.0), np.full(28, 0x0F0F0F0F, np.uint32)]
    outputs += [np.arange(4 * size, dtype=np.uint32).reshape(size, 4), np.arange(8 * size, dtype=np.int16)]
    return Trial(
        f"generated_{seed}",
        KERNEL.format(seed=seed, inputs=inputs, shared=statements.shared, body=body),
        blocks,
        threads,
        outputs,
        [np.array([draw_value(rng, TYPES[kind]) for _ in range(size)], TYPES[kind]) for kind in kinds],
    )


def batch(seeds):
    return Batch(PREAMBLE, list(map(generated, seeds)))
