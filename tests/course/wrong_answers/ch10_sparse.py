from tests.course.variants import Right, Wrong

CLAIM = "if cuda.atomic.cas(levels, other, UNSEEN, level) == UNSEEN:"
STRIDED = "range(starts[row] + lane, starts[row + 1], 32)"
LOADS = "global loads by the busiest thread"

ANSWERS = [
    Wrong("sparse_rows", "x by the entry's number", {"x[columns[entry]]": "x[entry % x.size]"}, says="differ"),
    Wrong("sparse_rows", "guards on starts", {"row < out.size": "row < starts.size"}, says="out-of-bounds"),
    Wrong(
        "sparse_rows", "stores inside the loop", {"        out[row]": "            out[row]"}, says="no thread wrote"
    ),
    Wrong(
        "sparse_rows",
        "an integer total",
        {"+= values[entry] * x[columns[entry]]": "+= int(values[entry] * x[columns[entry]])"},
        says="differ",
    ),
    Right(
        "sparse_rows",
        "a while loop",
        body="""
        row = cuda.grid(1)
        if row >= starts.size - 1:
            return
        entry, total = starts[row], 0.0
        while entry < starts[row + 1]:
            total += x[columns[entry]] * values[entry]
            entry += 1
        out[row] = total
        """,
    ),
    Wrong(
        "sparse_warps",
        "every lane stores its part",
        {"total = warp_sum(total)": "pass", "lane == 0": "True"},
        says="race",
    ),
    Wrong(
        "sparse_warps",
        "only the first 32 entries",
        {"starts[row + 1], 32": "min(starts[row + 1], starts[row] + 32), 32"},
        says="differ",
    ),
    Wrong(
        "sparse_warps",
        "the row within the block",
        {"cuda.grid(1) // 32": "cuda.threadIdx.x // 32"},
        says="rows of about",
    ),
    Wrong(
        "sparse_warps",
        "every lane does the whole row",
        {STRIDED: "range(starts[row], starts[row + 1])", "total = warp_sum(total)": "pass"},
        says=LOADS,
    ),
    Wrong(
        "sparse_warps",
        "a stretch for each lane",
        {
            "total = np.float32(0)": "total, each = np.float32(0), (starts[row + 1] - starts[row] + 31) // 32",
            STRIDED: "range(starts[row] + lane * each, min(starts[row] + lane * each + each, starts[row + 1]))",
        },
        says="sectors",
    ),
    Right(
        "sparse_warps",
        "all lanes make every trip",
        {
            STRIDED: "range(starts[row] + lane, starts[row + 1] + lane, 32)",
            "total += values": "if entry < starts[row + 1]:\n                total += values",
        },
    ),
    Wrong(
        "frontier",
        "looks, then marks",
        {CLAIM: "if levels[other] == UNSEEN:\n                levels[other] = level"},
        says="race",
    ),
    Wrong(
        "frontier",
        "overwrites old levels",
        {"cas(levels, other, UNSEEN, level)": "exch(levels, other, level)"},
        says="`levels` and the spec differ",
    ),
    Wrong(
        "frontier",
        "the losers list it too",
        {"level) == UNSEEN": "level) in (UNSEEN, level)"},
        says="is listed 2 times",
    ),
    Wrong(
        "frontier", "counts twice", {"add(count, 0, 1)]": "add(count, 0, 2) // 2]"}, says="the number of new vertices"
    ),
    Wrong("frontier", "the thread's number as its vertex", {"= frontier[i]": "= i"}, says="differ"),
    Right(
        "frontier",
        "peeks with an atomic first",
        {CLAIM: "if cuda.atomic.add(levels, other, 0) == UNSEEN and " + CLAIM[3:]},
    ),
    Wrong("hash_table", "passes its own key", {"owner == key": "found == EMPTY"}, says="is in 2 slots"),
    Wrong("hash_table", "does not go round", {"(place + 1) % table.size": "place + 1"}, says="out-of-bounds"),
    Wrong("hash_table", "a plain count", {"cuda.atomic.add(counts, place, 1)": "counts[place] += 1"}, says="race"),
    Wrong(
        "hash_table",
        "counts at the home",
        {"add(counts, place,": "add(counts, key % table.size,"},
        says="whose count is",
    ),
    Wrong("hash_table", "ignores the home", {"home_of(key, table.size)": "0"}, says="would not find it"),
    Wrong("hash_table", "gives up after eight slots", {"while True": "for _ in range(8)"}, says="a full table"),
    Right("hash_table", "tries each slot at most once", {"while True": "for _ in range(table.size)"}),
    Wrong("wavefront", "stops a diagonal early", {"b.size + 1):": "b.size):"}, says="differ"),
    Wrong(
        "wavefront",
        "one cell for each thread",
        {"last + 1, cuda.blockDim.x)": "last + 1, 1000)"},
        says="longer than the block",
    ),
    Wrong(
        "wavefront",
        "a row at a time",
        body="""
        for i in range(1, a.size + 1):
            for j in range(1 + cuda.threadIdx.x, b.size + 1, cuda.blockDim.x):
                change = int(a[i - 1] != b[j - 1])
                table[i, j] = min(table[i - 1, j] + 1, table[i, j - 1] + 1, table[i - 1, j - 1] + change)
            cuda.syncthreads()
        """,
        says="race",
    ),
    Right(
        "wavefront",
        "each thread keeps to its columns",
        body="""
        for diagonal in range(a.size + b.size + 1):
            cuda.syncthreads()
            for j in range(1 + cuda.threadIdx.x, b.size + 1, cuda.blockDim.x):
                i = diagonal - j
                if 1 <= i <= a.size:
                    change = int(a[i - 1] != b[j - 1])
                    table[i, j] = min(min(table[i - 1, j], table[i, j - 1]) + 1, table[i - 1, j - 1] + change)
        """,
    ),
    Wrong(
        "work_queue", "one block takes them all", {"while True": "while cuda.blockIdx.x == 0"}, says="global atomics"
    ),
    Wrong("work_queue", "one job for each block", {"while True": "for _ in range(1)"}, says="differ"),
    Wrong(
        "work_queue",
        "an empty job ends the work",
        {"job >= factors.size": "job >= factors.size or starts[job] == starts[job + 1]"},
        says="differ",
    ),
    Wrong(
        "work_queue",
        "deals the jobs out",
        body="""
        for job in range(queue[0] + cuda.blockIdx.x, factors.size, cuda.gridDim.x):
            for i in range(starts[job] + cuda.threadIdx.x, starts[job + 1], cuda.blockDim.x):
                values[i] *= factors[job]
        """,
        says="global atomics",
    ),
    Wrong(
        "work_queue",
        "thread 0 works alone",
        body="""
        while cuda.threadIdx.x == 0:
            job = cuda.atomic.add(queue, 0, 1)
            if job >= factors.size:
                break
            for i in range(starts[job], starts[job + 1]):
                values[i] *= factors[job]
        """,
        says="global stores by the busiest thread",
    ),
    Right(
        "work_queue",
        "the second barrier comes after the job",
        {
            "job = ticket[0]\n        cuda.syncthreads()": "job = ticket[0]",
            "*= factors[job]": "*= factors[job]\n        cuda.syncthreads()",
        },
    ),
]
