// The timed kernels in CUDA C++, step for step as in kernels.py and simt/kernels. Lengths follow the arrays.
#include <climits>

constexpr unsigned FULL = 0xFFFFFFFF;

__device__ int grid() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void add(float *out, const float *a, int n) {
  int i = grid();
  if (i < n) out[i] = a[i] + a[i];
}

__global__ void tree_sum(float *out, const float *a) {
  __shared__ float s[256];
  int t = threadIdx.x;
  s[t] = a[grid()];
  __syncthreads();
  for (int d = 128; d > 0; d /= 2) {
    if (t < d) s[t] += s[t + d];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = s[0];
}

__global__ void matmul(float *out, const float *a, int n) {
  __shared__ float ta[16][16], tb[16][16];
  int x = threadIdx.x, y = threadIdx.y, col = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;
  float total = 0;
  for (int base = 0; base < n; base += 16) {
    ta[y][x] = a[row * n + base + x];
    tb[y][x] = a[(base + y) * n + col];
    __syncthreads();
    for (int j = 0; j < 16; j++) total += ta[y][j] * tb[j][x];
    __syncthreads();
  }
  out[row * n + col] = total;
}

__global__ void bitonic(float *out, const float *a) {
  __shared__ float s[256];
  int t = threadIdx.x, base = blockIdx.x * 256;
  s[t] = a[base + t];
  s[t + 128] = a[base + t + 128];
  for (int size = 2; size <= 256; size *= 2)
    for (int stride = size / 2; stride > 0; stride /= 2) {
      __syncthreads();
      int p = 2 * t - (t & (stride - 1));
      float low = s[p], high = s[p + stride];
      if ((low > high) == ((p & size) == 0)) s[p] = high, s[p + stride] = low;
    }
  __syncthreads();
  out[base + t] = s[t];
  out[base + t + 128] = s[t + 128];
}

__global__ void histogram(int *out, const int *a, int n) {
  __shared__ int bins[256];
  int t = threadIdx.x;
  bins[t] = 0;
  __syncthreads();
  for (int i = grid(); i < n; i += gridDim.x * blockDim.x) atomicAdd(&bins[a[i]], 1);
  __syncthreads();
  atomicAdd(&out[t], bins[t]);
}

__global__ void collatz(int *out, const int *a) {
  int i = grid(), n = a[i], steps = 0;
  for (; n > 1; steps++) {
    if (n & 1) n = 3 * n + 1;
    else n >>= 1;
  }
  out[i] = steps;
}

__global__ void shuffle_scan(int *out, const int *a) {
  __shared__ long long totals[8];
  int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  long long value = a[grid()];
  for (int step = 0; step < 5; step++) {
    long long below = __shfl_up_sync(FULL, value, 1 << step);
    if (lane >= 1 << step) value += below;
  }
  if (lane == 31) totals[warp] = value;
  __syncthreads();
  for (int earlier = 0; earlier < warp; earlier++) value += totals[earlier];
  out[grid()] = value;
}

__global__ void sparse(float *out, const int *starts, const int *columns, const float *values, const float *x, int n) {
  int row = grid();
  if (row < n) {
    float total = 0;
    for (int k = starts[row], end = starts[row + 1]; k < end; k++) total += values[k] * x[columns[k]];
    out[row] = total;
  }
}

__global__ void lock(int *out, int *mutex) {
  while (atomicCAS(mutex, 0, 1) != 0) {}
  __threadfence();
  *out += 1;
  __threadfence();
  atomicExch(mutex, 0);
}

__global__ void long_loop(int *out, const int *a, int n) {
  int total = 0;
  for (int i = threadIdx.x; i < n; i += 32) total = (total * 31 + a[i]) & 0xFFFFFF;
  out[threadIdx.x] = total;
}

struct Candidate {
  float value;
  int index;
};

__device__ Candidate better(Candidate ours, Candidate theirs, bool largest) {
  bool is_nan = ours.value != ours.value, rival_is_nan = theirs.value != theirs.value;
  bool ahead = largest ? theirs.value > ours.value : theirs.value < ours.value;
  bool level = (theirs.value == ours.value) | (rival_is_nan & is_nan);
  return ahead | (rival_is_nan > is_nan) | (level & (theirs.index < ours.index)) ? theirs : ours;
}

__device__ Candidate best_of_lanes(Candidate best, int lanes, bool largest) {
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    Candidate other = {__shfl_down_sync(FULL, best.value, distance), __shfl_down_sync(FULL, best.index, distance)};
    best = better(best, other, largest);
  }
  return best;
}

__global__ void block_reduction(const float *a, float *values, int *indices, float worst, bool largest, int length) {
  __shared__ Candidate winners[16];
  int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const float *row = a + blockIdx.x * length;
  Candidate best = {worst, INT_MAX};
  for (int i = threadIdx.x; i < length; i += blockDim.x) best = better(best, {row[i], i}, largest);
  best = best_of_lanes(best, 32, largest);
  if (lane == 0) winners[warp] = best;
  __syncthreads();
  if (warp == 0) {
    best = best_of_lanes(lane < 16 ? winners[lane] : Candidate{worst, INT_MAX}, 16, largest);
    if (lane == 0) values[blockIdx.x] = row[best.index], indices[blockIdx.x] = best.index;
  }
  __syncthreads();
}

constexpr int PADDING = -1;

__device__ bool less(float a, float b) { return (a < b) | ((a == a) & (b != b)); }

__device__ void order_pair(float *keys, int *indices, int pair, int distance, bool backwards, bool descending) {
  int left = 2 * pair - (pair & (distance - 1)), right = left + distance;
  Candidate a = {keys[left], indices[left]}, b = {keys[right], indices[right]};
  bool a_leads = descending ? less(b.value, a.value) : less(a.value, b.value);
  bool in_order = (a_leads & (a.index != PADDING)) | (b.index == PADDING);
  if (in_order == backwards) {
    Candidate first = a;
    a = b, b = first;
  }
  keys[left] = a.value, indices[left] = a.index;
  keys[right] = b.value, indices[right] = b.index;
}

__global__ void sort_short_rows(const float *a, float *sorted_keys, int *sorted_indices, bool descending, int length) {
  extern __shared__ float keys[];
  int size = 2 * blockDim.x, t = threadIdx.x, first = blockIdx.x * length, *indices = (int *)(keys + 2 * size);
  for (int i = t; i < size; i += blockDim.x) {
    if (i < length) keys[i] = a[first + i], indices[i] = i;
    else keys[i] = 0, indices[i] = PADDING;
  }
  for (int run = 2; run <= size; run *= 2) {
    bool backwards = t & (run / 2);
    for (int distance = run / 2; distance > 0; distance /= 2) {
      __syncthreads();
      order_pair(keys, indices, t, distance, backwards, descending);
    }
  }
  __syncthreads();
  for (int i = t; i < length; i += blockDim.x) sorted_keys[first + i] = keys[i], sorted_indices[first + i] = indices[i];
}

__global__ void convolve(const float *a, const float *taps, float *out, float zero, int n, int tap_count) {
  __shared__ float window[511], weights[256];
  int i = grid(), t = threadIdx.x;
  float total = zero;
  for (int first = 0; first < tap_count; first += 256) {
    int count = min(256, tap_count - first), start = i + first;
    if (start < n) window[t] = a[start];
    if (t < count - 1 && start + 256 < n) window[t + 256] = a[start + 256];
    if (t < count) weights[t] = taps[first + t];
    __syncthreads();
    for (int j = 0; j < count; j++)
      if (start + j < n) total += window[t + j] * weights[j];
    __syncthreads();
  }
  if (i < n) out[i] = total;
}
