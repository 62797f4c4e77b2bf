// 9.2 Looking back
//
// The last puzzle went through `out` twice. One launch can do it all, if each block learns its offset from the blocks
// before it. Waiting for the previous block's **prefix**, the sum of everything up to that tile's end, would put all
// the blocks in one long queue. But a tile's own **total** is known early, and waits for nobody.
//
// So each block publishes its total at once. Then it **looks back**, tile by tile, adding totals until it meets a tile
// that has a prefix. It adds that, stops, and publishes a prefix of its own. This is *decoupled look-back*.
//
// Puzzle 5.7 said that a block must not wait for another, which may not have started. Here the kernel takes its tile's
// number from a ticket, not from `blockIdx`. Whoever has an earlier tile has started, so it is safe to wait for.
//
// A flag says what a tile has published. Data goes over as in chapter 5, with a fence on each side. Libraries often
// use `cuda::atomic_ref` from `<cuda/atomic>`, whose `store` and `load` have those fences built in, and older code has
// `volatile` flags between fences. Both are allowed here too.
//
// ```text
// tile      0           1           2
// flag      HAS_PREFIX  HAS_TOTAL   looks back: offset = 22 + 9
// total     9           22          8
// prefix    9
// ```
//
// **Your task.**
// The kernel is given. Write `look_back`, which one thread of each block calls. In this order, it must:
//
// 1. Publish `total` in `totals[tile]`, with `flags[tile]` set to `HAS_TOTAL`.
// 2. Find the sum of all the earlier tiles. Wait for a tile only while its flag is `NOTHING`.
// 3. Publish that sum plus `total` in `prefixes[tile]`, with the flag `HAS_PREFIX`. Then return the sum.
//
// Set a flag with `atomicExch`, and read one with `atomicAdd(&flags[other], 0)`. Adding 0 is an atomic read. A plain
// one might be made once and never again, and the wait would not end.
//
// To test step 2, the grader sometimes starts part-way. The first tiles are then published already, and `tickets` has
// counted them. Some have only a total, and will never get a prefix.
//
// `n` is the number of cells of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a, tickets, block):
//     is_taken = np.arange(a.size) < tickets[0] * block  # If the grader starts part-way.
//     return np.ma.masked_where(is_taken, np.cumsum(a) - a)
// ```
//
// For example:
//
// ```text
// tickets = [0]
// flags (yours to use) = [0 0 0]
// totals (yours to use) = [-1 -1 -1]
// prefixes (yours to use) = [-1 -1 -1]
// a = [3 1 4 1 5 9 2 6 5 3]
//
// scan_in_one_pass<<<3, 4>>>(out, tickets, flags, totals, prefixes, a, /*n=*/10)
//
// out = [ 0  3  4  8  9 14 23 25 31 36]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: limited in the larger cases. Stop looking back at the first tile that has a
//   prefix. In one case there are 57 more before it.
// - Blocks that look back before they set their flag: none. Publish your total, with `HAS_TOTAL`, before you look
//   back. If not, all wait in one long queue.
// - Grid syncs: none. Wait only for blocks that have started. A large grid does not all run at once.
//
// Grade it: simt check look_back
// Stuck?    simt hint look_back

constexpr int MAX_THREADS = 64;

struct Sums {
    int before;  // Of the threads before this one.
    int total;   // Of the whole block.
};

// Returns two sums of the threads' values. Every thread of the block must call it, and only once.
__device__ Sums scan_block(int value) {
    __shared__ int sums[MAX_THREADS];
    int t = threadIdx.x;
    sums[t] = value;
    __syncthreads();
    for (int distance = 1; distance < blockDim.x; distance *= 2) {
        int below = t >= distance ? sums[t - distance] : 0;
        __syncthreads();
        sums[t] += below;
        __syncthreads();
    }
    return {sums[t] - value, sums[blockDim.x - 1]};
}

constexpr int NOTHING = 0, HAS_TOTAL = 1, HAS_PREFIX = 2;

// One thread of each block calls it. Returns the sum of all the tiles before `tile`.
__device__ int look_back(int *flags, int *totals, int *prefixes, int tile, int total) {
    return 0;  // Your code here.
}

__global__ void scan_in_one_pass(int *out, int *tickets, int *flags, int *totals, int *prefixes, const int *a, int n) {
    __shared__ int tile, offset;
    if (threadIdx.x == 0) tile = atomicAdd(tickets, 1);
    __syncthreads();
    int i = tile * blockDim.x + threadIdx.x;
    auto [before, total] = scan_block(i < n ? a[i] : 0);
    if (threadIdx.x == 0) offset = look_back(flags, totals, prefixes, tile, total);
    __syncthreads();
    if (i < n) out[i] = offset + before;
}
