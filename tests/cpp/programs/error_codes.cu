// expect: clean
// The code of each call, right or wrong, and what it leaves for cudaGetLastError.
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#define SHOW(...) show(#__VA_ARGS__, (__VA_ARGS__))
#define LAUNCH(...) __VA_ARGS__; show(#__VA_ARGS__, cudaPeekAtLastError())
static void show(const char *call, cudaError_t code) { printf("%d %d %s\n", code, cudaGetLastError(), call); }

__device__ int table[4];
__constant__ int fixed[4];
__managed__ int both[4];
int plain[4];
__global__ void empty() {}
__global__ void __launch_bounds__(64) bounded() {}
__global__ void tiled(int *out) {
  __shared__ int tile[4096];
  tile[threadIdx.x] = 1;
  __syncthreads();
  if (out) out[threadIdx.x] = tile[threadIdx.x ^ 1];
}
void no_kernel() {}
cudaError_t inside;
void calls_cuda(void *) { void *p; inside = cudaMalloc(&p, 4); }

void memory() {
  char *d, *e, *pinned, *managed, *gone, *p = (char *)1, host[4096] = {};
  size_t pitch = 1, size;
  SHOW(cudaMalloc(&p, 0)); printf("null %d\n", !p); p = (char *)1;
  SHOW(cudaMallocHost(&p, 0)); printf("null %d\n", !p); p = (char *)1;
  SHOW(cudaMallocManaged(&p, 0)); printf("null %d\n", !p); p = (char *)1;
  SHOW(cudaMalloc(&p, 1ull << 50)); printf("null %d\n", !p);
  SHOW(cudaMalloc(&p, -4));
  SHOW(cudaMalloc((void **)0, 4));
  SHOW(cudaMallocManaged(&p, 4, 7));
  SHOW(cudaHostAlloc(&p, 4, 64));
  SHOW(cudaMallocPitch(&p, &pitch, 20, 3)); printf("pitch %zu\n", pitch);
  SHOW(cudaMallocPitch(&p, &pitch, 513, 3)); printf("pitch %zu\n", pitch);
  SHOW(cudaMallocPitch(&p, &pitch, 0, 3)); printf("pitch %zu\n", pitch);
  cudaMalloc(&d, 100); cudaMalloc(&e, 100); cudaMallocHost(&pinned, 100); cudaMallocManaged(&managed, 100);
  cudaMalloc(&gone, 100); cudaMemset(d, 0, 100); cudaMemset(e, 0, 100);
  SHOW(cudaFree(gone));
  SHOW(cudaFree(gone));
  SHOW(cudaFree(d + 4));
  SHOW(cudaFree(host));
  SHOW(cudaFreeHost(d));
  SHOW(cudaFreeHost(host));
  SHOW(cudaFreeHost(0));
  SHOW(cudaMemcpy(d, host, 101, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(d + 50, host, 51, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(host, d, 101, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(e, d, 101, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy(managed, host, 101, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(0, host, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(d, 0, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(0, d, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(0, 0, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(gone, host, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(d, host, 4, (cudaMemcpyKind)7));
  struct { const char *name; char *at; } places[] = {{"host", host}, {"device", d}, {"pinned", pinned}, {"managed", managed}};
  for (auto to : places)
    for (auto from : places) {
      printf("%s to %s:", from.name, to.name);
      for (int kind = 0; kind < 5; kind++) printf(" %d", cudaMemcpy(to.at, from.at + 8, 4, (cudaMemcpyKind)kind));
      printf(" async");
      for (int kind = 0; kind < 5; kind++) printf(" %d", cudaMemcpyAsync(to.at, from.at + 8, 4, (cudaMemcpyKind)kind));
      printf(" %d\n", cudaDeviceSynchronize());
    }
  cudaGetLastError();
  SHOW(cudaMemcpy(d, pinned, 101, cudaMemcpyHostToDevice));
  cudaMallocPitch(&p, &pitch, 512, 3);
  SHOW(cudaMemcpy(p, pinned, 101, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(p, 16, host, 32, 32, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(p, 512, host, 16, 32, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(p, 16, host, 16, 32, 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(p, 512, host, 32, 32, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(p, 512, host, 32, 0, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemset2D(p, 16, 0, 32, 2));
  SHOW(cudaMemset2D(p, 512, 0, 32, 4));
  SHOW(cudaMemset(d, 0, 101));
  SHOW(cudaMemset(host, 0, 4));
  SHOW(cudaMemset(pinned, 0, 4));
  SHOW(cudaMemset(0, 0, 4));
  SHOW(cudaMemset(0, 0, 0));
  SHOW(cudaMemcpyToSymbol(table, host, 16));
  SHOW(cudaMemcpyToSymbol(table, host, 17));
  SHOW(cudaMemcpyToSymbol(fixed, host, 8, 12));
  SHOW(cudaMemcpyToSymbol(both, host, 16));
  SHOW(cudaMemcpyToSymbol(plain, host, 4));
  SHOW(cudaMemcpyToSymbol("table", host, 4));
  SHOW(cudaMemcpyToSymbol(table, host, 4, 0, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpyToSymbol(table, d, 4, 0, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpyToSymbol(table, d, 4));
  SHOW(cudaMemcpyFromSymbol(host, table, 4, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyFromSymbol(host, table, 17));
  SHOW(cudaMemcpy((void *)table, host, 4, cudaMemcpyHostToDevice));
  SHOW(cudaGetSymbolSize(&size, fixed)); printf("size %zu\n", size);
  SHOW(cudaGetSymbolAddress((void **)&p, plain));
  SHOW(cudaGetSymbolAddress((void **)&p, table));
  SHOW(cudaFree(p));
  SHOW(cudaHostGetDevicePointer(&p, pinned + 4, 0)); printf("same %d\n", p == pinned + 4);
  SHOW(cudaHostGetDevicePointer(&p, host, 0));
  char *heap = (char *)malloc(10000);
  SHOW(cudaHostRegister(heap, 10000, 0));
  SHOW(cudaHostRegister(heap + 8, 100, 0));
  SHOW(cudaHostRegister(pinned, 100, 0));
  SHOW(cudaHostRegister(0, 100, 0));
  SHOW(cudaHostGetDevicePointer(&p, heap, 0)); printf("same %d\n", p == heap);
  for (char *at : {host, d + 1, pinned, managed, heap, (char *)both}) {
    cudaPointerAttributes is;
    cudaError_t code = cudaPointerGetAttributes(&is, at);
    printf("%d type %d device %d %d %d\n", code, is.type, is.device, is.devicePointer == at, is.hostPointer == at);
  }
  SHOW(cudaHostUnregister(heap + 8));
  SHOW(cudaHostUnregister(heap));
  SHOW(cudaHostUnregister(heap));
  cudaMemLocation card = {cudaMemLocationTypeDevice, 0}, other = {cudaMemLocationTypeDevice, 1};
  SHOW(cudaMemPrefetchAsync(managed, 100, card, 0));
  SHOW(cudaMemPrefetchAsync(managed, 100, other, 0));
  SHOW(cudaMemPrefetchAsync(managed, 1 << 24, card, 0));
  SHOW(cudaMemPrefetchAsync(d, 100, card, 0));
  SHOW(cudaMemAdvise(d, 100, cudaMemAdviseSetReadMostly, card));
  SHOW(cudaStreamAttachMemAsync(0, d));
  SHOW(cudaMallocAsync(&p, 100, 0));
  SHOW(cudaFreeAsync(p, 0));
  SHOW(cudaFreeAsync(e, 0));
  SHOW(cudaFreeAsync(host, 0));
  SHOW(cudaMallocAsync(&p, 100, 0));
  SHOW(cudaFree(p));
  SHOW(cudaFree(pinned));
  SHOW(cudaFreeHost(managed));
}

void streams() {
  cudaStream_t s;
  cudaEvent_t a, b, untimed;
  float ms;
  int least, most, priority;
  SHOW(cudaStreamCreateWithFlags(&s, 8));
  SHOW(cudaDeviceGetStreamPriorityRange(&least, &most));
  SHOW(cudaStreamCreateWithPriority(&s, 0, -100));
  SHOW(cudaStreamGetPriority(s, &priority)); printf("%d %d %d\n", least, most, priority);
  SHOW(cudaStreamDestroy(0));
  SHOW(cudaEventCreateWithFlags(&a, 64));
  SHOW(cudaEventCreateWithFlags(&a, cudaEventInterprocess));
  cudaEventCreate(&a); cudaEventCreate(&b); cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
  SHOW(cudaEventQuery(a));
  SHOW(cudaEventSynchronize(a));
  SHOW(cudaStreamWaitEvent(s, a));
  SHOW(cudaEventElapsedTime(&ms, a, b));
  cudaEventRecord(a); cudaEventRecord(b); cudaEventRecord(untimed); cudaDeviceSynchronize();
  SHOW(cudaEventElapsedTime(&ms, a, b));
  SHOW(cudaEventElapsedTime(&ms, a, untimed));
  SHOW(cudaEventElapsedTime(0, a, b));
  SHOW(cudaEventRecord(0));
  SHOW(cudaEventDestroy(0));
  SHOW(cudaStreamWaitEvent(s, 0));
  SHOW(cudaStreamQuery(s));
  SHOW(cudaLaunchHostFunc(s, calls_cuda, 0));
  SHOW(cudaStreamSynchronize(s)); printf("in a callback %d\n", inside);
  SHOW(cudaStreamSynchronize(cudaStreamPerThread));
  SHOW(cudaStreamDestroy(s));
}

void launches() {
  int *none = 0, blocks, grid;
  void *arguments[] = {&none};
  LAUNCH(empty<<<1, 0>>>());
  LAUNCH(empty<<<1, dim3(1, 1, 65)>>>());
  LAUNCH(empty<<<1, dim3(32, 33)>>>());
  LAUNCH(empty<<<dim3(1, 65536), 1>>>());
  LAUNCH(empty<<<-1, 1>>>());
  LAUNCH(bounded<<<1, 65>>>());
  LAUNCH(empty<<<1, 1, 49152>>>());
  LAUNCH(empty<<<1, 1, 49153>>>());
  LAUNCH(tiled<<<1, 2, 32768>>>(0));
  LAUNCH(tiled<<<1, 2, 32769>>>(0));
  SHOW(cudaLaunchKernel((void *)no_kernel, 1, 1, arguments));
  SHOW(cudaLaunchKernel((void *)0, 1, 1, arguments));
  SHOW(cudaLaunchCooperativeKernel((void *)empty, 265, 1024, arguments));
  for (const void *kernel : {(void *)empty, (void *)bounded, (void *)tiled}) {
    cudaFuncAttributes has;
    cudaFuncGetAttributes(&has, kernel);
    printf("%zu %d %d %d %d %d:", has.sharedSizeBytes, has.maxThreadsPerBlock, has.maxDynamicSharedSizeBytes, has.ptxVersion,
           has.binaryVersion, has.preferredShmemCarveout);
    for (int threads : {1, 33, 64, 100, 256, 700, 1024, 1025})
      for (int bytes : {0, 7000, 20001, 50000}) {
        cudaError_t code = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, bytes);
        printf(" %d", code ? -code : blocks);
      }
    cudaOccupancyMaxPotentialBlockSize(&grid, &blocks, kernel); printf(" best %d %d", grid, blocks);
    cudaOccupancyMaxPotentialBlockSize(&grid, &blocks, kernel, 0, 200); printf(" %d %d", grid, blocks);
    cudaOccupancyMaxPotentialBlockSize(&grid, &blocks, kernel, 30000); printf(" %d %d\n", grid, blocks);
  }
  cudaGetLastError();
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, empty, 0, 0));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 216065));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 216064));
  LAUNCH(tiled<<<1, 2, 216064>>>(0));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 100));
  LAUNCH(tiled<<<1, 2, 101>>>(0));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  SHOW(cudaFuncSetAttribute(no_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 100));
}

void device() {
  int n;
  size_t size;
  cudaDeviceProp card;
  SHOW(cudaSetDevice(1));
  SHOW(cudaSetDevice(-1));
  SHOW(cudaGetDeviceProperties(&card, 1));
  SHOW(cudaGetDeviceProperties(0, 0));
  SHOW(cudaGetDeviceCount(0));
  SHOW(cudaDeviceGetAttribute(&n, (cudaDeviceAttr)999, 0));
  SHOW(cudaDeviceGetAttribute(&n, cudaDevAttrWarpSize, 1));
  SHOW(cudaDeviceCanAccessPeer(&n, 0, 0)); printf("peer %d\n", n);
  SHOW(cudaDeviceCanAccessPeer(&n, 0, 1));
  SHOW(cudaDeviceEnablePeerAccess(0, 0));
  SHOW(cudaDeviceDisablePeerAccess(0));
  SHOW(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
  SHOW(cudaSetDeviceFlags(0x1000));
  for (int limit : {0, 1, 2, 4, 5, 9}) {
    size = 0;
    cudaError_t code = cudaDeviceGetLimit(&size, (cudaLimit)limit);
    printf("%d limit %zu\n", code, size);
  }
  cudaGetLastError();
  int *d, values[4] = {1, 2, 3, 4};
  cudaMalloc(&d, 16); cudaMemcpyToSymbol(table, values, 16);
  SHOW(cudaDeviceReset());
  SHOW(cudaMemset(d, 0, 16));
  SHOW(cudaMemcpyFromSymbol(values, table, 16)); printf("after a reset %d\n", values[1]);
}

int main() {
  memory();
  streams();
  launches();
  device();
}
