from tests.course.variants import Right, Wrong

LOADS = "global loads by the busiest thread"
SHARE = "range(split * share, min((split + 1) * share, depth))"

ANSWERS = [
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
    Right("int8", "extends the sign by hand", {"np.int8(x >> shift)": "((((x >> shift) & 255) ^ 128) - 128)"}),
]
