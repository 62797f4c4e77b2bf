from tests.course.variants import Right, Wrong

PUBLISH_TOTAL = "    cuda.atomic.exch(flags, tile, HAS_TOTAL)\n"

ANSWERS = [
    Wrong("many_blocks", "an inclusive scan", {"out[i] = before": "out[i] = before + a[i]"}, says="differ"),
    Wrong(
        "many_blocks",
        "the total lacks the last cell",
        {"x == 0:": "x == cuda.blockDim.x - 1:", "] = total": "] = before"},
        says="differ",
    ),
    Wrong("many_blocks", "replaces instead of adding", {"out[i] += offsets": "out[i] = offsets"}, says="differ"),
    Wrong(
        "many_blocks",
        "each thread adds up its tile",
        {"out[i] = before": "out[i] = 0\n        for j in range(i - cuda.threadIdx.x, i):\n            out[i] += a[j]"},
        says="global loads by the busiest thread",
    ),
    Right("many_blocks", "the last thread stores the total", {"x == 0:": "x == cuda.blockDim.x - 1:"}),
    Wrong(
        "look_back",
        "waits for a prefix",
        {"while flag == NOTHING": "while flag != HAS_PREFIX"},
        says="three earlier tiles",
    ),
    Wrong("look_back", "goes on after a prefix", {"            break\n": "            continue\n"}, says="differ"),
    Wrong(
        "look_back",
        "adds only totals",
        {"if flag == HAS_PREFIX": "if False"},
        says="global loads by the busiest thread",
    ),
    Wrong("look_back", "a plain read of the flag", {"cuda.atomic.add(flags, other, 0)": "flags[other]"}, says="race"),
    Wrong("look_back", "a prefix without its own tile", {"= offset + total": "= offset"}, says="prefixes[0]"),
    Wrong(
        "look_back", "keeps its prefix quiet", {"    cuda.atomic.exch(flags, tile, HAS_PREFIX)\n": ""}, says="flags[0]"
    ),
    Wrong("look_back", "keeps its total quiet", {PUBLISH_TOTAL: ""}, says="queue"),
    Wrong(
        "look_back",
        "publishes its total after looking back",
        {PUBLISH_TOTAL: "", "    prefixes[tile] =": PUBLISH_TOTAL + "    prefixes[tile] ="},
        says="queue",
    ),
    Wrong(
        "look_back",
        "tiles by block number",
        {"= cuda.atomic.add(tickets, 0, 1)": "= cuda.blockIdx.x"},
        says="no thread wrote",
    ),
    Right(
        "look_back",
        "tile 0 goes straight to its prefix, and one loop both waits and walks",
        body="""
        offset, other = 0, tile - 1
        if tile > 0:
            totals[tile] = total
            cuda.threadfence()
            cuda.atomic.exch(flags, tile, HAS_TOTAL)
        while other >= 0:
            flag = cuda.atomic.add(flags, other, 0)
            cuda.threadfence()
            if flag == HAS_PREFIX:
                offset += prefixes[other]
                break
            if flag == HAS_TOTAL:
                offset += totals[other]
                other -= 1
        prefixes[tile] = offset + total
        cuda.threadfence()
        cuda.atomic.exch(flags, tile, HAS_PREFIX)
        return offset
        """,
    ),
    Right(
        "look_back",
        "reads the flag again",
        {
            "if flag == HAS_PREFIX:\n": (
                "if cuda.atomic.add(flags, other, 0) == HAS_PREFIX:\n            cuda.threadfence()\n"
            ),
        },
    ),
    Wrong(
        "segmented_scan",
        "the flag does not travel",
        {"            is_closed = closed[t - distance]\n": ""},
        says="differ",
    ),
    Wrong(
        "segmented_scan", "tests the other thread's flag", {"not is_closed": "not closed[t - distance]"}, says="differ"
    ),
    Wrong(
        "segmented_scan",
        "multiplies by the flag",
        {
            " and not is_closed": "",
            "+= sums[t - distance]": "+= sums[t - distance] * np.float32(1 - is_closed)",
            "is_closed = closed[t - distance]": "is_closed |= closed[t - distance]",
        },
        says="a huge cell",
    ),
    Wrong(
        "segmented_scan",
        "walks back to the head",
        body="""
        sums = cuda.shared.array(MAX_THREADS, np.float32)
        closed = cuda.shared.array(MAX_THREADS, np.int32)
        row, t = cuda.blockIdx.x, cuda.threadIdx.x
        sums[t], closed[t] = a[row, t], heads[row, t]
        cuda.syncthreads()
        total, j = sums[t], t
        while j > 0 and not closed[j]:
            j -= 1
            total += sums[j]
        out[row, t] = total
        """,
        says="shared loads by the busiest thread",
    ),
    Right("segmented_scan", "the flag is read from shared memory", {"not is_closed": "closed[t] == 0"}),
    Wrong(
        "compaction",
        "pads with 0, which is even",
        {"i < a.size and a[i] % 2 == 0 else 0\n    _": "(a[i] if i < a.size else 0) % 2 == 0 else 0\n    _"},
        says="`counts` and the spec differ",
    ),
    Wrong(
        "compaction",
        "spare threads leave",
        {"    before, _ =": "    if i >= a.size:\n        return\n    before, _ ="},
        says="skipped-barrier",
    ),
    Wrong("compaction", "forgets the offset", {"offsets[cuda.blockIdx.x] + before": "before"}, says="race"),
    Wrong("compaction", "an inclusive place", {"+ before]": "+ before + keeps]"}, says="out-of-bounds"),
    Wrong(
        "compaction",
        "only keepers scan",
        {
            "    before, _ = scan_block(keeps)\n    if keeps:\n": (
                "    if keeps:\n        before, _ = scan_block(keeps)\n"
            ),
        },
        says="sums",
    ),
    Wrong(
        "compaction",
        "tickets lose the order",
        body="""
        i = cuda.grid(1)
        if i < a.size and a[i] % 2 == 0:
            out[cuda.atomic.add(offsets, cuda.blockIdx.x, 1)] = a[i]
        """,
        says="some overtake others",
    ),
    Right(
        "compaction",
        "counts at a barrier",
        body={
            "count_evens": """
            i = cuda.grid(1)
            total = cuda.syncthreads_count(int(i < a.size and a[i] % 2 == 0))
            if cuda.threadIdx.x == 0:
                counts[cuda.blockIdx.x] = total
            """
        },
    ),
    Wrong("run_lengths", "cell 0 looks at the last cell", {"i == 0 or ": ""}, says="`counts` and the spec differ"),
    Wrong("run_lengths", "every tile starts a run", {"i == 0 or": "cuda.threadIdx.x == 0 or"}, says="differ"),
    Wrong("run_lengths", "the last run is one short", {"else size": "else size - 1"}, says="differ"),
    Wrong(
        "run_lengths",
        "walks along the run",
        {"starts[run] = i": "starts[run] = i\n        while i < a.size and a[i] == values[run]:\n            i += 1"},
        says="global loads by the busiest thread",
    ),
    Right(
        "run_lengths", "one expression", body={"starts_run": "return int(i < a.size and (i == 0 or a[i - 1] != a[i]))"}
    ),
    Wrong(
        "radix_sort",
        "the rank keeps the higher counters",
        {"(before >> (8 * digit)) & 255": "before >> (8 * digit)"},
        says="out-of-bounds",
    ),
    Wrong(
        "radix_sort",
        "counters of 6 bits",
        {"threadIdx.x)) & 255": "threadIdx.x)) & 63"},
        says="whole tiles of one digit",
    ),
    Wrong(
        "radix_sort",
        "ranks from the back, which is not stable",
        {
            "before, _ = scan_block(1 << (8 * digit))": (
                "before, total = scan_block(1 << (8 * digit) if i < keys.size else 0)"
            ),
            "(before >> (8 * digit)) & 255": "((total - before >> (8 * digit)) & 255) - 1",
        },
        says="differ",
    ),
    Right(
        "radix_sort",
        "counts at four barriers",
        body={
            "count_digits": """
            i = cuda.grid(1)
            digit = (keys[i] >> shift) & 3 if i < keys.size else -1
            for d in range(4):
                total = cuda.syncthreads_count(int(digit == d))
                if cuda.threadIdx.x == 0:
                    counts[d, cuda.blockIdx.x] = total
            """
        },
    ),
    Wrong("merge_path", "the search gives ties to b", {"a[i] <= b[k": "a[i] < b[k"}, says="differ"),
    Wrong("merge_path", "the merge gives ties to b", {"a[i] <= b[j]": "a[i] < b[j]"}, says="differ"),
    Wrong("merge_path", "the search starts from 0", {"max(0, k - b.size)": "0"}, says="out-of-bounds"),
    Wrong("merge_path", "a linear search", {"(low + high) // 2": "low"}, says="global loads by the busiest thread"),
    Wrong(
        "merge_path",
        "a search for every result",
        {"        if j >= b.size": "        i = taken_from_a(a, b, k)\n        j = k - i\n        if j >= b.size"},
        says="global loads by the busiest thread",
    ),
    Right(
        "merge_path",
        "spare threads leave",
        {
            "first = min(cuda.grid(1) * EACH, out.size)": (
                "first = cuda.grid(1) * EACH\n    if first >= out.size:\n        return"
            ),
        },
    ),
]
