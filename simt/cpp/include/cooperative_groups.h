// Cooperative groups: the grid, the cluster, the block, and parts of a block.
#pragma once
#include <simt/device.h>

#ifdef __CUDA__
namespace cooperative_groups {
namespace __detail {
__SIMT_DEVICE unsigned block_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
__SIMT_DEVICE unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }
__SIMT_DEVICE unsigned low_bits(unsigned count) { return (1ull << count) - 1; }

// Moves a value of any plain type with `move`, which shuffles one number.
template <class _T, class _Move> __SIMT_DEVICE _T shuffled(_T value, _Move move) {
  if constexpr (__is_arithmetic(_T)) {
    return move(value);
  } else {
    static_assert(sizeof(_T) <= 32 && __is_trivially_copyable(_T), "a group shuffles plain values of up to 32 bytes");
    unsigned words[(sizeof(_T) + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof value);
    for (unsigned &word : words) word = move(word);
    __builtin_memcpy(&value, words, sizeof value);
    return value;
  }
}

// The kth of the bits set in `mask` becomes bit k.
__device__ unsigned gathered(unsigned bits, unsigned mask) __SIMT_CALLS(__simt_gather_bits);

// A barrier for the calling thread's tile, of several warps.
__device__ void meet_in_tile(unsigned threads, unsigned first_warp) __SIMT_CALLS(__simt_tile_barrier);
__SIMT_DEVICE void meet(unsigned threads) {
  if (threads == block_size()) __syncthreads();
  else meet_in_tile(threads, (block_rank() & -threads) / warpSize);
}
}  // namespace __detail

// Any group, as a function takes it that works for all.
class thread_group {
 public:
  enum __kind { __whole_grid, __cluster, __whole_block, __warps, __lanes };
  __device__ thread_group(__kind kind, unsigned long long size, unsigned long long rank, unsigned mask = ~0u)
      : __what(kind), __size(size), __rank(rank), __mask(mask) {}

  __device__ unsigned long long size() const { return __size; }
  __device__ unsigned long long num_threads() const { return __size; }
  __device__ unsigned long long thread_rank() const { return __rank; }
  __device__ void sync() const {
    if (__what == __lanes) __syncwarp(__mask);
    else if (__what == __whole_block) __syncthreads();
    else if (__what == __warps) __detail::meet(__size);
    else if (__what == __cluster) __cluster_barrier_arrive(), __cluster_barrier_wait();
    else __simt_barrier_grid();
  }

  __kind __what;
  unsigned long long __size, __rank;
  unsigned __mask;
};

// What every particular group derives from the few things that it defines.
template <class _Group> struct __group {
  struct arrival_token {};
  __device__ arrival_token barrier_arrive() const { return {}; }
  __device__ void barrier_wait(arrival_token &&) const { __self().sync(); }
  __device__ const _Group &__self() const { return *static_cast<const _Group *>(this); }
};

struct grid_group : __group<grid_group> {
  __device__ static bool is_valid() { return true; }
  __device__ static void sync() { __simt_barrier_grid(); }
  __device__ static dim3 block_index() { return blockIdx; }
  __device__ static dim3 dim_blocks() { return gridDim; }
  __device__ static dim3 group_dim() { return gridDim; }
  __device__ static dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }
  __device__ static dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }
  __device__ static unsigned long long num_blocks() { return 1ull * gridDim.x * gridDim.y * gridDim.z; }
  __device__ static unsigned long long block_rank() {
    return (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  __device__ static unsigned long long num_threads() { return num_blocks() * __detail::block_size(); }
  __device__ static unsigned long long size() { return num_threads(); }
  __device__ static unsigned long long thread_rank() {
    return block_rank() * __detail::block_size() + __detail::block_rank();
  }
  __device__ static dim3 dim_clusters() { return __clusterGridDimInClusters(); }
  __device__ static dim3 cluster_index() { return __clusterIdx(); }
  __device__ static unsigned long long num_clusters() { return num_blocks() / __clusterSizeInBlocks(); }
  __device__ static unsigned long long cluster_rank() {
    dim3 at = cluster_index(), sizes = dim_clusters();
    return (1ull * at.z * sizes.y + at.y) * sizes.x + at.x;
  }
  __device__ operator thread_group() const { return {thread_group::__whole_grid, size(), thread_rank()}; }
};

struct cluster_group {
  struct arrival_token {};
  __device__ static arrival_token barrier_arrive() { return __cluster_barrier_arrive(), arrival_token{}; }
  __device__ static void barrier_wait(arrival_token && = {}) { __cluster_barrier_wait(); }
  __device__ static void sync() { barrier_wait(barrier_arrive()); }
  __device__ static dim3 block_index() { return __clusterRelativeBlockIdx(); }
  __device__ static dim3 dim_blocks() { return __clusterDim(); }
  __device__ static dim3 dim_threads() {
    dim3 blocks = dim_blocks();
    return {blocks.x * blockDim.x, blocks.y * blockDim.y, blocks.z * blockDim.z};
  }
  __device__ static dim3 thread_index() {
    dim3 at = block_index();
    return {at.x * blockDim.x + threadIdx.x, at.y * blockDim.y + threadIdx.y, at.z * blockDim.z + threadIdx.z};
  }
  __device__ static unsigned block_rank() { return __clusterRelativeBlockRank(); }
  __device__ static unsigned num_blocks() { return __clusterSizeInBlocks(); }
  __device__ static unsigned num_threads() { return num_blocks() * __detail::block_size(); }
  __device__ static unsigned size() { return num_threads(); }
  __device__ static unsigned thread_rank() { return block_rank() * __detail::block_size() + __detail::block_rank(); }
  __device__ static unsigned query_shared_rank(const void *address) { return __cluster_query_shared_rank(address); }
  template <class _T> __device__ static _T *map_shared_rank(_T *address, int rank) {
    return (_T *)__cluster_map_shared_rank((const void *)address, rank);
  }
  __device__ operator thread_group() const { return {thread_group::__cluster, size(), thread_rank()}; }
};

struct thread_block : __group<thread_block> {
  __device__ static void sync() { __syncthreads(); }
  __device__ static unsigned num_threads() { return __detail::block_size(); }
  __device__ static unsigned size() { return num_threads(); }
  __device__ static unsigned thread_rank() { return __detail::block_rank(); }
  __device__ static dim3 group_index() { return blockIdx; }
  __device__ static dim3 thread_index() { return threadIdx; }
  __device__ static dim3 dim_threads() { return blockDim; }
  __device__ static dim3 group_dim() { return blockDim; }
  __device__ operator thread_group() const { return {thread_group::__whole_block, size(), thread_rank()}; }
};

// Some lanes of one warp. `_Group` has __mask(), and __ranked(), which turns a set of lanes into a set of ranks.
template <class _Group> struct __lane_group : __group<_Group> {
  using __group<_Group>::__self;
  __device__ void sync() const { __syncwarp(__self().__mask()); }
  __device__ int any(int predicate) const { return __any_sync(__self().__mask(), predicate); }
  __device__ int all(int predicate) const { return __all_sync(__self().__mask(), predicate); }
  __device__ unsigned ballot(int predicate) const {
    return __self().__ranked(__ballot_sync(__self().__mask(), predicate));
  }
  template <class _T> __device__ unsigned match_any(_T value) const {
    return __self().__ranked(__match_any_sync(__self().__mask(), value));
  }
  template <class _T> __device__ unsigned match_all(_T value, int &same) const {
    return __self().__ranked(__match_all_sync(__self().__mask(), value, &same));
  }
  __device__ operator thread_group() const {
    return {thread_group::__lanes, __self().size(), __self().thread_rank(), __self().__mask()};
  }
};

// Which of its parent's parts a group is.
struct __part {
  unsigned __meta_rank, __meta_size;
  __device__ unsigned meta_group_rank() const { return __meta_rank; }
  __device__ unsigned meta_group_size() const { return __meta_size; }
};

struct coalesced_group : __lane_group<coalesced_group>, __part {
  unsigned __members;
  __device__ coalesced_group(unsigned members, __part part) : __part(part), __members(members) {}
  __device__ unsigned __mask() const { return __members; }
  __device__ unsigned __ranked(unsigned lanes) const { return __detail::gathered(lanes, __members); }

  __device__ unsigned num_threads() const { return __popc(__members); }
  __device__ unsigned size() const { return num_threads(); }
  __device__ unsigned thread_rank() const { return __popc(__members & __detail::low_bits(__simt_lane())); }
  template <class _T> __device__ _T shfl(_T value, unsigned rank) const {
    int lane = __fns(__members, 0, rank % size() + 1);
    return __detail::shuffled(value, [&](auto word) { return __shfl_sync(__members, word, lane); });
  }
  template <class _T> __device__ _T shfl_up(_T value, unsigned delta) const {
    return shfl(value, thread_rank() - delta * (delta <= thread_rank()));
  }
  template <class _T> __device__ _T shfl_down(_T value, unsigned delta) const {
    return shfl(value, thread_rank() + delta * (delta < size() - thread_rank()));
  }
};

template <unsigned _Size, bool _Wide = (_Size > 32)> struct __tile;

#define __SIMT_TILE_SHUFFLE(name, lane)                                                                                \
  template <class _T> __device__ _T name(_T value, lane where) const {                                                 \
    return __detail::shuffled(value, [&](auto word) { return __##name##_sync(__mask(), word, where, _Size); });        \
  }
template <unsigned _Size> struct __tile<_Size, false> : __lane_group<__tile<_Size, false>> {
  __device__ static unsigned __first() { return _Size == 32 ? 0 : __simt_lane() & -_Size; }
  __device__ static unsigned __mask() { return __detail::low_bits(_Size) << __first(); }
  __device__ static unsigned __ranked(unsigned lanes) { return lanes >> __first(); }

  __device__ static constexpr unsigned num_threads() { return _Size; }
  __device__ static constexpr unsigned size() { return _Size; }
  __device__ static unsigned thread_rank() { return __simt_lane() % _Size; }
  __SIMT_TILE_SHUFFLE(shfl, int) __SIMT_TILE_SHUFFLE(shfl_xor, unsigned)
  __SIMT_TILE_SHUFFLE(shfl_up, unsigned) __SIMT_TILE_SHUFFLE(shfl_down, unsigned)
};

template <unsigned _Size> struct __tile<_Size, true> : __group<__tile<_Size, true>> {
  __device__ static unsigned __first() { return (__detail::block_rank() & -_Size) / warpSize; }
  __device__ static unsigned __warp() { return thread_rank() / warpSize; }

  // Lane k of every warp gets what the lane `giver` of the tile's kth warp has, as a tile of __warps would want it.
  using __warps = __tile<_Size / warpSize>;
  template <class _T> __device__ static _T __transposed(_T value, unsigned giver) {
    __shared__ __align__(alignof(_T)) char bytes[32 * sizeof(_T)];
    _T *given = reinterpret_cast<_T *>(bytes) + __first();
    if (__simt_lane() == giver) given[__warp()] = value;
    sync();
    value = given[__warps::thread_rank()];
    sync();
    return value;
  }

  __device__ static constexpr unsigned num_threads() { return _Size; }
  __device__ static constexpr unsigned size() { return _Size; }
  __device__ static unsigned thread_rank() { return __detail::block_rank() % _Size; }
  __device__ static void sync() { __detail::meet(_Size); }
  __device__ static int any(int predicate) { return __any_sync(~0u, __transposed(__any_sync(~0u, predicate), 0)); }
  __device__ static int all(int predicate) { return !any(!predicate); }
  template <class _T> __device__ static _T shfl(_T value, unsigned rank) {
    return __warps().shfl(__transposed(value, rank % warpSize), rank / warpSize);
  }
  __device__ operator thread_group() const { return {thread_group::__warps, _Size, thread_rank()}; }
};

template <unsigned _Size, class _Parent = void> struct thread_block_tile : __tile<_Size>, __part {
  static_assert(_Size && _Size <= 512 && !(_Size & (_Size - 1)), "a tile's size is a power of two, up to 512");
  __device__ explicit thread_block_tile(__part part) : __part(part) {}
  template <class _Other> __device__ thread_block_tile(const thread_block_tile<_Size, _Other> &other) : __part(other) {}
};

template <unsigned _MostThreads = 1024> struct block_tile_memory {};

__SIMT_DEVICE grid_group this_grid() { return {}; }
__SIMT_DEVICE cluster_group this_cluster() { return {}; }
__SIMT_DEVICE thread_block this_thread_block() { return {}; }
template <unsigned _Size> __SIMT_DEVICE thread_block this_thread_block(block_tile_memory<_Size> &) { return {}; }
__SIMT_DEVICE thread_block_tile<1> this_thread() { return thread_block_tile<1>({0, 1}); }
__SIMT_DEVICE coalesced_group coalesced_threads() { return {__activemask(), {0, 1}}; }

template <unsigned _Size, class _Parent>
__SIMT_DEVICE thread_block_tile<_Size, _Parent> tiled_partition(const _Parent &parent) {
  unsigned rank = parent.thread_rank(), threads = parent.size();
  return thread_block_tile<_Size, _Parent>({rank / _Size, (threads + _Size - 1) / _Size});
}

__SIMT_DEVICE coalesced_group tiled_partition(const coalesced_group &parent, unsigned size) {
  unsigned number = parent.thread_rank() / size, lanes = parent.__members;
  unsigned from = __fns(lanes, 0, number * size + 1), to = __fns(lanes, 0, (number + 1) * size + 1);
  lanes &= __detail::low_bits(to < 32 ? to : 32) & ~__detail::low_bits(from);
  return {lanes, {number, (parent.size() + size - 1) / size}};
}
__SIMT_DEVICE thread_group tiled_partition(const thread_group &parent, unsigned size) {
  unsigned after = parent.size() - (parent.thread_rank() - __simt_lane());  // Threads from this warp's first on.
  unsigned lanes = parent.__what == thread_group::__lanes ? parent.__mask : __detail::low_bits(after < 32 ? after : 32);
  return tiled_partition(coalesced_group(lanes, {0, 1}), size);
}

template <class _Group, class _Label>
__SIMT_DEVICE coalesced_group labeled_partition(const _Group &group, _Label label) {
  unsigned lanes = __match_any_sync(group.__mask(), (unsigned long long)label), first = __ffs(lanes) - 1;
  unsigned leaders = __ballot_sync(group.__mask(), __simt_lane() == first);
  return {lanes, {unsigned(__popc(leaders & __detail::low_bits(first))), unsigned(__popc(leaders))}};
}
template <class _Group> __SIMT_DEVICE coalesced_group binary_partition(const _Group &group, bool predicate) {
  unsigned ayes = __ballot_sync(group.__mask(), predicate);
  if (ayes == 0 || ayes == group.__mask()) return {group.__mask(), {0, 1}};
  return {predicate ? ayes : group.__mask() ^ ayes, {predicate, 2}};
}

template <class _Group> __SIMT_DEVICE void sync(const _Group &group) { group.sync(); }
template <class _Group> __SIMT_DEVICE auto thread_rank(const _Group &group) { return group.thread_rank(); }
template <class _Group> __SIMT_DEVICE auto group_size(const _Group &group) { return group.size(); }

template <class _Group, class _Function, class... _Args>
__SIMT_DEVICE void invoke_one(const _Group &group, _Function &&function, _Args &&...args) {
  if (group.thread_rank() == 0) function(static_cast<_Args &&>(args)...);
}
template <class _Group, class _Function, class... _Args>
__SIMT_DEVICE auto invoke_one_broadcast(const _Group &group, _Function &&function, _Args &&...args) {
  __remove_cvref(decltype(function(static_cast<_Args &&>(args)...))) result{};
  if (group.thread_rank() == 0) result = function(static_cast<_Args &&>(args)...);
  return group.shfl(result, 0);
}
}  // namespace cooperative_groups
#endif
