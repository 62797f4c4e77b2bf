"""Typical mistakes and honest alternatives for chapter 4."""

from tests.course.variants import Right, Wrong

BROADCAST = "cuda.shfl_sync(ALL_LANES, value, source)"
HALVING = "for distance in (16, 8, 4, 2, 1):"
FOLD = "total += cuda.shfl_down_sync(ALL_LANES, total, distance)"
SCAN_STEP = (
    "below = cuda.shfl_up_sync(ALL_LANES, total, distance)\n        if lane >= distance:\n            total += below"
)
PLACE = "cuda.popc(votes & cuda.lanemask_lt())"
FIRST = "cuda.shfl_sync(mask, value, cuda.ffs(mask) - 1)"
LEADER = "cuda.laneid == cuda.ffs(peers) - 1"
ACTIVE = "(cuda.activemask()"

ANSWERS = [
    Wrong("warp_broadcast", "always lane 0", {"value, source)": "value, 0)"}, says="differ"),
    Wrong("warp_broadcast", "reads the cell again", {BROADCAST: "a[i - i % 32 + source]"}, says="global loads"),
    Wrong(
        "warp_broadcast",
        "through shared memory",
        body="""
        i, warp = cuda.grid(1), cuda.threadIdx.x // 32
        posted, value = cuda.shared.array(32, a.dtype), a[i]
        if cuda.laneid == source:
            posted[warp] = value
        cuda.syncthreads()
        out[i] = value - posted[warp]
        """,
        says="shared stores",
    ),
    Wrong(
        "warp_broadcast",
        "the source stays away",
        {BROADCAST: f"(value if i % 32 == source else {BROADCAST})"},
        says="lane",
    ),
    Right("warp_broadcast", "by xor", {BROADCAST: "cuda.shfl_xor_sync(-1, value, cuda.laneid ^ source)"}),
    Wrong("warp_broadcast", "trusts activemask", {"(ALL_LANES": ACTIVE}, says="overtake"),
    Wrong("neighbours", "zero at each warp's end", {"a[i - 1] if i > 0 else 0": "0"}, says="differ"),
    Wrong("neighbours", "mends only the block's end", {"lane == 0": "cuda.threadIdx.x == 0"}, says="differ"),
    Wrong(
        "neighbours", "loads a neighbour", {"cuda.shfl_up_sync(ALL_LANES, value, 1)": "a[i - 1]"}, says="global loads"
    ),
    Right("neighbours", "wraps round", {"shfl_up_sync(ALL_LANES, value, 1)": "shfl_sync(-1, value, (lane + 31) % 32)"}),
    Wrong("neighbours", "trusts activemask", {"up_sync(ALL_LANES": f"up_sync{ACTIVE}"}, says="overtake"),
    Wrong(
        "neighbours",
        "one thread slides along",
        body="""
        if cuda.grid(1) == 0:
            left, value = 0, a[0]
            for i in range(a.size):
                right = a[i + 1] if i + 1 < a.size else 0
                out[i], left, value = left + value + right, value, right
        """,
        says="global loads by the busiest thread",
    ),
    Wrong("warp_sum", "stops a step early", {"4, 2, 1": "4, 2"}, says="differ"),
    Wrong("warp_sum", "every lane stores", {"cuda.laneid == 0": "True"}, says="race"),
    Wrong("warp_sum", "one sum for a block", {"i // 32": "cuda.blockIdx.x"}, says="race"),
    Wrong(
        "warp_sum",
        "lane by lane",
        {HALVING: "value = total\n    for distance in range(1, 32):", "total, distance)": "value, distance)"},
        says="shuffles",
    ),
    Wrong(
        "warp_sum",
        "one lane does it all",
        body="""
        i = cuda.grid(1)
        if i % 32 == 0:
            total = a[i]
            for k in range(1, 32):
                total += a[i + k]
            out[i // 32] = total
        """,
        says="global loads",
    ),
    Right("warp_sum", "up to lane 31", {"shfl_down": "shfl_up", "laneid == 0": "laneid == 31"}),
    Right("warp_sum", "near before far", {HALVING: "for distance in (1, 2, 4, 8, 16):"}),
    Right("warp_sum", "then a broadcast", {FOLD: f"{FOLD}\n    total = cuda.shfl_sync(ALL_LANES, total, 0)"}),
    Right(
        "warp_sum",
        "a butterfly with a mask of -1",
        body="""
        v = a[cuda.grid(1)]
        for k in range(5):
            v += cuda.shfl_xor_sync(-1, v, 1 << k)
        if cuda.laneid == 31:
            out[cuda.grid(1) // 32] = v
        """,
    ),
    Wrong(
        "warp_sum",
        "through shared memory",
        body="""
        s = cuda.shared.array(1024, "float32")
        s[cuda.threadIdx.x] = a[cuda.grid(1)]
        cuda.syncthreads()
        if cuda.laneid == 0:
            v = 0
            for k in range(32):
                v += s[cuda.threadIdx.x + k]
            out[cuda.grid(1) // 32] = v
        """,
        says="shared stores",
    ),
    Wrong("warp_sum", "trusts activemask", {"(ALL_LANES": ACTIVE}, says="overtake"),
    Wrong(
        "warp_sum",
        "trusts activemask after a syncwarp",
        {"(ALL_LANES": "(mask", HALVING: f"cuda.syncwarp()\n    mask = cuda.activemask()\n    {HALVING}"},
        says="overtake",
    ),
    Wrong("butterfly", "the whole warp", {"distance < width": "distance < 32"}, says="differ"),
    Wrong("butterfly", "offers its own value", {"peak, distance))": "value, distance))"}, says="differ"),
    Wrong(
        "butterfly",
        "down, then a broadcast",
        {"shfl_xor": "shfl_down", "value - peak": "value - cuda.shfl_sync(ALL_LANES, peak, i % 32 // width * width)"},
        says="shuffles",
    ),
    Right("butterfly", "far before near", {"value, 1": "value, width // 2", "< width": "> 0", "*= 2": "//= 2"}),
    Wrong(
        "butterfly",
        "five rounds some ignored",
        body="""
        v = top = a[cuda.grid(1)]
        for d in (1, 2, 4, 8, 16):
            other = cuda.shfl_xor_sync(ALL_LANES, top, d)
            if d < width:
                top = max(top, other)
        out[cuda.grid(1)] = v - top
        """,
        says="shuffles",
    ),
    Wrong("butterfly", "trusts activemask", {"(ALL_LANES": ACTIVE}, says="overtake"),
    Wrong("butterfly", "starts at -1e9", {"value, 1": "max(value, -1e9), 1"}, says="differ"),
    Wrong("warp_scan", "off by one", {"lane >= distance": "lane > distance"}, says="differ"),
    Wrong("warp_scan", "by the index in the grid", {"lane >= distance": "i >= distance"}, says="differ"),
    Wrong(
        "warp_scan",
        "shuffles under the if",
        {SCAN_STEP: "if lane >= distance:\n            total += cuda.shfl_up_sync(ALL_LANES, total, distance)"},
        says="lane",
    ),
    Wrong(
        "warp_scan",
        "lane by lane",
        {
            "for distance in (1, 2, 4, 8, 16):": "value = total\n    for distance in range(1, 32):",
            "total, d": "value, d",
        },
        says="shuffles",
    ),
    Right(
        "warp_scan",
        "by a butterfly",
        body="""
        i = cuda.grid(1)
        prefix = total = a[i]
        for distance in (1, 2, 4, 8, 16):
            other = cuda.shfl_xor_sync(ALL_LANES, total, distance)
            total += other
            if i & distance:
                prefix += other
        out[i] = prefix
        """,
    ),
    Wrong("warp_scan", "trusts activemask", {"(ALL_LANES": ACTIVE}, says="overtake"),
    Wrong(
        "warp_scan",
        "a ballot for each bit",
        body="""
        value, total = a[cuda.grid(1)], 0
        for bit in range(32):
            total += cuda.popc(cuda.ballot_sync(ALL_LANES, value >> bit & 1) & cuda.lanemask_lt()) << bit
        out[cuda.grid(1)] = total + value
        """,
        says="votes and matches",
    ),
    Wrong("ballot", "leaves gaps", {PLACE: "cuda.laneid"}, says="differ"),
    Wrong("ballot", "votes for zeros", {"ALL_LANES, value > 0": "ALL_LANES, value >= 0"}, says="differ"),
    Wrong(
        "ballot",
        "a kept lane counts",
        {"cuda.laneid == 0": "cuda.laneid == cuda.ffs(votes) - 1"},
        says="no thread wrote",
    ),
    Right("ballot", "its own lane mask", {"cuda.lanemask_lt()": "((1 << cuda.laneid) - 1)"}),
    Right(
        "ballot",
        "zeroes the rest",
        {"if cuda.laneid == 0": "if i % 32 >= cuda.popc(votes): out[warp, i % 32] = 0\n    if i % 32 == 0"},
    ),
    Wrong("ballot", "trusts activemask", {"(ALL_LANES": ACTIVE}, says="overtake"),
    Wrong(
        "ballot",
        "activemask for a ballot",
        {PLACE: "cuda.popc(cuda.activemask() & cuda.lanemask_lt())"},
        says="overtake",
    ),
    Wrong("partial_mask", "names every lane", {"shfl_sync(mask": "shfl_sync(ALL_LANES"}, says="warp-sync"),
    Wrong("partial_mask", "asks lane 0", {"cuda.ffs(mask) - 1": "0"}, says="lane"),
    Wrong(
        "partial_mask",
        "trusts activemask",
        {"change = value": "mask = cuda.activemask()\n        change = value"},
        says="overtake",
    ),
    Wrong(
        "partial_mask",
        "every lane shuffles",
        {
            FIRST: "first",
            "change = 0": "change, first = 0, cuda.shfl_sync(ALL_LANES, value, max(cuda.ffs(mask) - 1, 0))",
        },
        says="shuffles",
    ),
    Right("partial_mask", "returns early", {"change = 0": "if value == 0:\n        return 0\n    change = 0"}),
    Right(
        "partial_mask", "a mask by match", {"ballot_sync(ALL_LANES, value != 0)": "match_any_sync(-1, int(value != 0))"}
    ),
    Wrong(
        "partial_mask",
        "votes among the active lanes",
        {"ballot_sync(ALL_LANES": f"ballot_sync{ACTIVE}"},
        says="overtake",
    ),
    Wrong("match", "every peer counts", {LEADER: "True"}, says="differ"),
    Wrong("match", "ffs counts from 0", {"cuda.ffs(peers) - 1": "cuda.ffs(peers)"}, says="differ"),
    Wrong(
        "match",
        "asks each lane in turn",
        {
            "peers = cuda.match_any_sync(ALL_LANES, value)": "peers = 0\n    for k in range(32):\n"
            "        peers |= int(cuda.shfl_sync(ALL_LANES, value, k) == value) << k"
        },
        says="shuffles and votes",
    ),
    Right("match", "nobody below", {LEADER: "peers & cuda.lanemask_lt() == 0"}),
    Wrong("match", "trusts activemask", {"(ALL_LANES": ACTIVE}, says="overtake"),
    Wrong("match", "matches the low bits", {"ALL_LANES, value": "ALL_LANES, value & 0xFFFFFF"}, says="differ"),
    Wrong("syncwarp", "one table for the block", {"tables[cuda.threadIdx.x // 32]": "tables[0]"}, says="race"),
    Wrong(
        "syncwarp",
        "gathers",
        {"table[seats[row, lane]] = a[row, lane]": "table[lane] = a[row, seats[row, lane]]"},
        says="differ",
    ),
    Wrong(
        "syncwarp",
        "a vote for a barrier",
        {"cuda.syncwarp()\n        out": "cuda.all_sync(-1, True)\n        out"},
        says="race",
    ),
    Wrong(
        "syncwarp",
        "the block's barrier",
        {"cuda.syncwarp()\n        out": "cuda.syncthreads()\n        out"},
        says="barrier",
    ),
    Right(
        "syncwarp",
        "two tables in turn",
        body="""
        tables, lane, turn = cuda.shared.array((MAX_WARPS, 2, 32), np.int32), cuda.laneid, 0
        for row in range(cuda.grid(1) // 32, a.shape[0], cuda.gridsize(1) // 32):
            table = tables[cuda.threadIdx.x // 32, turn]
            table[seats[row, lane]] = a[row, lane]
            cuda.syncwarp(0xFFFFFFFF)
            mine = table[lane]
            out[row, lane] = mine + cuda.shfl_sync(0xFFFFFFFF, mine, (lane + 1) % 32)
            turn = 1 - turn
        """,
    ),
    Wrong(
        "syncwarp",
        "waits for the active lanes",
        {"cuda.syncwarp()\n        out": "cuda.syncwarp(cuda.activemask())\n        out"},
        says="overtake",
    ),
    Wrong(
        "syncwarp",
        "a table for each row",
        body="""
        tables, lane = cuda.shared.array((64, 32), np.int32), cuda.laneid
        for row in range(cuda.grid(1) // 32, a.shape[0], cuda.gridsize(1) // 32):
            tables[row, seats[row, lane]] = a[row, lane]
            cuda.syncwarp()
            out[row, lane] = tables[row, lane] + tables[row, (lane + 1) % 32]
        """,
        says="bytes of shared memory",
    ),
    Wrong(
        "warp_sum",
        "only the lanes that matter shuffle",
        {FOLD: f"if cuda.laneid < 2 * distance:\n            {FOLD}"},
        says="a lane that has left",
    ),
    Right(
        "warp_sum",
        "a mask that shrinks",
        {FOLD: "if cuda.laneid < 2 * distance:\n            " + FOLD.replace("ALL_LANES", "(1 << 2 * distance) - 1")},
    ),
]
