"""Answers in CUDA C++, as edits to the solutions. Many are mistakes that only C++ allows."""

from tests.course.variants import Right, Wrong

RETRY = "} while (found != expected);"

ANSWERS = [
    Wrong("map", "a missing semicolon", {"a[i] * a[i];": "a[i] * a[i]"}, says="error: expected ';'"),
    Wrong("map", "not a kernel", {"__global__": "__device__"}, says="no kernel called `square`"),
    Wrong("map", "drops the extent", {", int n": ""}, says="takes 2 arguments, not 3"),
    Wrong("map", "another type", {"const float": "const double"}, says="cannot take an array of float32"),
    Wrong(
        "map",
        "one thread does it all",
        {"int i = threadIdx.x;": "if (!threadIdx.x) for (int i = 0; i < n; ++i)"},
        says="Share the work",
    ),
    Right("map", "renames the extent", {"int n": "unsigned size"}),
    Wrong("zip", "overwrites", {"+=": "="}, says="differ"),
    Wrong("guard", "off by one", {"i < n": "i <= n"}, says="out-of-bounds"),
    Right("guard", "returns early", {"if (i < n)": "if (i >= n) return;"}),
    Wrong(
        "two_d",
        "guards the flat index",
        {"row < rows && column < columns": "row * columns + column < rows * columns"},
        says="out-of-bounds",
    ),
    Wrong(
        "two_d", "swaps the extents", {"int rows, int columns": "int columns, int rows"}, says="but the grader passes"
    ),
    Wrong(
        "broadcast",
        "rounds to an integer",
        {"fabsf(a[row] - b[column])": "abs(int(a[row] - b[column]))"},
        says="differ",
    ),
    Wrong("blocks", "forgets its block", {"blockIdx.x * blockDim.x + ": ""}, says="no thread wrote"),
    Wrong("grid_stride", "strides by a block", {"gridDim.x * blockDim.x": "blockDim.x"}, says="same"),
    Wrong("reversal", "a tile that is not shared", {"__shared__ ": ""}, says="uninitialized"),
    Wrong("pooling", "an unset start", {"float best = tile[t];": "float best;"}, says="uninitialized"),
    Wrong("pooling", "passes the left edge", {"max(0, t - window + 1)": "t - window + 1"}, says="out-of-bounds"),
    Wrong(
        "dot_product",
        "returns before the barriers",
        {"tile[t] = i < n ? a[i] * b[i] : 0.0f;": "if (i >= n) return;\ntile[t] = a[i] * b[i];"},
        says="uninitialized",
    ),
    Wrong("convolution", "no halo", {"t < n_taps - 1": "false"}, says="uninitialized"),
    Wrong("stencil", "no left edge", {"0 <= column && ": ""}, says="out-of-bounds"),
    Wrong(
        "block_scan",
        "a barrier in the branch",
        {"total += tile[t - distance];\n        __syncthreads();": "{ total += tile[t - distance]; __syncthreads(); }"},
        says="barrier",
    ),
    Wrong("matmul", "the wrong width", {"a[row * inner": "a[row * columns"}, says="differ"),
    Wrong("divergence", "even cells twice", {" + warp % 2": ""}, says="no thread wrote"),
    Right(
        "coalescing",
        "by row and column",
        {"out[i] = a[i] + b[i];": "{ int cell = i / columns * columns + i % columns; out[cell] = a[cell] + b[cell]; }"},
    ),
    Wrong("structs", "fields overlap", {"field * count + particle": "field + particle"}, says="race"),
    Wrong("bank_conflicts", "an even padding", {"COLUMNS + 1": "COLUMNS + 2"}, says="bank conflicts"),
    Wrong("coarsening", "totals start unset", {" = {};": ";"}, says="uninitialized"),
    Wrong(
        "float64", "converts too late", {"0.5f * static_cast<float>(mass)": "0.5f * mass"}, says="float64 operations"
    ),
    Wrong(
        "warp_broadcast",
        "loads in place of a shuffle",
        {"__shfl_sync(ALL_LANES, value, source)": "a[i / 32 * 32 + source]"},
        says="global loads",
    ),
    Wrong("warp_scan", "adds its own total", {"if (lane >= distance) ": ""}, says="differ"),
    Wrong("ballot", "counts itself", {"(1u << lane) - 1": "(2u << lane) - 1"}, says="no thread wrote"),
    Wrong("partial_mask", "the full mask", {"__shfl_sync(mask": "__shfl_sync(ALL_LANES"}, says="warp-sync"),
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
    Wrong("tie_break", "the higher index", {"theirs.index < ours.index": "theirs.index > ours.index"}, says="differ"),
    Wrong("thread_argmax", "starts at 0", {"best = nobody()": "best = {}"}, says="differ"),
    Right(
        "warp_argmax",
        "a butterfly",
        {"value = __shfl_down": "value = __shfl_xor", "index = __shfl_down": "index = __shfl_xor"},
    ),
    Wrong("block_argmax", "reads every post", {"lane < blockDim.x / 32": "lane < MAX_WARPS"}, says="uninitialized"),
    Wrong("softmax", "the lowest float is not FLT_MIN", {"-INFINITY": "1.17549435e-38f"}, says="differ"),
    Wrong("warp_sort", "== binds before &", {"backwards = lane & run": "backwards = lane & run != 0"}, says="differ"),
    Wrong("pad_and_sort", "a finite dummy", {"INFINITY": "3.4028235e38f"}, says="differ"),
    Wrong("beyond_a_block", "the direction within a tile", {"(start + left) & run": "left & run"}, says="differ"),
    Right(
        "lockstep",
        "syncwarp for one warp",
        {"    __syncthreads();": "if (length > 64) __syncthreads(); else __syncwarp();"},
    ),
]
