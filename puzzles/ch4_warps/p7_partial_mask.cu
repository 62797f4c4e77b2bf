// 4.7 Partial masks
//
// A mask is a promise: *each of these lanes will make this call, with this mask*. Inside an `if` that only some lanes
// enter, `ALL_LANES` breaks the promise, and a GPU may hang or return rubbish.
//
// The right mask is the set of lanes that enter, and a ballot is just that. Take it **before** the `if`, where the
// warp is still whole. The source lane must be in the mask too, and lane 0 may not be. `__ffs(mask)` finds the first
// set bit, counting from 1, so the lowest lane of a mask is `__ffs(mask) - 1`.
//
// `__activemask()` looks like a short cut and is not one. It names the lanes that happen to be running together, and a
// GPU may let the lanes of one branch arrive in several groups. The grader tries that too.
//
// ```text
// lane             0   1   2   3   4   5   6   7
// value            0   0   4   0   5   9   0   2      0: no reading
// bit of mask      0   0   1   0   1   1   0   1      ffs is 3: the first is lane 2
// in the if                4       4   4       4      shuffled from lane 2
// change           0   0   0   0   1   5   0  -2
// ```
//
// **Your task.**
// `a` holds a sensor's readings, with 0 where one is missing. Write the device function `change_since_first`, which
// all 32 lanes call. A lane with a reading returns it less the first reading in its warp. A lane without one returns
// 0, and takes no part in any shuffle.
//
// The kernel is given. Its warps take 32 cells at a time, and each round ends with another vote, `__all_sync`, which
// is true if the condition holds in every lane.
//
// `n` is the number of cells of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a):
//     warps = a.reshape(-1, 32)
//     out = np.zeros_like(warps)
//     for w, values in enumerate(warps):
//         readings = values[values != 0]
//         out[w, values != 0] = readings - readings[:1]
//     return out.ravel(), (out == 0).all(axis=1)
// ```
//
// For example:
//
// ```text
// a = [0 0 4 0 5 9 0 6 5 0 5 8 9 7 9 0 0 0 8 4 6 0 6 4 0 0 8 0 0 7 9 5]
//
// track_changes<<<1, 32>>>(out, steady, a, /*n=*/32)
//
// out = [0 0 0 0 1 5 0 2 1 0 1 4 5 3 5 0 0 0 4 0 2 0 2 0 0 0 4 0 0 3 5 1]
// steady = [0]
// ```
//
// The grader also checks:
//
// - Global loads: at most 32 in the example. Each cell is read once, as in the given kernel.
// - Shared stores: none. Pass values from lane to lane, with no shared memory.
// - Shuffles: at least 18 and at most 19 in the example. Only the lanes with a reading shuffle, once each.
//
// If you know what later lessons teach:
//
// - Atomics: none. Solve this one without atomics.
//
// Grade it: simt check partial_mask
// Stuck?    simt hint partial_mask

constexpr unsigned ALL_LANES = 0xFFFFFFFF;

// This lane's reading less the warp's first, or 0 if this lane has none.
__device__ int change_since_first(int value) {
    return 0;  // Your code here.
}

__global__ void track_changes(int *out, int *steady, const int *a, int n) {
    // n is a multiple of 32, so warps stay whole.
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        int change = change_since_first(a[i]);
        out[i] = change;
        bool is_steady = __all_sync(ALL_LANES, change == 0);
        if (threadIdx.x % 32 == 0) steady[i / 32] = is_steady;
    }
}
