constexpr int ROUNDS = 20;
constexpr long long PRIME = 65521;

__device__ long long squares(long long x) {
    for (int k = 0; k < ROUNDS; ++k) x = (x * x + 1) % PRIME;
    return x;
}

__device__ long long cubes(long long x) {
    for (int k = 0; k < ROUNDS; ++k) x = (x * x * x + 2) % PRIME;
    return x;
}

__global__ void scramble(long long *out, const long long *a, int n) {
    //{
    //| int i = blockIdx.x * blockDim.x + threadIdx.x;
    int thread = blockIdx.x * blockDim.x + threadIdx.x;
    int warp = thread / 32, lane = thread % 32;
    int i = 64 * (warp / 2) + 2 * lane + warp % 2;
    //}
    if (i < n) {
        if (i % 2 == 0) {
            out[i] = squares(a[i]);
        } else {
            out[i] = cubes(a[i]);
        }
    }
}
