from tests.course.variants import Right, Wrong

LOADS = "global loads by the busiest thread"
SILU = "value /= np.float32(1) + math.exp(-value)"
LOSS = "math.log(total) + (peak - scores[row, label])"
NO_CELLS = "    if higher == -np.inf:\n        return higher, np.float32(0)\n"

ANSWERS = [
    Wrong("fusion", "a bias for each row", {"bias[column]": "bias[row % bias.size]"}, says="differ"),
    Wrong(
        "fusion",
        "inf over inf",
        {SILU: "value *= math.exp(value) / (np.float32(1) + math.exp(value))"},
        says="far from 0",
    ),
    Wrong("fusion", "a plain 1", {"np.float32(1)": "1"}, says="float64 operations"),
    Wrong(
        "fusion",
        "down the columns",
        {"i // out.shape[1], i % out.shape[1]": "i % out.shape[0], i // out.shape[0]"},
        says="sectors",
    ),
    Wrong(
        "fusion",
        "out as scratch",
        {"= value + residual[row, column]": "= value\n        out[row, column] += residual[row, column]"},
        says=LOADS,
    ),
    Right(
        "fusion",
        "the sigmoid by tanh",
        {SILU: "half = value * np.float32(0.5)\n        value = half + half * math.tanh(half)"},
    ),
    Wrong(
        "layer_norm",
        "the mean of the squares",
        {
            "x[row, i] - mean\n": "x[row, i]\n",
            "warp_sum(squares) / np.float32(length)": "warp_sum(squares) / np.float32(length) - mean * mean",
        },
        says="a large mean",
    ),
    Wrong(
        "layer_norm",
        "divides by one less",
        {"(squares) / np.float32(length)": "(squares) / np.float32(length - 1)"},
        says="differ",
    ),
    Wrong(
        "layer_norm",
        "epsilon outside the root",
        {"math.sqrt(variance + EPSILON)": "(math.sqrt(variance) + EPSILON)"},
        says="hardly vary",
    ),
    Wrong(
        "layer_norm",
        "the mean of the squares, in float64",
        {
            "x[row, i] - mean\n": "np.float64(x[row, i])\n",
            "warp_sum(squares) / np.float32(length)": "warp_sum(squares) / length - np.float64(mean) ** 2",
        },
        says="float64 operations",
    ),
    Wrong("layer_norm", "each lane's own mean", {"warp_sum(total)": "total"}, says="differ"),
    Wrong(
        "layer_norm",
        "every lane adds the whole row",
        {
            "range(lane, length, 32):\n            total": "range(length):\n            total",
            "warp_sum(total)": "total",
        },
        says=LOADS,
    ),
    Right(
        "layer_norm",
        "loads the cell twice to square it",
        {"difference * difference": "difference * (x[row, i] - mean)"},
    ),
    Wrong(
        "norm_backward",
        "sums for means",
        {"warp_sum(weighted) / np.float32(length)": "warp_sum(weighted)"},
        says="differ",
    ),
    Wrong("norm_backward", "the shift lacks the gain", {"total += g": "total += d_out[row, i]"}, says="differ"),
    Wrong(
        "norm_backward",
        "adds to what is there",
        {"= for_gain, for_bias\n": "= d_gain[column] + for_gain, for_bias\n"},
        says="d_gain",
    ),
    Right("norm_backward", "loads the scale for every cell", {"= scale * (": "= scales[row] * ("}),
    Wrong("online_softmax", "two lanes with no cells", {NO_CELLS: ""}, says="nan"),
    Wrong(
        "online_softmax", "the old total is not corrected", {"total * math.exp(peak - higher)": "total"}, says="differ"
    ),
    Wrong(
        "online_softmax",
        "the peak starts at 0",
        {"np.float32(-np.inf), np": "np.float32(0), np"},
        says="rows far from 0",
    ),
    Wrong(
        "online_softmax",
        "finds the peak first",
        {
            "    for i in range(cuda.laneid, cells.size, 32):\n": (
                "    for i in range(cuda.laneid, cells.size, 32):\n        peak = max(peak, cells[i])\n"
                "    for i in range(cuda.laneid, cells.size, 32):\n"
            ),
        },
        says=LOADS,
    ),
    Right(
        "online_softmax",
        "starts from the lowest float",
        {NO_CELLS: "", "np.float32(-np.inf), np": "np.float32(-3.4e38), np"},
    ),
    Wrong(
        "cross_entropy",
        "the log of the probability",
        {LOSS: "-math.log(math.exp(scores[row, label] - peak) / total)"},
        says="all but impossible",
    ),
    Wrong(
        "cross_entropy",
        "no brackets",
        {"(peak - scores[row, label])": "peak - scores[row, label]"},
        says="near 10,000,000",
    ),
    Wrong("cross_entropy", "ignores nothing", {"label == IGNORED": "False"}, says="differ"),
    Wrong("cross_entropy", "leaves an ignored row unwritten", {"gradient[row, i] = 0": "pass"}, says="no thread wrote"),
    Wrong(
        "cross_entropy",
        "lane 0 subtracts the 1",
        {
            "probability - np.float32(1) if i == label else ": "",
            LOSS: LOSS + "\n        gradient[row, label] -= np.float32(1)",
        },
        says="race",
    ),
    Right(
        "cross_entropy",
        "lane 0 subtracts the 1 after a syncwarp",
        {
            "probability - np.float32(1) if i == label else probability": "probability\n    cuda.syncwarp()",
            LOSS: LOSS + "\n        gradient[row, label] -= np.float32(1)",
        },
    ),
    Wrong(
        "top_k",
        "takes only lower scores",
        {"comes_before(last_score, last_column, cell, i)": "cell < last_score"},
        says="differ",
    ),
    Wrong("top_k", "ties go to the higher column", {"column < other_column": "column > other_column"}, says="differ"),
    Wrong("top_k", "column 0 has won already", {"(np.inf), -1": "(np.inf), 0"}, says="infinite scores"),
    Wrong("top_k", "column 0 stands for nothing", {"(-np.inf), length": "(-np.inf), 0"}, says="infinite scores"),
    Wrong(
        "top_k",
        "only lane 0 learns the winner",
        {
            "xor_sync(ALL_LANES, score": "down_sync(ALL_LANES, score",
            "xor_sync(ALL_LANES, column": "down_sync(ALL_LANES, column",
        },
        says="differ",
    ),
    Wrong("top_k", "every lane reads the whole row", {"range(lane, length, 32)": "range(length)"}, says=LOADS),
    Right("top_k", "a lane for each place stores", {"lane == 0": "lane == place % 32"}),
    Wrong("attention", "no scaling", {" / math.sqrt(np.float32(width))": ""}, says="differ"),
    Wrong("attention", "no peak", {"weights[key] - peak": "weights[key]"}, says="scores far from 0"),
    Wrong("attention", "the peak starts at 0", {"np.float32(-np.inf)": "np.float32(0)"}, says="scores far from 0"),
    Wrong(
        "attention",
        "one column for each lane",
        {"range(lane, width, 32)": "range(lane, min(width, 32), 32)"},
        says="no thread wrote",
    ),
    Wrong(
        "attention",
        "lane 0 mixes the values",
        {"range(lane, width, 32)": "range(width if lane == 0 else 0)"},
        says=LOADS,
    ),
    Right("attention", "a syncwarp for the barrier", {"cuda.syncthreads()": "cuda.syncwarp()"}),
    Wrong("flash_attention", "mixed does not shrink", {"mixed[column] * shrink": "mixed[column]"}, says="differ"),
    Wrong(
        "flash_attention", "the peak starts at 0", {"np.float32(-np.inf)": "np.float32(0)"}, says="scores far from 0"
    ),
    Wrong(
        "flash_attention",
        "pads with zeros",
        {
            "        if start + t < keys": (
                "        for column in range(WIDTH):\n            key_tile[t, column] = value_tile[t, column] = 0\n"
                "        if start + t < keys"
            ),
            "min(TILE, keys.shape[0] - start)": "TILE",
        },
        says="differ",
    ),
    Wrong(
        "flash_attention",
        "spare threads leave",
        {"    peak, total = np": "    if row >= out.shape[0]:\n        return\n    peak, total = np"},
        says="tile",
    ),
    Wrong(
        "flash_attention",
        "keys straight from global memory",
        {"* key_tile[key, column]": "* keys[start + key, column]"},
        says=LOADS,
    ),
    Right(
        "flash_attention",
        "fetches a tile in coalesced order",
        {
            "        if start + t < keys.shape[0]:\n            for column in range(WIDTH):\n": (
                "        for n in range(t, TILE * WIDTH, TILE):\n            r, column = n // WIDTH, n % WIDTH\n"
                "            if start + r < keys.shape[0]:\n"
            ),
            "[t, column] = keys[start + t,": "[r, column] = keys[start + r,",
            "[t, column] = values[start + t,": "[r, column] = values[start + r,",
        },
    ),
]
