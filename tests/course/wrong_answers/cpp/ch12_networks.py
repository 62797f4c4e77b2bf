from tests.course.variants import Right, Wrong

LOADS = "global loads by the busiest thread"
SILU = "value / (1.0f + expf(-value))"
NO_CELLS = "    if (higher == -INFINITY) return {higher, 0.0f};\n"
LOSS = "losses[row] = logf(total) + (peak - scores[label]);"
BOTH = "{ " + LOSS + " gradient[label] -= 1.0f; }"
FETCH = """for (int cell = t; cell < count * WIDTH; cell += TILE) {
            key_tile[cell / WIDTH][cell % WIDTH] = keys[start * WIDTH + cell];
            value_tile[cell / WIDTH][cell % WIDTH] = values[start * WIDTH + cell];
        }"""
GROUPS = "#include <cooperative_groups.h>\n#include <cooperative_groups/reduce.h>\nnamespace cg = cooperative_groups;\n"
WARP = "cg::tiled_partition<32>(cg::this_thread_block())"
LANES = "constexpr unsigned ALL_LANES"

ANSWERS = [
    Wrong("fusion", "a bias for each row", {"bias[i % columns]": "bias[i / columns % columns]"}, says="differ"),
    Wrong("fusion", "inf over inf", {SILU: "value * expf(value) / (1.0f + expf(value))"}, says="far from 0"),
    Wrong("fusion", "a 1 with no f", {"1.0f": "1.0"}, says="float64 operations"),
    Wrong("fusion", "out as scratch", {" + residual[i];": ";\n    out[i] += residual[i];"}, says="busiest thread"),
    Right("fusion", "an integer 1, and exp's overload", {SILU: "value / (1 + exp(-value))"}),
    Right("fusion", "the fast intrinsics", {SILU: "value * __frcp_rn(1.0f + __expf(-value))"}),
    Right("fusion", "restricted pointers", {"const float *x": "const float *__restrict__ x", "x[i]": "__ldg(x + i)"}),
    Wrong(
        "layer_norm",
        "the mean of the squares",
        {"x[i] - mean;": "x[i];", "warp_sum(squares) / columns": "warp_sum(squares) / columns - mean * mean"},
        says="a large mean",
    ),
    Wrong("layer_norm", "an integer reciprocal", {"(total) / columns": "(total) * (1 / columns)"}, says="differ"),
    Wrong("layer_norm", "sums in a double", {"float squares = 0.0f": "double squares = 0"}, says="float64 operations"),
    Wrong("layer_norm", "forgets to move out", {"    out += row * columns;\n": ""}, says="race"),
    Wrong("layer_norm", "a gain for each cell", {"gain[i]": "gain[row * columns + i]"}, says="out-of-bounds"),
    Wrong("layer_norm", "the lane is the thread", {"threadIdx.x % 32": "threadIdx.x"}, says="hardly vary"),
    Right("layer_norm", "divides by the root", {"rsqrtf(": "1.0f / sqrtf("}),
    Right(
        "layer_norm",
        "sums by cooperative groups",
        {LANES: GROUPS + LANES, "warp_sum(total)": f"cg::reduce({WARP}, total, cg::plus<float>())"},
    ),
    Wrong("norm_backward", "sums for means", {"warp_sum(weighted) / columns": "warp_sum(weighted)"}, says="differ"),
    Wrong("norm_backward", "only one total starts at 0", {"for_gain = 0.0f,": "for_gain,"}, says="uninitialized"),
    Wrong("norm_backward", "adds to what is there", {"d_gain[column] =": "d_gain[column] +="}, says="d_gain"),
    Wrong("norm_backward", "the wrong pitch", {"d_out[row * columns + ": "d_out[row * rows + "}, says="differ"),
    Right("norm_backward", "loads the scale for every cell", {"= scale * (": "= scales[row] * ("}),
    Wrong("online_softmax", "two lanes with no cells", {NO_CELLS: ""}, says="nan"),
    Wrong(
        "online_softmax", "the old total stands", {"ours.total * expf(ours.peak - higher)": "ours.total"}, says="differ"
    ),
    Wrong("online_softmax", "starts from an empty struct", {"{-INFINITY, 0.0f}": "{}"}, says="rows far from 0"),
    Wrong(
        "online_softmax",
        "FLT_MIN is not the lowest float",
        {LANES: f"#include <cfloat>\n{LANES}", "{-INFINITY, 0.0f}": "{FLT_MIN, 0.0f}"},
        says="rows far from 0",
    ),
    Wrong(
        "online_softmax",
        "finds the peak first",
        {
            "    for (int i = threadIdx.x": (
                "    for (int i = threadIdx.x % 32; i < length; i += 32)\n"
                "        summary.peak = fmaxf(summary.peak, cells[i]);\n"
                "    for (int i = threadIdx.x"
            )
        },
        says=LOADS,
    ),
    Right(
        "online_softmax",
        "starts from the lowest float",
        {LANES: f"#include <cfloat>\n{LANES}", NO_CELLS: "", "{-INFINITY, 0.0f}": "{-FLT_MAX, 0.0f}"},
    ),
    Right(
        "online_softmax",
        "combines by cooperative groups",
        {
            LANES: GROUPS + LANES,
            "    for (int distance": (
                f"    return cg::reduce({WARP}, summary, [](Summary p, Summary q) {{ return combine(p, q); }});\n"
                "    for (int distance"
            ),
        },
    ),
    Right(
        "online_softmax",
        "by reference",
        {"Summary ours, Summary theirs": "const Summary &ours, const Summary &theirs"},
    ),
    Wrong(
        "cross_entropy",
        "the log of the probability",
        {"logf(total) + (peak - scores[label])": "-logf(expf(scores[label] - peak) / total)"},
        says="all but impossible",
    ),
    Wrong("cross_entropy", "no brackets", {"(peak - scores[label])": "peak - scores[label]"}, says="near 10,000,000"),
    Wrong("cross_entropy", "ignores nothing", {"label == IGNORED": "false"}, says="differ"),
    Wrong("cross_entropy", "leaves an ignored row unwritten", {"gradient[i] = 0.0f": ""}, says="no thread wrote"),
    Wrong("cross_entropy", "lane 0 subtracts the 1", {" - (i == label);": ";", LOSS: BOTH}, says="race"),
    Right("cross_entropy", "lane 0 subtracts after a syncwarp", {" - (i == label);": ";\n__syncwarp();", LOSS: BOTH}),
    Wrong("top_k", "takes only lower scores", {"comes_before(last, cell)": "cell.score < last.score"}, says="differ"),
    Wrong("top_k", "ties go to the higher column", {"first.column <": "first.column >"}, says="differ"),
    Wrong("top_k", "column 0 has won already", {"{INFINITY, -1}": "{INFINITY}"}, says="infinite scores"),
    Wrong("top_k", "column 0 stands for nothing", {"{-INFINITY, length}": "{-INFINITY}"}, says="infinite scores"),
    Wrong(
        "top_k",
        "every lane reads the whole row",
        {"i = lane; i < length; i += 32": "i = 0; i < length; ++i"},
        says=LOADS,
    ),
    Right("top_k", "a lane for each place stores", {"lane == 0": "lane == place % 32"}),
    Wrong("attention", "no scaling", {"rsqrtf(width)": "1.0f"}, says="differ"),
    Wrong("attention", "no peak", {"weights[key] - peak": "weights[key]"}, says="scores far from 0"),
    Wrong("attention", "the peak starts at 0", {"-INFINITY": "0.0f"}, says="scores far from 0"),
    Wrong("attention", "a word does not see itself", {"key = 0; key <= row": "key = 0; key < row"}, says="differ"),
    Wrong("attention", "one column for each lane", {"column += 32": "column += width"}, says="no thread wrote"),
    Right("attention", "a syncwarp for the barrier", {"__syncthreads()": "__syncwarp()"}),
    Right("attention", "a double for the scale", {"rsqrtf(width)": "1.0 / sqrt(double(width))"}),
    Wrong("flash_attention", "mixed does not shrink", {"mixed[column] * shrink": "mixed[column]"}, says="differ"),
    Wrong("flash_attention", "mixed starts unset", {"mixed[WIDTH] = {}": "mixed[WIDTH]"}, says="uninitialized"),
    Wrong("flash_attention", "the peak starts at 0", {"-INFINITY": "0.0f"}, says="scores far from 0"),
    Wrong("flash_attention", "goes through a whole last tile", {"key < count": "key < TILE"}, says="uninitialized"),
    Wrong(
        "flash_attention",
        "spare threads leave",
        {"    for (int start": "    if (row >= n_queries) return;\n    for (int start"},
        says="tile",
    ),
    Wrong(
        "flash_attention",
        "keys straight from global memory",
        {"* key_tile[key][column]": "* keys[(start + key) * WIDTH + column]"},
        says=LOADS,
    ),
    Right(
        "flash_attention",
        "a row for each thread, as a float4",
        {
            "__shared__ float key_tile[TILE][WIDTH],": "__shared__ __align__(16) float key_tile[TILE][WIDTH],",
            FETCH: """if (t < count) {
                *reinterpret_cast<float4 *>(key_tile[t]) = reinterpret_cast<const float4 *>(keys)[start + t];
                *reinterpret_cast<float4 *>(value_tile[t]) = reinterpret_cast<const float4 *>(values)[start + t];
            }""",
        },
    ),
]
