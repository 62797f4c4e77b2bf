// 4.1 Broadcast
//
// A thread's variables live in registers, and a **shuffle** reads a register of another lane:
//
// `theirs = __shfl_sync(ALL_LANES, mine, source)`
//
// Every lane offers its `mine`, and gets back the one that lane `source` offered. Sending and receiving are the same
// call, so the source lane has to make it too.
//
// The first argument is a **mask**, with bit k set if lane k takes part. `ALL_LANES` is `0xFFFFFFFF`, which names all
// 32. The call waits until they have all arrived, so it needs no barrier, and it must not stand in an `if` that only
// some of them enter. The same goes for the later parts of `?:`, `&&` and `||`.
//
// ```text
// lane       0   1   2   3  ...  31
// mine       3   1   4   1  ...   5
//                    |                  source = 2
//            +---+---+---+--------+
//            v   v   v   v        v
// theirs     4   4   4   4  ...   4
// ```
//
// **Your task.**
// Store in `out[i]` the thread's own value, less the value that lane `source` of the same warp holds.
//
// `n` is the number of cells of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a, source):
//     warps = a.reshape(-1, 32)
//     return (warps - warps[:, [source]]).ravel()
// ```
//
// For example:
//
// ```text
// a = [3 1 4 1 5 9 2 6 5 3 5 8 9 7 9 3 2 3 8 4 6 2 6 4 3 3 8 3 2 7 9 5]
// source = 2
//
// relative_to_lane<<<1, 32>>>(out, a, source, /*n=*/32)
//
// out = [-1 -3  0 -3  1  5 -2  2  1 -1  1  4  5  3  5 -1
//        -2 -1  4  0  2 -2  2  0 -1 -1  4 -1 -2  3  5  1]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 1. Read your own cell once, into a variable. Ask the warp for the
//   rest.
// - Shared stores: none. Pass values from lane to lane, with no shared memory.
// - Shuffles by the busiest thread: at most 4. Ask the source lane itself: one is enough.
//
// If you know what later lessons teach:
//
// - Atomics: none. Solve this one without atomics.
// - Votes and matches by the busiest thread: at most 6. Pass a value whole, not a bit at a time.
//
// Grade it: simt check warp_broadcast
// Stuck?    simt hint warp_broadcast

constexpr unsigned ALL_LANES = 0xFFFFFFFF;

__global__ void relative_to_lane(float *out, const float *a, int source, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = a[i];
    // Your code here.
}
