// The main of a puzzle's host function, for the simulator and for nvcc. simt/course/host/cpp.py defines SIMT_CALLER_*.
// It reads cases from the file argv[1], calls the function on each, and writes the arguments back to argv[2].
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef SIMT_CALLER_WATCHED
extern "C" void __simt_progress(int progress);
#else
static void __simt_progress(int) {}
#endif

namespace simt_caller {

enum Memory { Ordinary, Pinned, Device };
enum Progress { Calling, Returned, Endless };

struct Argument {
  int64_t memory, size;
  char *with_margins;
};

static long steps_left = -1;

static void require(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "%s\n", cudaGetErrorString(error));
  exit(1);
}

// Gives its address in the memory that it belongs in, or null at the file's end.
static void *read(FILE *file, Argument &argument) {
  if (fread(&argument, sizeof(int64_t), 2, file) != 2) return nullptr;
  size_t whole = argument.size + 2 * SIMT_CALLER_MARGIN;
  argument.with_margins = (char *)malloc(whole);
  if (fread(argument.with_margins, 1, whole, file) != whole) return nullptr;
  void *cells = argument.with_margins + SIMT_CALLER_MARGIN, *placed = cells;
  if (argument.memory == Pinned) {
    require(cudaMallocHost(&placed, argument.size));
    memcpy(placed, cells, argument.size);
  } else if (argument.memory == Device) {
    require(cudaMalloc(&placed, argument.size));
    require(cudaMemcpy(placed, cells, argument.size, cudaMemcpyHostToDevice));
  }
  return placed;
}

static void write(FILE *file, const Argument &argument, const void *placed) {
  if (argument.memory == Pinned) memcpy(argument.with_margins + SIMT_CALLER_MARGIN, placed, argument.size);
  fwrite(argument.with_margins, 1, argument.size + 2 * SIMT_CALLER_MARGIN, file);
}

}  // namespace simt_caller

#ifdef SIMT_CALLER_WATCHED
extern "C" __attribute__((no_sanitize("coverage"))) void __sanitizer_cov_trace_pc() {
  if (simt_caller::steps_left >= 0 && !simt_caller::steps_left--) __simt_progress(simt_caller::Endless);
}
#endif

int main(int, char **argv) {
  FILE *given = fopen(argv[1], "rb"), *left = fopen(argv[2], "wb");
  while (true) {
    simt_caller::Argument arguments[SIMT_CALLER_ARGUMENTS];
    void *placed[SIMT_CALLER_ARGUMENTS];
    for (int k = 0; k < SIMT_CALLER_ARGUMENTS; ++k)
      if (!(placed[k] = simt_caller::read(given, arguments[k]))) return 0;
    simt_caller::require(cudaDeviceSynchronize());

    __simt_progress(simt_caller::Calling);
    simt_caller::steps_left = SIMT_CALLER_MOST_STEPS;
    SIMT_CALLER_CALL(placed);
    simt_caller::steps_left = -1;
    __simt_progress(simt_caller::Returned);

#ifdef SIMT_CALLER_WATCHED
    // The simulator knows what was left unfinished. A GPU's results are taken as the caller would find them.
    simt_caller::require(cudaDeviceSynchronize());
#endif
    for (int k = 0; k < SIMT_CALLER_ARGUMENTS; ++k) simt_caller::write(left, arguments[k], placed[k]);
    simt_caller::require(cudaDeviceSynchronize());
    putchar('\x1e');
    fflush(nullptr);
  }
}
