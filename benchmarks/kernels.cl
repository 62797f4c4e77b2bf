// The timed kernels in OpenCL C. It has no shuffles, so those go through local memory.
kernel void add(global float* out, global const float* a, int n) {
  int i = get_global_id(0);
  if (i < n) out[i] = a[i] + a[i];
}
kernel void tree_sum(global float* out, global const float* a) {
  local float s[256];
  int t = get_local_id(0);
  s[t] = a[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int d = 128; d > 0; d /= 2) {
    if (t < d) s[t] += s[t + d];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (t == 0) out[get_group_id(0)] = s[0];
}
kernel void matmul(global float* out, global const float* a, int n) {
  local float ta[16][16], tb[16][16];
  int col = get_global_id(0), row = get_global_id(1), x = get_local_id(0), y = get_local_id(1);
  float total = 0;
  for (int base = 0; base < n; base += 16) {
    ta[y][x] = a[row * n + base + x];
    tb[y][x] = a[(base + y) * n + col];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < 16; j++) total += ta[y][j] * tb[j][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[row * n + col] = total;
}
kernel void bitonic(global float* out, global const float* a) {
  local float s[256];
  int t = get_local_id(0), base = get_group_id(0) * 256;
  s[t] = a[base + t];
  s[t + 128] = a[base + t + 128];
  for (int size = 2; size <= 256; size *= 2)
    for (int stride = size / 2; stride > 0; stride /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      int p = 2 * t - (t & (stride - 1));
      float low = s[p], high = s[p + stride];
      if ((low > high) == ((p & size) == 0)) { s[p] = high; s[p + stride] = low; }
    }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[base + t] = s[t];
  out[base + t + 128] = s[t + 128];
}
kernel void histogram(global int* out, global const int* a, int n) {
  local int bins[256];
  int t = get_local_id(0);
  bins[t] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) atomic_add(&bins[a[i]], 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&out[t], bins[t]);
}
kernel void collatz(global int* out, global const int* a) {
  int i = get_global_id(0), steps = 0;
  for (long n = a[i]; n > 1; steps++) n = n & 1 ? 3 * n + 1 : n >> 1;
  out[i] = steps;
}
kernel void shuffle_scan(global int* out, global const int* a) {
  local long lanes[256], totals[8];
  int t = get_local_id(0), lane = t & 31;
  long value = a[get_global_id(0)];
  for (int d = 1; d < 32; d *= 2) {
    lanes[t] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane >= d) value += lanes[t - d];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (lane == 31) totals[t >> 5] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int earlier = 0; earlier < (t >> 5); earlier++) value += totals[earlier];
  out[get_global_id(0)] = value;
}
kernel void sparse(global float* out, global const int* starts, global const int* columns, global const float* values,
                   global const float* x, int n) {
  int row = get_global_id(0);
  if (row >= n) return;
  float total = 0;
  for (int k = starts[row]; k < starts[row + 1]; k++) total += values[k] * x[columns[k]];
  out[row] = total;
}
kernel void lock(volatile global int* out, global int* mutex) {
  while (atomic_cmpxchg(mutex, 0, 1) != 0) {}
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  out[0] += 1;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  atomic_xchg(mutex, 0);
}
kernel void long_loop(global int* out, global const int* a, int n) {
  long total = 0;
  for (int i = get_local_id(0); i < n; i += 32) total = (total * 31 + a[i]) & 0xFFFFFF;
  out[get_local_id(0)] = total;
}
kernel void block_reduction(global const float* a, global float* values, global int* indices, int n) {
  local float keys[512];
  local int places[512];
  int t = get_local_id(0), row = get_group_id(0), place = INT_MAX;
  float best = -INFINITY;
  for (int i = t; i < n; i += 512) {
    float x = a[row * n + i];
    if (x > best || isnan(x) > isnan(best) || (x == best && i < place)) { best = x; place = i; }
  }
  keys[t] = best;
  places[t] = place;
  for (int d = 256; d > 0; d /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t < d) {
      float x = keys[t + d];
      int i = places[t + d];
      if (x > best || isnan(x) > isnan(best) || (x == best && i < place)) { keys[t] = best = x; places[t] = place = i; }
    }
  }
  if (t == 0) { values[row] = best; indices[row] = place; }
}
kernel void sort_short_rows(global const float* a, global float* sorted, global int* order, int n) {
  local float keys[1024];
  local int places[1024];
  int t = get_local_id(0), base = get_group_id(0) * n;
  for (int i = t; i < n; i += n / 2) { keys[i] = a[base + i]; places[i] = i; }
  for (int run = 2; run <= n; run *= 2)
    for (int d = run / 2; d > 0; d /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      int left = 2 * t - (t & (d - 1)), right = left + d, i = places[left], j = places[right];
      float x = keys[left], y = keys[right];
      bool swap = (((x < y || (x == x && y != y)) && i != -1) || j == -1) == ((t & run / 2) != 0);
      keys[left] = swap ? y : x; places[left] = swap ? j : i;
      keys[right] = swap ? x : y; places[right] = swap ? i : j;
    }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = t; i < n; i += n / 2) { sorted[base + i] = keys[i]; order[base + i] = places[i]; }
}
kernel void convolve(global const float* a, global const float* taps, global float* out, int n, int count) {
  local float window[511], weights[256];
  int i = get_global_id(0), t = get_local_id(0);
  if (i < n) window[t] = a[i];
  if (t < count - 1 && i + 256 < n) window[t + 256] = a[i + 256];
  if (t < count) weights[t] = taps[t];
  barrier(CLK_LOCAL_MEM_FENCE);
  float total = 0;
  for (int j = 0; j < count; j++)
    if (i + j < n) total += window[t + j] * weights[j];
  if (i < n) out[i] = total;
}
