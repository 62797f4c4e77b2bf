// Many programs include this for no more than the version. The driver API itself is left out.
#pragma once
#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION 13000
