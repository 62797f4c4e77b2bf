constexpr int UNSEEN = -1;

__global__ void expand(int *levels, int *found, int *count, const int *frontier, const int *starts,
                       const int *neighbours, int level, int n) {
    //{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int vertex = frontier[i];
    for (int edge = starts[vertex], end = starts[vertex + 1]; edge < end; ++edge) {
        int other = neighbours[edge];
        if (atomicCAS(&levels[other], UNSEEN, level) == UNSEEN) found[atomicAdd(count, 1)] = other;
    }
    //}
}
