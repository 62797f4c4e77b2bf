// atomicAdd and its kin. There is one GPU, so the system's scope is the device's.
#pragma once

#define __SIMT_SCOPED(name, operation, type, code, ...)                                                                \
  __device__ type name(type *address, __VA_ARGS__) __SIMT_CALLS(__simt_atomic_##operation##_##code);                   \
  __device__ type name##_system(type *address, __VA_ARGS__) __SIMT_CALLS(__simt_atomic_##operation##_##code);          \
  __device__ type name##_block(type *address, __VA_ARGS__) __SIMT_CALLS(__simt_block_atomic_##operation##_##code);
#define __SIMT_ATOMIC(name, operation, type, code) __SIMT_SCOPED(name, operation, type, code, type value)
#define __SIMT_ORDERED_ATOMICS(type, code)                                                                             \
  __SIMT_ATOMIC(atomicMin, min, type, code) __SIMT_ATOMIC(atomicMax, max, type, code)                                  \
  __SIMT_ATOMIC(atomicAnd, and, type, code) __SIMT_ATOMIC(atomicOr, or, type, code)                                    \
  __SIMT_ATOMIC(atomicXor, xor, type, code)
#define __SIMT_SUMMING_ATOMICS(type, code)                                                                             \
  __SIMT_ATOMIC(atomicAdd, add, type, code) __SIMT_ATOMIC(atomicExch, exch, type, code)
#define __SIMT_INTEGER_ATOMICS(type, code)                                                                             \
  __SIMT_ORDERED_ATOMICS(type, code) __SIMT_SUMMING_ATOMICS(type, code)                                                \
  __SIMT_SCOPED(atomicCAS, cas, type, code, type expected, type value)

// Exactly the overloads that nvcc has, so that a kernel which compiles here compiles there.
__SIMT_INTEGER_ATOMICS(int, i32)
__SIMT_INTEGER_ATOMICS(unsigned, u32)
__SIMT_INTEGER_ATOMICS(unsigned long long, u64)
__SIMT_ORDERED_ATOMICS(long long, i64)
__SIMT_SUMMING_ATOMICS(float, f32)
__SIMT_ATOMIC(atomicAdd, add, double, f64)
__SIMT_ATOMIC(atomicSub, sub, int, i32)
__SIMT_ATOMIC(atomicSub, sub, unsigned, u32)
__SIMT_ATOMIC(atomicInc, inc, unsigned, u32)
__SIMT_ATOMIC(atomicDec, dec, unsigned, u32)
__device__ unsigned short atomicCAS(unsigned short *address, unsigned short expected, unsigned short value)
    __SIMT_CALLS(__simt_atomic_cas_u16);

// A vector is added to element by element.
#define __SIMT_VECTOR_ADDS(add)                                                                                        \
  __SIMT_DEVICE float2 add(float2 *to, float2 v) { return {add(&to->x, v.x), add(&to->y, v.y)}; }                      \
  __SIMT_DEVICE float4 add(float4 *to, float4 v) {                                                                     \
    return {add(&to->x, v.x), add(&to->y, v.y), add(&to->z, v.z), add(&to->w, v.w)};                                   \
  }
__SIMT_VECTOR_ADDS(atomicAdd)
__SIMT_VECTOR_ADDS(atomicAdd_block)
__SIMT_VECTOR_ADDS(atomicAdd_system)
