// expect: clean
// Cluster sizes from a declaration and from a launch, and the ones that a GPU refuses.
#include <cooperative_groups.h>
#include <cstdio>
#include <initializer_list>
namespace cg = cooperative_groups;

__device__ void last_block_speaks() {
  auto cluster = cg::this_cluster();
  if (blockIdx.x == gridDim.x - 1 && blockIdx.y == gridDim.y - 1)
    printf("  rank %u of %u in cluster %llu\n", cluster.block_rank(), cluster.num_blocks(), cg::this_grid().cluster_rank());
  cluster.sync();
}
__global__ void plain() { last_block_speaks(); }
__global__ void __cluster_dims__() unsized() { last_block_speaks(); }
template <int N> __global__ void __cluster_dims__(N) fixed() {
  if (blockIdx.x & 1) last_block_speaks();  // The block that exits counts as having arrived.
}

void launch(const char *name, void (*kernel)(), dim3 grid, dim3 size) {
  cudaLaunchAttribute attribute;
  attribute.id = cudaLaunchAttributeClusterDimension;
  attribute.val.clusterDim = {size.x, size.y, size.z};
  cudaLaunchConfig_t config = {grid, 1, 0, 0, &attribute, 1};
  int launched = cudaLaunchKernelEx(&config, kernel), waited = cudaDeviceSynchronize();
  printf("%s, %u by %u in clusters of %u by %u: %d %d\n", name, grid.x, grid.y, size.x, size.y, launched, waited);
}

int main() {
  dim3 none(0, 0, 0);
  for (dim3 size : {none, dim3(0), dim3(1), dim3(3), dim3(5), dim3(2, 2), dim3(6, 2)}) launch("plain", plain, {6, 4}, size);
  for (dim3 size : {none, dim3(1), dim3(2), dim3(4)}) launch("fixed", fixed<2>, 4, size), launch("unsized", unsized, 4, size);
  fixed<2><<<3, 1>>>();
  printf("%s\n", cudaGetErrorName(cudaGetLastError()));
  cudaFuncSetAttribute(plain, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
  for (int blocks : {16, 32}) launch("large", plain, blocks, blocks);
}
