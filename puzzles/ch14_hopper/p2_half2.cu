// 14.2 Two halves at once
//
// A **`half`** is a float of 16 bits, NumPy's `float16`. It has about three digits and ends at 65,504, which is enough
// for much of a neural network, and it is half as many bytes to fetch. But a register has 32 bits. A thread that
// works on one half at a time wastes 16 bits of each load, each store and each multiplication.
//
// A **`half2`** is two halves in one register, and one instruction works on both. An array of halves can be seen as an
// array of pairs, in which pair `i` is the cells `2 * i` and `2 * i + 1`:
//
// ```cuda
// auto a_pairs = reinterpret_cast<const half2 *>(a);  // To store, leave out `const`.
// half2 two = a_pairs[i];                             // One load.
// ```
//
// A pair must be **aligned**: it starts at a multiple of its 4 bytes, and so at an even cell.
//
// | | One | Two |
// |:--|:--|:--|
// | From a float | `__float2half(x)` | `__float2half2_rn(x)`, with `x` in both |
// | `x + y`, `x * y` | `__hadd(x, y)`, `__hmul(x, y)` | `__hadd2(x, y)`, `__hmul2(x, y)` |
// | `x * y + z`, rounded once | `__hfma(x, y, z)` | `__hfma2(x, y, z)` |
//
// `_rn` means rounded to nearest. The operators `+` and `*` work too, between two of the same type.
//
// (The chapter's notebook has a picture here.)
//
// **Your task.**
// Store `scale * a + b` in `out`, with thread `i` doing pair `i`. `scale` is a float that a half holds exactly. There
// may be threads to spare. If the number of cells is odd, the thread after the last pair does the cell that is over.
//
// `n` is the number of cells of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a, b, scale):
//     return scale * a + b
// ```
//
// For example:
//
// ```text
// a = [3 1 4 1 5 9 2]
// b = [10 20 30 40 50 60 70]
// scale = 0.5
//
// scale_and_add<<<1, 8>>>(out, a, b, scale, /*n=*/7)
//
// out = [11.5 20.5   32 40.5 52.5 64.5   71]
// ```
//
// The grader also checks:
//
// - Global loads: at most 12 in the example. Load `a` and `b` a pair at a time.
// - Global stores: at most 6 in the example. Store a pair at a time.
// - Global stores by the busiest thread: at most 2. Give each pair a thread of its own.
//
// Grade it: simt check half2
// Stuck?    simt hint half2

#include <cuda_fp16.h>

__global__ void scale_and_add(half *out, const half *a, const half *b, float scale, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    // Your code here.
}
