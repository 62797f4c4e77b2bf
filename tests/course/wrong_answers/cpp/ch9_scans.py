from tests.course.variants import Right, Wrong

LOADS = "global loads by the busiest thread"
READ_FLAG = "atomicAdd(&flags[other], 0)"
PUBLISH_TOTAL = "__threadfence();\n    atomicExch(&flags[tile], HAS_TOTAL);"
PUBLISH_PREFIX = "__threadfence();\n    atomicExch(&flags[tile], HAS_PREFIX);"
AFTER_WAITING = "NOTHING);\n        __threadfence();"


def with_atomic_ref(scope, store, load):
    flag = f"cuda::atomic_ref<int, cuda::thread_scope_{scope}>"
    return {
        "constexpr int NOTHING": "#include <cuda/atomic>\nconstexpr int NOTHING",
        PUBLISH_TOTAL: f"{flag}(flags[tile]).store(HAS_TOTAL, cuda::memory_order_{store});",
        PUBLISH_PREFIX: f"{flag}(flags[tile]).store(HAS_PREFIX, cuda::memory_order_{store});",
        READ_FLAG: f"{flag}(flags[other]).load(cuda::memory_order_{load})",
        AFTER_WAITING: "NOTHING);",
    }


VOLATILE = {
    "look_back(int *flags": "look_back(volatile int *flags",
    "atomicExch(&flags[tile], HAS_TOTAL)": "flags[tile] = HAS_TOTAL",
    "atomicExch(&flags[tile], HAS_PREFIX)": "flags[tile] = HAS_PREFIX",
    READ_FLAG: "flags[other]",
}

ANSWERS = [
    Wrong("many_blocks", "the results swapped", {"[before, total]": "[total, before]"}, says="differ"),
    Wrong(
        "many_blocks",
        "spare threads leave",
        {"    auto [": "    if (i >= n) return;\n    auto ["},
        says="skipped-barrier",
    ),
    Wrong("many_blocks", "through a float", {"+= offsets[blockIdx.x]": "+= float(offsets[blockIdx.x])"}, says="differ"),
    Right("many_blocks", "the last thread stores the total", {"x == 0)": "x == blockDim.x - 1)"}),
    Wrong("look_back", "a plain read of the flag", {READ_FLAG: "flags[other]"}, says="race"),
    Wrong(
        "look_back", "an unsigned tile", {"int other": "unsigned other", " && flag != HAS_PREFIX": ""}, says="bounds"
    ),
    Wrong("look_back", "waits for a prefix", {"(flag == NOTHING)": "(flag != HAS_PREFIX)"}, says="three earlier tiles"),
    Wrong("look_back", "keeps its total quiet", {PUBLISH_TOTAL: ""}, says="queue"),
    Wrong(
        "look_back",
        "keeps its total quiet, with volatile flags",
        VOLATILE | {"flags[tile] = HAS_TOTAL": ""},
        says="queue",
    ),
    Wrong(
        "look_back",
        "a fence for one block",
        {AFTER_WAITING: "NOTHING); __threadfence_block();"},
        says="race",
    ),
    Wrong("look_back", "relaxed orders", with_atomic_ref("device", "relaxed", "relaxed"), says="race"),
    Wrong("look_back", "the scope of a block", with_atomic_ref("block", "release", "acquire"), says="race"),
    Right("look_back", "release and acquire", with_atomic_ref("device", "release", "acquire")),
    Right("look_back", "volatile flags and fences", VOLATILE),
    Right("look_back", "a volatile read", {READ_FLAG: "*(volatile int *)&flags[other]"}),
    Wrong("segmented_scan", "the flag does not travel", {"is_closed = closed[t - distance];": ""}, says="differ"),
    Wrong("segmented_scan", "sums as integers", {"__shared__ float": "__shared__ int"}, says="differ"),
    Wrong(
        "segmented_scan",
        "an unsigned difference is never negative",
        {"t >= distance": "threadIdx.x - distance >= 0"},
        says="out-of-bounds",
    ),
    Right("segmented_scan", "the flag is read from shared memory", {"!is_closed": "!closed[t]"}),
    Wrong(
        "compaction",
        "a negative odd number leaves -1",
        {"count(i < n && a[i] % 2 == 0)": "count(i < n && a[i] % 2 != 1)", "% 2 == 0;": "% 2 != 1;"},
        says="`counts` and the spec differ",
    ),
    Wrong("compaction", "== binds before &", {"a[i] % 2 == 0;": "a[i] & 1 == 0;"}, says="no thread wrote"),
    Wrong(
        "compaction",
        "only keepers scan",
        {"= scan_block(keeps).before": "= keeps ? scan_block(1).before : 0"},
        says="sums",
    ),
    Right(
        "compaction",
        "counts by the scan",
        {"__syncthreads_count(i < n && a[i] % 2 == 0)": "scan_block(i < n && !(a[i] & 1)).total"},
    ),
    Wrong("run_lengths", "cell 0 looks before the array", {"i == 0 || ": ""}, says="out-of-bounds"),
    Wrong(
        "run_lengths",
        "&& binds before ||",
        {"(i == 0 || a[i] != a[i - 1])": "i == 0 || a[i] != a[i - 1]"},
        says="bounds",
    ),
    Wrong("run_lengths", "guards on the cells", {"run >= runs": "run >= size"}, says="out-of-bounds"),
    Right("run_lengths", "clamps the cell before", {"a[i] != a[i - 1]": "a[i] != a[max(i - 1, 0)]"}),
    Wrong("radix_sort", "rows as wide as a block", {"[t * gridDim.x": "[t * blockDim.x"}, says="out-of-bounds"),
    Wrong("radix_sort", "+ binds before >>", {"] + rank]": "] + before >> 8 * digit & 255]"}, says="race"),
    Right(
        "radix_sort",
        "unpacks by a cast",
        {"(before >> (8 * digit)) & 255": "static_cast<unsigned char>(before >> 8 * digit)"},
    ),
    Wrong(
        "merge_path", "an unsigned bound wraps round", {"max(0, k - n_b)": "max(0u, unsigned(k) - n_b)"}, says="bounds"
    ),
    Wrong("merge_path", "the search gives ties to b", {"a[i] <= b[k": "a[i] < b[k"}, says="differ"),
    Wrong("merge_path", "counts before it stores", {"= i++": "= ++i"}, says="differ"),
    Wrong("merge_path", "a linear search", {"(low + high) / 2": "low"}, says=LOADS),
    Right(
        "merge_path",
        "spare threads leave",
        {"min(piece * EACH, n_a + n_b)": "piece * EACH", "int i = taken": "if (first >= end) return;\nint i = taken"},
    ),
]
