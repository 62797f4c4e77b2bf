"""Typical mistakes and honest alternatives for chapter 2."""

from tests.course.variants import Right, Wrong

TREE = """    stride = cuda.blockDim.x // 2
    while stride > 0:
        cuda.syncthreads()
        if t < stride:
            tile[t] += tile[t + stride]
        stride //= 2
"""
HALO = """    if t < taps.size - 1:
        tile[width + t] = a[i + width] if i + width < a.size else 0
"""
TERM = "total += tile[t + j] * weights[j]"
RING_LOOPS = "for y in range(ty, RINGED, TILE):\n        for x in range(tx, RINGED, TILE):"
BARRIER_IN_BRANCH = """    stride = cuda.blockDim.x // 2
    cuda.syncthreads()
    while stride > 0:
        if t < stride:
            tile[t] += tile[t + stride]
            cuda.syncthreads()
        stride //= 2
"""

ANSWERS = [
    Wrong("reversal", "mirrors in the whole tile", {"cuda.blockDim.x - 1": "MAX_THREADS - 1"}, says="uninitialized"),
    Wrong("reversal", "off by one", {" - 1 - t": " - t"}, says="uninitialized"),
    Wrong("reversal", "straight from a", {"= tile[cuda": "= a[row, cuda"}, says="race"),
    Wrong(
        "reversal",
        "no shared memory",
        body="""
        row, t = cuda.blockIdx.x, cuda.threadIdx.x
        value = a[row, a.shape[1] - 1 - t]
        cuda.syncthreads()
        a[row, t] = value
        """,
        says="shared loads",
    ),
    Wrong(
        "reversal",
        "one thread writes the row",
        {
            "a[row, t] = tile[cuda.blockDim.x - 1 - t]": "for c in range(a.shape[1] if t == 0 else 0):\n"
            "        a[row, c] = tile[a.shape[1] - 1 - c]"
        },
        says="global stores by the busiest thread",
    ),
    Right(
        "reversal", "mirrors on the way in", {"tile[t] =": "tile[a.shape[1] - 1 - t] =", "cuda.blockDim.x - 1 - ": ""}
    ),
    Right("reversal", "leaves the middle", {"    a[row, t] =": "    if 2 * t + 1 != a.shape[1]:\n        a[row, t] ="}),
    Wrong("pooling", "starts at 0", {"best = tile[t]": "best = max(tile[t], np.float32(0))"}, says="differ"),
    Wrong("pooling", "wraps at the left edge", {"max(0, t - window + 1)": "t - window + 1"}, says="uninitialized"),
    Wrong("pooling", "the example's window", {"t - window + 1": "t - 2"}, says="differ"),
    Wrong("pooling", "reads a again", {"tile[c]": "a[row, c]"}, says="global loads by the busiest thread"),
    Right("pooling", "counts back", {"range(max(0, t - window + 1), t)": "range(t, max(-1, t - window), -1)"}),
    Right("pooling", "clamps the index", {"max(0, t - window + 1)": "t - window + 1", "tile[c]": "tile[max(c, 0)]"}),
    Right("pooling", "starts at minus infinity", {"best = tile[t]": "best = -np.inf", ", t):": ", t + 1):"}),
    Right(
        "pooling",
        "spare threads return, and a loop over a slice",
        body="""
        s = cuda.shared.array(MAX_THREADS, np.float32)
        t, r = cuda.threadIdx.x, cuda.blockIdx.x
        if t >= a.shape[1]:
            return
        s[t] = a[r, t]
        cuda.syncthreads()
        best = -np.inf
        for v in s[max(0, t - window + 1) : t + 1]:
            best = max(best, v)
        out[r, t] = best
        """,
    ),
    Wrong("pooling", "starts at -1e9", {"best = tile[t]": "best = -1e9", ", t):": ", t + 1):"}, says="differ"),
    Wrong(
        "pooling",
        "starts at the lowest float32",
        {"best = tile[t]": "best = -3.4028235e38", ", t):": ", t + 1):"},
        says="differ",
    ),
    Wrong(
        "pooling",
        "the barrier under the guard",
        {"    cuda.syncthreads()\n    if t < a.shape[1]:": "        cuda.syncthreads()"},
        says="go round this barrier",
    ),
    Right(
        "pooling",
        "the barrier under a condition of the whole block",
        {"cuda.syncthreads()": "if window > 1:\n        cuda.syncthreads()"},
    ),
    Wrong(
        "dot_product",
        "no zeros past the end",
        {"tile[t] = a[i] * b[i] if i < a.size else 0": "if i < a.size:\n        tile[t] = a[i] * b[i]"},
        says="uninitialized",
    ),
    Wrong("dot_product", "stops a round early", {"stride > 0": "stride > 1"}, says="differ"),
    Wrong("dot_product", "every thread stores", {"if t == 0:": "if True:"}, says="race"),
    Wrong(
        "dot_product",
        "thread 0 adds them all",
        {
            TREE: "    cuda.syncthreads()\n",
            "if t == 0:": "if t == 0:\n        for c in range(1, cuda.blockDim.x):\n            tile[0] += tile[c]",
        },
        says="shared loads by the busiest thread",
    ),
    Right(
        "dot_product",
        "pairs of neighbours",
        {
            "stride = cuda.blockDim.x // 2": "stride = 1",
            "stride > 0": "stride < cuda.blockDim.x",
            "t < stride": "t % (2 * stride) == 0",
            "//= 2": "*= 2",
        },
    ),
    Right(
        "dot_product",
        "a tree over the whole tile",
        {"cuda.blockDim.x // 2": "MAX_THREADS // 2", "t < stride": "t < stride and t + stride < cuda.blockDim.x"},
    ),
    Right(
        "dot_product",
        "shuffles, then one thread adds the warps' sums",
        body="""
        sums = cuda.shared.array(8, np.float32)
        t, i, width = cuda.threadIdx.x, cuda.grid(1), min(32, cuda.blockDim.x)
        total = a[i] * b[i] if i < a.size else 0
        for distance in (16, 8, 4, 2, 1):
            if distance < width:
                total += cuda.shfl_xor_sync((1 << width) - 1, total, distance)
        if t % 32 == 0:
            sums[t // 32] = total
        cuda.syncthreads()
        if t == 0:
            for warp in range(1, cuda.blockDim.x // 32):
                total += sums[warp]
            out[cuda.blockIdx.x] = total
        """,
    ),
    Wrong("dot_product", "the barrier inside the branch", {TREE: BARRIER_IN_BRANCH}, says="go round this barrier"),
    Wrong(
        "dot_product",
        "threads leave the tree",
        {"        cuda.syncthreads()": "        if t >= 2 * stride:\n            return\n        cuda.syncthreads()"},
        says="skipped-barrier",
    ),
    Right(
        "dot_product",
        "the barrier after each round",
        {TREE: BARRIER_IN_BRANCH.replace("            cuda", "        cuda")},
    ),
    Wrong("convolution", "no halo", {HALO: ""}, says="uninitialized"),
    Wrong(
        "convolution",
        "zeros only in the halo",
        {"tile[t] = a[i] if i < a.size else 0": "if i < a.size:\n        tile[t] = a[i]"},
        says="uninitialized",
    ),
    Wrong("convolution", "flips the taps", {"weights[j]": "weights[taps.size - 1 - j]"}, says="differ"),
    Wrong("convolution", "taps from global memory", {"weights[j]": "taps[j]"}, says="global loads"),
    Wrong("convolution", "no tile", {TERM: "total += a[i + j] * weights[j] if i + j < a.size else 0"}, says="loads"),
    Right(
        "convolution",
        "a guard and no zeros",
        {
            "tile[t] = a[i] if i < a.size else 0": "if i < a.size:\n        tile[t] = a[i]",
            HALO: "    if t < taps.size - 1 and i + width < a.size:\n        tile[width + t] = a[i + width]\n",
            TERM: f"if i + j < a.size:\n                {TERM}",
        },
    ),
    Right(
        "convolution",
        "thread 0 fetches the halo and the taps",
        {
            HALO: "",
            "if t < taps.size:\n        weights[t] = taps[t]": """if t == 0:
        for j in range(MAX_TAPS - 1):
            tile[width + j] = a[i + width + j] if i + width + j < a.size else 0
        for j in range(taps.size):
            weights[j] = taps[j]""",
        },
    ),
    Wrong(
        "convolution",
        "the halo stays in global memory",
        {HALO: "", "tile[t + j] *": "(tile[t + j] if t + j < width else a[i + j] if i + j < a.size else 0) *"},
        says="shared stores",
    ),
    Wrong("stencil", "no halo on two sides", {RING_LOOPS: RING_LOOPS.replace("RINGED", "TILE")}, says="uninitialized"),
    Wrong("stencil", "not centred", {"top + y - 1, left + x - 1": "top + y, left + x"}, says="differ"),
    Wrong(
        "stencil",
        "swaps the axes",
        {"blockIdx.y * TILE, cuda.blockIdx.x": "blockIdx.x * TILE, cuda.blockIdx.y"},
        says="no thread wrote",
    ),
    Wrong(
        "stencil",
        "one thread fills the tile",
        {RING_LOOPS: "for y in range(RINGED if tx + ty == 0 else 0):\n        for x in range(RINGED):"},
        says="global loads by the busiest thread",
    ),
    Wrong(
        "stencil",
        "no tile",
        body="""
        column, row = cuda.grid(2)
        if row < a.shape[0] and column < a.shape[1]:
            total = np.float32(0)
            for y in range(max(row - 1, 0), min(row + 2, a.shape[0])):
                for x in range(max(column - 1, 0), min(column + 2, a.shape[1])):
                    total += a[y, x]
            out[row, column] = total
        """,
        says="shared stores",
    ),
    Right(
        "stencil",
        "one flat loop",
        {RING_LOOPS: "for k in range(ty * TILE + tx, RINGED**2, TILE**2):\n        for y, x in (divmod(k, RINGED),):"},
    ),
    Right(
        "stencil",
        "a thread for each row of the tile",
        {RING_LOOPS: "for y in range(ty * TILE + tx, RINGED, TILE**2):\n        for x in range(RINGED):"},
    ),
    Wrong(
        "stencil",
        "the halo stays in global memory",
        body="""
        tile, tx, ty = cuda.shared.array((TILE, TILE), np.float32), cuda.threadIdx.x, cuda.threadIdx.y
        column, row = cuda.grid(2)
        inside = row < a.shape[0] and column < a.shape[1]
        if inside:
            tile[ty, tx] = a[row, column]
        cuda.syncthreads()
        if inside:
            total = np.float32(0)
            for y in range(max(row - 1, 0), min(row + 2, a.shape[0])):
                for x in range(max(column - 1, 0), min(column + 2, a.shape[1])):
                    is_ours = y // TILE == row // TILE and x // TILE == column // TILE
                    total += tile[y % TILE, x % TILE] if is_ours else a[y, x]
            out[row, column] = total
        """,
        says="shared stores",
    ),
    Wrong(
        "block_scan",
        "adds in place",
        {"total += tile[t - distance]": "tile[t] += tile[t - distance]\n            total = tile[t]"},
        says="race",
    ),
    Wrong("block_scan", "only powers of two", {"distance < cuda": "2 * distance <= cuda"}, says="differ"),
    Wrong("block_scan", "skips cell 0", {"t >= distance": "t > distance"}, says="differ"),
    Wrong(
        "block_scan",
        "each thread adds all before it",
        {"cuda.blockDim.x:": "2:", "if t >= distance:": "for c in range(t):", "tile[t - distance]": "tile[c]"},
        says="shared loads by the busiest thread",
    ),
    Right(
        "block_scan",
        "two tiles in turn",
        body="""
        tiles = cuda.shared.array((2, MAX_THREADS), np.float32)
        row, t = cuda.blockIdx.x, cuda.threadIdx.x
        tiles[0, t] = a[row, t]
        side, distance = 0, 1
        while distance < a.shape[1]:
            cuda.syncthreads()
            tiles[1 - side, t] = tiles[side, t]
            if t >= distance:
                tiles[1 - side, t] += tiles[side, t - distance]
            side, distance = 1 - side, 2 * distance
        out[row, t] = tiles[side, t]
        """,
    ),
    Right(
        "block_scan",
        "always eight rounds",
        {"cuda.blockDim.x:": "MAX_THREADS:", "total += tile[t - distance]": "total = tile[t] + tile[t - distance]"},
    ),
    Right(
        "block_scan",
        "up a tree and down again",
        body="""
        tile = cuda.shared.array(MAX_THREADS, np.float32)
        row, t = cuda.blockIdx.x, cuda.threadIdx.x
        tile[t] = a[row, t]
        distance = 1
        while distance < a.shape[1]:
            cuda.syncthreads()
            if (t + 1) % (2 * distance) == 0:
                tile[t] += tile[t - distance]
            distance *= 2
        while distance > 1:
            distance //= 2
            cuda.syncthreads()
            if (t + 1) % (2 * distance) == distance and t > distance:
                tile[t] += tile[t - distance]
        out[row, t] = tile[t]
        """,
    ),
    Right(
        "block_scan",
        "eight rounds in place, however short the row",
        body="""
        s = cuda.shared.array(MAX_THREADS, np.float32)
        t = cuda.threadIdx.x
        s[t] = a[cuda.blockIdx.x, t]
        for k in range(8):
            cuda.syncthreads()
            v = s[t]
            if t >= 2**k:
                v += s[t - 2**k]
            cuda.syncthreads()
            s[t] = v
        out[cuda.blockIdx.x, t] = s[t]
        """,
    ),
    Wrong(
        "block_scan",
        "the threads take turns",
        body="""
        tile, row, t = cuda.shared.array(MAX_THREADS, np.float32), cuda.blockIdx.x, cuda.threadIdx.x
        for turn in range(cuda.blockDim.x):
            if t == turn:
                out[row, t] = tile[t] = a[row, t] + (tile[t - 1] if t else 0)
            cuda.syncthreads()
        """,
        says="barriers",
    ),
    Wrong(
        "matmul", "drops the ragged stage", {"range(0, a.shape[1],": "range(0, a.shape[1] - TILE + 1,"}, says="differ"
    ),
    Wrong("matmul", "b transposed", {"b_tile[k, tx]": "b_tile[tx, k]"}, says="differ"),
    Wrong(
        "matmul",
        "spare threads return",
        {"    total = np": "    if row >= out.shape[0] or column >= out.shape[1]:\n        return\n    total = np"},
        says="uninitialized",
    ),
    Wrong(
        "matmul",
        "no tiles",
        body="""
        column, row = cuda.grid(2)
        if row < out.shape[0] and column < out.shape[1]:
            total = np.float32(0)
            for k in range(a.shape[1]):
                total += a[row, k] * b[k, column]
            out[row, column] = total
        """,
        says="global loads by the busiest thread",
    ),
    Right("matmul", "a shorter last stage", {"range(TILE)": "range(min(TILE, a.shape[1] - start))"}),
    Right("matmul", "a plain zero", {"total = np.float32(0)": "total = 0.0"}),
    Wrong(
        "matmul",
        "whole rows in shared memory",
        body="""
        rows, columns = cuda.shared.array((TILE, 256), np.float32), cuda.shared.array((256, TILE), np.float32)
        tx, ty = cuda.threadIdx.x, cuda.threadIdx.y
        column, row = cuda.grid(2)
        for k in range(tx, a.shape[1], TILE):
            rows[ty, k] = a[min(row, len(a) - 1), k]
        for k in range(ty, a.shape[1], TILE):
            columns[k, tx] = b[k, min(column, b.shape[1] - 1)]
        cuda.syncthreads()
        if row < out.shape[0] and column < out.shape[1]:
            total = np.float32(0)
            for k in range(a.shape[1]):
                total += rows[ty, k] * columns[k, tx]
            out[row, column] = total
        """,
        says="bytes of shared memory",
    ),
    Wrong(
        "matmul",
        "no tiles, and atomics for loads",
        body="""
        column, row = cuda.grid(2)
        if row < out.shape[0] and column < out.shape[1]:
            total = np.float32(0)
            for k in range(a.shape[1]):
                total += cuda.atomic.max(a, (row, k), -np.inf) * cuda.atomic.max(b, (k, column), -np.inf)
            out[row, column] = total
        """,
        says="global loads by the busiest thread",
    ),
    Wrong(
        "dot_product",
        "pads with a cell times 0",
        {"a[i] * b[i] if i < a.size else 0": "a[min(i, a.size - 1)] * b[min(i, a.size - 1)] * (i < a.size)"},
        says="is nan",
    ),
    Wrong(
        "convolution",
        "pads with a cell times 0",
        {"a[i] if i < a.size else 0": "a[min(i, a.size - 1)] * (i < a.size)"},
        says="is nan",
    ),
    Wrong("stencil", "pads with a cell times 0", {"tile[y, x] = 0": "tile[y, x] = 0 * a[-1, -1]"}, says="is nan"),
    Wrong(
        "matmul",
        "pads only one tile with 0",
        {"column < b.shape[1] else np.float32(0)": "column < b.shape[1] else b[-1, -1]"},
        says="is nan",
    ),
]
