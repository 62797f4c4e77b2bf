// Prints, as JSON, how many blocks the card says that a multiprocessor holds. benchmarks/roofline.py records it.
#include <cstdio>
#include <cstdlib>
#include <vector>

// It would like more registers than a thread can have, so it takes about as many as it is allowed.
template <int REGISTERS> __global__ void __maxnreg__(REGISTERS) hungry(volatile float *a) {
    float held[256];
#pragma unroll
    for (int i = 0; i < 256; ++i) held[i] = a[i];
#pragma unroll
    for (int i = 0; i < 256; ++i) a[i] = held[255 - i];
}

template <int BYTES> __global__ void with_tile(volatile float *a) {
    __shared__ volatile char tile[BYTES];
    tile[threadIdx.x] = a[0];
    a[1] = tile[blockIdx.x];
}

static void check(cudaError_t error) {
    if (error) fprintf(stderr, "%s\n", cudaGetErrorString(error)), exit(1);
}

static void print(const char *name, const std::vector<int> &numbers) {
    printf("\"%s\": \"", name);
    for (int each : numbers) printf("%d ", each);
    printf("\"");
}

int main() {
    std::vector<int> threads = {1, 31, 33, 65, 100, 250, 1000};
    for (int count = 32; count <= 1024; count += 32) threads.push_back(count);
    std::vector<int> dynamic = {0,     1,     6272,  6273,  13568, 13569, 16384,  20000,  28160,
                                28161, 33280, 45568, 45569, 76800, 76801, 115712, 115713, 190000};
    void (*kernels[])(volatile float *) = {
        hungry<24>,  hungry<32>,  hungry<33>,  hungry<40>,  hungry<41>,  hungry<56>,   hungry<64>,      hungry<65>,
        hungry<80>,  hungry<96>,  hungry<128>, hungry<168>, hungry<169>, hungry<255>, with_tile<1001>, with_tile<33280>};
    printf("{"), print("threads", threads), printf(", "), print("dynamic", dynamic), printf(", \"kernels\": [");
    for (auto &kernel : kernels) {
        cudaFuncAttributes found;
        check(cudaFuncGetAttributes(&found, kernel));
        check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, dynamic.back()));
        std::vector<int> answers;
        for (int count : threads) {
            for (int bytes : dynamic) {
                check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&answers.emplace_back(), kernel, count, bytes));
            }
        }
        printf("%s{\"registers\": %d, \"static\": %zu, ", &kernel == kernels ? "" : ", ", found.numRegs, found.sharedSizeBytes);
        print("blocks", answers), printf("}");
    }
    printf("]}\n");
}
