constexpr int TILE = 8;
constexpr int WIDTH = 4;

__global__ void attend_in_tiles(float *out, const float *queries, const float *keys, const float *values,
                                int n_queries, int n_keys) {
    __shared__ float key_tile[TILE][WIDTH], value_tile[TILE][WIDTH];
    int t = threadIdx.x, row = blockIdx.x * TILE + t;
    //{
    //| float query[WIDTH], mixed[WIDTH];
    //| // Your code here.
    float query[WIDTH] = {}, mixed[WIDTH] = {}, peak = -INFINITY, total = 0.0f;
    if (row < n_queries) {
        for (int column = 0; column < WIDTH; ++column) query[column] = queries[row * WIDTH + column] * rsqrtf(WIDTH);
    }

    for (int start = 0; start < n_keys; start += TILE) {
        int count = min(TILE, n_keys - start);
        for (int cell = t; cell < count * WIDTH; cell += TILE) {
            key_tile[cell / WIDTH][cell % WIDTH] = keys[start * WIDTH + cell];
            value_tile[cell / WIDTH][cell % WIDTH] = values[start * WIDTH + cell];
        }
        __syncthreads();  // The tiles are full.
        for (int key = 0; key < count; ++key) {
            float score = 0.0f;
            for (int column = 0; column < WIDTH; ++column) score += query[column] * key_tile[key][column];
            float higher = fmaxf(peak, score);
            float shrink = expf(peak - higher), weight = expf(score - higher);
            total = total * shrink + weight;
            for (int column = 0; column < WIDTH; ++column) {
                mixed[column] = mixed[column] * shrink + weight * value_tile[key][column];
            }
            peak = higher;
        }
        __syncthreads();  // The tiles are free.
    }

    if (row < n_queries) {
        for (int column = 0; column < WIDTH; ++column) out[row * WIDTH + column] = mixed[column] / total;
    }
    //}
}
