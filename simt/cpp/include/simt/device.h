// What device code may use without including anything.
#pragma once
#include <host_defines.h>
#include <vector_types.h>

#ifdef __CUDA__
#include <stddef.h>

#include <simt/traits.h>

#include <simt/atomics.h>
#include <simt/clusters.h>
#include <simt/libc.h>
#include <simt/math.h>
#include <simt/memory.h>
#include <simt/numbers.h>
#include <simt/packed.h>
#include <simt/threads.h>
#include <simt/warps.h>

// nvcc includes these too. They come last, so that namespace std takes in the device's overloads with the host's.
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// And with g++'s library, these. The whole of <algorithm> and <utility> would be slow.
#include <__algorithm/max.h>
#include <__algorithm/min.h>
#include <__utility/pair.h>
#include <__utility/swap.h>
#include <cmath>
#endif
