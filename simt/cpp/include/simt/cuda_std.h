// Kernels may call whatever is constexpr in the standard library, so cuda::std can be that library.
#pragma once

namespace std {}
namespace cuda::std {
using namespace ::std;
}
