from tests.course.variants import Wrong

ANSWERS = [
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
    Wrong("pooling", "subtracts from an unsigned", {"max(0, t -": "max(0, threadIdx.x -"}, says="out-of-bounds"),
]
