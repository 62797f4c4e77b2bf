// What every .cu file sees without asking, as under nvcc.
#pragma once
#include <stddef.h>

#include <simt/device.h>

typedef struct CUstream_st *cudaStream_t;

#ifdef __CUDA__
// clang turns kernel<<<...>>>(...) into calls of these.
extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t bytes = 0, cudaStream_t stream = 0);
extern "C" int cudaConfigureCall(dim3 grid, dim3 block, size_t bytes = 0, cudaStream_t stream = 0);
#endif
