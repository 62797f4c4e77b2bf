constexpr unsigned ALL_LANES = 0xFFFFFFFF;

struct Cell {
    float score;
    int column;
};

// Whether the first cell is listed before the second.
__device__ bool comes_before(Cell first, Cell second) {
    //{
    //| return false;  // Your code here.
    return first.score > second.score || (first.score == second.score && first.column < second.column);
    //}
}

__global__ void best_of_each_row(float *best, int *columns, const float *scores, int rows, int length, int k) {
    //{
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= rows) return;
    scores += row * length;

    Cell last = {INFINITY, -1};
    for (int place = 0; place < k; ++place) {
        Cell winner = {-INFINITY, length};
        for (int i = lane; i < length; i += 32) {
            Cell cell = {scores[i], i};
            if (comes_before(last, cell) && comes_before(cell, winner)) winner = cell;
        }
        for (int distance = 16; distance > 0; distance /= 2) {
            Cell other = {__shfl_xor_sync(ALL_LANES, winner.score, distance),
                          __shfl_xor_sync(ALL_LANES, winner.column, distance)};
            if (comes_before(other, winner)) winner = other;
        }
        if (lane == 0) {
            best[row * k + place] = winner.score;
            columns[row * k + place] = winner.column;
        }
        last = winner;
    }
    //}
}
