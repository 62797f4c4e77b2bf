from tests.course.variants import Right, Wrong

LOADS = "global loads by the busiest thread"
HEAD = "min((4 - first % 4) % 4, columns)"
STORE = "to[i] = make_float4(v.x * scale, v.y * scale, v.z * scale, v.w * scale);"
DP4A = "return __dp4a(x, y, 0);"
BY_HAND = "int total = 0; for (int s = 0; s < 32; s += 8) total += (BYTE)(x >> s) * (BYTE)(y >> s); return total;"

ANSWERS = [
    Wrong("roofline", "reuses only b", {"+= shared_a[": "+= a["}, says="bytes that the warps request"),
    Wrong("roofline", "the widest rows", {"shared_a[row * depth": "shared_a[row * MOST_DEPTH"}, says="uninitialized"),
    Right("roofline", "sums in a plain loop", {" = {};": "; for (float &each : sums) each = 0;"}),
    Wrong("occupancy", "only halves the tile", {"STAGE = 16": "STAGE = 32"}, says="occupancy"),
    Wrong("occupancy", "a column at a time", {"STAGE = 16": "STAGE = 1"}, says="sectors"),
    Right("occupancy", "the widest tile", {"STAGE = 16": "STAGE = 25"}),
    Wrong("vector_loads", "no head", {HEAD: "0"}, says="misaligned"),
    Wrong("vector_loads", "the head is the remainder", {HEAD: "min(first % 4, columns)"}, says="misaligned"),
    Wrong("vector_loads", "a head longer than the row", {HEAD: "(4 - first % 4) % 4"}, says="shorter than their heads"),
    Wrong("vector_loads", "no tail", {"tail + t < columns": "false"}, says="no thread wrote"),
    Wrong(
        "vector_loads",
        "rounds the vectors up",
        {"(columns - head) / 4": "(columns - head + 3) / 4"},
        says="out-of-bounds",
    ),
    Wrong("vector_loads", "loads the parts", {"float4 v = from[i]": "const float4 &v = from[i]"}, says=LOADS),
    Wrong(
        "vector_loads",
        "stores the parts",
        {STORE: "to[i].x = v.x * scale, to[i].y = v.y * scale, to[i].z = v.z * scale, to[i].w = v.w * scale;"},
        says="global stores by the busiest thread",
    ),
    Right(
        "vector_loads", "scales in place", {STORE: "v.x *= scale, v.y *= scale, v.z *= scale, v.w *= scale; to[i] = v;"}
    ),
    Right(
        "vector_loads",
        "one thread takes both ends",
        {
            "if (t < head) out[first + t] = a[first + t] * scale;": (
                "for (int i = 0; t == 0 && i < head; ++i) out[first + i] = a[first + i] * scale;"
            ),
            "if (tail + t < columns) out[first + tail + t] = a[first + tail + t] * scale;": (
                "for (int i = tail; t == 0 && i < columns; ++i) out[first + i] = a[first + i] * scale;"
            ),
        },
    ),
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
