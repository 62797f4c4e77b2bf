// Programs include this by name. What it offers is in the runtime API.
#include "cuda_runtime_api.h"
