// Everything about one 16-bit float and its pairs. cuda_fp16.h and cuda_bf16.h each include this, having defined:
//   __SIMT_FORMAT                 a struct in __simt that describes it, whose name also ends its intrinsics' names
//   __SIMT_SMALL, __SIMT_PAIR     the two types; __SIMT_TYPE(after) is the first's name with something after it
//   __SIMT_NAMED(before, after)   a function's name, with "half" or "bfloat16" in the middle

#define __SIMT_PASTED_CALLS(name, format) __SIMT_CALLS(__simt_##name##_##format)
#define __SIMT_FORMAT_CALLS(name, format) __SIMT_PASTED_CALLS(name, format)
#define __SIMT_CORE __SIMT_NAMED(__simt_, _core)

// What rounds: by the simulator on the device, and from the exact value on the host.
struct __SIMT_CORE : __simt::__SIMT_FORMAT {
#ifdef __CUDA_ARCH__
#define __SIMT_ROUNDED(name, label, mode, exact, ...)                                                                  \
  static __host__ __device__ stored name(__VA_ARGS__) __SIMT_FORMAT_CALLS(label, __SIMT_FORMAT);
#else
#define __SIMT_ROUNDED(name, label, mode, exact, ...)                                                                  \
  static __host__ __device__ stored name(__VA_ARGS__) { return narrow(exact, __simt::rounding::mode); }
  static stored narrow(long double x, __simt::rounding mode) {
    return x != x ? __builtin_bit_cast(stored, short(0x7fff)) : exactly(__simt::rounded(x, mode, digits, top));
  }
#endif
#define __SIMT_NARROWINGS(mode)                                                                                        \
  __SIMT_ROUNDED(mode, narrow_##mode##_f32, mode, x, float x)                                                          \
  __SIMT_ROUNDED(mode, narrow_##mode##_f64, mode, x, double x)                                                         \
  __SIMT_ROUNDED(mode, narrow_##mode##_i64, mode, x, long long x)                                                      \
  __SIMT_ROUNDED(mode, narrow_##mode##_u64, mode, x, unsigned long long x)
#define __SIMT_EXACT(name, sign) __SIMT_ROUNDED(name, name, rn, double(widen(a)) sign widen(b), stored a, stored b)
  __SIMT_NARROWINGS(rn) __SIMT_NARROWINGS(rz) __SIMT_NARROWINGS(rd) __SIMT_NARROWINGS(ru)
  __SIMT_EXACT(add, +) __SIMT_EXACT(sub, -) __SIMT_EXACT(mul, *) __SIMT_EXACT(div, /)
  __SIMT_EXACT(add_rn, +) __SIMT_EXACT(sub_rn, -) __SIMT_EXACT(mul_rn, *)
  __SIMT_ROUNDED(fma, fma, rn, __simt::odd_sum(double(widen(a)) * widen(b), widen(c)), stored a, stored b, stored c)
  __SIMT_ROUNDED(neg, neg, rn, -widen(a), stored a)
#undef __SIMT_ROUNDED

  // The GPU's conversions to integers: clamped to the type, and 0 for a NaN unless the type has 64 bits.
  template <class _T> static __SIMT_BOTH _T whole(float x) {
    constexpr int bits = 8 * sizeof(_T), is_signed = _T(-1) < 0;
    constexpr _T highest = ~0ull >> (64 - bits + is_signed), lowest = ~highest;
#ifdef __CUDA_ARCH__
    if constexpr (bits >= 32) return _T(x);
    else return min(max(int(x), int(lowest)), int(highest));
#else
    return x != x ? _T(bits == 64 ? 1ull << 63 : 0) : x <= lowest ? lowest : x >= float(highest) ? highest : _T(x);
#endif
  }
};

// ---- the types

struct __align__(2) __SIMT_TYPE(_raw) { unsigned short x; };
struct __align__(4) __SIMT_TYPE(2_raw) { unsigned short x, y; };

struct __align__(2) __SIMT_SMALL {
  __SIMT_CORE::stored __x;

  __SIMT_SMALL() = default;
  __SIMT_BOTH constexpr __SIMT_SMALL(__SIMT_TYPE(_raw) raw) : __x(__builtin_bit_cast(__SIMT_CORE::stored, raw.x)) {}
  __SIMT_BOTH constexpr __SIMT_SMALL(decltype(nullptr), __SIMT_CORE::stored x) : __x(x) {}
  __SIMT_BOTH operator __SIMT_TYPE(_raw)() const { return {__builtin_bit_cast(unsigned short, __x)}; }
  __SIMT_BOTH __SIMT_SMALL(float x) : __x(__SIMT_CORE::rn(x)) {}
  __SIMT_BOTH __SIMT_SMALL(double x) : __x(__SIMT_CORE::rn(x)) {}
  template <class _Other, class = decltype(_Other::__x)>
  __SIMT_BOTH explicit __SIMT_SMALL(_Other x) : __SIMT_SMALL(float(x)) {}
  __SIMT_BOTH operator __SIMT_TYPE(_raw)() const volatile { return __SIMT_SMALL(nullptr, __x); }
  template <class = void> __SIMT_BOTH void operator=(__SIMT_TYPE(_raw) raw) volatile { __x = __SIMT_SMALL(raw).__x; }
  __SIMT_BOTH operator float() const { return __SIMT_CORE::widen(__x); }
  __SIMT_BOTH operator bool() const { return float(*this) != 0; }
#define __SIMT_TO_WHOLE(type) __SIMT_BOTH operator type() const { return __SIMT_CORE::whole<type>(float(*this)); }
#define __SIMT_WHOLE(type, wide)                                                                                       \
  __SIMT_TO_WHOLE(type) __SIMT_BOTH __SIMT_SMALL(type x) : __x(__SIMT_CORE::rn((wide)x)) {}
#define __SIMT_WHOLES(type) __SIMT_WHOLE(type, long long) __SIMT_WHOLE(unsigned type, unsigned long long)
  __SIMT_TO_WHOLE(char) __SIMT_TO_WHOLE(signed char) __SIMT_TO_WHOLE(unsigned char)
  __SIMT_WHOLES(short) __SIMT_WHOLES(int) __SIMT_WHOLES(long) __SIMT_WHOLES(long long)
};

struct __align__(4) __SIMT_PAIR {
  __SIMT_SMALL x, y;

  __SIMT_PAIR() = default;
  __SIMT_BOTH constexpr __SIMT_PAIR(__SIMT_SMALL x, __SIMT_SMALL y) : x(x), y(y) {}
  __SIMT_BOTH __SIMT_PAIR(__SIMT_TYPE(2_raw) raw) : x(__SIMT_TYPE(_raw){raw.x}), y(__SIMT_TYPE(_raw){raw.y}) {}
  __SIMT_BOTH operator __SIMT_TYPE(2_raw)() const { return __builtin_bit_cast(__SIMT_TYPE(2_raw), *this); }
};

#define __SIMT_ONE_OF __SIMT_BOTH __SIMT_SMALL
#define __SIMT_TWO_OF __SIMT_BOTH __SIMT_PAIR

// ---- conversions

#define __SIMT_FROM(before, after, type, wide, mode)                                                                   \
  __SIMT_ONE_OF __SIMT_NAMED(before, after)(type x) { return {nullptr, __SIMT_CORE::mode((wide)x)}; }
#define __SIMT_FROM_EACH(before, type, wide)                                                                           \
  __SIMT_FROM(before, _rn, type, wide, rn) __SIMT_FROM(before, _rz, type, wide, rz)                                    \
  __SIMT_FROM(before, _rd, type, wide, rd) __SIMT_FROM(before, _ru, type, wide, ru)
#define __SIMT_TO(after, type, rounding)                                                                               \
  __SIMT_BOTH type __SIMT_NAMED(__, after)(__SIMT_SMALL x) { return __SIMT_CORE::whole<type>(__builtin_##rounding(x)); }
#define __SIMT_BETWEEN(name, type, wide)                                                                               \
  __SIMT_FROM_EACH(__##name##2, type, wide) __SIMT_TO(2##name##_rn, type, rintf) __SIMT_TO(2##name##_rz, type, truncf) \
  __SIMT_TO(2##name##_rd, type, floorf) __SIMT_TO(2##name##_ru, type, ceilf)

__SIMT_FROM(__float2, , float, float, rn)
__SIMT_FROM(__double2, , double, double, rn)
__SIMT_FROM_EACH(__float2, float, float)
__SIMT_BETWEEN(short, short, long long) __SIMT_BETWEEN(ushort, unsigned short, long long)
__SIMT_BETWEEN(int, int, long long) __SIMT_BETWEEN(uint, unsigned, long long)
__SIMT_BETWEEN(ll, long long, long long) __SIMT_BETWEEN(ull, unsigned long long, unsigned long long)
__SIMT_TO(2char_rz, signed char, truncf) __SIMT_TO(2uchar_rz, unsigned char, truncf)

__SIMT_BOTH float __SIMT_NAMED(__, 2float)(__SIMT_SMALL x) { return x; }
__SIMT_BOTH short __SIMT_NAMED(__, _as_short)(__SIMT_SMALL x) { return __builtin_bit_cast(short, x.__x); }
__SIMT_BOTH unsigned short __SIMT_NAMED(__, _as_ushort)(__SIMT_SMALL x) { return __SIMT_NAMED(__, _as_short)(x); }
__SIMT_ONE_OF __SIMT_NAMED(__ushort_as_, )(unsigned short bits) { return __SIMT_TYPE(_raw){bits}; }
__SIMT_ONE_OF __SIMT_NAMED(__short_as_, )(short bits) { return __SIMT_NAMED(__ushort_as_, )(bits); }

__SIMT_TWO_OF __SIMT_NAMED(make_, 2)(__SIMT_SMALL x, __SIMT_SMALL y) { return {x, y}; }
__SIMT_TWO_OF __SIMT_NAMED(__halves2, 2)(__SIMT_SMALL x, __SIMT_SMALL y) { return {x, y}; }
__SIMT_TWO_OF __SIMT_NAMED(__floats2, 2_rn)(float x, float y) { return {x, y}; }
__SIMT_TWO_OF __SIMT_NAMED(__float2, 2_rn)(float x) { return {x, x}; }
__SIMT_TWO_OF __SIMT_NAMED(__float22, 2_rn)(float2 v) { return {v.x, v.y}; }
__SIMT_BOTH float2 __SIMT_NAMED(__, 22float2)(__SIMT_PAIR v) { return {v.x, v.y}; }
__SIMT_TWO_OF __lowhigh2highlow(__SIMT_PAIR v) { return {v.y, v.x}; }
#define __SIMT_END(end, member)                                                                                        \
  __SIMT_BOTH float __##end##2float(__SIMT_PAIR v) { return v.member; }                                                \
  __SIMT_ONE_OF __SIMT_NAMED(__##end##2, )(__SIMT_PAIR v) { return v.member; }                                         \
  __SIMT_TWO_OF __SIMT_NAMED(__##end##2, 2)(__SIMT_PAIR v) { return {v.member, v.member}; }                            \
  __SIMT_TWO_OF __SIMT_NAMED(__##end##s2, 2)(__SIMT_PAIR a, __SIMT_PAIR b) { return {a.member, b.member}; }
__SIMT_END(low, x)
__SIMT_END(high, y)

// ---- arithmetic. Each macro defines a function of single numbers, and its twin for pairs.

#define __SIMT_OF_ONE(single, pair, ...)                                                                               \
  __SIMT_ONE_OF single(__SIMT_SMALL a) { return __VA_ARGS__; }                                                         \
  __SIMT_TWO_OF pair(__SIMT_PAIR a) { return {single(a.x), single(a.y)}; }
#define __SIMT_OF_TWO(single, pair, ...)                                                                               \
  __SIMT_ONE_OF single(__SIMT_SMALL a, __SIMT_SMALL b) { return __VA_ARGS__; }                                         \
  __SIMT_TWO_OF pair(__SIMT_PAIR a, __SIMT_PAIR b) { return {single(a.x, b.x), single(a.y, b.y)}; }
#define __SIMT_OF_THREE(single, pair, ...)                                                                             \
  __SIMT_ONE_OF single(__SIMT_SMALL a, __SIMT_SMALL b, __SIMT_SMALL c) { return __VA_ARGS__; }                         \
  __SIMT_TWO_OF pair(__SIMT_PAIR a, __SIMT_PAIR b, __SIMT_PAIR c) {                                                    \
    return {single(a.x, b.x, c.x), single(a.y, b.y, c.y)};                                                             \
  }
#define __SIMT_EXTREME(name, choose)                                                                                   \
  __SIMT_OF_TWO(__h##name, __h##name##2, __builtin_elementwise_##choose##num(float(a), float(b)))                      \
  __SIMT_OF_TWO(__h##name##_nan, __h##name##2_nan, __builtin_elementwise_##choose(float(a), float(b)))
#define __SIMT_SATURATED(x) __hmin(__hmax(x, 0.f), 1.f)
#define __SIMT_ARITHMETIC(name)                                                                                        \
  __SIMT_OF_TWO(__h##name, __h##name##2, {nullptr, __SIMT_CORE::name(a.__x, b.__x)})                                   \
  __SIMT_OF_TWO(__h##name##_rn, __h##name##2_rn, {nullptr, __SIMT_CORE::name##_rn(a.__x, b.__x)})                      \
  __SIMT_OF_TWO(__h##name##_sat, __h##name##2_sat, __SIMT_SATURATED(__h##name(a, b)))

__SIMT_EXTREME(max, maximum) __SIMT_EXTREME(min, minimum)
__SIMT_ARITHMETIC(add) __SIMT_ARITHMETIC(sub) __SIMT_ARITHMETIC(mul)
__SIMT_OF_TWO(__hdiv, __h2div, {nullptr, __SIMT_CORE::div(a.__x, b.__x)})
__SIMT_OF_ONE(__hneg, __hneg2, {nullptr, __SIMT_CORE::neg(a.__x)})
__SIMT_OF_ONE(__habs, __habs2, __builtin_fabsf(a))
__SIMT_OF_THREE(__hfma, __hfma2, {nullptr, __SIMT_CORE::fma(a.__x, b.__x, c.__x)})
__SIMT_OF_THREE(__hfma_sat, __hfma2_sat, __SIMT_SATURATED(__hfma(a, b, c)))
__SIMT_OF_THREE(__hfma_relu, __hfma2_relu, __hmax_nan(__hfma(a, b, c), 0.f))
__SIMT_TWO_OF __hcmadd(__SIMT_PAIR a, __SIMT_PAIR b, __SIMT_PAIR c) {
  return {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}

// ---- comparisons. Those whose names end in u hold for a NaN.

#define __SIMT_TEST(name, holds)                                                                                       \
  __SIMT_BOTH bool __h##name(__SIMT_SMALL first, __SIMT_SMALL second) { float a = first, b = second; return holds; }   \
  __SIMT_BOTH bool __hb##name##2(__SIMT_PAIR a, __SIMT_PAIR b) { return __h##name(a.x, b.x) & __h##name(a.y, b.y); }   \
  __SIMT_TWO_OF __h##name##2(__SIMT_PAIR a, __SIMT_PAIR b) { return {+__h##name(a.x, b.x), +__h##name(a.y, b.y)}; }    \
  __SIMT_BOTH unsigned __h##name##2_mask(__SIMT_PAIR a, __SIMT_PAIR b) {                                               \
    return 0xffffu * __h##name(a.x, b.x) | 0xffff0000u * __h##name(a.y, b.y);                                          \
  }
__SIMT_TEST(eq, a == b) __SIMT_TEST(ne, (a < b) | (a > b))
__SIMT_TEST(equ, !(a < b) & !(a > b)) __SIMT_TEST(neu, a != b)
__SIMT_TEST(lt, a < b) __SIMT_TEST(le, a <= b) __SIMT_TEST(gt, a > b) __SIMT_TEST(ge, a >= b)
__SIMT_TEST(ltu, !(a >= b)) __SIMT_TEST(leu, !(a > b)) __SIMT_TEST(gtu, !(a <= b)) __SIMT_TEST(geu, !(a < b))
__SIMT_BOTH bool __hisnan(__SIMT_SMALL x) { return __hneu(x, x); }
__SIMT_TWO_OF __hisnan2(__SIMT_PAIR v) { return __hneu2(v, v); }
__SIMT_BOTH int __hisinf(__SIMT_SMALL x) { return (float(x) == __builtin_inff()) - (float(x) == -__builtin_inff()); }

#ifndef __SIMT_NO_OPERATORS
#define __SIMT_OPERATOR(type, sign, function)                                                                          \
  __SIMT_BOTH type operator sign(const type &a, const type &b) { return function(a, b); }                              \
  __SIMT_BOTH type &operator sign##=(type &a, const type &b) { return a = function(a, b); }
#define __SIMT_STEP(type, step, sign, ...)                                                                             \
  __SIMT_BOTH type &operator step(type &x) { return x = x sign type{__VA_ARGS__}; }                                    \
  __SIMT_BOTH type operator step(type &x, int) { type old = x; x = old sign type{__VA_ARGS__}; return old; }
#define __SIMT_RELATION(sign, name)                                                                                    \
  __SIMT_BOTH bool operator sign(const __SIMT_SMALL &a, const __SIMT_SMALL &b) { return __h##name(a, b); }             \
  __SIMT_BOTH bool operator sign(const __SIMT_PAIR &a, const __SIMT_PAIR &b) { return __hb##name##2(a, b); }
#define __SIMT_OPERATORS(type, two, ...)                                                                               \
  __SIMT_OPERATOR(type, +, __hadd##two) __SIMT_OPERATOR(type, -, __hsub##two) __SIMT_OPERATOR(type, *, __hmul##two)    \
  __SIMT_OPERATOR(type, /, __h##two##div) __SIMT_STEP(type, ++, +, __VA_ARGS__) __SIMT_STEP(type, --, -, __VA_ARGS__)  \
  __SIMT_BOTH type operator+(const type &x) { return x; }                                                              \
  __SIMT_BOTH type operator-(const type &x) { return __hneg##two(x); }
__SIMT_OPERATORS(__SIMT_SMALL, , 1.f)
__SIMT_OPERATORS(__SIMT_PAIR, 2, 1.f, 1.f)
__SIMT_RELATION(==, eq) __SIMT_RELATION(!=, neu) __SIMT_RELATION(<, lt) __SIMT_RELATION(<=, le)
__SIMT_RELATION(>, gt) __SIMT_RELATION(>=, ge)
#endif

// ---- for the device alone

#ifdef __CUDA__
#define __SIMT_THROUGH_FLOAT(name, value)                                                                              \
  __SIMT_DEVICE __SIMT_SMALL h##name(__SIMT_SMALL a) { float x = a; return value; }                                    \
  __SIMT_DEVICE __SIMT_PAIR h2##name(__SIMT_PAIR a) { return {h##name(a.x), h##name(a.y)}; }
#define __SIMT_AS_FOR_FLOAT(name) __SIMT_THROUGH_FLOAT(name, name##f(x))
__SIMT_AS_FOR_FLOAT(ceil) __SIMT_AS_FOR_FLOAT(floor) __SIMT_AS_FOR_FLOAT(rint) __SIMT_AS_FOR_FLOAT(trunc)
__SIMT_AS_FOR_FLOAT(exp) __SIMT_AS_FOR_FLOAT(exp2) __SIMT_AS_FOR_FLOAT(exp10)
__SIMT_AS_FOR_FLOAT(log) __SIMT_AS_FOR_FLOAT(log2) __SIMT_AS_FOR_FLOAT(log10)
__SIMT_AS_FOR_FLOAT(sin) __SIMT_AS_FOR_FLOAT(cos) __SIMT_AS_FOR_FLOAT(tanh) __SIMT_THROUGH_FLOAT(tanh_approx, tanhf(x))
__SIMT_AS_FOR_FLOAT(sqrt) __SIMT_AS_FOR_FLOAT(rsqrt) __SIMT_THROUGH_FLOAT(rcp, 1 / x)

#define __SIMT_SMALL_SHUFFLE(name, lane)                                                                               \
  __SIMT_DEVICE __SIMT_SMALL name(unsigned mask, __SIMT_SMALL value, lane where, int width = warpSize) {               \
    return __SIMT_NAMED(__short_as_, )(name(mask, __SIMT_NAMED(__, _as_short)(value), where, width));                  \
  }                                                                                                                    \
  __SIMT_DEVICE __SIMT_PAIR name(unsigned mask, __SIMT_PAIR value, lane where, int width = warpSize) {                 \
    return {name(mask, value.x, where, width), name(mask, value.y, where, width)};                                     \
  }
__SIMT_SMALL_SHUFFLE(__shfl_sync, int) __SIMT_SMALL_SHUFFLE(__shfl_xor_sync, int)
__SIMT_SMALL_SHUFFLE(__shfl_up_sync, unsigned) __SIMT_SMALL_SHUFFLE(__shfl_down_sync, unsigned)

__device__ __SIMT_CORE::stored __simt_atomic_add(__SIMT_SMALL *address, __SIMT_CORE::stored value)
    __SIMT_FORMAT_CALLS(atomic_add, __SIMT_FORMAT);
__SIMT_DEVICE __SIMT_SMALL atomicAdd(__SIMT_SMALL *to, __SIMT_SMALL x) {
  return {nullptr, __simt_atomic_add(to, x.__x)};
}
__SIMT_DEVICE __SIMT_PAIR atomicAdd(__SIMT_PAIR *to, __SIMT_PAIR v) {
  return {atomicAdd(&to->x, v.x), atomicAdd(&to->y, v.y)};
}
#endif

#undef __SIMT_FORMAT
#undef __SIMT_SMALL
#undef __SIMT_PAIR
#undef __SIMT_NAMED
#undef __SIMT_TYPE
#undef __SIMT_NO_OPERATORS
