"""The name under which programs check whether something is a kernel."""

from simt.runtime.kernel import Kernel

CUDADispatcher = Kernel
