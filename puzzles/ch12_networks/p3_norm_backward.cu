// 12.3 Layer norm, backwards
//
// Training runs each layer backwards. Given `d_out`, which says how the network's error changes with each cell of the
// layer's output, it finds the same **gradient** for each input. The forward pass has saved what is needed: `normal`,
// the normalised rows before gain and bias, and `scales`, the factor that each row was multiplied by.
//
// The calculus is done for you, in the NumPy code below. What matters here is the direction of its sums. A cell of `x`
// moves its row's mean and variance, so `d_x` needs two sums **along the row**, for the means that the code calls
// `shift` and `stretch`. A gain serves every row, so `d_gain` is a sum **down a column**, and so is `d_bias`.
//
// A warp for each row suits the first. For the second, a *thread* for each column is already coalesced, since
// neighbouring threads read neighbouring cells of each row.
//
// ```text
// d_out     . . . .  -> shift and stretch, for this row's d_x
//           . . . .  ->
//           | | | |
//           d_gain and d_bias
// ```
//
// **Your task.**
// Write both kernels. Either may have threads to spare, and no output starts as 0.
//
// - `input_gradient` has a warp for each row, and stores `d_x`. `warp_sum` is given.
// - `weight_gradients` has a thread for each column, and stores `d_gain` and `d_bias`.
//
// `rows` is the number of rows of `d_out`; `columns` is the number of columns of `d_out`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(d_out, normal, scales, gain):
//     g = d_out * gain
//     shift = g.mean(axis=1, keepdims=True)
//     stretch = (g * normal).mean(axis=1, keepdims=True)
//     d_x = scales[:, None] * (g - shift - normal * stretch)
//     return d_x, (d_out * normal).sum(axis=0), d_out.sum(axis=0)
// ```
//
// The grader launches from Python, where `[grid, block]` means `<<<grid, block>>>`, and adds the arrays' extents:
//
// ```python
// def backward(kernels, d_x, d_gain, d_bias, d_out, normal, scales, gain):
//     rows, columns = d_x.shape
//     kernels.input_gradient[(rows + 1) // 2, 64](d_x, d_out, normal, scales, gain)
//     kernels.weight_gradients[(columns + 63) // 64, 64](d_gain, d_bias, d_out, normal)
// ```
//
// For example:
//
// ```text
// d_out = [[4 0 0 0]
//          [0 2 0 4]]
// normal = [[-1 -1  1  1]
//           [ 1 -1  1 -1]]
// scales = [0.5   1]
// gain = [1 2 1 2]
//
// backward(kernels, d_x, d_gain, d_bias, d_out, normal, scales, gain)
//
// d_x = [[ 1 -1  0  0]
//        [ 0 -2  0  2]]
// d_gain = [-4 -2  0 -4]
// d_bias = [4 2 0 4]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread in `input_gradient`: at most 11 in the example. The lanes share each pass over
//   the row.
// - Global loads by the busiest thread in `weight_gradients`: at most 10 in the example. A thread reads only its own
//   column.
// - Atomics: none. Solve this one without atomics.
//
// Grade it: simt check norm_backward
// Stuck?    simt hint norm_backward

constexpr unsigned ALL_LANES = 0xFFFFFFFF;

// Returns to every lane the sum of the 32 lanes' values. All 32 must call it.
__device__ float warp_sum(float value) {
    for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

__global__ void input_gradient(float *d_x, const float *d_out, const float *normal, const float *scales,
                               const float *gain, int rows, int columns) {
    // Your code here.
}

__global__ void weight_gradients(float *d_gain, float *d_bias, const float *d_out, const float *normal, int rows,
                                 int columns) {
    // Your code here.
}
