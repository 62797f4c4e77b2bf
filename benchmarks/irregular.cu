// The kernels of irregular.py in CUDA C++, each in its workload's namespace. `n` is the first array's length.
using int64 = long long;

__device__ int grid() { return blockIdx.x * blockDim.x + threadIdx.x; }

namespace transfers {
__device__ void acquire(int *lock) {
  while (atomicCAS(lock, 0, 1) != 0) {}
  __threadfence();
}

__device__ void release(int *lock) {
  __threadfence();
  atomicExch(lock, 0);
}

__global__ void transfer(int *balance, int *locks, const int64 *payer, const int64 *payee, int n) {
  int i = grid(), low = min(payer[i], payee[i]), high = max(payer[i], payee[i]);
  acquire(locks + low);
  acquire(locks + high);
  balance[payer[i]]--;
  balance[payee[i]]++;
  release(locks + high);
  release(locks + low);
}
}

namespace fence_in_every_thread {
__global__ void k(int *out, int *values, int *done, int n) {
  __shared__ bool last;
  int t = threadIdx.x, count = gridDim.x * blockDim.x;
  values[grid()] = t;
  __threadfence();
  __syncthreads();
  if (t == 0) last = atomicAdd(done, 1) == gridDim.x - 1;
  __syncthreads();
  if (last) {
    __threadfence();
    int total = 0;
    for (int i = t; i < count; i += 256) total += values[i];
    out[t] = total;
  }
}
}

namespace in_place {
__global__ void k(int (*rows)[256], int n) {
  int b = blockIdx.x, t = threadIdx.x;
  for (int lap = 0; lap < 200; lap++) {
    int value = rows[b][(t + 1) % 256];
    __syncthreads();
    rows[b][t] = value;
    __syncthreads();
  }
}
}

namespace wavefront {
__global__ void k(int (*tables)[128][128], int n) {
  int b = blockIdx.x, row = threadIdx.x + 1;
  for (int diagonal = 2; diagonal < 255; diagonal++) {
    int column = diagonal - row;
    if (1 <= column && column < 128) tables[b][row][column] += max(tables[b][row - 1][column], tables[b][row][column - 1]);
    __syncthreads();
  }
}
}

namespace time_steps {
__global__ void k(int *next, const int *old, int n) {
  int i = grid();
  if (0 < i && i < n - 1) next[i] = max(old[i - 1], old[i + 1]);
}
}

namespace one_thread {
__global__ void k(int *out, const int *a, int n) {
  if (grid() == 0)
    for (int i = 0, total = 0; i < n; i++) out[i] = total += a[i];
}
}

namespace tiles {
__global__ void guarded_product(int *out, const int *a, int n) {
  __shared__ int left[16][16], right[16][16];
  int x = threadIdx.x, y = threadIdx.y, column = grid(), row = blockIdx.y * blockDim.y + y, total = 0;
  for (int base = 0; base < n; base += 16) {
    left[y][x] = row < n && base + x < n ? a[row * n + base + x] : 0;
    right[y][x] = base + y < n && column < n ? a[(base + y) * n + column] : 0;
    __syncthreads();
    for (int j = 0; j < 16; j++) total += left[y][j] * right[j][x];
    __syncthreads();
  }
  if (row < n && column < n) out[row * n + column] = total;
}
}

namespace hash_table {
__global__ void insert(int *found, int *table, const int *keys, int n) {
  int key = keys[grid()], slot = key % (2 * n);
  while (atomicCAS(table + slot, 0, key) != 0) slot = (slot + 1) % (2 * n);
  found[grid()] = atomicAdd(table + slot, 0);
}
}

namespace look_back {
__global__ void k(int *prefix, int *own, int *state, const int *a, int n) {
  __shared__ int total;
  int b = blockIdx.x;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  atomicAdd(&total, a[grid()]);
  __syncthreads();
  if (threadIdx.x == 0) {
    int running = own[b] = total;
    __threadfence();
    atomicExch(state + b, 1);
    for (int p = b - 1; p >= 0;) {
      int seen = atomicAdd(state + p, 0);
      __threadfence();
      if (seen == 2) {
        running += prefix[p];
        break;
      }
      if (seen == 1) running += own[p--];
    }
    prefix[b] = running;
    __threadfence();
    atomicExch(state + b, 2);
  }
}
}

namespace swap_loop {
__global__ void k(int *out, int n) {
  int old = *out, assumed;
  do {
    assumed = old;
    old = atomicCAS(out, assumed, assumed + 1);
  } while (old != assumed);
}
}

namespace union_find {
using Node = unsigned long long;

__device__ Node root(int64 *parent, Node node) {
  for (Node above; (above = atomicAdd((Node *)parent + node, 0)) != node;) node = above;
  return node;
}

__global__ void k(int *joins, int64 *parent, const int64 *other, int n) {
  Node a = grid() + 1, b = other[grid()];
  while ((a = root(parent, a)) != (b = root(parent, b)))
    if (atomicCAS((Node *)parent + max(a, b), max(a, b), min(a, b)) == max(a, b)) atomicAdd(joins, 1);
}
}

namespace binary_search {
__global__ void k(int *out, const double *sorted, const double *keys, int n) {
  int low = 0, high = 4096;
  while (low < high) {
    int middle = (low + high) / 2;
    if (sorted[middle] < keys[grid()]) low = middle + 1;
    else high = middle;
  }
  out[grid()] = low;
}
}

namespace ticket_lock {
__global__ void k(int *total, int *drawn, int *called, int n) {
  int number = atomicAdd(drawn, 1);
  while (atomicAdd(called, 0) != number) {}
  __threadfence();
  ++*total;
  __threadfence();
  atomicAdd(called, 1);
}
}

namespace chain {
__global__ void k(int *values, int *totals, int *ready, int n) {
  __shared__ int before;
  int b = blockIdx.x;
  if (threadIdx.x == 0) {
    while (b > 0 && atomicAdd(ready + b, 0) == 0) {}
    __threadfence();
    before = totals[b];
    totals[b + 1] = before + values[grid()];
    __threadfence();
    atomicExch(ready + b + 1, 1);
  }
  __syncthreads();
  values[grid()] += before;
}
}

namespace task_graph {
__global__ void k(int *depth, const int *before, const int *starts, const int *after, int *waiting, int *queue,
                  int *ends, int n) {
  while (threadIdx.x % 32 == 0) {
    int slot = atomicAdd(ends, 1), task = -1;
    if (slot >= n) break;
    while (task < 0) task = atomicAdd(queue + slot, 0);
    __threadfence();
    if (before[2 * task] >= 0) depth[task] = max(depth[before[2 * task]], depth[before[2 * task + 1]]) + 1;
    __threadfence();
    for (int edge = starts[task]; edge < starts[task + 1]; edge++) {
      if (atomicSub(waiting + after[edge], 1) != 1) continue;
      __threadfence();
      atomicExch(queue + atomicAdd(ends + 1, 1), after[edge]);
    }
  }
}
}

namespace smallest_eight {
__global__ void k(int *out, const int *columns, int n) {
  int least[8], i = grid();
  for (int &each : least) each = 1 << 30;
  for (int row = 0; row < 256; row++) {
    int value = columns[row * n + i], place = 7;
    if (value >= least[7]) continue;
    for (; place > 0 && least[place - 1] > value; place--) least[place] = least[place - 1];
    least[place] = value;
  }
  out[i] = least[7];
}
}
