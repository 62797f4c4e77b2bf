// The runtime API's C++ forms, which take typed pointers, kernels and variables as they are.
#pragma once
#include "../cuda_runtime_api.h"

extern "C++" {
#define SIMT_TYPED template <class T> SIMT_THIN cudaError_t

SIMT_TYPED cudaMalloc(T **pointer, size_t size) { return cudaMalloc((void **)pointer, size); }
SIMT_TYPED cudaMallocAsync(T **pointer, size_t size, cudaStream_t stream) {
  return cudaMallocAsync((void **)pointer, size, stream);
}
SIMT_TYPED cudaMallocAsync(T **pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream) {
  return cudaMallocFromPoolAsync((void **)pointer, size, pool, stream);
}
SIMT_TYPED cudaMallocFromPoolAsync(T **pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream) {
  return cudaMallocFromPoolAsync((void **)pointer, size, pool, stream);
}
SIMT_TYPED cudaMallocPitch(T **pointer, size_t *pitch, size_t width, size_t height) {
  return cudaMallocPitch((void **)pointer, pitch, width, height);
}
SIMT_TYPED cudaMallocManaged(T **pointer, size_t size, unsigned flags = cudaMemAttachGlobal) {
  return cudaMallocManaged((void **)pointer, size, flags);
}
SIMT_TYPED cudaMallocHost(T **pointer, size_t size, unsigned flags = 0) {
  return flags ? cudaHostAlloc((void **)pointer, size, flags) : cudaMallocHost((void **)pointer, size);
}
SIMT_TYPED cudaHostAlloc(T **pointer, size_t size, unsigned flags) { return cudaHostAlloc((void **)pointer, size, flags); }
SIMT_TYPED cudaHostGetDevicePointer(T **pointer, void *host, unsigned flags) {
  return cudaHostGetDevicePointer((void **)pointer, host, flags);
}
SIMT_THIN cudaError_t cudaEventCreate(cudaEvent_t *event, unsigned flags) { return cudaEventCreateWithFlags(event, flags); }

// Before CUDA 13, these named a place by a device's number.
SIMT_THIN cudaMemLocation __simt_location(int device) {
  cudaMemLocation place = {device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
  return place;
}
SIMT_THIN cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, int device, cudaStream_t stream = 0) {
  return cudaMemPrefetchAsync(pointer, size, __simt_location(device), 0, stream);
}
SIMT_THIN cudaError_t cudaMemAdvise(const void *pointer, size_t size, cudaMemoryAdvise advice, int device) {
  return cudaMemAdvise(pointer, size, advice, __simt_location(device));
}

SIMT_TYPED cudaMemcpyToSymbol(const T &symbol, const void *from, size_t size, size_t offset = 0,
                              cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return cudaMemcpyToSymbol((const void *)&symbol, from, size, offset, kind);
}
SIMT_TYPED cudaMemcpyToSymbolAsync(const T &symbol, const void *from, size_t size, size_t offset = 0,
                                   cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t stream = 0) {
  return cudaMemcpyToSymbolAsync((const void *)&symbol, from, size, offset, kind, stream);
}
SIMT_TYPED cudaMemcpyFromSymbol(void *to, const T &symbol, size_t size, size_t offset = 0,
                                cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return cudaMemcpyFromSymbol(to, (const void *)&symbol, size, offset, kind);
}
SIMT_TYPED cudaMemcpyFromSymbolAsync(void *to, const T &symbol, size_t size, size_t offset = 0,
                                     cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t stream = 0) {
  return cudaMemcpyFromSymbolAsync(to, (const void *)&symbol, size, offset, kind, stream);
}
SIMT_TYPED cudaGetSymbolAddress(void **pointer, const T &symbol) {
  return cudaGetSymbolAddress(pointer, (const void *)&symbol);
}
SIMT_TYPED cudaGetSymbolSize(size_t *size, const T &symbol) { return cudaGetSymbolSize(size, (const void *)&symbol); }

SIMT_TYPED cudaLaunchKernel(T *kernel, dim3 grid, dim3 block, void **arguments, size_t bytes = 0, cudaStream_t stream = 0) {
  return cudaLaunchKernel((const void *)kernel, grid, block, arguments, bytes, stream);
}
SIMT_TYPED cudaLaunchCooperativeKernel(T *kernel, dim3 grid, dim3 block, void **arguments, size_t bytes = 0,
                                       cudaStream_t stream = 0) {
  return cudaLaunchCooperativeKernel((const void *)kernel, grid, block, arguments, bytes, stream);
}
template <class T> struct __simt_exactly {
  typedef T type;
};
template <class... Parameters>
SIMT_THIN cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config, void (*kernel)(Parameters...),
                                         typename __simt_exactly<Parameters>::type... values) {
  void *arguments[] = {(void *)&values..., 0};
  return cudaLaunchKernelExC(config, (const void *)kernel, arguments);
}

SIMT_TYPED cudaFuncGetAttributes(cudaFuncAttributes *attributes, T *kernel) {
  return cudaFuncGetAttributes(attributes, (const void *)kernel);
}
SIMT_TYPED cudaFuncSetAttribute(T *kernel, cudaFuncAttribute attribute, int value) {
  return cudaFuncSetAttribute((const void *)kernel, attribute, value);
}
SIMT_TYPED cudaFuncSetCacheConfig(T *kernel, cudaFuncCache config) {
  return cudaFuncSetCacheConfig((const void *)kernel, config);
}
SIMT_TYPED cudaFuncSetSharedMemConfig(T *kernel, cudaSharedMemConfig config) {
  return cudaFuncSetSharedMemConfig((const void *)kernel, config);
}
SIMT_TYPED cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, T kernel, int threads, size_t bytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)kernel, threads, bytes);
}
SIMT_TYPED cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, T kernel, int threads, size_t bytes,
                                                                  unsigned) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)kernel, threads, bytes);
}
SIMT_TYPED cudaOccupancyMaxPotentialClusterSize(int *blocks, T *kernel, const cudaLaunchConfig_t *config) {
  return cudaOccupancyMaxPotentialClusterSize(blocks, (const void *)kernel, config);
}
SIMT_TYPED cudaOccupancyMaxActiveClusters(int *clusters, T *kernel, const cudaLaunchConfig_t *config) {
  return cudaOccupancyMaxActiveClusters(clusters, (const void *)kernel, config);
}
SIMT_TYPED cudaOccupancyAvailableDynamicSMemPerBlock(size_t *bytes, T *kernel, int blocks, int threads) {
  return cudaOccupancyAvailableDynamicSMemPerBlock(bytes, (const void *)kernel, blocks, threads);
}

// The largest block of those that keep the most threads resident, and the grid that fills the device with it.
template <class BytesFor, class T>
SIMT_THIN cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *grid, int *block, T kernel, BytesFor bytes_for,
                                                                     int limit = 0) {
  cudaFuncAttributes attributes;
  int multiprocessors, blocks, best = 0;
  cudaError_t error = cudaFuncGetAttributes(&attributes, (const void *)kernel);
  if (!error) error = cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  if (error) return error;
  if (limit <= 0 || limit > attributes.maxThreadsPerBlock) limit = attributes.maxThreadsPerBlock;
  *grid = *block = 0;
  for (int threads = limit; threads > 0; threads = (threads - 1) / 32 * 32) {
    error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, (const void *)kernel, threads, bytes_for(threads));
    if (error) return error;
    if (blocks * threads > best) best = blocks * threads, *grid = blocks * multiprocessors, *block = threads;
  }
  return cudaSuccess;
}
SIMT_TYPED cudaOccupancyMaxPotentialBlockSize(int *grid, int *block, T kernel, size_t bytes = 0, int limit = 0) {
  return cudaOccupancyMaxPotentialBlockSizeVariableSMem(grid, block, kernel, [=](int) { return bytes; }, limit);
}

#undef SIMT_TYPED
}
