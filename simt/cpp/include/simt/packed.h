// Integer intrinsics that treat a word as four bytes or two half words.
#pragma once

#define __SIMT_PACKED(name, ...)                                                                                       \
  __device__ unsigned __v##name##2(__VA_ARGS__) __SIMT_CALLS(__simt_v##name##2);                                       \
  __device__ unsigned __v##name##4(__VA_ARGS__) __SIMT_CALLS(__simt_v##name##4);
#define __SIMT_PACKED_PAIR(name) __SIMT_PACKED(name, unsigned a, unsigned b)
#define __SIMT_PACKED_SIGNS(name) __SIMT_PACKED_PAIR(name##s) __SIMT_PACKED_PAIR(name##u)
#define __SIMT_PACKED_TESTS(how)                                                                                       \
  __SIMT_PACKED_PAIR(how##eq) __SIMT_PACKED_PAIR(how##ne) __SIMT_PACKED_SIGNS(how##lt) __SIMT_PACKED_SIGNS(how##le)    \
  __SIMT_PACKED_SIGNS(how##gt) __SIMT_PACKED_SIGNS(how##ge)

__SIMT_PACKED(abs, unsigned) __SIMT_PACKED(absss, unsigned) __SIMT_PACKED(neg, unsigned) __SIMT_PACKED(negss, unsigned)
__SIMT_PACKED_PAIR(add) __SIMT_PACKED_PAIR(addss) __SIMT_PACKED_PAIR(addus) __SIMT_PACKED_PAIR(haddu)
__SIMT_PACKED_PAIR(sub) __SIMT_PACKED_PAIR(subss) __SIMT_PACKED_PAIR(subus)
__SIMT_PACKED_SIGNS(absdiff) __SIMT_PACKED_SIGNS(avg) __SIMT_PACKED_SIGNS(sad)
__SIMT_PACKED_SIGNS(max) __SIMT_PACKED_SIGNS(min)
__SIMT_PACKED_TESTS(cmp) __SIMT_PACKED_TESTS(set)

namespace __simt {
__SIMT_DEVICE unsigned pack(uchar4 v) { return v.x | v.y << 8 | v.z << 16 | unsigned(v.w) << 24; }
__SIMT_DEVICE unsigned pack(ushort2 v) { return v.x | unsigned(v.y) << 16; }
__SIMT_DEVICE int pack(char4 v) { return pack(make_uchar4(v.x, v.y, v.z, v.w)); }
__SIMT_DEVICE int pack(short2 v) { return pack(make_ushort2(v.x, v.y)); }
}  // namespace __simt

#define __SIMT_DOT(name, word, code, first, second)                                                                    \
  __device__ word __##name(word a, word b, word sum) __SIMT_CALLS(__simt_##name##_##code);                             \
  __SIMT_DEVICE word __##name(first a, second b, word sum) { return __##name(__simt::pack(a), __simt::pack(b), sum); }
#define __SIMT_DOTS(word, code, bytes, halves)                                                                         \
  __SIMT_DOT(dp4a, word, code, bytes, bytes)                                                                           \
  __SIMT_DOT(dp2a_lo, word, code, halves, bytes) __SIMT_DOT(dp2a_hi, word, code, halves, bytes)
__SIMT_DOTS(int, i32, char4, short2)
__SIMT_DOTS(unsigned, u32, uchar4, ushort2)
