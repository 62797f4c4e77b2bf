"""Typical mistakes and honest alternatives for chapter 3."""

from simt.course import catalog
from tests.course.variants import Right, Wrong

DEALT = "64 * (warp // 2) + 2 * lane + warp % 2"
BY_ROWS = "i // out.shape[1], i % out.shape[1]"
SLOT = "field * count + particle"
UNPADDED = {"ROWS + 1": "ROWS"}
# The kernel that 0.1.0 gave. Copies of the course hold answers that began as it.
UNTURNED = catalog.find("bank_conflicts").puzzle.earlier_stub["row_sums"]

ANSWERS = [
    Wrong(
        "divergence",
        "splits every warp in halves",
        {DEALT: "32 * warp + lane % 16 * 2 + lane // 16"},
        says="warp instructions",
    ),
    Wrong("divergence", "branches on the warp", {DEALT: "cuda.grid(1)", "i % 2 == 0": "warp % 2 == 0"}, says="differ"),
    Wrong("divergence", "misses cells", {"64 * (warp // 2)": "64 * warp"}, says="no thread wrote"),
    Wrong(
        "divergence",
        "computes both and picks one",
        body="""
        i = cuda.grid(1)
        if i < a.size:
            out[i] = (1 - i % 2) * squares(a[i]) + i % 2 * cubes(a[i])
        """,
        says="warp instructions",
    ),
    Right(
        "divergence",
        "half of each block",
        {
            DEALT: "cuda.blockIdx.x * n + 2 * (t % (n // 2)) + t // (n // 2)",
            "    warp, lane =": "    t, n = cuda.threadIdx.x, cuda.blockDim.x\n    warp, lane =",
        },
    ),
    Right(
        "divergence",
        "the evens first, then the odds",
        body="""
        t, evens = cuda.grid(1), (a.size + 1) // 2
        if t < evens:
            out[2 * t] = squares(a[2 * t])
        elif t < a.size:
            out[2 * (t - evens) + 1] = cubes(a[2 * (t - evens) + 1])
        """,
    ),
    Right(
        "divergence",
        "a pair for each thread",
        body="""
        i = 2 * cuda.grid(1)
        if i < a.size:
            out[i] = squares(a[i])
        if i + 1 < a.size:
            out[i + 1] = cubes(a[i + 1])
        """,
    ),
    Wrong(
        "divergence",
        "unrolls both sides",
        {DEALT: "cuda.grid(1)"},
        body={
            "squares": "x = (x * x + 1) % PRIME\n" * 20 + "return x",
            "cubes": "x = (x * x * x + 2) % PRIME\n" * 20 + "return x",
        },
        says="active lanes",
    ),
    Wrong("coalescing", "divides by the wrong side", {BY_ROWS: "divmod(i, out.shape[0])"}, says="out-of-bounds"),
    Wrong("coalescing", "still down the columns", {BY_ROWS: "i % len(out), i // len(out)"}, says="sectors"),
    Wrong(
        "coalescing",
        "a thread for each column",
        body="""
        if cuda.grid(1) < out.shape[1]:
            for row in range(out.shape[0]):
                out[row, cuda.grid(1)] = a[row, cuda.grid(1)] + b[row, cuda.grid(1)]
        """,
        says="global stores by the busiest thread",
    ),
    Right("coalescing", "from the far end", {BY_ROWS: "divmod(out.size - 1 - i, out.shape[1])"}),
    Right(
        "coalescing",
        "a grid-stride loop",
        {"if i < out.size:": "for i in range(cuda.grid(1), a.size, cuda.gridsize(1)):"},
    ),
    Right(
        "coalescing",
        "through .flat",
        body="""
        i = cuda.grid(1)
        if i < out.size:
            out.flat[i] = a.flat[i] + b.flat[i]
        """,
    ),
    Wrong(
        "coalescing",
        "every other cell",
        {
            "i = cuda.grid(1)": "i = cuda.grid(1)\n    if cuda.blockDim.x >= 64:\n"
            "        i = i // 64 * 64 + i % 32 * 2 + i // 32 % 2"
        },
        says="sectors",
    ),
    Wrong("structs", "fields overlap", {SLOT: "field * FIELDS + particle"}, says="out-of-bounds"),
    Wrong("structs", "no room between fields", {SLOT: "field + particle"}, says="race"),
    Wrong("structs", "only reorders the fields", {SLOT: "particle * FIELDS + field * 3 % FIELDS"}, says="sectors"),
    Right("structs", "the fields backwards", {SLOT: "(FIELDS - 1 - field) * count + particle"}),
    Right(
        "structs",
        "a struct of arrays for each warp",
        body="first = particle // 32 * 32\nreturn first * FIELDS + field * min(32, count - first) + particle - first",
    ),
    Wrong("structs", "fields in pairs", {SLOT: "field // 2 * 2 * count + 2 * particle + field % 2"}, says="sectors"),
    Wrong("structs", "keeps only two fields", {"in range(FIELDS)": "in (POSITION_X, VELOCITY_X)"}, says="every field"),
    Wrong("transpose", "does not turn the tile", {"tile[tx, ty]": "tile[ty, tx]"}, says="uninitialized"),
    Wrong(
        "transpose",
        "one guard for both",
        {"left + ty < out.shape[0] and top + tx < out.shape[1]": "top + ty < a.shape[0] and left + tx < a.shape[1]"},
        says="out-of-bounds",
    ),
    Wrong(
        "transpose",
        "a tile that changes nothing",
        {
            "left + ty < out.shape[0] and top + tx <": "left + tx < out.shape[0] and top + ty <",
            "out[left + ty, top + tx] = tile[tx, ty]": "out[left + tx, top + ty] = tile[ty, tx]",
        },
        says="sectors",
    ),
    Wrong(
        "transpose",
        "coalesces only the stores",
        {"tile[ty, tx] = a[top + ty, left + tx]": "pass", "tile[tx, ty]": "a[top + tx, left + ty]"},
        says="sectors",
    ),
    Right("transpose", "turns on the way in", {"tile[ty, tx] =": "tile[tx, ty] =", "= tile[tx, ty]": "= tile[ty, tx]"}),
    Right("transpose", "a padded tile", {"(TILE, TILE)": "(TILE, 33)"}),
    Wrong(
        "transpose",
        "patches of 4 by 8, and no tile",
        body="""
        tx, ty = cuda.threadIdx.x, cuda.threadIdx.y
        row = cuda.blockIdx.y * TILE + ty // 4 * 4 + tx // 8
        column = cuda.blockIdx.x * TILE + ty % 4 * 8 + tx % 8
        if row < a.shape[0] and column < a.shape[1]:
            out[column, row] = a[row, column]
        """,
        says="sectors",
    ),
    Wrong("bank_conflicts", "even padding", {"ROWS + 1": "ROWS + 2"}, says="bank conflicts"),
    Wrong(
        "bank_conflicts",
        "a spare row",
        {**UNPADDED, "(COLUMNS, TILE_WIDTH)": "(33, TILE_WIDTH)"},
        says="bank conflicts",
    ),
    Wrong("bank_conflicts", "pads the other side", {"ROWS + 1": "COLUMNS + 1"}, says="out-of-bounds"),
    Wrong(
        "bank_conflicts",
        "moves the conflicts to the loads",
        {"ROWS + 1": "COLUMNS"},
        body={"row_sums": UNTURNED},
        says="bank conflicts",
    ),
    Wrong("bank_conflicts", "straight from a", {"tile[k, t]": "a[top + t, k]"}, says="sectors"),
    Wrong("bank_conflicts", "fills a whole last tile", {"min(ROWS, a.shape[0] - top)": "ROWS"}, says="out-of-bounds"),
    Right("bank_conflicts", "another odd width", {"ROWS + 1": "ROWS + 3"}),
    Right(
        "bank_conflicts",
        "a swizzle",
        {**UNPADDED, "tile[column, row] =": "tile[column, row ^ column] =", "[k, t]": "[k, t ^ k]"},
    ),
    Right("bank_conflicts", "not turned, and padded", {"ROWS + 1": "COLUMNS + 1"}, body={"row_sums": UNTURNED}),
    Right(
        "bank_conflicts",
        "not turned, and each lane starts elsewhere",
        {"ROWS + 1": "COLUMNS"},
        body={"row_sums": UNTURNED.replace("[t, column]", "[t, (t + column) % COLUMNS]")},
    ),
    Wrong(
        "bank_conflicts",
        "the lanes take turns",
        {
            **UNPADDED,
            "tile[column, row] = a[top + row, column]": "value = a[top + row, column]\n"
            "        for turn in range(32):\n            if turn == column:\n                tile[column, row] = value",
        },
        says="shared requests",
    ),
    Wrong(
        "bank_conflicts",
        "no tile",
        body={
            "row_sums": """
        top = cuda.grid(1) // 32 * 32
        for row in range(top, min(top + 32, len(a))):
            total = a[row, cuda.laneid]
            for distance in (16, 8, 4, 2, 1):
                total += cuda.shfl_xor_sync(-1, total, distance)
            if cuda.laneid == 0:
                out[row] = total
        """
        },
        says="shared loads",
    ),
    Wrong("coarsening", "totals start as rubbish", {"        totals[k] = 0\n": ""}, says="uninitialized"),
    Wrong(
        "coarsening",
        "loads the shop four times",
        {"mine[k] - shop)": "mine[k] - shops[j])"},
        says="the busiest thread fetches",
    ),
    Wrong(
        "coarsening",
        "loads the homes again for each shop",
        {"abs(mine[k]": "abs(homes[min(first + k * stride, homes.size - 1)]"},
        says="the busiest thread fetches",
    ),
    Right(
        "coarsening",
        "four variables and adjacent homes",
        body="""
        i, last = PER_THREAD * cuda.grid(1), homes.size - 1
        p, q, r, s = homes[min(i, last)], homes[min(i + 1, last)], homes[min(i + 2, last)], homes[min(i + 3, last)]
        w = x = y = z = np.float32(0)
        for shop in shops:
            w, x, y, z = w + abs(p - shop), x + abs(q - shop), y + abs(r - shop), z + abs(s - shop)
        for k, total in enumerate((w, x, y, z)):
            if i + k <= last:
                out[i + k] = total
        """,
    ),
    Right(
        "coarsening",
        "guards in the inner loop",
        {"totals[k] += abs": "if first + k * stride < homes.size:\n                totals[k] += abs"},
    ),
    Wrong(
        "coarsening",
        "two homes at a time",
        body="""
        stride, last = cuda.gridsize(1), homes.size - 1
        for i in range(cuda.grid(1), homes.size, 2 * stride):
            p, q, x, y = homes[i], homes[min(i + stride, last)], np.float32(0), np.float32(0)
            for shop in shops:
                x, y = x + abs(p - shop), y + abs(q - shop)
            out[i] = x
            if i + stride <= last:
                out[i + stride] = y
        """,
        says="the busiest thread fetches",
    ),
    Wrong(
        "coarsening",
        "copies the shops",
        body="""
        copy = cuda.local.array(100, np.float32)
        for j in range(shops.size):
            copy[j] = shops[j]
        for i in range(cuda.grid(1), homes.size, cuda.gridsize(1)):
            home, total = homes[i], np.float32(0)
            for j in range(shops.size):
                total += abs(home - copy[j])
            out[i] = total
        """,
        says="bytes of local arrays",
    ),
    Wrong("float64", "the sum starts wide", {"np.float32(0)": "0.0"}, says="float64 operations"),
    Wrong("float64", "the argument stays wide", {"np.float32(mass)": "mass"}, says="float64 operations"),
    Wrong("float64", "divides by an integer", {"np.float32(steps)": "steps"}, says="float64 operations"),
    Wrong("float64", "converts too late", {"(0.5) * np.float32(mass)": "(0.5 * mass)"}, says="float64 operations"),
    Wrong("float64", "the exponent stays wide", {"np.float32(2)": "2.0"}, says="float64 operations"),
    Right("float64", "an integer exponent", {"np.float32(2)": "2"}),
    Right("float64", "a product for the power", {"** np.float32(2)": "* speed"}),
    Right(
        "float64",
        "scales once at the end",
        {"half_mass * speed": "speed", "total / np.float32(steps)": "total * np.float32(mass) / np.float32(2 * steps)"},
    ),
    Wrong(
        "divergence",
        "one formula for both sides",
        body="""
        i = cuda.grid(1)
        if i < a.size:
            x, power, added = a[i], 2 + i % 2, 1 + i % 2
            for _ in range(ROUNDS):
                x = (x**power + added) % PRIME
            out[i] = x
        """,
        says="both even and odd cells",
    ),
    Right(
        "divergence",
        "trades the cells in shared memory",
        body="""
        tile, t, i = cuda.shared.array(1024, a.dtype), cuda.threadIdx.x, cuda.grid(1)
        tile[t] = a[i] if i < a.size else 0
        cuda.syncthreads()
        half = cuda.blockDim.x // 2
        if t < half:
            tile[2 * t] = squares(tile[2 * t])
        else:
            tile[2 * (t - half) + 1] = cubes(tile[2 * (t - half) + 1])
        cuda.syncthreads()
        if i < a.size:
            out[i] = tile[t]
        """,
    ),
]
