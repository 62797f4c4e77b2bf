// 12.5 Cross entropy
//
// A classifier gives each class a score, and softmax turns a row of scores into probabilities. The **label** is the
// class that was right. The **cross entropy** loss is `-log` of the probability that the label got. Its gradient is
// simple: the probabilities themselves, less 1 at the label.
//
// One kernel can give both, and never store the probabilities. That matters when a row has a score for every word of a
// language.
//
// Do not take the logarithm of the probability, though. For a bad guess the probability rounds to 0, and the loss
// comes out infinite. Take it by algebra: `-log(exp(score - peak) / total)` is `log(total) + (peak - score)`. Keep the
// brackets: added to a huge peak, the small logarithm would be rounded away.
//
// ```text
// scores           1     3     2     4      the label is 1
// probability   0.03  0.24  0.09  0.64      loss = -log(0.24)
// gradient      0.03 -0.76  0.09  0.64
// ```
//
// **Your task.**
// For each row of `scores`, store its loss in `losses` and its gradient in `gradient`. There is a warp for every row,
// and there may be some to spare. Let the lane that stores the label's cell be the one to subtract the 1. A row whose
// label is `IGNORED`, which is -1, is padding: store 0 for its loss, and in all its gradient. `summarise` is given,
// from the last puzzle: `auto [peak, total] = summarise(scores + row * columns, columns);`.
//
// `rows` is the number of rows of `scores`; `columns` is the number of columns of `scores`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(scores, labels):
//     losses, gradient = np.zeros(len(labels)), np.zeros(scores.shape)
//     for row, label in enumerate(labels):
//         if label != IGNORED:
//             shifted = scores[row] - scores[row].max()
//             total = np.exp(shifted).sum()
//             losses[row] = np.log(total) - shifted[label]
//             gradient[row] = np.exp(shifted) / total
//             gradient[row, label] -= 1
//     return losses, gradient
// ```
//
// For example:
//
// ```text
// scores = [[1 3 2 4]
//           [5 9 2 6]]
// labels = [ 1 -1]
//
// loss_and_gradient<<<1, 64>>>(losses, gradient, scores, labels, /*rows=*/2, /*columns=*/4)
//
// losses = [1.44019       0]
// gradient = [[0.0320586 -0.763117 0.0871443  0.643914]
//             [        0         0         0         0]]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 8 in the example. The lanes share two passes over the row.
// - Atomics: none. Solve this one without atomics.
//
// Grade it: simt check cross_entropy
// Stuck?    simt hint cross_entropy

constexpr unsigned ALL_LANES = 0xFFFFFFFF;
constexpr int IGNORED = -1;

// Stands for some cells of a row: the highest of them, and their total of exp(cell - peak).
struct Summary {
    float peak, total;
};

// The summary of two parts of a row together. Either peak, or both, may be -INFINITY.
__device__ Summary combine(Summary ours, Summary theirs) {
    float higher = fmaxf(ours.peak, theirs.peak);
    if (higher == -INFINITY) return {higher, 0.0f};
    return {higher, ours.total * expf(ours.peak - higher) + theirs.total * expf(theirs.peak - higher)};
}

// Returns to every lane the summary of all `length` cells. All 32 lanes must call it.
__device__ Summary summarise(const float *cells, int length) {
    Summary summary = {-INFINITY, 0.0f};
    for (int i = threadIdx.x % 32; i < length; i += 32) summary = combine(summary, {cells[i], 1.0f});
    for (int distance = 16; distance > 0; distance /= 2) {
        float peak = __shfl_xor_sync(ALL_LANES, summary.peak, distance);
        float total = __shfl_xor_sync(ALL_LANES, summary.total, distance);
        summary = combine(summary, {peak, total});
    }
    return summary;
}

__global__ void loss_and_gradient(float *losses, float *gradient, const float *scores, const int *labels, int rows,
                                  int columns) {
    // Your code here.
}
