"""Typical mistakes and honest alternatives for chapter 1."""

from tests.course.variants import Right, Wrong

ANSWERS = [
    Wrong("map", "doubles", {" * ": " + "}, says="differ"),
    Wrong("map", "adds to what out held", {"out[i] =": "out[i] +="}, says="before writing"),
    Wrong("map", "every thread loops", body="for i in range(a.size):\n    out[i] = a[i] ** 2", says="busiest"),
    Wrong(
        "map",
        "one thread does it all",
        body="""
        if cuda.threadIdx.x == 0:
            for i in range(a.size):
                out[i] = a[i] * a[i]
        """,
        says="array writes by the busiest thread",
    ),
    Wrong(
        "map",
        "squares the input in place",
        body="i = cuda.threadIdx.x\na[i] *= a[i]\nout[i] = a[i]",
        says="changed its input",
    ),
    Right("map", "in two steps", {"a[i] * a[i]": "a[i]\n    out[i] *= a[i]"}),
    Right("map", "a power", {"a[i] * a[i]": "a[i] ** 2"}),
    Right("map", "from the far end", {"cuda.threadIdx.x": "a.size - 1 - cuda.threadIdx.x"}),
    Wrong(
        "map",
        "assigns to the name",
        body="""
        i = cuda.threadIdx.x
        out = a[i] * a[i]
        """,
        says="Nothing was stored",
    ),
    Wrong(
        "map",
        "the example's results",
        body="out[cuda.threadIdx.x] = (9, 0, 4, 25)[cuda.threadIdx.x % 4]",
        says="differ",
    ),
    Wrong("zip", "overwrites y", {"+=": "="}, says="differ"),
    Wrong("zip", "the example's scale", {"scale * x": "2 * x"}, says="differ"),
    Wrong("zip", "scales x in place", {"y[i] += scale * x[i]": "x[i] *= scale\n    y[i] += x[i]"}, says="input `x`"),
    Wrong("zip", "every thread loops", body="for i in range(x.size):\n    y[i] += scale * x[i]", says="race"),
    Right("zip", "spelt out", {"y[i] += scale * x[i]": "y[i] = x[i] * scale + y[i]"}),
    Wrong(
        "zip",
        "one thread adds them all by atomics",
        body="for i in range(x.size * (cuda.threadIdx.x == 0)):\n    cuda.atomic.add(y, i, scale * x[i])",
        says="array writes by the busiest thread",
    ),
    Wrong("guard", "guards on the input", {"out.size": "a.size"}, says="out-of-bounds"),
    Wrong("guard", "off by one", {"i < out.size": "i <= out.size"}, says="out-of-bounds"),
    Wrong("guard", "stops one early", {"out.size": "out.size - 1"}, says="no thread wrote"),
    Wrong("guard", "the example's size", {"out.size": "4"}, says="no thread wrote"),
    Right(
        "guard",
        "returns early",
        body="i = cuda.threadIdx.x\nif i + 1 >= len(a):\n    return\nout[i] = a[i + 1] - a[i]",
    ),
    Wrong(
        "guard",
        "clamps in place of a guard",
        {"cuda.threadIdx.x": "min(cuda.threadIdx.x, out.size - 1)"},
        says="same-value-store",
    ),
    Wrong("two_d", "swaps x and y", {"row, column = ": "column, row = "}, says="no thread wrote"),
    Wrong(
        "two_d",
        "one guard",
        {"row < rows and column < columns": "row * columns + column < out.size"},
        says="out-of-bounds",
    ),
    Wrong("two_d", "off by one", {"columns - 1 - column": "columns - column"}, says="out-of-bounds"),
    Wrong("two_d", "only copies", {"columns - 1 - column": "column"}, says="differ"),
    Right(
        "two_d",
        "scatters",
        {"out[row, column] = image[row, columns - 1 - column]": "out[row, columns - 1 - column] = image[row, column]"},
    ),
    Right("two_d", "counts from the end", {"columns - 1 - column": "-1 - column"}),
    Wrong("broadcast", "swaps the inputs", {"a[row] - b[column]": "a[column] - b[row]"}, says="out-of-bounds"),
    Wrong("broadcast", "keeps the sign", {"abs(a[row] - b[column])": "a[row] - b[column]"}, says="differ"),
    Wrong("broadcast", "either guard", {" and ": " or "}, says="out-of-bounds"),
    Right(
        "broadcast", "by cuda.grid", {"row, column = cuda.threadIdx.y, cuda.threadIdx.x": "column, row = cuda.grid(2)"}
    ),
    Wrong("blocks", "forgets its block", {"cuda.blockIdx.x * cuda.blockDim.x + ": ""}, says="no thread wrote"),
    Wrong("blocks", "the example's block size", {"cuda.blockDim.x": "4"}, says="no thread wrote"),
    Wrong("blocks", "gridDim for blockDim", {"cuda.blockDim.x": "cuda.gridDim.x"}, says="no thread wrote"),
    Right("blocks", "by cuda.grid", {"cuda.blockIdx.x * cuda.blockDim.x + cuda.threadIdx.x": "cuda.grid(1)"}),
    Wrong(
        "blocks", "wraps in place of a guard", {"    if i <": "    i %= out.size\n    if i <"}, says="same-value-store"
    ),
    Wrong(
        "grid_stride",
        "one cell each",
        body="i = cuda.grid(1)\nif i < a.size:\n    out[i] = max(a[i], 0)",
        says="no thread wrote",
    ),
    Wrong("grid_stride", "strides by a block", {"cuda.gridsize(1)": "cuda.blockDim.x"}, says="same-value-store"),
    Wrong(
        "grid_stride",
        "skips the negative cells",
        {"out[i] = max(a[i], 0)": "if a[i] > 0:\n            out[i] = a[i]"},
        says="no thread wrote",
    ),
    Wrong(
        "grid_stride",
        "never moves on",
        body="i = cuda.grid(1)\nwhile i < a.size:\n    out[i] = max(a[i], 0)",
        says="deadlock",
    ),
    Wrong(
        "grid_stride", "walks for ever", body="for i in range(10**12):\n    out[cuda.grid(1)] = i", says="step budget"
    ),
    Right("grid_stride", "copies, then mends", {"max(a[i], 0)": "a[i]\n        if a[i] < 0:\n            out[i] = 0"}),
    Right(
        "grid_stride",
        "a run of cells each",
        body="""
        each = (a.size + cuda.gridsize(1) - 1) // cuda.gridsize(1)
        for i in range(cuda.grid(1) * each, min(a.size, (cuda.grid(1) + 1) * each)):
            out[i] = a[i] if a[i] > 0 else 0
        """,
    ),
    Wrong(
        "grid_stride", "at most 100 rounds", {"a.size,": "min(a.size, 100 * cuda.gridsize(1)),"}, says="no thread wrote"
    ),
]
