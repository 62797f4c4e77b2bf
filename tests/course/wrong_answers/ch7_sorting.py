"""Typical mistakes and honest alternatives for chapter 7."""

from tests.course.variants import Right, Wrong

LEFT = "pair // distance * 2 * distance + pair % distance"
STEP_BARRIER = "cuda.syncthreads()\n            left"
COPY_OUT = "cuda.syncthreads()\n    for i in range(thread, length, cuda.blockDim.x):"
DUMMY = "np.float32(np.inf)"
BACKWARDS_AXES = "range(shape.size - 2, -1, -1)"

ANSWERS = [
    Wrong("compare_exchange", "pairs overlap", {LEFT: "pair"}, says="race"),
    Wrong("compare_exchange", "evenly spaced", {LEFT: "2 * pair"}, says="out-of-bounds"),
    Wrong("compare_exchange", "guards on the cells", {"keys.size // 2": "keys.size"}, says="out-of-bounds"),
    Wrong(
        "compare_exchange",
        "loses a key",
        {"keys[left], keys[right] = keys[right], keys[left]": "keys[left] = keys[right]"},
        says="differ",
    ),
    Wrong(
        "compare_exchange",
        "one thread does it all",
        {"if pair < keys.size // 2:": "for pair in range(keys.size // 2 * (pair == 0)):"},
        says="global loads",
    ),
    Right("compare_exchange", "by bits", {LEFT: "2 * pair - (pair & (distance - 1))"}),
    Right(
        "compare_exchange",
        "min and max",
        body="""
        i = left_of(cuda.grid(1), distance)
        if i < keys.size:
            keys[i], keys[i + distance] = min(keys[i], keys[i + distance]), max(keys[i], keys[i + distance])
        """,
    ),
    Wrong(
        "compare_exchange",
        "swaps by arithmetic",
        {"keys[right], keys[left]\n": "keys[right], keys[left] + keys[right] - keys[right]\n"},
        says="differ",
    ),
    Wrong("bitonic_merge", "stops a step early", {"distance > 0": "distance > 1"}, says="differ"),
    Wrong(
        "bitonic_merge",
        "near before far",
        {"= length // 2": "= 1", "distance > 0": "distance < length", "//= 2": "*= 2"},
        says="differ",
    ),
    Wrong(
        "bitonic_merge",
        "trusts a lone warp",
        {"cuda.syncthreads()\n        left": "if length > 64:\n            cuda.syncthreads()\n        left"},
        says="race",
    ),
    Wrong(
        "bitonic_merge",
        "in global memory",
        {"keys = cuda.shared.array(MAX_TILE, np.float32)": "keys = out[cuda.blockIdx.x]"},
        says="global loads",
    ),
    Wrong(
        "bitonic_merge",
        "counts the smaller keys",
        body="""
        keys, row, length = cuda.shared.array(MAX_TILE, np.float32), cuda.blockIdx.x, a.shape[1]
        for i in range(cuda.threadIdx.x, length, cuda.blockDim.x):
            keys[i] = a[row, i]
        cuda.syncthreads()
        for i in range(cuda.threadIdx.x, length, cuda.blockDim.x):
            rank = 0
            for j in range(length):
                rank += (keys[j], j) < (keys[i], i)
            out[row, rank] = keys[i]
        """,
        says="shared loads",
    ),
    Right(
        "bitonic_merge",
        "copies out its own last pair",
        {COPY_OUT: "for i in (2 * thread, 2 * thread + 1):"},
    ),
    Wrong(
        "bitonic_merge",
        "searches the other half",
        body="""
        keys, row, t, half = cuda.shared.array(MAX_TILE, np.float32), cuda.blockIdx.x, cuda.threadIdx.x, cuda.blockDim.x
        keys[t], keys[half + t] = a[row, t], a[row, 2 * half - 1 - t]
        cuda.syncthreads()
        for side in range(2):
            key, low, high = keys[side * half + t], 0, half
            while low < high:
                middle = (low + high) // 2
                other = keys[(1 - side) * half + middle]
                low, high = (middle + 1, high) if other < key or (side == 1 and other == key) else (low, middle)
            out[row, t + low] = key
        """,
        says="shared stores",
    ),
    Wrong("warp_sort", "every run forwards", {"lane & run != 0": "False"}, says="differ"),
    Wrong("warp_sort", "direction from the grid", {"lane & run != 0": "i & run != 0"}, says="differ"),
    Wrong("warp_sort", "one step for a merge", {"distance //= 2": "break"}, says="differ"),
    Wrong(
        "warp_sort",
        "counts the smaller keys",
        body="""
        i, lane = cuda.grid(1), cuda.laneid
        key, rank = a[i], 0
        for other in range(32):
            rank += (cuda.shfl_sync(ALL_LANES, key, other), other) < (key, lane)
        out[i - lane + rank] = key
        """,
        says="shuffles",
    ),
    Right(
        "warp_sort",
        "mirrors, so that every run goes forwards",
        body="""
        i, lane = cuda.grid(1), cuda.laneid
        key = a[i]
        for merge in range(5):
            for step in range(merge, -1, -1):
                partner = lane ^ ((2 << step) - 1 if step == merge else 1 << step)
                other = cuda.shfl_sync(ALL_LANES, key, partner)
                key = min(key, other) if lane < partner else max(key, other)
        out[i] = key
        """,
    ),
    Right(
        "warp_sort",
        "a table of partners",
        body="""
        key, lane = a[cuda.grid(1)], cuda.laneid
        for m in (1, 3, 1, 7, 2, 1, 15, 4, 2, 1, 31, 8, 4, 2, 1):
            other = cuda.shfl_xor_sync(ALL_LANES, key, m)
            key = min(key, other) if lane < lane ^ m else max(key, other)
        out[cuda.grid(1)] = key
        """,
    ),
    Wrong("warp_sort", "trusts activemask", {"(ALL_LANES": "(cuda.activemask()"}, says="overtake"),
    Wrong("block_sort", "no tie-break", {"(b < a)": "(b[0] < a[0])"}, says="`order` and the spec differ"),
    Wrong("block_sort", "direction from the pair", {"left & run": "cuda.threadIdx.x & run"}, says="differ"),
    Wrong("block_sort", "skips the last merge", {"run <= 2": "run < 2"}, says="differ"),
    Wrong("block_sort", "a warp's barrier", {STEP_BARRIER: STEP_BARRIER.replace("threads", "warp")}, says="race"),
    Right(
        "block_sort",
        "spelt out, reading the cells again",
        body={
            "order_entries": """
            if backwards:
                left, right = right, left
            if keys[left] > keys[right] or (keys[left] == keys[right] and indices[left] > indices[right]):
                keys[left], keys[right] = keys[right], keys[left]
                indices[left], indices[right] = indices[right], indices[left]
            """
        },
    ),
    Wrong(
        "block_sort",
        "counts the smaller keys",
        body="""
        cuda.syncthreads()
        i, j = 2 * cuda.threadIdx.x, 2 * cuda.threadIdx.x + 1
        first, second, first_rank, second_rank = keys[i], keys[j], 0, 0
        for other in range(2 * cuda.blockDim.x):
            key = keys[other]
            first_rank += (key, other) < (first, i)
            second_rank += (key, other) < (second, j)
        cuda.syncthreads()
        keys[first_rank], indices[first_rank], keys[second_rank], indices[second_rank] = first, i, second, j
        cuda.syncthreads()
        """,
        says="shared stores",
    ),
    Wrong("pad_and_sort", "pads with zeros", {DUMMY: "0"}, says="differ"),
    Wrong("pad_and_sort", "pads with a large number", {DUMMY: "np.float32(3e38)"}, says="differ"),
    Wrong(
        "pad_and_sort",
        "dummies have index -1",
        {"indices[i] = i": "indices[i] = i if i < length else -1"},
        says="`order`",
    ),
    Wrong(
        "pad_and_sort",
        "does not pad",
        {"threadIdx.x, 2 * cuda.blockDim.x": "threadIdx.x, length"},
        says="uninitialized",
    ),
    Wrong(
        "pad_and_sort",
        "copies the dummies out",
        {"threadIdx.x, length": "threadIdx.x, 2 * cuda.blockDim.x"},
        says="out-of-bounds",
    ),
    Right(
        "pad_and_sort", "one index for all dummies", {"indices[i] = i": "indices[i] = min(i, length)", DUMMY: "np.inf"}
    ),
    Wrong(
        "pad_and_sort",
        "dummies have index 256",
        {"indices[i] = i": "indices[i] = i if i < length else 256"},
        says="`order`",
    ),
    Wrong("strided_slices", "first axis first", {BACKWARDS_AXES: "range(shape.size - 1)"}, says="differ"),
    Wrong("strided_slices", "adjacent keys", {"shape[-1], strides[-1]": "shape[-1], 1"}, says="differ"),
    Wrong(
        "strided_slices", "at most three axes", {BACKWARDS_AXES: "range(min(shape.size - 2, 1), -1, -1)"}, says="differ"
    ),
    Right(
        "strided_slices",
        "from the front, and slices twice",
        body="""
        start, rows = 0, cuda.gridDim.x
        for axis in range(len(shape) - 1):
            rows //= shape[axis]
            start += cuda.blockIdx.x // rows % shape[axis] * strides[axis]
        sort_slice(out[cuda.blockIdx.x], order[cuda.blockIdx.x], memory[start :: strides[-1]][: shape[-1]])
        """,
    ),
    Wrong(
        "strided_slices",
        "at most four axes",
        {BACKWARDS_AXES: "range(shape.size - 2, max(-1, shape.size - 5), -1)"},
        says="differ",
    ),
    Wrong("beyond_a_block", "direction from the tile", {"(start + left) & run": "left & run"}, says="differ"),
    Wrong("beyond_a_block", "far steps all forwards", {"distance, left & run != 0": "distance, False"}, says="differ"),
    Wrong(
        "beyond_a_block", "the pair in the block", {"left_of(cuda.grid(1)": "left_of(cuda.threadIdx.x"}, says="differ"
    ),
    Wrong(
        "beyond_a_block",
        "finishes in global memory",
        body="""
        while distance > 0:
            left = left_of(cuda.grid(1), distance)
            order_keys(keys, left, left + distance, left & run != 0)
            cuda.syncthreads()
            distance //= 2
        """,
        says="global loads",
    ),
    Right("beyond_a_block", "direction from the pair", {"(start + left) & run": "cuda.grid(1) & (run // 2)"}),
    Right(
        "beyond_a_block",
        "adjacent cells",
        body={
            "step_across_tiles": """
            i = left_of(cuda.grid(1), distance)
            order_keys(keys, i, i + distance, i // run % 2 == 1)
            """,
            "finish_in_tiles": """
            s = cuda.shared.array(MAX_TILE, np.float32)
            t, g = cuda.threadIdx.x, cuda.grid(1)
            s[2 * t], s[2 * t + 1] = keys[2 * g], keys[2 * g + 1]
            while distance:
                cuda.syncthreads()
                i = left_of(t, distance)
                order_keys(s, i, i + distance, bool(left_of(g, distance) & run))
                distance //= 2
            keys[2 * g], keys[2 * g + 1] = s[2 * t], s[2 * t + 1]
            """,
        },
    ),
    Wrong(
        "beyond_a_block",
        "backwards as a number",
        body={
            "step_across_tiles": """
            i = left_of(cuda.grid(1), distance)
            order_keys(keys, i, i + distance, i & run)
            """,
            "finish_in_tiles": """
            s = cuda.shared.array(MAX_TILE, np.float32)
            t, g = cuda.threadIdx.x, cuda.grid(1)
            s[2 * t], s[2 * t + 1] = keys[2 * g], keys[2 * g + 1]
            while distance:
                cuda.syncthreads()
                i = left_of(t, distance)
                order_keys(s, i, i + distance, left_of(g, distance) & run)
                distance //= 2
            keys[2 * g], keys[2 * g + 1] = s[2 * t], s[2 * t + 1]
            """,
        },
        says="differ",
    ),
    Wrong("beyond_a_block", "a smaller tile", {"MAX_TILE = 512": "MAX_TILE = 128"}, says="out-of-bounds"),
]
