// 5.6 A lock
//
// An atomic covers one cell. To change two together, take a **lock**: a cell that is 0 when free and 1 when held. To
// acquire it, repeat a compare-and-swap from 0 to 1 until yours is the one that finds 0, with no limit on the tries.
// To release it, put 0 back with `atomicExch(lock, 0)`, which is an atomic store.
//
// That is not yet enough. A GPU may let other threads see your accesses to *different* cells out of order. The next
// holder could see the lock free, and still read the data as it was before you wrote it.
//
// `__threadfence()` is a **fence**: for the whole GPU, this thread's accesses before it come before its accesses after
// it. It waits for no other thread. A hand-over needs one on **each** side: the giver's keeps the data ahead of the
// release, and the taker's keeps its reads behind the acquire.
//
// ```text
// thread A    writes the data -> fence -> lock = 0
//                                            |
// thread B                          finds 0, sets 1 -> fence -> reads the data
// ```
//
// **Your task.**
// In the given kernel, thread `i` bids `bids[i]` for lot `lots[i]`. The highest bid wins, or on a tie the lowest `i`.
// A lot's price and winner must change together, so each lot has a lock. Write `acquire` and `release`. Every lock
// starts as 0 and must end as 0.
//
// Lanes of one warp wait for each other here. That works on Volta and later GPUs, and can hang on older ones.
//
// `n` is the number of cells of `bids`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(prices, winners, lots, bids):
//     for bidder, (lot, bid) in enumerate(zip(lots, bids, strict=True)):
//         if bid > prices[lot]:
//             prices[lot], winners[lot] = bid, bidder
//     return prices, winners
// ```
//
// For example:
//
// ```text
// prices starts as 0 in every cell
// winners starts as -1 in every cell
// locks (yours to use) = [0 0]
// lots = [0 1 0 0]
// bids = [3 7 5 5]
//
// auction<<<4, 1>>>(prices, winners, locks, lots, bids, /*n=*/4)
//
// prices = [5 7]
// winners = [2 1]
// ```
//
// The grader also checks:
//
// - Locks in use: at least 2 in the example. Each lot has a lock of its own, so that bids for different lots do not
//   wait for each other.
// - Locks that one thread touches: at most 1. A thread needs only the lock of its own lot.
// - Loops that give up retrying an atomic: none. Try until it works. Whatever number of tries you allow, a larger grid
//   can make a thread lose more often.
//
// If you know what later lessons teach:
//
// - Grid syncs: none. Blocks must not wait for each other, since a large grid does not all run at once.
//
// Grade it: simt check lock
// Stuck?    simt hint lock

// Returns once this thread holds the lock, and can see all that earlier holders wrote.
__device__ void acquire(int *lock) {
    // Your code here.
}

// Passes on the lock, and with it all that this thread wrote.
__device__ void release(int *lock) {
    // Your code here.
}

__global__ void auction(int *prices, int *winners, int *locks, const int *lots, const int *bids, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int lot = lots[i], bid = bids[i];
    acquire(&locks[lot]);
    if (bid > prices[lot] || (bid == prices[lot] && i < winners[lot])) {
        prices[lot] = bid;
        winners[lot] = i;
    }
    release(&locks[lot]);
}
