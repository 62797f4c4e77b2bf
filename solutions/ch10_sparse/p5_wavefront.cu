__global__ void edit_distances(int *table, const int *a, const int *b, int n_a, int n_b) {
    int width = n_b + 1;
    //{
    for (int diagonal = 2; diagonal <= n_a + n_b; ++diagonal) {
        int first = max(1, diagonal - n_b), last = min(n_a, diagonal - 1);
        for (int i = first + threadIdx.x; i <= last; i += blockDim.x) {
            int j = diagonal - i, cell = i * width + j;
            int above = table[cell - width], left = table[cell - 1], corner = table[cell - width - 1];
            table[cell] = min(min(above, left) + 1, corner + (a[i - 1] != b[j - 1]));
        }
        __syncthreads();
    }
    //}
}
