"""The chapter for a learner of CUDA C++: each kernel's extents, and the passages that read otherwise."""

from simt.course.cpp.wording import ROWS, InCpp


def _sides_of(array: str, *others: str) -> dict[str, str]:
    return {name: " ".join(f"{each}.shape[{axis}]" for each in (array, *others)) for axis, name in enumerate(ROWS)}


CHAPTER = InCpp(
    says={
        "`math.exp`, `math.log` and `math.sqrt` work in kernels.": (
            "The lane is `threadIdx.x % 32`. A matrix lies in memory row after row, so `x + row * columns` points at "
            "one row of `x`. `expf`, `logf`, `sqrtf` and `fmaxf` work in float32, `rsqrtf(v)` is `1 / sqrtf(v)`, and "
            "minus infinity is `-INFINITY`."
        ),
        "and run its box.": "and run its two boxes.",
    }
)

_FLASH_STEP = """```cuda
float higher = fmaxf(peak, score);
float shrink = expf(peak - higher), weight = expf(score - higher);
total = total * shrink + weight;
for (int column = 0; column < WIDTH; ++column) {
    mixed[column] = mixed[column] * shrink + weight * value[column];
}
peak = higher;
```"""

PUZZLES = {
    "fusion": InCpp(
        _sides_of("x", "out"),
        {
            "the 1 must be `np.float32(1)`": "write `1.0f`, since `1.0` is a `double`",
            "Thread `i` has row … % out.shape[1]`.": (
                "Thread `i` has cell `i` of `x`, `residual` and `out`. That cell is in column `i % columns`."
            ),
            "x[row, column] + bias[column]": "x[i] + bias[i % columns]",
        },
    ),
    "layer_norm": InCpp(
        _sides_of("x", "out"),
        {
            "over `range(cuda.laneid, length, 32)`": "like `for (int i = lane; i < columns; i += 32)`",
            "math.sqrt(variance + EPSILON)": "rsqrtf(variance + EPSILON)",
            "Start sums at … length too.": "Keep the sums in `float`, and write `1.0f` for `1.0`.",
        },
    ),
    "norm_backward": InCpp(
        _sides_of("d_out", "normal"),
        {
            "In `input_gradient`, one loop … * gain[i]`.": (
                "In `input_gradient`, move `d_x`, `d_out` and `normal` on to your row. One loop then adds up both `g` "
                "and `g * normal[i]`, where `g = d_out[i] * gain[i]`."
            ),
            "divided by the length": "divided by `columns`",
        },
    ),
    "online_softmax": InCpp(
        ROWS,
        {
            "by a pair, `(peak, total)`.": "by a pair, `{peak, total}`, which the code calls a `Summary`.",
            "the warp's butterfly.": "the warp's butterfly. A shuffle passes one number, so a `Summary` takes two.",
            "`(x, 1)`": "`{x, 1.0f}`",
            "`(-inf, 0)`": "`{-INFINITY, 0.0f}`",
            "return it with a total of `np.float32(0)`": "return `{higher, 0.0f}`",
            "`total * math.exp(peak - higher) + other_total * math.exp(other_peak - higher)`": (
                "`ours.total * expf(ours.peak - higher) + theirs.total * expf(theirs.peak - higher)`"
            ),
            "shuffle both numbers and combine": "shuffle the two fields one at a time, and combine",
        },
    ),
    "cross_entropy": InCpp(
        _sides_of("scores"),
        {
            "peak, total = summarise(scores[row])": "auto [peak, total] = summarise(scores + row * columns, columns);",
            "it would quietly give the last class": "it would quietly give the last class of the row before",
            "math.log(total)": "logf(total)",
        },
    ),
    "top_k": InCpp(
        {"rows": "scores.shape[0]", "length": "scores.shape[1]", "k": "best.shape[1]"},
        {
            "is `best.shape[1]`, and is": "is",
            "Write `comes_before` first.": "A `Cell` is a score with its column. Write `comes_before` first.",
            "(inf, -1)": "{INFINITY, -1}",
            "(-inf, length)": "{-INFINITY, length}",
        },
    ),
    "attention": InCpp(
        {"width": "queries.shape[1] keys.shape[1] values.shape[1]"},
        {
            "makes `out[row]` from `queries[row]`": "makes that row of `out` from that row of `queries`",
            "For `key in range(lane, row + 1, 32)`": "In `for (int key = lane; key <= row; key += 32)`",
            "For `column in range(lane, width, 32)`": "In `for (int column = lane; column < width; column += 32)`",
        },
    ),
    "flash_attention": InCpp(
        {"n_queries": "queries.shape[0]", "n_keys": "keys.shape[0]"},
        {
            "```py … peak = higher ```": _FLASH_STEP,
            "starts at `-inf`": "starts at `-INFINITY`",
            "still fetches its row of each tile": "still fetches its share of each tile",
        },
        counts={"n_queries": "queries", "n_keys": "keys"},
    ),
}
