// Each kernel leaves one number for each thread. test_language.py has what they must be.
#define KERNEL(name) __global__ void name(int *out)
#define THREAD int t = threadIdx.x

template <typename T> __device__ void exchange(T &a, T &b) { T old = a; a = b; b = old; }
KERNEL(references) {
  THREAD, high = t, low = 20;
  if (high < low) exchange(high, low);
  out[t] = high * 100 + low;
}

template <typename F> __device__ void repeat(int n, F f) { for (int i = 0; i < n; i++) f(i); }
KERNEL(lambdas) {
  THREAD, sum = 0;
  repeat(t % 5, [&](int i) { sum += i * t; });
  out[t] = sum;
}

struct Inner { char tag; double value; };
struct Outer { Inner inner; int spare; short steps[2]; };
__device__ Outer make(int t) { Outer o; o.inner = {7, 2.0 * t}; o.steps[1] = t; return o; }
KERNEL(structs) {
  THREAD;
  Outer a = make(t), b;
  b = a;
  out[t] = b.inner.tag + b.inner.value + b.steps[1];
}

KERNEL(unions) {
  THREAD;
  union { float real; unsigned short halves[2]; } u;
  u.real = t;
  out[t] = u.halves[1];
}

struct __attribute__((packed)) Bits { unsigned low : 3; int middle : 4; unsigned high : 17; };
KERNEL(bit_fields) {
  THREAD;
  Bits b;
  b.low = t, b.middle = t, b.high = t;
  out[t] = b.low + 10 * b.middle + 1000 * b.high;
}

struct Shape { __device__ virtual int area() const = 0; };
struct Square : Shape { int s; __device__ Square(int s) : s(s) {} __device__ int area() const override { return s * s; } };
struct Strip : Shape { int w; __device__ Strip(int w) : w(w) {} __device__ int area() const override { return 3 * w; } };
KERNEL(virtual_calls) {
  THREAD;
  Square square(t);
  Strip strip(t);
  const Shape &shape = t & 1 ? (const Shape &)square : strip;
  out[t] = shape.area();
}

__device__ int twice(int x) { return 2 * x; }
__device__ int negated(int x) { return -x; }
__device__ int following(int x) { return x + 1; }
__device__ int (*functions[])(int) = {twice, negated, following};
KERNEL(function_pointers) { THREAD; out[t] = functions[t % 3](t); }

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
KERNEL(recursion) { THREAD; out[t] = fibonacci(t % 11); }

__device__ int odd(int n);
__device__ int steps(int n) { return n <= 1 ? 0 : n & 1 ? odd(n) : 1 + steps(n / 2); }
__device__ int odd(int n) { return n % 4 == 3 ? 2 + odd((3 * n + 1) / 2) : 1 + steps(3 * n + 1); }
KERNEL(mutual_recursion) { THREAD; out[t] = steps(t + 1); }

struct Link { int value; const Link *next; };
__device__ void add_up(int n, const Link *next, int &total) {
  Link own = {n, next};
  if (n) return add_up(n - 1, &own, total);
  for (const Link *each = &own; each; each = each->next) total += each->value;
}
KERNEL(recursion_with_locals) { THREAD, total = 0; add_up(t % 7, nullptr, total); out[t] = total; }

__device__ void sort(int *a, int first, int last) {
  if (first >= last) return;
  int middle = first;
  for (int i = first; i < last; i++)
    if (a[i] < a[last]) exchange(a[i], a[middle++]);
  exchange(a[middle], a[last]);
  sort(a, first, middle - 1);
  sort(a, middle + 1, last);
}
KERNEL(quicksort) {
  THREAD, a[8];
  for (int i = 0; i < 8; i++) a[i] = (5 * i + t / 8) % 8;
  sort(a, 0, 7);
  out[t] = a[t % 8];
}

struct Point { int x, y; __device__ int left() { return x; } __device__ int up() { return y; } };
KERNEL(member_pointers) {
  THREAD;
  Point p = {1, 2};
  out[t] = 10 * (p.*(t & 1 ? &Point::x : &Point::y)) + (p.*(t & 2 ? &Point::left : &Point::up))();
}

KERNEL(switches) {
  THREAD, sum = 0;
  switch (t % 5) {
  case 0: sum += 1;
  case 1: sum += 10; break;
  case 2: case 3: goto done;
  default: sum += 5;
  }
done:
  out[t] = sum;
}

KERNEL(goto_into_loop) {
  THREAD, sum = 0, i = 0;
  if (t & 1) { i = -1, sum = 1; goto inside; }
  while (i < t % 4) {
    sum += 10;
  inside:
    i++;
  }
  out[t] = sum;
}

KERNEL(duffs_device) {
  THREAD, count = t + 1, laps = (count + 2) / 3, sum = 0;
  switch (count % 3) {
  case 0: do { sum++;
  case 2: sum++;
  case 1: sum++; } while (--laps > 0);
  }
  out[t] = sum;
}

KERNEL(loops) {
  THREAD, sum = 0;
  for (int i = 0; i < 6; i++) {
    if (i == t % 6) break;
    for (int j = 0; j < i; j++) {
      if (j == 2) continue;
      sum += j;
    }
  }
  out[t] = sum;
}

KERNEL(any_space) {
  __shared__ int near[64];
  THREAD, own[2] = {5, 6};
  near[t] = 100 * t, out[t] = -t;
  int *any = t % 3 == 0 ? near + t : t % 3 == 1 ? own + 1 : out + t;
  out[t] = *any;
}

KERNEL(pointers_in_memory) {
  __shared__ Link links[4];
  THREAD, sum = 0;
  if (t < 4) links[t] = {t, t < 3 ? &links[t + 1] : nullptr};
  __syncthreads();
  for (const Link *each = links + t % 4; each; each = each->next) sum += each->value;
  out[t] = sum;
}

KERNEL(pointers_as_integers) {
  THREAD;
  __shared__ int *kept[64];
  size_t address = (size_t)out + 4 * t;
  out[t] = t;
  if (t & 1) kept[t] = (int *)address, ++*kept[t];
  ++*(int *)address;
}

KERNEL(arrays) {
  THREAD, primes[] = {2, 3, 5, 7}, grid[3][2] = {};
  for (auto &row : grid) row[1] = 10 * (&row - grid);
  out[t] = primes[t % 4] + (&grid[0][0])[t % 3 * 2 + 1];
}

struct Large { int cells[400]; };
KERNEL(large_copies) {
  THREAD;
  Large a = {}, b;
  a.cells[399] = 399, a.cells[t] = t;
  b = a;
  out[t] = b.cells[t] + b.cells[399] + b.cells[100];
}

__device__ int table[4] = {7, 11, 13, 17};
__device__ int *second = table + 1;
__constant__ short scales[2] = {0, 100};
KERNEL(variables) { THREAD; out[t] = table[t % 4] + *second + scales[t % 2]; }

KERNEL(signs) { THREAD; out[t] = (t - 20) / 3 + (threadIdx.x - 20) / (1u << 30) + ((t - 20) >> 1); }

struct Pair { int key; const int *at; };
template <typename T> __device__ const T &larger(const T &a, const T &b) { return a < b ? b : a; }
KERNEL(chosen_references) {
  THREAD;
  Pair low = {1, out}, high = {2, out + t}, chosen = t < 9 ? low : high;
  out[t] = t % 6;
  out[t] = larger(t % 7, larger(larger(out[t], t % 5), 3)) + 10 * chosen.key + 100 * (chosen.at - out);
}

KERNEL(wide_integers) {
  THREAD;
  __int128 big = -((__int128)t << 100) - 7;
  out[t] = (int)(big / 3 >> 96) + (big < -7) + (int)((unsigned __int128)~0ull * t >> 64) + (int)((float)big / 0x1p100f);
}

KERNEL(heap) {
  THREAD, sum = 0;
  const Link *list = nullptr;
  for (int i = 0; i <= t; i++) list = new Link{i, list};
  while (const Link *first = list) sum += first->value, list = first->next, delete first;
  out[t] = sum + (malloc(1 << 30) != nullptr);
}
