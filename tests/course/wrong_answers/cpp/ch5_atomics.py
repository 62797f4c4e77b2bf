from tests.course.variants import Right, Wrong

RETRY = "} while (found != expected);"

ANSWERS = [
    Wrong("histogram", "no atomic", {"atomicAdd(&counts[a[i]], 1)": "++counts[a[i]]"}, says="race"),
    Wrong("histogram", "an atomic for one block", {"atomicAdd(": "atomicAdd_block("}, says="race"),
    Wrong(
        "aggregate",
        "spare lanes leave",
        {"int value = i < n ? a[i] : 0;": "if (i >= n) return;\nint value = a[i];"},
        says="lane that has left",
    ),
    Wrong(
        "compare_and_swap",
        "gives up",
        {"int expected,": "int tries = 0, expected,", RETRY: "} while (found != expected && ++tries < 100000);"},
        says="give up",
    ),
    Right(
        "compare_and_swap",
        "with a flag",
        {"int expected,": "bool done; int expected,", RETRY: "done = found == expected; } while (!done);"},
    ),
    Wrong("lock", "a plain release", {"atomicExch(lock, 0)": "*lock = 0"}, says="race"),
    Wrong("lock", "a fence for one block", {"{}\n    __threadfence()": "{}\n    __threadfence_block()"}, says="race"),
    Wrong("grid_sync", "a block's barrier", {"grid.sync();\n        if": "__syncthreads();\n        if"}, says="race"),
    Wrong("grid_sync", "a negative remainder", {"(i + n - 1) % n": "(i - 1) % n"}, says="out-of-bounds"),
]
