#include <cfloat>

constexpr unsigned ALL_LANES = 0xFFFFFFFF;

struct Candidate {
    float value;
    int index;
};

// Whether `rival` should replace `best`.
__device__ bool wins(Candidate rival, Candidate best) {
    //{
    //| return rival.value > best.value || (rival.value == best.value && (best.index < 0 || rival.index < best.index));
    return rival.value > best.value || (rival.value == best.value && rival.index < best.index);
    //}
}

__global__ void row_argmax(float *values, int *indices, const float *a, int rows, int columns) {
    int row = blockIdx.x, lane = threadIdx.x;
    const float *cells = a + row * columns;
    //{
    //| Candidate best = {-FLT_MAX, -1};  // The lowest float, and no column yet.
    Candidate best = {cells[0], 0};
    //}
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
