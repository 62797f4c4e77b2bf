"""simt runs numba.cuda kernels lane by lane on a CPU and names the faults that a GPU hides."""
