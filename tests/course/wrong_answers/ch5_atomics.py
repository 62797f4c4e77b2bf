"""Typical mistakes and honest alternatives for chapter 5."""

from tests.course.variants import Right, Wrong

TICKET = "place = cuda.atomic.add(count, 0, 1)"
SPIN = "while cuda.atomic.cas(locks, k, 0, 1) != 0:"
TAKEN = "if cuda.atomic.cas(locks, k, 0, 1) == 0:"
UNLOCK = "cuda.atomic.exch(locks, k, 0)"
LAST = "if ticket == cuda.gridDim.x - 1:"
COUNTING = "loops that give up"

ANSWERS = [
    Wrong("histogram", "a plain addition", {"cuda.atomic.add(counts, a[i], 1)": "counts[a[i]] += 1"}, says="race"),
    Wrong("histogram", "strides by a block", {"cuda.gridsize(1)": "cuda.blockDim.x"}, says="differ"),
    Wrong(
        "histogram",
        "a thread for each bin",
        body="""
        for k in range(cuda.grid(1), counts.size, cuda.gridsize(1)):
            for value in a:
                counts[k] += value == k
        """,
        says="global loads",
    ),
    Right(
        "histogram",
        "a run of cells for each thread",
        body="""
        share = (a.size + cuda.gridsize(1) - 1) // cuda.gridsize(1)
        for value in a[cuda.grid(1) * share :][:share]:
            cuda.atomic.add(counts, value, 1)
        """,
    ),
    Wrong("privatise", "does not clear", {"private[k] = 0": "pass"}, says="uninitialized"),
    Wrong("privatise", "plain in the block", {"cuda.atomic.add(private, a[i], 1)": "private[a[i]] += 1"}, says="race"),
    Wrong(
        "privatise",
        "plain at the end",
        {"cuda.atomic.add(counts, k, private[k])": "counts[k] += private[k]"},
        says="race",
    ),
    Wrong("privatise", "not private at all", {"add(private, a[i]": "add(counts, a[i]"}, says="global atomics"),
    Wrong(
        "privatise",
        "clears one bin a thread",
        {"private[k] = 0": "private[k] = 0\n        break"},
        says="uninitialized",
    ),
    Right(
        "privatise",
        "skips empty bins",
        {"cuda.atomic.add(counts": "if private[k]:\n            cuda.atomic.add(counts"},
    ),
    Right(
        "privatise",
        "thread zero clears and adds",
        body="""
        s = cuda.shared.array(MAX_BINS, np.int32)
        if cuda.threadIdx.x == 0:
            s[:] = 0
        cuda.syncthreads()
        for i in range(cuda.grid(1), a.size, cuda.gridsize(1)):
            cuda.atomic.add(s, a[i], 1)
        cuda.syncthreads()
        if cuda.threadIdx.x == 0:
            for k in range(counts.size):
                cuda.atomic.add(counts, k, s[k])
        """,
    ),
    Wrong("tickets", "reads the counter back", {TICKET: f"{TICKET}\n        place = count[0] - 1"}, says="race"),
    Wrong("tickets", "expects the new value", {TICKET: f"{TICKET} - 1"}, says="differ"),
    Wrong("tickets", "keeps zeros", {"a[i] > 0": "a[i] >= 0"}, says="differ"),
    Wrong("tickets", "leaves gaps", {"out[place]": "out[i]"}, says="differ"),
    Wrong(
        "tickets",
        "one thread does it all",
        {"i = cuda.grid(1)": "for i in range(a.size * (cuda.grid(1) == 0)):", "if i < a.size and": "  if"},
        says="global loads",
    ),
    Right("tickets", "from the far end", {"i = cuda.grid(1)": "i = cuda.gridsize(1) - 1 - cuda.grid(1)"}),
    Wrong("tickets", "drops the ones", {"a[i] > 0": "a[i] > 1"}, says="differ"),
    Wrong(
        "aggregate", "keeps the start to itself", {"start = cuda.shfl_sync(ALL_LANES, start, 0)": "pass"}, says="race"
    ),
    Wrong("aggregate", "one leader for a block", {"cuda.laneid == 0": "cuda.threadIdx.x == 0"}, says="race"),
    Wrong(
        "aggregate",
        "a ticket for each lane",
        body="i = cuda.grid(1)\nif i < a.size and a[i] > 0:\n    out[cuda.atomic.add(count, 0, 1)] = a[i]",
        says="global atomics",
    ),
    Right(
        "aggregate",
        "only the kept lanes go on",
        body="""
        i = cuda.grid(1)
        keep = i < a.size and a[i] > 0
        votes = cuda.ballot_sync(ALL_LANES, keep)
        if keep:
            leader, start = cuda.ffs(votes) - 1, 0
            if cuda.laneid == leader:
                start = cuda.atomic.add(count, 0, cuda.popc(votes))
            out[cuda.shfl_sync(votes, start, leader) + cuda.popc(votes & cuda.lanemask_lt())] = a[i]
        """,
    ),
    Wrong(
        "aggregate", "trusts activemask", {"ballot_sync(ALL_LANES": "ballot_sync(cuda.activemask()"}, says="overtake"
    ),
    Right(
        "aggregate",
        "whichever lanes are together share a ticket",
        body="""
        i = cuda.grid(1)
        if i < a.size and a[i] > 0:
            together = cuda.activemask()
            leader, start = cuda.ffs(together) - 1, 0
            if cuda.laneid == leader:
                start = cuda.atomic.add(count, 0, cuda.popc(together))
            out[cuda.shfl_sync(together, start, leader) + cuda.popc(together & cuda.lanemask_lt())] = a[i]
        """,
    ),
    Wrong("compare_and_swap", "tries once", {"expected = found": "return"}, says="differ"),
    Wrong("compare_and_swap", "never learns", {"expected = found": "pass"}, says="deadlock"),
    Wrong("compare_and_swap", "a plain update", body="array[i] = array[i] * factor % PRIME", says="race"),
    Wrong("compare_and_swap", "a stale product", {"expected * factor % PRIME": "factor"}, says="differ"),
    Wrong(
        "compare_and_swap",
        "an atomic read, then an atomic write",
        body="cuda.atomic.exch(array, i, cuda.atomic.add(array, i, 0) * factor % PRIME)",
        says="differ",
    ),
    Right("compare_and_swap", "guesses by an atomic read", {"= array[i]": "= cuda.atomic.add(array, i, 0)"}),
    Right("compare_and_swap", "guesses blindly", {"= array[i]": "= 0"}),
    Right("compare_and_swap", "reads the cell every round", {"expected = found": "expected = array[i]"}),
    Right(
        "compare_and_swap",
        "takes the value out and puts it back",
        body="""
        while factor != 1:
            factor = cuda.atomic.exch(array, i, cuda.atomic.exch(array, i, 1) * factor % PRIME)
        """,
    ),
    Wrong("compare_and_swap", "gives up after 100 tries", {"while True:": "for _ in range(100):"}, says="differ"),
    Wrong("compare_and_swap", "gives up after a million", {"while True:": "for _ in range(10**6):"}, says=COUNTING),
    Wrong(
        "compare_and_swap",
        "counts its tries by hand",
        {
            "while True:": "tries = 0\n    while True:\n        tries += 1",
            "found == expected": "found == expected or tries > 10**6",
        },
        says=COUNTING,
    ),
    Wrong(
        "compare_and_swap",
        "takes another's product for its own",
        {"found == expected": "found == expected or found == expected * factor % PRIME"},
        says="differ",
    ),
    Right(
        "compare_and_swap",
        "a flag",
        {
            "while True:": "done = False\n    while not done:",
            "if found == expected:\n            return": "done |= found == expected",
        },
    ),
    Right(
        "compare_and_swap",
        "compares in the loop's test",
        body="""
        expected, found = -1, array[i]
        while found != expected:
            expected = found
            found = cuda.atomic.cas(array, i, expected, expected * factor % PRIME)
        """,
    ),
    Wrong("lock", "a plain release", {UNLOCK: "locks[k] = 0"}, says="race"),
    Wrong("lock", "never releases", {UNLOCK: "pass"}, says="deadlock"),
    Wrong("lock", "does not wait", {SPIN: SPIN.replace("while", "if")}, says="race"),
    Wrong(
        "lock",
        "fences too late",
        {f"cuda.threadfence()\n    {UNLOCK}": f"{UNLOCK}\n    cuda.threadfence()"},
        says="race",
    ),
    Wrong(
        "lock",
        "fences for the block",
        {f"threadfence()\n    {UNLOCK}": f"threadfence_block()\n    {UNLOCK}"},
        says="race",
    ),
    Right(
        "lock",
        "test and set",
        {SPIN: "while cuda.atomic.exch(locks, k, 1):", UNLOCK: "cuda.atomic.cas(locks, k, 1, 0)"},
    ),
    Right("lock", "backs off", {"pass": "cuda.nanosleep(20)", UNLOCK: "cuda.atomic.sub(locks, k, 1)"}),
    Right(
        "lock",
        "releases by subtracting",
        body={
            "acquire": """
            while cuda.atomic.exch(locks, k, 1):
                continue
            cuda.threadfence()
            """,
            "release": """
            cuda.threadfence()
            cuda.atomic.sub(locks, k, 1)
            """,
        },
    ),
    Wrong(
        "lock",
        "no fences",
        body={
            "acquire": """
            while cuda.atomic.cas(locks, k, 0, 1):
                pass
            """,
            "release": "cuda.atomic.exch(locks, k, 0)",
        },
        says="race",
    ),
    Wrong(
        "lock",
        "one lock for all lots",
        {"cas(locks, k": "cas(locks, 0", "exch(locks, k": "exch(locks, 0"},
        says="locks in use",
    ),
    Wrong(
        "lock",
        "lots share 32 locks",
        {"cas(locks, k": "cas(locks, k % 32", "exch(locks, k": "exch(locks, k % 32"},
        says="locks in use",
    ),
    Wrong(
        "lock",
        "one lock for all, and a touch of its own",
        {"cas(locks, k": "cas(locks, 0", UNLOCK: "cuda.atomic.exch(locks, 0, 0)\n    cuda.atomic.add(locks, k, 0)"},
        says="locks that one thread touches",
    ),
    Wrong(
        "lock",
        "stops waiting",
        {SPIN: "for _ in range(10**6):", "pass": f"{TAKEN}\n            break"},
        says=COUNTING,
    ),
    Right(
        "lock",
        "backs off longer each time",
        {
            SPIN: f"delay = 8\n    {SPIN}",
            "pass": "cuda.nanosleep(delay)\n        if delay < 256:\n            delay *= 2",
        },
    ),
    Right("lock", "looks before it tries", {"pass": "while cuda.atomic.add(locks, k, 0):\n            pass"}),
    Wrong("last_block", "the highest block is last", {LAST: "if cuda.blockIdx.x == cuda.gridDim.x - 1:"}, says="race"),
    Wrong("last_block", "tickets from 1", {LAST: "if ticket == cuda.gridDim.x:"}, says="no thread wrote"),
    Wrong(
        "last_block",
        "block 0 waits",
        {LAST: "if cuda.blockIdx.x == 0:\n            while cuda.atomic.add(done, 0, 0) < cuda.gridDim.x: pass"},
        says="global atomics",
    ),
    Wrong(
        "last_block",
        "the last block starts again",
        {"range(cuda.gridDim.x)": "range(a.size)", "+= partials[block]": "+= a[block]"},
        says="global loads",
    ),
    Right("last_block", "resets the counter", {"out[0] = grand_total": "out[0], done[0] = grand_total, 0"}),
    Right(
        "last_block",
        "the last block's first warp helps",
        body="""
        i = cuda.grid(1)
        total, ticket = block_sum(a[i] if i < a.size else np.float32(0)), -1
        if cuda.threadIdx.x == 0:
            partials[cuda.blockIdx.x] = total
            cuda.threadfence()
            ticket = cuda.atomic.add(done, 0, 1)
            cuda.threadfence()
        if cuda.syncthreads_or(int(ticket == cuda.gridDim.x - 1)) and cuda.threadIdx.x < 32:
            total = np.float32(0)
            for block in range(cuda.laneid, cuda.gridDim.x, 32):
                total += partials[block]
            for distance in (16, 8, 4, 2, 1):
                total += cuda.shfl_down_sync(ALL_LANES, total, distance)
            if cuda.laneid == 0:
                out[0] = total
        """,
    ),
    Right(
        "last_block",
        "counts down",
        body="""
        total = block_sum(a[cuda.grid(1)] if cuda.grid(1) < a.size else np.float32(0))
        if cuda.threadIdx.x == 0:
            partials[cuda.blockIdx.x] = total
            cuda.threadfence()
            if cuda.atomic.sub(done, 0, 1) == 1 - cuda.gridDim.x:
                cuda.threadfence()
                out[0] = 0
                for b in range(cuda.gridDim.x):
                    out[0] += partials[b]
        """,
    ),
    Wrong(
        "last_block",
        "a grid sync",
        {f"        {LAST}": "    cuda.cg.this_grid().sync()\n    if True:\n        if i == 0:"},
        says="grid syncs",
    ),
    Wrong(
        "last_block",
        "the sum rides in the counter",
        body="""
        i = cuda.grid(1)
        total = block_sum(a[i] if i < a.size else np.float32(0))
        if cuda.threadIdx.x == 0:
            mine = int(total * 256) * 128 + 1
            everyone = cuda.atomic.add(done, 0, mine) + mine
            if everyone % 128 == cuda.gridDim.x:
                out[0] = everyone // 128 / 256
        """,
        says="differ",
    ),
    Wrong(
        "last_block",
        "no more blocks than a block has threads",
        {"range(cuda.gridDim.x)": "range(min(cuda.gridDim.x, cuda.blockDim.x))"},
        says="differ",
    ),
    Wrong(
        "last_block",
        "the last block is the highest",
        {"grand_total = np.float32(0)": "grand_total = total", "range(cuda.gridDim.x)": "range(cuda.gridDim.x - 1)"},
        says="overtake",
    ),
    Wrong(
        "last_block",
        "starts from its own sum",
        {
            "grand_total = np.float32(0)": "grand_total = total",
            "+= partials[block]": "+= partials[block] if block != cuda.blockIdx.x else np.float32(0)",
        },
        says="rounded differently",
    ),
    Wrong(
        "last_block",
        "the highest block waits",
        {
            "ticket = cuda.atomic.add(done, 0, 1)": "if cuda.blockIdx.x < cuda.gridDim.x - 1:\n"
            "            cuda.atomic.add(done, 0, 1)",
            LAST: "else:\n            while cuda.atomic.add(done, 0, 0) < cuda.gridDim.x - 1: pass",
        },
        says="loops that wait",
    ),
    Wrong(
        "grid_sync", "the block's barrier", {"grid.sync()\n        if": "cuda.syncthreads()\n        if"}, says="race"
    ),
    Wrong(
        "grid_sync", "a fence for a barrier", {"grid.sync()\n        if": "cuda.threadfence()\n        if"}, says="race"
    ),
    Wrong(
        "grid_sync", "spare threads leave", {"for _ in": "if i >= size:\n        return\n    for _ in"}, says="barrier"
    ),
    Right("grid_sync", "a negative index", {"(i + size - 1) % size": "i % size - 1"}),
    Wrong(
        "grid_sync",
        "one block plays in shared memory",
        body="""
        rings, size = cuda.shared.array((2, 512), ring.dtype), ring.size
        if cuda.blockIdx.x == 0:
            for i in range(cuda.threadIdx.x, size, cuda.blockDim.x):
                rings[0, i] = ring[i]
            for turn in range(rounds):
                cuda.syncthreads()
                for i in range(cuda.threadIdx.x, size, cuda.blockDim.x):
                    rings[1 - turn % 2, i] = rings[turn % 2, (i - 1) % size] ^ rings[turn % 2, (i + 1) % size]
            for i in range(cuda.threadIdx.x, size, cuda.blockDim.x):
                ring[i] = rings[rounds % 2, i]
        """,
        says="grid syncs",
    ),
    Wrong("histogram", "at most 64 cells a thread", {"a.size,": "min(a.size, 64 * cuda.gridsize(1)),"}, says="differ"),
    Wrong("privatise", "at most 64 cells a thread", {"a.size,": "min(a.size, 64 * cuda.gridsize(1)),"}, says="differ"),
    Wrong(
        "privatise",
        "a swap that gives up",
        {
            "cuda.atomic.add(private, a[i], 1)": """k, seen = a[i], 0
        for _ in range(10**6):
            guess, seen = seen, cuda.atomic.cas(private, k, seen, seen + 1)
            if seen == guess:
                break"""
        },
        says="shared atomics",
    ),
    Wrong(
        "aggregate",
        "spare lanes return",
        {"value = a[i] if": "if i >= a.size:\n        return\n    value = a[i] if"},
        says="a lane that has left",
    ),
    Wrong(
        "compare_and_swap",
        "counts its tries in an array",
        {
            "while True:": "tries = cuda.local.array(1, array.dtype)\n    tries[0] = 0\n"
            "    while tries[0] < 10**6:\n        tries[0] += 1"
        },
        says=COUNTING,
    ),
    Right(
        "compare_and_swap",
        "keeps its guess in an array",
        body="""
        guess = cuda.local.array(2, array.dtype)
        guess[0], guess[1] = -1, 1
        while guess[0] != guess[1]:
            guess[0] = guess[1]
            guess[1] = cuda.atomic.cas(array, i, guess[0], guess[0] * factor % PRIME)
        """,
    ),
    Wrong(
        "lock",
        "counts its tries with an atomic",
        {
            SPIN: f"tries = cuda.shared.array(64, locks.dtype)\n    tries[cuda.threadIdx.x] = 0\n    {SPIN}",
            "pass": "if cuda.atomic.add(tries, cuda.threadIdx.x, 1) > 10**6:\n            break",
        },
        says=COUNTING,
    ),
    Wrong(
        "lock",
        "looks patiently, but stops trying",
        {
            SPIN: "for _ in range(10**6):",
            "pass": f"while cuda.atomic.add(locks, k, 0):\n            pass\n        {TAKEN}\n            break",
        },
        says=COUNTING,
    ),
    Wrong(
        "lock",
        "is patient only in releasing",
        {
            SPIN: "for _ in range(10**6):",
            "pass": f"{TAKEN}\n            break",
            UNLOCK: "while cuda.atomic.cas(locks, k, 1, 0) != 1:\n        continue",
        },
        says=COUNTING,
    ),
    Right(
        "lock",
        "tries in bursts",
        body={
            "acquire": f"""
            while True:
                for _ in range(4):
                    {TAKEN}
                        cuda.threadfence()
                        return
                cuda.nanosleep(20)
            """
        },
    ),
    Right(
        "lock",
        "a few quick tries, then slow ones",
        body={
            "acquire": f"""
            for _ in range(4):
                {TAKEN}
                    break
            else:
                {SPIN}
                    cuda.nanosleep(20)
            cuda.threadfence()
            """
        },
    ),
    Right(
        "lock",
        "a few quick tries, with a fence of their own",
        body={
            "acquire": f"""
            for _ in range(4):
                {TAKEN}
                    cuda.threadfence()
                    return
            {SPIN}
                cuda.nanosleep(20)
            cuda.threadfence()
            """
        },
    ),
    Wrong(
        "last_block",
        "starts from its own sum, in float64",
        {
            "grand_total = np.float32(0)": "grand_total = np.float64(total)",
            "+= partials[block]": "+= partials[block] if block != cuda.blockIdx.x else 0",
        },
        says="rounded differently",
    ),
    Wrong(
        "lock",
        "stops trying, then sees the lock held",
        {
            SPIN: "for _ in range(10**6):",
            "pass": f"{TAKEN}\n            break\n    while not cuda.atomic.add(locks, k, 0):\n        pass",
        },
        says=COUNTING,
    ),
    Right(
        "lock",
        "keeps its delay in an array",
        {
            SPIN: f"delay = cuda.local.array(1, locks.dtype)\n    delay[0] = 8\n    {SPIN}",
            "pass": "cuda.nanosleep(delay[0])\n        if delay[0] < 256:\n            delay[0] *= 2",
        },
    ),
]
