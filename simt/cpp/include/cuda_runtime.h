// What every .cu file sees without asking, as under nvcc.
#ifndef __CUDA_RUNTIME_H__  // Programs test for this name.
#define __CUDA_RUNTIME_H__
#include <simt/device.h>

#include "cuda_runtime_api.h"

#ifdef __cplusplus
#include "simt/overloads.h"

// clang turns kernel<<<...>>>(...) into a call of one of these, then of cudaLaunchKernel.
extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t bytes = 0, cudaStream_t stream = 0);
extern "C" int cudaConfigureCall(dim3 grid, dim3 block, size_t bytes = 0, cudaStream_t stream = 0);
#endif

#endif
