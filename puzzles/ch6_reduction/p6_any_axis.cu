// 6.6 Any axis
//
// A library cannot have a kernel for each axis of each shape, and needs only one. Memory is flat, with the last axis
// running fastest. Seen from one axis, any array has just three sizes:
//
// - `outer`, the product of the axes before it;
// - `length`, the axis itself;
// - `inner`, the product of the axes after it.
//
// The array is `outer` slabs of `length * inner` cells. Each slab holds `inner` rows, woven together: they start in
// its first `inner` cells, and each goes on in steps of `inner`. So when `inner` is large, a thread for each row reads
// well even if the rows are long, because neighbouring threads are at neighbouring addresses.
//
// ```text
// shape (2, 3, 2), axis 1: outer = 2, length = 3, inner = 2
//
//              slab 0                  slab 1
// flat index   0   1   2   3   4   5 | 6   7   8   9  10  11
// row          0   1   0   1   0   1 | 2   3   2   3   2   3
// index in it  0   0   1   1   2   2 | 0   0   1   1   2   2
// ```
//
// **Your task.**
// Your kernel gets all three arrays flattened. With the rows numbered as in the picture, store each row's maximum in
// `values[row]` and its index *within the row* in `indices[row]`. One thread takes a row, and there may be more rows
// than threads.
//
// `rows` is the number of rows in all the slabs together.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a, axis):
//     return a.max(axis), a.argmax(axis)
// ```
//
// The grader launches from Python, where `[grid, block]` means `<<<grid, block>>>`, and adds the arrays' extents:
//
// ```python
// def reduce_along(kernels, values, indices, a, axis):
//     length, inner = a.shape[axis], math.prod(a.shape[axis + 1 :])
//     flattened = values.ravel(), indices.ravel(), a.ravel()
//     kernels.argmax_along[2, 64](*flattened, length, inner)
// ```
//
// For example:
//
// ```text
// a = [[[3 1]
//       [4 1]
//       [2 0]]
//
//      [[2 6]
//       [5 3]
//       [5 8]]]
// axis = 1
//
// reduce_along(kernels, values, indices, a, axis)
//
// values = [[4 1]
//           [5 8]]
// indices = [[1 0]
//            [1 2]]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 32 in the example. Deal the rows out evenly among the threads.
// - No two threads may write the same cell, even with the same value.
//
// Grade it: simt check any_axis
// Stuck?    simt hint any_axis

#include <climits>

struct Candidate {
    float value;
    int index;
};

// Loses to every real candidate.
__device__ Candidate nobody() { return {-INFINITY, INT_MAX}; }

// The one with the larger value or, on a tie, with the lower index.
__device__ Candidate better(Candidate ours, Candidate theirs) {
    bool ahead = theirs.value > ours.value, level = theirs.value == ours.value;
    return ahead || (level && theirs.index < ours.index) ? theirs : ours;
}

__global__ void argmax_along(float *values, int *indices, const float *a, int length, int inner, int rows) {
    // Your code here.
}
