"""Random kernels whose lanes go their own ways."""

import random

import numpy as np

from simt import cuda
from tests.loading import execute

# What shows the order in which lanes ran, or makes them wait for each other.
TELLING = [
    "x = cuda.atomic.add(out, (0, 3), 1) % 41",
    "y = cuda.atomic.exch(out, (0, 3), i) % 41",
    "y = cuda.activemask() % 41",
    "x = cuda.shfl_sync(1 << cuda.laneid, y, cuda.laneid)",
    "cuda.threadfence()",
    "print(i, x)",
    "for j in range(y, 60): x = (x + a[j % a.size]) % 41",
    "while cuda.atomic.add(out, (0, 3), 1) % 3: y = (y + 1) % 41",
    "x, y = y, x",
]


def branching(seed, extras=()):
    """Each lane parts from the others in nested tests and loops. Some programs meet a fault on their way."""
    rng, risk = random.Random(seed), 0.04 * (seed % 3)

    def value():
        risky = ["a[x - 3]", "a[y]", "(x // (y % 5))", "own[5]", "maybe", "s[8]", "rows[y][1]"]
        safe = ["x", "y", "t", "n", "a[x % a.size]", "a[-1]", "own[x % 3]", "s[y % 8]", "rows[b][t % 2]", "out[i, 2]"]
        return rng.choice(risky if rng.random() < risk else [*safe, "(x // 4)", "(-y % 8)", "(y // n)", "min(x, t)"])

    def block(depth, in_loop):
        lines = []
        for _ in range(rng.randrange(1, 4)):
            test = f"{value()} % 3 {rng.choice(['==', '!='])} 1{rng.choice(['', '', f' and {value()} > 5'])}"
            kind = rng.choice(
                ["set", "set", "store", *["if", "else", "for", "while"] * (depth < 3), *["leave"] * in_loop]
            )
            if extras and rng.random() < 0.2:
                lines.append(rng.choice(extras))
            elif kind == "set":
                lines.append(f"{rng.choice('xy')} = ({value()} + {value()} + 1) % 41")
            elif kind == "store":
                lines.append(f"{rng.choice(['own[y % 3]', 'out[i, 2]', 'maybe'])} = {value()}")
            elif kind == "leave":
                lines += [f"if {test}:", f"    {rng.choice(['break', 'continue', 'return'])}"]
            else:
                counter, is_loop = f"k{depth}", kind in ("for", "while")
                lines += {
                    "for": [f"for {counter} in range({value()} % 4):"],
                    "while": [f"{counter} = {value()} % 4", f"while {counter} > 0:", f"    {counter} -= 1"],
                }.get(kind, [f"if {test}:"])
                lines += [f"    {line}" for line in block(depth + 1, in_loop or is_loop)]
                lines += ["else:", *(f"    {line}" for line in block(depth + 1, in_loop))] if kind == "else" else []
        return lines

    lines = [
        "t, b, i = cuda.threadIdx.x, cuda.blockIdx.x, cuda.grid(1)",
        "s, own, x, y = cuda.shared.array(9, np.int64), cuda.local.array(6, np.int64), i, n",
        "for j in range(t, 8, cuda.blockDim.x): s[j] = j",
        "for j in range(3): own[j] = t + j",
        "if t > 1: maybe = 1",
        *rng.choice([["cuda.syncthreads()"], ["s = a"]]),
        *block(0, False),
        *block(0, False),
        "out[i, 0], out[i, 1] = x, y",
    ]
    source = "def kernel(out, a, rows, n):\n" + "".join(f"    {line}\n" for line in lines)
    return cuda.jit(execute(source, f"branches{seed}.py", {"cuda": cuda, "np": np})["kernel"])
