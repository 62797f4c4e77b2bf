// Complex numbers as pairs of floats or doubles, for C as well as C++.
#pragma once
#include <math.h>
#include <vector_types.h>

#define __SIMT_COMPLEX(type, real, f)                                                                                  \
  typedef real##2 type;                                                                                                \
  static __SIMT_BOTH type make_##type(real x, real y) { return make_##real##2(x, y); }                                 \
  static __SIMT_BOTH real cuCreal##f(type z) { return z.x; }                                                           \
  static __SIMT_BOTH real cuCimag##f(type z) { return z.y; }                                                           \
  static __SIMT_BOTH real cuCabs##f(type z) { return hypot##f(z.x, z.y); }                                             \
  static __SIMT_BOTH type cuConj##f(type z) { return make_##type(z.x, -z.y); }                                         \
  static __SIMT_BOTH type cuCadd##f(type a, type b) { return make_##type(a.x + b.x, a.y + b.y); }                      \
  static __SIMT_BOTH type cuCsub##f(type a, type b) { return make_##type(a.x - b.x, a.y - b.y); }                      \
  static __SIMT_BOTH type cuCmul##f(type a, type b) {                                                                  \
    return make_##type(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                                                  \
  }                                                                                                                    \
  static __SIMT_BOTH type cuCfma##f(type a, type b, type c) { return cuCadd##f(cuCmul##f(a, b), c); }                  \
  static __SIMT_BOTH type cuCdiv##f(type a, type b) {                                                                  \
    real size = cuCabs##f(b);                                                                                          \
    type turned = cuCmul##f(a, make_##type(b.x / size, -b.y / size));                                                  \
    return make_##type(turned.x / size, turned.y / size);                                                              \
  }
__SIMT_COMPLEX(cuFloatComplex, float, f)
__SIMT_COMPLEX(cuDoubleComplex, double, )

typedef cuFloatComplex cuComplex;
static __SIMT_BOTH cuComplex make_cuComplex(float x, float y) { return make_float2(x, y); }
static __SIMT_BOTH cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) { return make_double2(z.x, z.y); }
static __SIMT_BOTH cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) { return make_float2(z.x, z.y); }
