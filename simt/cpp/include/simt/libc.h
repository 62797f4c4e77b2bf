// The parts of the C and C++ libraries that a GPU has, apart from the mathematics.
#pragma once

extern "C" {
__device__ int printf(const char *format, ...);
__device__ void *malloc(size_t bytes);
__device__ void free(void *address);
__device__ void __assertfail(const char *condition, const char *file, unsigned line, const char *function, size_t);
}

// What assert calls: on Linux, on macOS and on Windows.
__SIMT_DEVICE void __assert_fail(const char *condition, const char *file, unsigned line, const char *function) {
  __assertfail(condition, file, line, function, 1);
}
__SIMT_DEVICE void __assert_rtn(const char *function, const char *file, int line, const char *condition) {
  __assert_fail(condition, file, line, function);
}
__SIMT_DEVICE void _assert(const char *condition, const char *file, unsigned line) {
  __assert_fail(condition, file, line, "");
}

__SIMT_DEVICE void *memcpy(void *to, const void *from, size_t bytes) { return __builtin_memcpy(to, from, bytes); }
__SIMT_DEVICE void *memset(void *to, int value, size_t bytes) { return __builtin_memset(to, value, bytes); }

#define __SIMT_ALLOCATING(...)                                                                                         \
  __SIMT_DEVICE void *operator new __VA_ARGS__(size_t bytes) { return malloc(bytes); }                                 \
  __SIMT_DEVICE void operator delete __VA_ARGS__(void *address) noexcept { free(address); }                            \
  __SIMT_DEVICE void operator delete __VA_ARGS__(void *address, size_t) noexcept { free(address); }                    \
  __SIMT_DEVICE void *operator new __VA_ARGS__(size_t, void *place) noexcept { return place; }                         \
  __SIMT_DEVICE void operator delete __VA_ARGS__(void *, void *) noexcept {}
__SIMT_ALLOCATING()
__SIMT_ALLOCATING([])
