// The few type traits that these headers need. <type_traits> would take longer to compile than they all do.
#pragma once
#include <stddef.h>

namespace __simt {
template <bool, class _T = void> struct enable {};
template <class _T> struct enable<true, _T> { using type = _T; };
template <bool _Condition, class _T = void> using only_if = typename enable<_Condition, _T>::type;

// A parameter of this type takes no part in deduction.
template <class _T> using exactly = only_if<true, _T>;

template <size_t> struct sized;
template <> struct sized<1> { using type = unsigned char; };
template <> struct sized<2> { using type = unsigned short; };
template <> struct sized<4> { using type = unsigned; };
template <> struct sized<8> { using type = unsigned long long; };
template <class _T> using bits_of = typename sized<sizeof(_T)>::type;
}  // namespace __simt
