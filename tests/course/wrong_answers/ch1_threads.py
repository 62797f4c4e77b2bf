"""Typical mistakes and honest alternatives for chapter 1."""

from tests.course.variants import Right, Wrong

ANSWERS = [
    Wrong("map", "forgets the one", {" + 1": ""}, says="differ"),
    Wrong("map", "adds to what out held", {"out[i] =": "out[i] +="}, says="before writing"),
    Wrong("map", "every thread loops", body="for i in range(a.size):\n    out[i] = a[i] ** 2 + 1", says="busiest"),
    Wrong(
        "map",
        "one thread does it all",
        body="""
        if cuda.threadIdx.x == 0:
            for i in range(a.size):
                out[i] = a[i] * a[i] + 1
        """,
        says="global stores by the busiest thread",
    ),
    Wrong(
        "map",
        "squares the input in place",
        body="i = cuda.threadIdx.x\na[i] *= a[i]\nout[i] = a[i] + 1",
        says="changed its input",
    ),
    Right("map", "a power", {"a[i] * a[i]": "a[i] ** 2"}),
    Right("map", "from the far end", {"cuda.threadIdx.x": "a.size - 1 - cuda.threadIdx.x"}),
    Wrong("guard", "guards on the input", {"out.size": "a.size"}, says="out-of-bounds"),
    Wrong("guard", "off by one", {"i < out.size": "i <= out.size"}, says="out-of-bounds"),
    Wrong("guard", "stops one early", {"out.size": "out.size - 1"}, says="no thread wrote"),
    Wrong("guard", "the example's size", {"out.size": "4"}, says="no thread wrote"),
    Right(
        "guard",
        "returns early",
        body="i = cuda.threadIdx.x\nif i + 1 >= len(a):\n    return\nout[i] = a[i + 1] - a[i]",
    ),
]
