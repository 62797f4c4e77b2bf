// Where the host's half of a .cu file puts things for the layer to find.
#pragma once

// A __managed__ variable has pages to itself, so that they can be shut while a kernel may use it.
#ifdef __APPLE__
#define SIMT_OWN_PAGES __attribute__((aligned(16384), section("__DATA,simt_managed")))
#else
#define SIMT_OWN_PAGES __attribute__((aligned(4096), section("simt_managed")))
#endif

// clang registers a file's kernels after its globals' constructors have run, but those may launch them. This lists
// the function that does it, or null if the file has none, so that the layer can call it first.
#if defined(__CUDA__) && !defined(__CUDA_ARCH__) && defined(__linux__)
__asm__(".weakref __simt_registrar, __cuda_module_ctor\n"
        ".pushsection simt_registrars, \"awR\"\n.balign 8\n.quad __simt_registrar\n.popsection");
#endif
