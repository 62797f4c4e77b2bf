// Returns once this thread holds the lock, and can see all that earlier holders wrote.
__device__ void acquire(int *lock) {
    //{
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence();
    //}
}

// Passes on the lock, and with it all that this thread wrote.
__device__ void release(int *lock) {
    //{
    __threadfence();
    atomicExch(lock, 0);
    //}
}

__global__ void auction(int *prices, int *winners, int *locks, const int *lots, const int *bids, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int lot = lots[i], bid = bids[i];
    acquire(&locks[lot]);
    if (bid > prices[lot] || (bid == prices[lot] && i < winners[lot])) {
        prices[lot] = bid;
        winners[lot] = i;
    }
    release(&locks[lot]);
}
