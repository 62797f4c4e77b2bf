// Clusters of blocks, and addresses within shared memory.
#pragma once

#define __SIMT_SPECIAL(name)                                                                                           \
  ({ unsigned __value; asm("mov.u32 %0, %%" #name ";" : "=r"(__value)); __value; })
#define __SIMT_SPECIALS(name) {__SIMT_SPECIAL(name.x), __SIMT_SPECIAL(name.y), __SIMT_SPECIAL(name.z)}
__SIMT_DEVICE dim3 __clusterDim() { return __SIMT_SPECIALS(cluster_nctaid); }
__SIMT_DEVICE dim3 __clusterRelativeBlockIdx() { return __SIMT_SPECIALS(cluster_ctaid); }
__SIMT_DEVICE dim3 __clusterGridDimInClusters() { return __SIMT_SPECIALS(nclusterid); }
__SIMT_DEVICE dim3 __clusterIdx() { return __SIMT_SPECIALS(clusterid); }
__SIMT_DEVICE unsigned __clusterRelativeBlockRank() { return __SIMT_SPECIAL(cluster_ctarank); }
__SIMT_DEVICE unsigned __clusterSizeInBlocks() { return __SIMT_SPECIAL(cluster_nctarank); }

__device__ void __cluster_barrier_arrive() __SIMT_CALLS(__simt_cluster_arrive);
__device__ void __cluster_barrier_arrive_relaxed() __SIMT_CALLS(__simt_cluster_arrive);
__device__ void __cluster_barrier_wait() __SIMT_CALLS(__simt_cluster_wait);
__device__ void __threadfence_cluster() __SIMT_CALLS(__simt_fence_device);
__device__ void *__cluster_map_shared_rank(const void *address, unsigned rank) __SIMT_CALLS(__simt_map_rank);
extern "C" __device__ unsigned __simt_named_rank(const void *address);
__SIMT_DEVICE unsigned __cluster_query_shared_rank(const void *address) {
  return __simt_named_rank(address) ? __simt_named_rank(address) - 1 : __clusterRelativeBlockRank();
}

__device__ size_t __cvta_generic_to_shared(const void *address) __SIMT_CALLS(__simt_to_shared);
__device__ void *__cvta_shared_to_generic(size_t address) __SIMT_CALLS(__simt_from_shared);
__SIMT_DEVICE size_t __cvta_generic_to_global(const void *address) { return (size_t)address; }
__SIMT_DEVICE void *__cvta_global_to_generic(size_t address) { return (void *)address; }
extern "C" __SIMT_DEVICE unsigned __nvvm_get_smem_pointer(void *address) { return __cvta_generic_to_shared(address); }
