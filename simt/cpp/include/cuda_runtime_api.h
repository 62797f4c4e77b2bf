// The runtime API, as C sees it.
#ifndef __CUDA_RUNTIME_API_H__  // Programs test for this name.
#define __CUDA_RUNTIME_API_H__
#include "driver_types.h"

#define CUDART_VERSION 13000
#define __CUDART_API_VERSION CUDART_VERSION

// What calls through such a function is reported at the user's own line.
#define SIMT_THIN static __inline__ __attribute__((always_inline, nodebug))

#ifdef __cplusplus
extern "C" {
#define SIMT_OR(value) = value
#else
#define SIMT_OR(value)
#endif

#define SIMT_CALL(name, parameters, ...) cudaError_t name parameters;
#include "simt/calls.def"
#undef SIMT_CALL
#undef SIMT_OR

const char *cudaGetErrorName(cudaError_t error);
const char *cudaGetErrorString(cudaError_t error);
cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device);
cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device);

#ifdef __cplusplus
}
#endif

SIMT_THIN struct cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
  struct cudaExtent extent = {width, height, depth};
  return extent;
}
SIMT_THIN struct cudaPos make_cudaPos(size_t x, size_t y, size_t z) {
  struct cudaPos position = {x, y, z};
  return position;
}
SIMT_THIN struct cudaPitchedPtr make_cudaPitchedPtr(void *pointer, size_t pitch, size_t width, size_t height) {
  struct cudaPitchedPtr pitched = {pointer, pitch, width, height};
  return pitched;
}

#endif
