// 8.5 Right on an old card
//
// This bitonic sort follows the one in cutorch, the GPU library of Torch, including a trick that was common in its
// day. The lanes of a warp then always moved in step, which is called *lockstep*. Since the Volta cards of 2017 they
// need not, and neither the card nor the compiler owes you an order that you did not ask for.
//
// The original missorts on an H100, as the last box of this puzzle shows. For once, it is *small* inputs that fail.
//
// (The chapter's notebook has a picture here.)
//
// **Your task.**
// Each block must sort its row of `a` in place, smallest first. The length of a row is a power of two from 2 to
// `MAX_LENGTH`, and there is a thread for every two cells. Mend it.
//
// `rows` is the number of rows of `a`; `length` is the number of columns of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a):
//     return np.sort(a, axis=1)
// ```
//
// For example:
//
// ```text
// a = [[3 1]
//      [4 5]]
//
// sort_short_rows<<<2, 1>>>(a, /*rows=*/2, /*length=*/2)
//
// a = [[1 3]
//      [4 5]]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 2. Each thread fetches two cells.
// - Shared loads by the busiest thread: at most 8 in the example. Keep the network: this allows 4 for each of its
//   steps, and 4 more.
//
// Grade it: simt check lockstep
// Stuck?    simt hint lockstep

constexpr int MAX_LENGTH = 128;

__device__ void wait_for_partners(int length) {
    if (length > 64) __syncthreads();  // Up to 64 cells take one warp, which needs no barrier.
}

__global__ void sort_short_rows(float *a, int rows, int length) {
    __shared__ float keys[MAX_LENGTH];
    float *row = a + blockIdx.x * length;
    int t = threadIdx.x;
    for (int cell = t; cell < length; cell += blockDim.x) keys[cell] = row[cell];
    for (int size = 2; size <= length; size *= 2) {
        for (int stride = size / 2; stride > 0; stride /= 2) {
            wait_for_partners(length);
            int low = 2 * t - (t & (stride - 1));
            float left = keys[low], right = keys[low + stride];
            bool ascending = (low & size) == 0;
            if (ascending ? left > right : left < right) {
                keys[low] = right;
                keys[low + stride] = left;
            }
        }
    }
    wait_for_partners(length);
    for (int cell = t; cell < length; cell += blockDim.x) row[cell] = keys[cell];
}
