// CUDA's qualifiers. In a plain C or C++ file they mean nothing.
#pragma once
#include <simt/sections.h>

#ifdef __CUDA__
#define __SIMT_QUALIFIER(...) __attribute__((__VA_ARGS__))
#else
#define __SIMT_QUALIFIER(...)
#endif

#define __host__ __SIMT_QUALIFIER(host)
#define __device__ __SIMT_QUALIFIER(device)
#define __global__ __SIMT_QUALIFIER(global)
#define __shared__ __SIMT_QUALIFIER(shared)
#define __constant__ __SIMT_QUALIFIER(constant)
#if defined(__CUDA_ARCH__) || !defined(__CUDA__)
#define __managed__ __SIMT_QUALIFIER(device, annotate("managed"))
#else
#define __managed__ __device__ SIMT_OWN_PAGES
#endif
#define __grid_constant__ __SIMT_QUALIFIER(grid_constant)
#define __launch_bounds__(...) __SIMT_QUALIFIER(launch_bounds(__VA_ARGS__))
#define __cluster_dims__(...) __SIMT_QUALIFIER(annotate("cluster", ##__VA_ARGS__))
#define __maxnreg__(count)
#define __forceinline__ __inline__
#define __inline_hint__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define CUDARTAPI
#define CUDART_CB

// Ends a declaration without a body. Calls reach the simulator under this name.
#define __SIMT_CALLS(name) __asm__(#name)
#define __SIMT_DEVICE __device__ inline
#define __SIMT_BOTH __host__ __device__ inline
