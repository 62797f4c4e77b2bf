from tests.course.variants import Right, Wrong

BYTES = "bytes that the warps request"
LOADS = "global loads by the busiest thread"
SHARE = "range(split * share, min((split + 1) * share, depth))"

ANSWERS = [
    Wrong("roofline", "reuses only b", {"+= shared_a[row, k]": "+= a[row, k]"}, says=BYTES),
    Wrong("roofline", "reuses only a", {"* from_b": "* b[k, column]"}, says=BYTES),
    Wrong(
        "roofline",
        "a cell for each thread",
        {"a.size, cuda.blockDim.x": "min(a.size, cuda.threadIdx.x + 1)"},
        says="shared_a",
    ),
    Wrong(
        "roofline",
        "spare threads leave first",
        {"    for cell in": "    if column >= b.shape[1]:\n        return\n    for cell in"},
        says="shared_a",
    ),
    Right(
        "roofline",
        "shuffles a from lane to lane",
        body="""
        mine = cuda.local.array(ROWS, np.float32)
        sums = cuda.local.array(ROWS, np.float32)
        column, depth = cuda.grid(1), a.shape[1]
        for row in range(ROWS):
            mine[row] = a[row, min(cuda.laneid, depth - 1)]
            sums[row] = 0
        for k in range(depth):
            from_b = b[k, min(column, b.shape[1] - 1)]
            for row in range(ROWS):
                sums[row] += cuda.shfl_sync(0xFFFFFFFF, mine[row], k) * from_b
        if column < b.shape[1]:
            for row in range(ROWS):
                out[row, column] = sums[row]
        """,
    ),
    Wrong("occupancy", "only halves the tile", {"STAGE = 16": "STAGE = 32", "WIDTH = 17": "WIDTH = 33"}, says="81.25"),
    Wrong(
        "occupancy", "forgets what CUDA keeps", {"STAGE = 16": "STAGE = 26", "WIDTH = 17": "WIDTH = 27"}, says="93.75"
    ),
    Wrong("occupancy", "a column at a time", {"STAGE = 16": "STAGE = 1"}, says="sectors"),
    Wrong(
        "occupancy",
        "each thread fetches its row",
        {"cell // steps, cell % steps": "t, cell // THREADS"},
        says="sectors",
    ),
    Wrong("occupancy", "no padding", {"WIDTH = 17": "WIDTH = 16"}, says="bank conflicts"),
    Wrong("occupancy", "x starts again", {"x[start + k]": "x[k]"}, says="differ"),
    Wrong("occupancy", "whole stages only", {"min(STAGE, depth - start)": "STAGE"}, says="out-of-bounds"),
    Right("occupancy", "the widest tile", {"STAGE = 16": "STAGE = 25", "WIDTH = 17": "WIDTH = 26"}),
    Right("occupancy", "a narrow tile", {"STAGE = 16": "STAGE = 4", "WIDTH = 17": "WIDTH = 5"}),
    Wrong("register_tiles", "the sums start unset", {"sums[i, j] = 0": "pass"}, says="sums"),
    Wrong(
        "register_tiles", "rows for columns", {"= y * EACH, x * EACH": "= x * EACH, y * EACH"}, says="no thread wrote"
    ),
    Wrong("register_tiles", "the patch is transposed", {"] = sums[i, j]": "] = sums[j, i]"}, says="differ"),
    Wrong(
        "register_tiles", "loads b for every row", {"* from_b[j]": "* b[k, min(left + j, b.shape[1] - 1)]"}, says=LOADS
    ),
    Right(
        "register_tiles",
        "clamps its loads",
        {
            "b[k, left + j] if left + j < b.shape[1] else np.float32(0)": "b[k, min(left + j, b.shape[1] - 1)]",
            "a[top + i, k] if top + i < a.shape[0] else np.float32(0)": "a[min(top + i, a.shape[0] - 1), k]",
        },
    ),
    Wrong("two_levels", "leaves the padding as it was", {"tile[i, j] = 0": "pass"}, says="tile"),
    Wrong(
        "two_levels",
        "pads with a real cell",
        {"tile[i, j] = 0": "tile[i, j] = matrix[-1, -1] * np.float32(0)"},
        says="infinite cells",
    ),
    Wrong("two_levels", "one cell for each thread", {"tile.size, SIDE * SIDE": "SIDE * SIDE"}, says="tile"),
    Wrong(
        "two_levels",
        "no registers for b",
        {"* from_b[j]": "* b_tile[k, tx + j * SIDE]"},
        says="shared loads by the busiest thread",
    ),
    Wrong(
        "two_levels",
        "one row of threads fetches",
        {
            "cuda.threadIdx.y * SIDE + cuda.threadIdx.x, tile.size, SIDE * SIDE": (
                "cuda.threadIdx.x, tile.size * (cuda.threadIdx.y == 0), SIDE"
            ),
        },
        says=LOADS,
    ),
    Right(
        "two_levels",
        "a patch in one piece",
        {
            "[k, tx + j * SIDE]": "[k, tx * EACH + j]",
            "[ty + i * SIDE, k]": "[ty * EACH + i, k]",
            "top + ty + i * SIDE, left + tx + j * SIDE": "top + ty * EACH + i, left + tx * EACH + j",
        },
    ),
    Wrong("split_k", "rounds the share down", {"(depth + splits - 1) // splits": "depth // splits"}, says="differ"),
    Wrong(
        "split_k",
        "the last split runs over",
        {"min((split + 1) * share, depth)": "(split + 1) * share"},
        says="out-of-bounds",
    ),
    Wrong(
        "split_k",
        "an empty split stores nothing",
        {"        partials[split, row, column] =": "            partials[split, row, column] ="},
        says="more splits than terms",
    ),
    Wrong("split_k", "split 0 does it all", {SHARE: "range(depth if split == 0 else 0)"}, says=LOADS),
    Right("split_k", "the splits take turns", {SHARE: "range(split, depth, splits)"}),
    Wrong("int8", "unsigned bytes", {"np.int8(x >> shift)": "((x >> shift) & 255)"}, says="differ"),
    Wrong("int8", "a total of 16 bits", {"np.float32(total)": "np.float32(np.int16(total))"}, says="the extreme bytes"),
    Wrong("int8", "one scale for all", {"b_scales[column]": "b_scales[0]"}, says="differ"),
    Wrong(
        "int8",
        "scales every word",
        {"b[word, column])": "b[word, column]) * a_scales[row]", "(total) * a_scales[row]": "(total)"},
        says=LOADS,
    ),
    Wrong(
        "int8",
        "a total of scaled floats",
        {
            "total = 0\n        for word": "total, scale = np.float32(0), a_scales[row]\n        for word",
            "+= dot_of_four(": "+= np.float32(dot_of_four(",
            "b[word, column])": "b[word, column])) * scale",
            "(total) * a_scales[row]": "(total)",
        },
        says="terms that cancel",
    ),
    Right("int8", "extends the sign by hand", {"np.int8(x >> shift)": "((((x >> shift) & 255) ^ 128) - 128)"}),
]
