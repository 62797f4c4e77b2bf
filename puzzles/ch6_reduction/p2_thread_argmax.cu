// 6.2 A thread for each row
//
// For rows of a few cells, the best team is one thread with a loop. The only question is what `best` starts as.
//
// A start of `{0, 0}` beats every negative number. The lowest finite float, with index -1, looks safe, and a real
// library used it. But scores that have been ruled out are often `-inf`, and for a row of those it returned a value
// that was not in the row, at an index that does not exist.
//
// The start must **lose to every real candidate**. Nothing is lower than `-inf`, and the tie-break does the rest if
// the index is higher than any real one. That pair is given as `nobody()`. Starting from the row's first cell works
// here too, but in the next puzzles some threads will have no cell at all.
//
// ```text
// the row           -inf        -inf        -inf
// best   NOBODY -> (-inf, 0) -> (-inf, 0) -> (-inf, 0)
// ```
//
// **Your task.**
// Store the largest value of each row of `a` in `values[row]`, and its column in `indices[row]`. One thread takes a
// whole row. There may be fewer threads than rows, or more.
//
// `rows` is the number of rows of `a`; `columns` is the number of columns of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a):
//     return a.max(axis=1), a.argmax(axis=1)  # On a tie, argmax gives the first.
// ```
//
// For example:
//
// ```text
// a = [[   1    7    7]
//      [  -4   -2   -3]
//      [-inf -inf -inf]]
//
// argmax_by_threads<<<1, 2>>>(values, indices, a, /*rows=*/3, /*columns=*/3)
//
// values = [   7   -2 -inf]
// indices = [1 1 0]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 16 in the example. Deal the rows out evenly among the threads.
// - No two threads may write the same cell, even with the same value.
//
// Grade it: simt check thread_argmax
// Stuck?    simt hint thread_argmax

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

__global__ void argmax_by_threads(float *values, int *indices, const float *a, int rows, int columns) {
    // Your code here.
}
