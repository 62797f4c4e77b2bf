// 2.1 Reversal
//
// A variable belongs to one thread. To hand a value to another thread of its block, a thread leaves it in a shared
// array. One that holds a piece of a larger array is called a **tile**:
//
// ```cuda
// __shared__ float tile[MAX_THREADS];
// ```
//
// Every thread runs this line, but the block gets one array, and each block gets its own. Without `__shared__`, every
// thread would have an array to itself. A shared array's size must be a constant, known when the kernel is compiled.
// Its cells start as rubbish, not as zeros.
//
// Threads do not keep in step: one may look for a value before another has left it. `__syncthreads()` is a
// **barrier**. No thread of the block passes it until all have reached it, so whatever was written before it can be
// read after it. All the threads must reach the same one: a barrier inside an `if` that only some of them enter fails,
// in every puzzle.
//
// ```text
// a[row]     3   1   4   5
//            v   v   v   v      each thread copies its own cell
// tile       3   1   4   5
//          ================     __syncthreads()
// a[row]     5   4   1   3      each thread takes the cell opposite its own
// ```
//
// **Your task.**
// Reverse each row of `a` in place, by way of a shared array. There is a block for each row, with exactly one thread
// for each column. Rows have any length up to `MAX_THREADS`.
//
// `rows` is the number of rows of `a`; `columns` is the number of columns of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a):
//     return a[:, ::-1]
// ```
//
// For example:
//
// ```text
// a = [[3 1 4 5]
//      [9 2 6 8]]
//
// reverse_rows<<<2, 4>>>(a, /*rows=*/2, /*columns=*/4)
//
// a = [[5 4 1 3]
//      [8 6 2 9]]
// ```
//
// The grader also checks:
//
// - Global stores by the busiest thread: at most 1. Share the work: each thread writes at most one cell of the result.
// - Shared loads: at least 8 in the example. Every cell that moves must pass through shared memory.
//
// Grade it: simt check reversal
// Stuck?    simt hint reversal

constexpr int MAX_THREADS = 256;

__global__ void reverse_rows(float *a, int rows, int columns) {
    // Your code here.
}
