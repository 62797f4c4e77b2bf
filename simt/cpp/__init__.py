"""CUDA C++: the toolchain, the headers, LLVM IR to ours, and the runtime API."""
