// Where a thread is, and how it waits for others.
#pragma once

// Each member is read by a call, and these are not macros: host code often has a variable named blockDim.
#define __SIMT_COORDINATE(name, axis)                                                                                  \
  static __device__ unsigned __##axis() __SIMT_CALLS(__simt_##name##_##axis);                                          \
  __declspec(property(get = __##axis)) unsigned axis;
#define __SIMT_COORDINATES(name)                                                                                       \
  struct __simt_##name {                                                                                               \
    __SIMT_COORDINATE(name, x) __SIMT_COORDINATE(name, y) __SIMT_COORDINATE(name, z)                                   \
    __device__ operator uint3() const { return {__x(), __y(), __z()}; }                                                \
    __device__ operator dim3() const { return {__x(), __y(), __z()}; }                                                 \
  };                                                                                                                   \
  static constexpr __device__ __simt_##name name{};

__SIMT_COORDINATES(threadIdx)
__SIMT_COORDINATES(blockIdx)
__SIMT_COORDINATES(blockDim)
__SIMT_COORDINATES(gridDim)
static constexpr int warpSize = 32;

// __syncthreads is built into clang.
__device__ int __syncthreads_count(int predicate) __SIMT_CALLS(__simt_barrier_count);
__device__ int __syncthreads_and(int predicate) __SIMT_CALLS(__simt_barrier_and);
__device__ int __syncthreads_or(int predicate) __SIMT_CALLS(__simt_barrier_or);
__device__ void __threadfence_block() __SIMT_CALLS(__simt_fence_block);
__device__ void __threadfence() __SIMT_CALLS(__simt_fence_device);
__device__ void __threadfence_system() __SIMT_CALLS(__simt_fence_device);
__device__ void __nanosleep(unsigned nanoseconds) __SIMT_CALLS(__simt_sleep);

__SIMT_DEVICE void __trap() { __builtin_trap(); }
__SIMT_DEVICE void __brkpt() { __builtin_trap(); }

extern "C" {
__device__ unsigned __simt_lane();
__device__ long long __simt_clock();
__device__ void __simt_barrier_grid();
}
__device__ long long clock64() __SIMT_CALLS(__simt_clock);
__SIMT_DEVICE long clock() { return __simt_clock(); }
