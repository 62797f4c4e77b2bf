// dim3, the vector types and their make_ functions.
#pragma once
#include <host_defines.h>

// Vectors of two and four are aligned to their size, up to 16 bytes, so that one access moves them.
#define __SIMT_VECTOR4(name, type, bytes)                                                                              \
  typedef struct __align__(bytes) name { type x, y, z, w; } name;                                                      \
  static __SIMT_BOTH name make_##name(type x, type y, type z, type w) { name made = {x, y, z, w}; return made; }
#define __SIMT_VECTORS(name, type)                                                                                     \
  typedef struct name##1 { type x; } name##1;                                                                          \
  typedef struct __align__(2 * sizeof(type)) name##2 { type x, y; } name##2;                                           \
  typedef struct name##3 { type x, y, z; } name##3;                                                                    \
  static __SIMT_BOTH name##1 make_##name##1(type x) { name##1 made = {x}; return made; }                               \
  static __SIMT_BOTH name##2 make_##name##2(type x, type y) { name##2 made = {x, y}; return made; }                    \
  static __SIMT_BOTH name##3 make_##name##3(type x, type y, type z) { name##3 made = {x, y, z}; return made; }         \
  __SIMT_VECTOR4(name##4, type, sizeof(type) < 4 ? 4 * sizeof(type) : 16)
#define __SIMT_WIDE_VECTORS(name, type)                                                                                \
  __SIMT_VECTORS(name, type) __SIMT_VECTOR4(name##4_16a, type, 16) __SIMT_VECTOR4(name##4_32a, type, 32)

__SIMT_VECTORS(char, signed char)
__SIMT_VECTORS(uchar, unsigned char)
__SIMT_VECTORS(short, short)
__SIMT_VECTORS(ushort, unsigned short)
__SIMT_VECTORS(int, int)
__SIMT_VECTORS(uint, unsigned)
__SIMT_VECTORS(float, float)
__SIMT_WIDE_VECTORS(long, long)
__SIMT_WIDE_VECTORS(ulong, unsigned long)
__SIMT_WIDE_VECTORS(longlong, long long)
__SIMT_WIDE_VECTORS(ulonglong, unsigned long long)
__SIMT_WIDE_VECTORS(double, double)

typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
  __SIMT_BOTH constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  __SIMT_BOTH constexpr dim3(uint3 sizes) : x(sizes.x), y(sizes.y), z(sizes.z) {}
  __SIMT_BOTH constexpr operator uint3() const { return uint3{x, y, z}; }
#endif
} dim3;
