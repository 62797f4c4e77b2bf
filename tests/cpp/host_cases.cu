// One program for test_host.py, to compile once. Its argument names the case.
// A comment at the end of a line names the cases whose report must point there.
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#define CASE(name) if (!strcmp(words[1], #name))
#define SHOW(call) printf("%d ", (int)(call))

__managed__ int early = 1, counter = 5, bystander = 7;
__managed__ int *to_counter = &counter;
__global__ void store(int *to, int value) { to[threadIdx.x] = value; }  // null_in_kernel
__global__ void add(int *to, const int *from) { to[threadIdx.x] += from[threadIdx.x]; }
__global__ void count() { ++*to_counter; }
__global__ void say(int n) { printf("kernel %d\n", n); }
__global__ void insist(int n) { assert(n > 0); }
__global__ void trap() { __trap(); }

cudaError_t passes_on(void *p) { return cudaFree(p); }  // dropped_by_caller
int endless(int n) { return endless(n + 1) + 1; }  // overflow
void add_one(void *cell) { ++*(int *)cell; }
void peek(void *cell) { SHOW(*(int *)cell); }  // callback_too_soon

struct Early {
  Early() { store<<<1, 1>>>(&early, early + 1), cudaDeviceSynchronize(); }
} before_main;

int main(int, char **words) {
  int *device, *managed, *pinned, host[8] = {1, 2, 3, 4, 5, 6, 7, 8}, *none = nullptr;
  cudaStream_t s, t;
  cudaEvent_t done;
  cudaMalloc(&device, 32), cudaMallocManaged(&managed, 32), cudaMallocHost(&pinned, 32);
  cudaStreamCreate(&s), cudaStreamCreate(&t), cudaEventCreate(&done);
  cudaMemcpy(device, host, 32, cudaMemcpyHostToDevice);
  memcpy(managed, host, 32), memcpy(pinned, host, 32);

  CASE(status) return 7;
  CASE(arguments) printf("%s|%s", words[2], words[3]);
  CASE(constructor) SHOW(early);
  CASE(second_device) return cudaSetDevice(1);
  CASE(order) { say<<<1, 1>>>(1); puts("host 1"); cudaDeviceSynchronize(); puts("host 2"); say<<<1, 1>>>(2); }

  CASE(dropped) cudaMemcpy(host, device, 64, cudaMemcpyDeviceToHost);  // dropped
  CASE(dropped_by_caller) passes_on(host);
  CASE(never_used) { cudaError_t code = cudaFree(host); }  // never_used
  CASE(only_set) { cudaError_t code; code = cudaFree(host); }  // only_set
  CASE(launch_cleared) { store<<<1, 0>>>(device, 1); cudaGetLastError(); }  // launch_cleared
  CASE(timed_too_soon) {
    float ms;
    count<<<1, 1>>>(), cudaEventRecord(done), cudaEventElapsedTime(&ms, done, done);  // timed_too_soon
  }
  CASE(tested) if (cudaFree(host) != cudaSuccess) SHOW(1);
  CASE(tested_by_caller) SHOW(passes_on(host));
  CASE(asked_later) { cudaFree(host); cudaDeviceSynchronize(); SHOW(cudaGetLastError()); }
  CASE(waved_off) { (void)cudaFree(host); cudaFree(host); cudaGetLastError(); }

  CASE(assert_read) { insist<<<1, 1>>>(0); SHOW(cudaGetLastError()); SHOW(cudaDeviceSynchronize()); }
  CASE(assert_unread) { insist<<<1, 1>>>(0); cudaDeviceSynchronize(); }  // assert_unread
  CASE(trap_read) { trap<<<1, 1>>>(); cudaDeviceSynchronize(); SHOW(cudaGetLastError()); }
  CASE(null_in_kernel) {
    int n;
    store<<<1, 1>>>(none, 1);
    SHOW(cudaGetLastError()), SHOW(cudaDeviceSynchronize()), SHOW(cudaGetLastError()), SHOW(cudaGetLastError());
    SHOW(cudaMalloc(&device, 4)), SHOW(cudaGetDeviceCount(&n)), SHOW(cudaDeviceReset()), SHOW(cudaMalloc(&device, 4));
  }
  CASE(loop_on_dead_device) do store<<<1, 1>>>(none, 0), cudaMemcpy(host, device, 4, cudaMemcpyDefault); while (*host);

  CASE(device_read) SHOW(device[1]);  // device_read
  CASE(device_in_libc) SHOW(strlen((char *)device));  // device_in_libc
  CASE(device_as_result) cudaMalloc((void **)device, 4);  // device_as_result
  CASE(wrong_free) free(device);  // wrong_free
  CASE(freed) { cudaFree(managed); managed[0] = 1; }  // freed
  CASE(destroyed) { cudaStreamDestroy(s); cudaStreamSynchronize(s); }  // destroyed

  CASE(null) { printf("kept"); *none = 1; }  // null
  CASE(overflow) endless(0);
  CASE(host_assert) assert(none);  // host_assert

  CASE(managed_read) { store<<<1, 8>>>(managed, 1); SHOW(managed[7]); }  // managed_read
  CASE(managed_write) { add<<<1, 8>>>(device, managed); managed[0] = 0; }  // managed_write
  CASE(variable_read) { count<<<1, 1>>>(); SHOW(counter); }  // variable_read
  CASE(pinned_read) { cudaMemcpyAsync(pinned, device, 32, cudaMemcpyDefault, s); SHOW(pinned[0]); }  // pinned_read
  CASE(pinned_write) { cudaMemcpyAsync(device, pinned, 32, cudaMemcpyDefault, s); pinned[0] = 0; }  // pinned_write
  CASE(saved_too_soon) {
    FILE *file = tmpfile();
    cudaMallocManaged(&managed, 1 << 16), cudaMemsetAsync(managed, 1, 1 << 16);
    fwrite(managed, 1, 1 << 16, file);  // saved_too_soon
  }
  CASE(loaded_meanwhile) {
    FILE *file = tmpfile();
    cudaMallocHost(&pinned, 1 << 16), pinned[1] = 77, fwrite(pinned + 1, 4, 10000, file), rewind(file), pinned[1] = 0;
    store<<<1, 1>>>(pinned, 1);
    SHOW(fread(pinned + 1, 4, 10000, file)), SHOW(pinned[1]);
  }
  CASE(nudged) { store<<<1, 1>>>(pinned, 1); cudaStreamQuery(0); SHOW(*pinned); }  // nudged
  CASE(other_half) {
    store<<<1, 4, 0, s>>>(managed, 1), store<<<1, 4, 0, t>>>(managed + 4, 2), cudaStreamSynchronize(s);
    for (int i = 0; i < 8; i++) SHOW(managed[i]);  // other_half
  }
  CASE(callback_too_soon) store<<<1, 1, 0, s>>>(managed, 1), cudaLaunchHostFunc(t, peek, managed);
  CASE(both_read) { add<<<1, 8>>>(device, managed); SHOW(managed[2]); }
  CASE(own_half) { store<<<1, 4>>>(managed, 9); managed[4]++; cudaDeviceSynchronize(); SHOW(managed[3] + managed[4]); }
  CASE(variables) { count<<<1, 1>>>(); SHOW(bystander); cudaDeviceSynchronize(); SHOW(counter); }
  CASE(event) { store<<<1, 1, 0, s>>>(pinned, 9); cudaEventRecord(done, s); while (cudaEventQuery(done)); SHOW(*pinned); }
  CASE(callback) {
    store<<<1, 1, 0, s>>>(managed, 10), cudaLaunchHostFunc(s, add_one, managed), add<<<1, 1, 0, s>>>(managed, device);
    cudaStreamSynchronize(s), SHOW(*managed);
  }
  CASE(told) {
    store<<<1, 1, 0, s>>>(managed, 4), cudaLaunchHostFunc(s, add_one, host), store<<<1, 1, 0, s>>>(managed + 1, 5);
    while (*(volatile int *)host == 1);
    SHOW(managed[0]);
    if (words[2]) SHOW(managed[1]);  // told
  }
  CASE(registered) {
    int *heap = (int *)calloc(10000, 4);
    cudaHostRegister(heap, 40000, cudaHostRegisterMapped);
    heap[5000] = 40;
    add<<<1, 1>>>(heap + 5000, device + 1), cudaMemcpyAsync(heap, device + 7, 4, cudaMemcpyDefault);
    cudaHostUnregister(heap), SHOW(heap[0]), SHOW(heap[5000]);
  }
  CASE(boxes) {
    cudaPitchedPtr box;
    cudaMalloc3D(&box, make_cudaExtent(12, 2, 2)), cudaMemset3D(box, 0, make_cudaExtent(12, 2, 2));
    cudaMemcpy3DParms in = {};
    in.srcPtr = make_cudaPitchedPtr(host, 8, 8, 2), in.dstPtr = box, in.dstPos = make_cudaPos(4, 0, 0);
    in.extent = make_cudaExtent(8, 2, 2), in.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&in);
    cudaMemcpy2D(host, 8, box.ptr, box.pitch, 8, 4, cudaMemcpyDeviceToHost);
    for (int value : host) SHOW(value);
  }
  CASE(large) {
    size_t size = (9 << 20) + 3;
    char *before = (char *)malloc(size), *after = (char *)malloc(size);
    for (size_t i = 0; i < size; i++) before[i] = i % 251;
    cudaMalloc(&device, size), cudaMemcpy(device, before, size, cudaMemcpyDefault);
    cudaMemcpy(after, device, size, cudaMemcpyDefault), SHOW(memcmp(before, after, size));
  }
  CASE(configured) {
    cudaLaunchConfig_t config = {1, 2};
    cudaLaunchKernelEx(&config, store, managed, 6.5), cudaDeviceSynchronize(), SHOW(managed[1]), SHOW(managed[2]);
  }
}
