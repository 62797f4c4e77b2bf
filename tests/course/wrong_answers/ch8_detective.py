"""Cures that do not work, and other cures that do, for chapter 8."""

from tests.course.variants import Right, Wrong

FREE = "        cuda.syncthreads()  # The tile is free.\n"
OUTSIDE = "    tile[t] = mine\n    cuda.syncthreads()  # Outside the guard.\n"
MASK = "((1 << GROUP) - 1) << first_lane"
SLOPE = "slopes[i] = heights[i + 1] - heights[i]\n"
BEND = "out[i] = abs(slopes[i + 1] - slopes[i])"
TOP = "        cuda.syncthreads()  # Warp 0 has read the last row's results.\n"
RESET = "        if lane == 0:\n            partial[warp] = nothing\n"
RESULT = "                out[row] = best\n"
START = "a[row, 0], np.int64(0)"
TIE = "column < where"


def in_the_first_pass(wait):
    return {BEND: "out[i] = abs(out[i])", SLOPE: f"{SLOPE}    {wait}\n    if i < out.size:\n        {BEND}\n"}


ANSWERS = [
    Wrong("reused_tile", "waits only for its warp", {FREE: "        cuda.syncwarp()\n"}, says="race"),
    Wrong("reused_tile", "a fence", {FREE: "        cuda.threadfence_block()\n"}, says="race"),
    Wrong("reused_tile", "a barrier after the loop", {FREE: "    cuda.syncthreads()\n"}, says="race"),
    Wrong("reused_tile", "gives up the tile", {FREE: "", "tile[k]": "rivals[start + k]"}, says="global loads"),
    Wrong("reused_tile", "only a device-wide fence", {FREE: "        cuda.threadfence()\n"}, says="race"),
    Right("reused_tile", "waits before refilling", {FREE: "", "        if start + t": FREE + "        if start + t"}),
    Right(
        "reused_tile",
        "two tiles in turn",
        {
            FREE: "",
            "(MAX_THREADS,": "((2, MAX_THREADS),",
            "tile[t]": "tile[start // width % 2, t]",
            "tile[k]": "tile[start // width % 2, k]",
        },
    ),
    Wrong(
        "reused_tile",
        "a tile for all the rivals",
        {FREE: "", "(MAX_THREADS,": "(1024,", "tile[t]": "tile[start + t]", "tile[k]": "tile[start + k]"},
        says="bytes of shared memory",
    ),
    Wrong(
        "guarded_barrier",
        "a barrier on each side",
        {OUTSIDE: "    else:\n".join(["        tile[t] = mine\n        cuda.syncthreads()\n"] * 2)},
        says="barrier",
    ),
    Wrong(
        "guarded_barrier",
        "spare threads return",
        {OUTSIDE: "    else:\n        return\n" + OUTSIDE},
        says="uninitialized",
    ),
    Wrong("guarded_barrier", "pads with 0", {"-np.inf": "0"}, says="differ"),
    Right("guarded_barrier", "pads with a real cell", {"np.float32(-np.inf)": "a[row, 0]"}),
    Right(
        "guarded_barrier",
        "keeps the else",
        {OUTSIDE: "        tile[t] = mine\n    else:\n        tile[t] = mine\n    cuda.syncthreads()\n"},
    ),
    Wrong("guarded_barrier", "pads with -1000", {"-np.inf": "-1000"}, says="differ"),
    Wrong("guarded_barrier", "pads with -1e9", {"-np.inf": "-1e9"}, says="differ"),
    Wrong(
        "guarded_barrier",
        "spare threads pad, then return",
        {
            OUTSIDE: OUTSIDE.replace(
                "    cuda", "    if t >= a.shape[1] and t >= cuda.blockDim.x // 2:\n        return\n    cuda"
            )
        },
        says="skipped-barrier",
    ),
    Wrong("bad_mask", "only the upper half", {MASK: "0xFFFF0000"}, says="warp-sync"),
    Wrong("bad_mask", "shifts by the half's number", {"laneid // GROUP * GROUP": "laneid // GROUP"}, says="warp-sync"),
    Wrong("bad_mask", "shifts by the row", {"cuda.laneid // GROUP * GROUP": "row * GROUP"}, says="warp-sync"),
    Wrong("bad_mask", "whichever lanes are there", {MASK: "cuda.activemask()"}, says="overtake"),
    Right("bad_mask", "the full mask, as lanes with no row exit", {MASK: "0xFFFFFFFF"}),
    Right(
        "bad_mask",
        "the full mask, after lanes with no row return",
        {MASK: "0xFFFFFFFF", "    if row <": "    if row >= a.shape[0]:\n        return\n    if row <"},
    ),
    Right("bad_mask", "a mask for each half", {MASK: "0xFFFF0000 if row % 2 else 0xFFFF"}),
    Right(
        "bad_mask",
        "a ballot before the guard",
        {MASK: "busy", "    if row <": "    busy = cuda.ballot_sync(0xFFFFFFFF, row < a.shape[0])\n    if row <"},
    ),
    Right(
        "bad_mask",
        "all lanes stay in",
        body="""
        row, column = divmod(cuda.grid(1), GROUP)
        total = a[row, column] if row < a.shape[0] else 0
        for distance in (8, 4, 2, 1):
            total += cuda.shfl_xor_sync(0xFFFFFFFF, total, distance)
        if column == 0 and row < a.shape[0]:
            out[row] = total
        """,
    ),
    Wrong(
        "between_blocks", "a fence as well", in_the_first_pass("cuda.threadfence(); cuda.syncthreads()"), says="race"
    ),
    Wrong("between_blocks", "no barrier", in_the_first_pass("pass"), says="race"),
    Wrong("between_blocks", "loses the abs", {"abs(": "("}, says="differ"),
    Right(
        "between_blocks",
        "works both slopes out itself",
        {
            BEND: "out[i] = abs(out[i])",
            "i < slopes.size": "i < out.size",
            SLOPE: "out[i] = heights[i + 2] - 2 * heights[i + 1] + heights[i]\n",
        },
    ),
    Right("between_blocks", "a barrier for the whole grid", in_the_first_pass("cuda.cg.this_grid().sync()")),
    Wrong("lockstep", "a lower threshold", body="if length > 32:\n    cuda.syncthreads()", says="race"),
    Wrong("lockstep", "only ever the warp", body="cuda.syncwarp()", says="race"),
    Wrong(
        "lockstep",
        "a fence for one warp",
        body="if length > 64:\n    cuda.syncthreads()\nelse:\n    cuda.threadfence_block()",
        says="race",
    ),
    Right(
        "lockstep", "syncwarp for one warp", body="if length > 64:\n    cuda.syncthreads()\nelse:\n    cuda.syncwarp()"
    ),
    Right(
        "lockstep",
        "syncwarp with an exact mask",
        body="if length > 64:\n    cuda.syncthreads()\nelse:\n    cuda.syncwarp((1 << length // 2) - 1)",
    ),
    Wrong("lockstep", "no barrier for two threads", body="if length > 4:\n    cuda.syncthreads()", says="race"),
    Wrong(
        "second_row",
        "warp 0 waits for itself",
        {TOP: RESET + TOP, RESULT: RESULT + "            cuda.syncwarp()\n"},
        says="race",
    ),
    Wrong(
        "second_row",
        "a barrier for warp 0 alone",
        {TOP: RESET + TOP, RESULT: RESULT + "            cuda.syncthreads()\n"},
        says="barrier",
    ),
    Wrong(
        "second_row",
        "only the first row",
        {"a.shape[0], cuda.gridDim.x": "a.shape[0], a.shape[0]"},
        says="no thread wrote",
    ),
    Right("second_row", "a third barrier", {TOP: RESET + TOP, RESULT: RESULT + "        cuda.syncthreads()\n"}),
    Right("second_row", "resets after the barrier", {TOP: TOP + RESET}),
    Wrong("second_row", "-1e9 for nothing", {"-np.inf": "-1e9"}, says="differ"),
    Wrong(
        "second_row",
        "cells for each row",
        {
            TOP: "",
            "(WARPS, np": "((256, WARPS), np",
            "partial[warp]": "partial[row, warp]",
            "partial[lane]": "partial[row, lane]",
        },
        says="bytes of shared memory",
    ),
    Wrong("second_row", "skips the last column", {"t, a.shape[1],": "t, a.shape[1] - 1,"}, says="differ"),
    Wrong(
        "start_value",
        "only starts lower",
        {START: "np.float32(-np.inf), -1", TIE: f"(where < 0 or {TIE})"},
        says="should be 0 but is -1",
    ),
    Wrong("start_value", "only a real column", {START: "np.float32(-3.4028235e38), 0"}, says="should be -inf"),
    Wrong("start_value", "the last of equals", {TIE: "column > where"}, says="differ"),
    Wrong("start_value", "starts from its own cell", {START: "a[row, lane], lane"}, says="out-of-bounds"),
    Right("start_value", "a start that loses to everything", {START: "np.float32(-np.inf), a.shape[1]"}),
    Right("start_value", "minus infinity at column 0", {START: "-np.inf, 0"}),
    Right(
        "start_value",
        "no column never wins",
        {START: "np.float32(-3.4028235e38), -1"},
        body={"wins": "return column >= 0 and (where < 0 or value > best or (value == best and column < where))"},
    ),
    Wrong("start_value", "strides by 33", {"a.shape[1], 32)": "a.shape[1], 33)"}, says="differ"),
    Wrong(
        "reused_tile",
        "a ring of cells that not every block divides",
        {FREE: "", "(MAX_THREADS,": "(384,", "tile[t]": "tile[start % 384 + t]", "tile[k]": "tile[start % 384 + k]"},
        says="out-of-bounds",
    ),
]
