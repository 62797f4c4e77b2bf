"""Typical mistakes and honest alternatives for chapter 6."""

from tests.course.variants import Right, Wrong

RULE = "rival > value or (rival == value and rival_index < index)"
WARP_STAGE = "best_of_warp(best_of_share(a[row], cuda.laneid, 32))"
SHARED_BY_BLOCK = "best_of_share(a[row], cuda.threadIdx.x, cuda.blockDim.x)"
START = "start = slab * length * inner + offset"
WEIGHT = "math.exp(a[row, i] - peak)"

ANSWERS = [
    Wrong("tie_break", "keeps what it has", {RULE: "rival > value"}, says="differ"),
    Wrong("tie_break", "takes the newcomer", {RULE: "rival >= value"}, says="differ"),
    Wrong("tie_break", "any lower index wins", {RULE: "rival > value or rival_index < index"}, says="differ"),
    Wrong("tie_break", "compares whole tuples", {RULE: "(rival, rival_index) > (value, index)"}, says="differ"),
    Right("tie_break", "ties first", {RULE: "rival_index < index if rival == value else rival > value"}),
    Right("tie_break", "a negated index", {RULE: "(rival, -rival_index) > (value, -index)"}),
    Wrong(
        "tie_break",
        "nearly equal is equal",
        {RULE: "rival_index < index if rival == value or abs(rival - value) < 1e-9 else rival > value"},
        says="differ",
    ),
    Wrong(
        "tie_break",
        "indices as floats",
        {
            "from simt": "import numpy as np\nfrom simt",
            "rival_index < index": "np.float32(rival_index) < np.float32(index)",
        },
        says="differ",
    ),
    Wrong("thread_argmax", "starts from zero", {"best = NOBODY": "best = (np.float32(0), 0)"}, says="differ"),
    Wrong(
        "thread_argmax", "the lowest finite float", {"best = NOBODY": "best = (np.float32(-3.4e38), -1)"}, says="differ"
    ),
    Wrong("thread_argmax", "index -1 wins ties", {"best = NOBODY": "best = (np.float32(-np.inf), -1)"}, says="differ"),
    Wrong("thread_argmax", "one row for a thread", {"= best\n": "= best\n        break\n"}, says="no thread wrote"),
    Wrong(
        "thread_argmax",
        "one thread does it all",
        {"cuda.grid(1), a.shape[0], cuda.gridsize(1)": "a.shape[0] * (cuda.grid(1) == 0)"},
        says="global loads",
    ),
    Right(
        "thread_argmax",
        "an index alone, from the first cell",
        body="""
        for row in range(cuda.grid(1), a.shape[0], cuda.gridsize(1)):
            best = 0
            for i in range(a.shape[1]):
                if a[row, i] > a[row, best]:
                    best = i
            values[row], indices[row] = a[row, best], best
        """,
    ),
    Wrong("thread_argmax", "starts at -1e9", {"best = NOBODY": "best = (np.float32(-1e9), 0)"}, says="differ"),
    Wrong("thread_argmax", "strides by a block", {"cuda.gridsize(1)": "cuda.blockDim.x"}, says="same-value-store"),
    Wrong(
        "warp_argmax",
        "leaves the index behind",
        {"cuda.shfl_down_sync(ALL_LANES, best[1], distance)": "best[1]"},
        says="differ",
    ),
    Wrong("warp_argmax", "every lane stores", {"cuda.laneid == 0": "True"}, says="race"),
    Wrong("warp_argmax", "each lane reads the row", {WARP_STAGE: "best_of_share(a[row], 0, 1)"}, says="global loads"),
    Wrong(
        "warp_argmax",
        "ties go to the lower lane",
        {"best = better(best, (value, index))": "best = (value, index) if value > best[0] else best"},
        says="differ",
    ),
    Right(
        "warp_argmax",
        "the value first, then the index",
        body={
            "best_of_warp": """
            peak = best[0]
            for distance in (1, 2, 4, 8, 16):
                peak = max(peak, cuda.shfl_xor_sync(ALL_LANES, peak, distance))
            index = best[1] if best[0] == peak else NOBODY[1]
            for distance in (1, 2, 4, 8, 16):
                index = min(index, cuda.shfl_xor_sync(ALL_LANES, index, distance))
            return peak, index
            """
        },
    ),
    Wrong(
        "warp_argmax",
        "leaves out lane 31",
        {"    for distance": "    if cuda.laneid == 31:\n        best = NOBODY\n    for distance"},
        says="differ",
    ),
    Wrong("team_argmax", "reads team 0's posts", {"range(warp, warp + TEAM // 32)": "range(4)"}, says="differ"),
    Wrong(
        "team_argmax",
        "all teams post in four cells",
        {"cuda.threadIdx.x // 32": "cuda.threadIdx.x // 32 % 4"},
        says="race",
    ),
    Wrong("team_argmax", "a warp's barrier", {"cuda.syncthreads()": "cuda.syncwarp()"}, says="race"),
    Wrong(
        "team_argmax",
        "the barrier under the guard",
        {"    cuda.syncthreads()": "        cuda.syncthreads()"},
        says="barrier",
    ),
    Wrong("team_argmax", "each warp reads the row", {"member, TEAM))": "cuda.laneid, 32))"}, says="global loads"),
    Right(
        "team_argmax",
        "a tree over the posts",
        body="""
        posted_values = cuda.shared.array(MAX_WARPS, np.float32)
        posted_indices = cuda.shared.array(MAX_WARPS, np.int32)
        row, member, warp = cuda.grid(1) // TEAM, cuda.threadIdx.x % TEAM, cuda.threadIdx.x // 32
        best = best_of_warp(best_of_share(a[min(row, len(a) - 1)], member, TEAM))
        for distance in (2, 1):
            if cuda.laneid == 0:
                posted_values[warp], posted_indices[warp] = best
            cuda.syncthreads()
            if warp % 4 < distance:
                best = better(best, (posted_values[warp + distance], posted_indices[warp + distance]))
            cuda.syncthreads()
        if member == 0 and row < len(a):
            values[row], indices[row] = best
        """,
    ),
    Wrong("team_argmax", "leaves out a warp", {"warp + TEAM // 32": "warp + 3"}, says="differ"),
    Wrong(
        "block_argmax", "always 16 warps", {"lane < cuda.blockDim.x // 32": "lane < MAX_WARPS"}, says="uninitialized"
    ),
    Wrong("block_argmax", "a warp's barrier at the end", {"cuda.syncthreads()  #": "cuda.syncwarp()  #"}, says="race"),
    Wrong(
        "block_argmax",
        "each warp reads the row",
        {SHARED_BY_BLOCK: "best_of_share(a[row], lane, 32)"},
        says="global loads",
    ),
    Wrong(
        "block_argmax",
        "every thread posts",
        body="""
        posted_values, posted_indices = cuda.shared.array(512, np.float32), cuda.shared.array(512, np.int32)
        thread = cuda.threadIdx.x
        for row in range(cuda.blockIdx.x, a.shape[0], cuda.gridDim.x):
            best = best_of_share(a[row], thread, cuda.blockDim.x)
            posted_values[thread], posted_indices[thread] = best
            cuda.syncthreads()
            if thread == 0:
                for other in range(cuda.blockDim.x):
                    best = better(best, (posted_values[other], posted_indices[other]))
                values[row], indices[row] = best
            cuda.syncthreads()
        """,
        says="step budget",
    ),
    Right(
        "block_argmax",
        "thread 0 reads the posts, after a barrier at the top",
        body="""
        posted_values, posted_indices = cuda.shared.array(16, np.float32), cuda.shared.array(16, np.int32)
        thread = cuda.threadIdx.x
        for row in range(cuda.blockIdx.x, a.shape[0], cuda.gridDim.x):
            best = best_of_warp(best_of_share(a[row], thread, cuda.blockDim.x))
            cuda.syncthreads()
            if thread % 32 == 0:
                posted_values[thread // 32], posted_indices[thread // 32] = best
            cuda.syncthreads()
            if thread == 0:
                for other in range(cuda.blockDim.x // 32):
                    best = better(best, (posted_values[other], posted_indices[other]))
                values[row], indices[row] = best
        """,
    ),
    Wrong(
        "block_argmax",
        "one barrier",
        body="""
        V = cuda.shared.array(MAX_WARPS, np.float32)
        I = cuda.shared.array(MAX_WARPS, np.int32)
        t = cuda.threadIdx.x
        for row in range(cuda.blockIdx.x, len(a), cuda.gridDim.x):
            best = best_of_warp(best_of_share(a[row], t, cuda.blockDim.x))
            if t % 32 == 0:
                V[t // 32], I[t // 32] = best
            cuda.syncthreads()
            if t == 0:
                for w in range(cuda.blockDim.x // 32):
                    best = better(best, (V[w], I[w]))
                values[row], indices[row] = best
        """,
        says="race",
    ),
    Wrong(
        "block_argmax",
        "leaves out warp 15",
        {"lane < cuda.blockDim.x // 32": "lane < min(15, cuda.blockDim.x // 32)"},
        says="differ",
    ),
    Wrong(
        "block_argmax",
        "cells for each row",
        body="""
        posted_values, posted_indices = cuda.shared.array((32, 16), np.float32), cuda.shared.array((32, 16), np.int32)
        thread = cuda.threadIdx.x
        for row in range(cuda.blockIdx.x, len(a), cuda.gridDim.x):
            best = best_of_warp(best_of_share(a[row], thread, cuda.blockDim.x))
            if thread % 32 == 0:
                posted_values[row, thread // 32], posted_indices[row, thread // 32] = best
            cuda.syncthreads()
            if thread == 0:
                for other in range(cuda.blockDim.x // 32):
                    best = better(best, (posted_values[row, other], posted_indices[row, other]))
                values[row], indices[row] = best
        """,
        says="bytes of shared memory",
    ),
    Wrong("any_axis", "adjacent cells", {"start + length * inner : inner]": "start + length]"}, says="differ"),
    Wrong("any_axis", "forgets the slab's size", {START: "start = slab * inner + offset"}, says="differ"),
    Wrong(
        "any_axis",
        "the flat index",
        {"best_of_share(cells, 0, 1)": "best_of_share(a[: start + length * inner], start, inner)"},
        says="differ",
    ),
    Wrong(
        "any_axis",
        "one thread does it all",
        {"cuda.grid(1), values.size, cuda.gridsize(1)": "values.size * (cuda.grid(1) == 0)"},
        says="step budget",
    ),
    Right(
        "any_axis",
        "no slice",
        body="""
        for row in range(cuda.grid(1), values.size, cuda.gridsize(1)):
            best = NOBODY
            for i in range(length):
                best = better(best, (a[(row // inner * length + i) * inner + row % inner], i))
            values[row], indices[row] = best
        """,
    ),
    Right(
        "any_axis",
        "keeps only the index",
        body="""
        for row in range(cuda.grid(1), values.size, cuda.gridsize(1)):
            slab, k = divmod(row, inner)
            start, at = slab * length * inner + k, 0
            for j in range(length):
                if a[start + j * inner] > a[start + at * inner]:
                    at = j
            values[row], indices[row] = a[start + at * inner], at
        """,
    ),
    Right(
        "any_axis",
        "reshaped",
        body="""
        cube = a.reshape(values.size // inner, length, inner)
        for row in range(cuda.grid(1), values.size, cuda.gridsize(1)):
            values[row], indices[row] = best_of_share(cube[row // inner, :, row % inner], 0, 1)
        """,
    ),
    Wrong("any_axis", "starts at -1000", {"best = NOBODY": "best = (np.float32(-1000), 0)"}, says="differ"),
    Wrong(
        "nan_wins",
        "any NaN takes over",
        {"(math.isnan(rival) and not math.isnan(value))": "math.isnan(rival)"},
        says="differ",
    ),
    Wrong("nan_wins", "NaNs never tie", {" or (math.isnan(rival) and math.isnan(value))": ""}, says="differ"),
    Wrong(
        "nan_wins",
        "not less",
        {"rival > value or (math.isnan(rival) and not math.isnan(value))": "not rival <= value"},
        says="differ",
    ),
    Right(
        "nan_wins",
        "case by case",
        body="""
        if (ours[0] != ours[0]) != (theirs[0] != theirs[0]):
            return ours if ours[0] != ours[0] else theirs
        if ours[0] != ours[0] or ours[0] == theirs[0]:
            return ours if ours[1] < theirs[1] else theirs
        return ours if ours[0] > theirs[0] else theirs
        """,
    ),
    Right(
        "nan_wins",
        "ranked tuples",
        body="""
        x, y = ours[0], theirs[0]
        if (int(y != y), 0.0 if y != y else y, -theirs[1]) > (int(x != x), 0.0 if x != x else x, -ours[1]):
            return theirs
        return ours
        """,
    ),
    Wrong(
        "nan_wins",
        "NaN counts as inf",
        body="""
        value, rival = (np.inf if math.isnan(ours[0]) else ours[0]), (np.inf if math.isnan(theirs[0]) else theirs[0])
        return theirs if rival > value or (rival == value and theirs[1] < ours[1]) else ours
        """,
        says="differ",
    ),
    Wrong("softmax", "subtracts nothing", {"peak = warp_max(peak)": "peak = np.float32(0)"}, says="differ"),
    Wrong("softmax", "each lane's own maximum", {"peak = warp_max(peak)": "pass"}, says="differ"),
    Wrong("softmax", "a maximum from zero", {"np.float32(-np.inf)": "np.float32(0)"}, says="differ"),
    Wrong("softmax", "subtracts the first score", {"peak = warp_max(peak)": "peak = a[row, 0]"}, says="differ"),
    Wrong(
        "softmax",
        "each lane sums the whole row",
        {
            "range(lane, length, 32):\n            total": "range(length):\n            total",
            "total = warp_sum(total)": "pass",
        },
        says="global loads",
    ),
    Right(
        "softmax",
        "keeps the weights in out",
        {
            f"total += {WEIGHT}": f"out[row, i] = {WEIGHT}\n            total += out[row, i]",
            f"out[row, i] = {WEIGHT} / total": "out[row, i] /= total",
        },
    ),
    Wrong("softmax", "a maximum from -1e9", {"np.float32(-np.inf)": "np.float32(-1e9)"}, says="differ"),
    Wrong("softmax", "a maximum from -3.4e38", {"np.float32(-np.inf)": "np.float32(-3.4e38)"}, says="differ"),
    Wrong(
        "softmax",
        "the maximum of half the lanes",
        {"warp_max(peak)": "warp_max(peak if lane < 16 else np.float32(-np.inf))"},
        says="differ",
    ),
    Right("softmax", "a maximum from the first score", {"np.float32(-np.inf)": "a[row, 0]"}),
    Wrong("thread_argmax", "an index of 8 bits", {"(a[row, i], i)": "(a[row, i], i % 256)"}, says="differ"),
    Wrong(
        "thread_argmax",
        "at most 32 rows a thread",
        {"a.shape[0],": "min(len(a), 32 * cuda.gridsize(1)),"},
        says="no thread wrote",
    ),
    Wrong(
        "warp_argmax",
        "at most 16 rows a warp",
        {"a.shape[0],": "min(len(a), cuda.gridsize(1) // 2),"},
        says="no thread wrote",
    ),
    Wrong("team_argmax", "an index of 16 bits", {"MAX_WARPS, np.int32": "MAX_WARPS, np.uint16"}, says="16 bits"),
    Wrong("block_argmax", "an index of 16 bits", {"MAX_WARPS, np.int32": "MAX_WARPS, np.uint16"}, says="16 bits"),
    Wrong(
        "block_argmax",
        "fresh cells for each row, as many as are allowed",
        {
            "MAX_WARPS, np.float32": "96, np.float32",
            "MAX_WARPS, np.int32": "96, np.int32",
            "best = best_of_warp(best_of": "first = row // cuda.gridDim.x * (cuda.blockDim.x // 32)\n"
            "        best = best_of_warp(best_of",
            "posted_values[warp], posted_indices[warp]": "posted_values[first + warp], posted_indices[first + warp]",
            "posted_values[lane], posted_indices[lane]": "posted_values[first + lane], posted_indices[first + lane]",
            "cuda.syncthreads()  # Nobody": "# Nobody",
        },
        says="out-of-bounds",
    ),
    Wrong(
        "any_axis",
        "at most 16 rows a thread",
        {"values.size,": "min(values.size, 16 * cuda.gridsize(1)),"},
        says="no thread wrote",
    ),
    Wrong(
        "nan_wins",
        "makes room for NaN above 3e38",
        body=f"""
        (value, index), (rival, rival_index) = ours, theirs
        value = np.inf if value != value else min(value, 3e38)
        rival = np.inf if rival != rival else min(rival, 3e38)
        return theirs if {RULE} else ours
        """,
        says="should be inf",
    ),
    Wrong(
        "softmax",
        "at most 16 rows a warp",
        {"a.shape[0],": "min(len(a), cuda.gridsize(1) // 2),"},
        says="no thread wrote",
    ),
    Wrong("softmax", "at most 32 cells a lane", {"a.shape[1]": "min(a.shape[1], 1024)"}, says="differ"),
]
