// 8.7 Right for ordinary numbers
//
// This argmax, with a warp for each row, also follows MindSpore. It has no race, no bad index and no bad mask, so the
// simulator finds no fault in it. Some bugs only the right input will show.
//
// Language models rule positions out by setting their scores to `-inf`, or to the lowest finite float32, and now and
// then a whole row is ruled out. On an H100, the original answered both kinds of row with index -1. Whatever then uses
// that index reads outside the row.
//
// (The chapter's notebook has a picture here.)
//
// **Your task.**
// For each row of `a`, store its maximum in `values` and the first column that holds it in `indices`. A row has at
// least one cell. It may hold any float32 but NaN, including the infinities. Each row has a block of 32 threads. Mend
// it: you may change both functions.
//
// `rows` is the number of rows of `a`; `columns` is the number of columns of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a):
//     return a.max(axis=1), a.argmax(axis=1)
// ```
//
// For example:
//
// ```text
// a = [[ 3  9  4  9]
//      [-5 -9 -2 -6]]
//
// row_argmax<<<2, 32>>>(values, indices, a, /*rows=*/2, /*columns=*/4)
//
// values = [ 9 -2]
// indices = [1 2]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 3 in the example. That is twice an even share of the row, and one
//   more: keep all the lanes working.
// - Atomics: none. Solve this one without atomics.
//
// Grade it: simt check start_value
// Stuck?    simt hint start_value

#include <cfloat>

constexpr unsigned ALL_LANES = 0xFFFFFFFF;

struct Candidate {
    float value;
    int index;
};

// Whether `rival` should replace `best`.
__device__ bool wins(Candidate rival, Candidate best) {
    return rival.value > best.value || (rival.value == best.value && (best.index < 0 || rival.index < best.index));
}

__global__ void row_argmax(float *values, int *indices, const float *a, int rows, int columns) {
    int row = blockIdx.x, lane = threadIdx.x;
    const float *cells = a + row * columns;
    Candidate best = {-FLT_MAX, -1};  // The lowest float, and no column yet.
    for (int column = lane; column < columns; column += 32) {
        Candidate rival = {cells[column], column};
        if (wins(rival, best)) best = rival;
    }
    for (int distance = 16; distance > 0; distance /= 2) {
        Candidate rival = {__shfl_down_sync(ALL_LANES, best.value, distance),
                           __shfl_down_sync(ALL_LANES, best.index, distance)};
        if (wins(rival, best)) best = rival;
    }
    if (lane == 0) {
        values[row] = best.value;
        indices[row] = best.index;
    }
}
