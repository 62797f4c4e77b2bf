// How the host rounds a number to a 16-bit float.
#pragma once

namespace __simt {
enum class rounding { rn, rz, rd, ru };

#ifndef __CUDA_ARCH__
// The neighbour of x among floats of so many digits, whose exponents run from 1 - top to top.
inline float rounded(long double x, rounding mode, int digits, int top) {
  if (x == 0 || !__builtin_isfinite(x)) return x;
  int exponent = __builtin_ilogbl(x), last = (exponent > 1 - top ? exponent : 1 - top) - (digits - 1);
  bool nearest = mode == rounding::rn, outwards = mode == (x < 0 ? rounding::rd : rounding::ru);
  long double units = __builtin_scalbnl(__builtin_fabsl(x), -last);
  units = nearest ? __builtin_rintl(units) : outwards ? __builtin_ceill(units) : __builtin_floorl(units);
  long double size = __builtin_scalbnl(units, last), largest = __builtin_scalbnl((1 << digits) - 1, top + 1 - digits);
  if (size > largest) size = nearest || outwards ? __builtin_infl() : largest;
  return x < 0 ? -size : size;
}

// The sum if it is exact, else its neighbour with an odd last bit, which can be rounded again without harm.
inline double odd_sum(double a, double b) {
  double sum = a + b, part = sum - a, error = (a - (sum - part)) + (b - part);
  bool stays = !(error < 0 || error > 0) || __builtin_bit_cast(long long, sum) & 1;
  return stays ? sum : __builtin_nextafter(sum, error * __builtin_inf());
}
#endif
}  // namespace __simt
