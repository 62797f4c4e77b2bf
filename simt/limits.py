"""How much a launch may ask for: an H100's limits, then simt's own."""

WARP_SIZE = 32

MAX_BLOCK_THREADS = 1024
MAX_BLOCK = (1024, 1024, 64)
MAX_GRID = (2**31 - 1, 65535, 65535)
MAX_CLUSTER_BLOCKS = 8
MAX_NON_PORTABLE_CLUSTER_BLOCKS = 16
MAX_DYNAMIC_SHARED_BYTES = 48 * 1024
MAX_STATIC_SHARED_BYTES = 227 * 1024
PORTABLE_STATIC_SHARED_BYTES = 48 * 1024
MAX_CONSTANT_BYTES = 64 * 1024
MAX_LOCAL_BYTES = 512 * 1024
MAX_PARAMETER_BYTES = 32_764
MEMORY_BYTES = 85_017_493_504
MULTIPROCESSORS = 132
THREADS_PER_MULTIPROCESSOR = 2048
BLOCKS_PER_MULTIPROCESSOR = 32
SHARED_BYTES_PER_MULTIPROCESSOR = 228 * 1024
SHARED_BYTES_RESERVED_PER_BLOCK = 1024
SHARED_GRAIN = 128

MAX_THREADS = 2**31
MAX_ALLOCATION_BYTES = 2**34
MAX_GRID_LOCAL_BYTES = 2**31  # Over all threads, when a grid sync makes them run at once.
MAX_NESTING = 500  # Of statements and expressions in one function. Each `elif`, and each term of a sum, is a level.
MAX_CALL_DEPTH = 32
MAX_KERNEL_SIZE = 200_000  # Expressions and instructions, after device functions are inlined.
MAX_RECURSION = 256
MAX_CPP_CALL_DEPTH = 128  # The calls of the headers and the standard library count too.
MAX_CPP_INSTRUCTIONS = 500_000  # Of clang's, after calls are inlined.
