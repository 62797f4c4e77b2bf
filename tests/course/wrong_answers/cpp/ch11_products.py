from tests.course.variants import Right, Wrong

LOADS = "global loads by the busiest thread"
DP4A = "return __dp4a(x, y, 0);"
BY_HAND = "int total = 0; for (int s = 0; s < 32; s += 8) total += (BYTE)(x >> s) * (BYTE)(y >> s); return total;"

ANSWERS = [
    Wrong("register_tiles", "the sums start unset", {" = {};": ";"}, says="uninitialized"),
    Wrong("register_tiles", "the wrong width", {"(top + i) * depth": "(top + i) * columns"}, says="out-of-bounds"),
    Wrong(
        "register_tiles",
        "loads b for every row",
        {"* from_b[j]": "* b[k * columns + min(left + j, columns - 1)]"},
        says=LOADS,
    ),
    Right(
        "register_tiles",
        "clamps its loads",
        {"top + i < rows ? a[(top + i) * depth + k] : 0.0f": "a[min(top + i, rows - 1) * depth + k]"},
    ),
    Wrong("two_levels", "divides by the height", {"cell / WIDTH": "cell / HEIGHT"}, says="tile"),
    Wrong(
        "two_levels",
        "no registers for b",
        {"* from_b[j]": "* b_tile[k][tx + j * SIDE]"},
        says="shared loads by the busiest thread",
    ),
    Right(
        "two_levels",
        "a patch in one piece",
        {
            "[k][tx + j * SIDE]": "[k][tx * EACH + j]",
            "[ty + i * SIDE][k]": "[ty * EACH + i][k]",
            "top + ty + i * SIDE": "top + ty * EACH + i",
            "left + tx + j * SIDE": "left + tx * EACH + j",
        },
    ),
    Wrong("split_k", "rounds the share down", {"(depth + splits - 1) / splits": "depth / splits"}, says="differ"),
    Wrong("split_k", "the thread's z", {"blockIdx.z": "threadIdx.z"}, says="differ"),
    Right("split_k", "the splits take turns", {"k = split * share; k < end; ++k": "k = split; k < depth; k += splits"}),
    Wrong("int8", "unsigned words", {"__dp4a(x, y, 0)": "__dp4a(unsigned(x), unsigned(y), 0u)"}, says="differ"),
    Wrong("int8", "unsigned bytes", {DP4A: BY_HAND.replace("BYTE", "unsigned char")}, says="differ"),
    Wrong("int8", "a total of 16 bits", {"int total": "short total"}, says="the extreme bytes"),
    Right("int8", "by hand", {DP4A: BY_HAND.replace("BYTE", "signed char")}),
]
