// The host's half of a __managed__ variable has pages to itself, so that they can be shut while a kernel may use it.
#pragma once

#ifdef __APPLE__
#define SIMT_OWN_PAGES __attribute__((aligned(16384), section("__DATA,simt_managed")))
#else
#define SIMT_OWN_PAGES __attribute__((aligned(4096), section("simt_managed")))
#endif
