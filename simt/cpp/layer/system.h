// What differs between Linux, macOS and Windows. Its twin for the Python side is ../system.py.
#pragma once
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef uint64_t Word;
enum Access { NONE, READ, READ_AND_WRITE };

static bool has_shut_pages;

// The layer defines these. `on_fault` returns whether to run one instruction and then call `on_step`.
static bool on_fault(int signal, Word address, bool writes, Word instruction, Word stack);
static void on_step();

constexpr Word TRAP_FLAG = 0x100;  // Only x86-64 has one.

#ifdef _WIN32
#include <process.h>
#include <windows.h>

static long receive_some(Word pipe, void *to, size_t size) {
  DWORD count;
  return ReadFile((HANDLE)pipe, to, size, &count, nullptr) ? count : 0;
}
static long send_some(Word pipe, void *from, size_t size) {
  DWORD count;
  return WriteFile((HANDLE)pipe, from, size, &count, nullptr) ? count : 0;
}
static void keep_private(Word handle) { SetHandleInformation((HANDLE)handle, HANDLE_FLAG_INHERIT, 0); }
static void forget_variable(const char *name) { _putenv_s(name, ""); }
static void become(char **command) {
  for (char **word = command + 1; *word; word++) __mingw_asprintf(word, "\"%s\"", *word);  // They are joined by spaces.
  char *program = command[0];
  __mingw_asprintf(command, "\"%s\"", program);
  if (intptr_t status = _spawnv(_P_WAIT, program, command); status != -1) _exit(status);
}
static void own_path(char *path, size_t size) { GetModuleFileNameA(nullptr, path, size); }
static Word image_base() { return (Word)GetModuleHandleA(nullptr); }
static void *map_shared(Word file, size_t size) { return MapViewOfFile((HANDLE)file, FILE_MAP_WRITE, 0, 0, size); }
static void protect(Word start, Word size, Word access) {
  DWORD old, modes[] = {PAGE_NOACCESS, PAGE_READONLY, PAGE_READWRITE};
  VirtualProtect((void *)start, size, modes[access], &old);
}

static CRITICAL_SECTION mutex;
static void lock() { EnterCriticalSection(&mutex); }
static void unlock() { LeaveCriticalSection(&mutex); }

static LONG CALLBACK handle(EXCEPTION_POINTERS *info) {
  EXCEPTION_RECORD *record = info->ExceptionRecord;
  DWORD code = record->ExceptionCode;
  int signal = code == EXCEPTION_ACCESS_VIOLATION || code == EXCEPTION_STACK_OVERFLOW ? SIGSEGV
               : code == EXCEPTION_INT_DIVIDE_BY_ZERO                                 ? SIGFPE
               : code == EXCEPTION_ILLEGAL_INSTRUCTION                                ? SIGILL
                                                                                      : 0;
  if (code == EXCEPTION_SINGLE_STEP) return on_step(), EXCEPTION_CONTINUE_EXECUTION;
  if (!signal) return EXCEPTION_CONTINUE_SEARCH;
  if (on_fault(signal, record->ExceptionInformation[1], record->ExceptionInformation[0] == 1,
               (Word)record->ExceptionAddress, code == EXCEPTION_STACK_OVERFLOW ? record->ExceptionInformation[1] : -1)) {
#ifdef __x86_64__
    info->ContextRecord->EFlags |= TRAP_FLAG;
#endif
  }
  return EXCEPTION_CONTINUE_EXECUTION;
}

static void prepare() {
  InitializeCriticalSection(&mutex);
  ULONG spare_stack = 1 << 16;
  SetThreadStackGuarantee(&spare_stack);
  AddVectoredExceptionHandler(1, handle);
  signal(SIGABRT, [](int signal) { on_fault(signal, 0, false, 0, 0); });
}
static bool is_forked() { return false; }
static void register_early() {}
#define ON_START(name) __attribute__((constructor(101))) static void name()
#define START_ARGUMENTS __argc, __argv

#else
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/ucontext.h>
#include <unistd.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
static void own_path(char *path, size_t size) {
  uint32_t room = size;
  _NSGetExecutablePath(path, &room);
}
static Word image_base() { return (Word)_dyld_get_image_header(0); }
static void die_with_parent() {}
static void register_early() {}
#ifdef __x86_64__
#define INSTRUCTION(machine) machine->__ss.__rip
#define STACK(machine) machine->__ss.__rsp
#define WRITES(machine) (machine->__es.__err & 2)
#define FLAGS(machine) machine->__ss.__rflags
#else
#define INSTRUCTION(machine) machine->__ss.__pc
#define STACK(machine) machine->__ss.__sp
#define WRITES(machine) (machine->__es.__esr & 64)
#endif

#else
#include <link.h>
#include <sys/prctl.h>
static void own_path(char *path, size_t size) { readlink("/proc/self/exe", path, size - 1); }
static Word image_base() { return _r_debug.r_map->l_addr; }
static void die_with_parent() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

// A system call fails on a shut page where it should fault, so large transfers of files go by way of ordinary memory.
template <class Transfer> static size_t locked(FILE *file, Transfer transfer) {
  flockfile(file);
  size_t count = transfer();
  return funlockfile(file), count;
}
extern "C" size_t fwrite(const void *from, size_t size, size_t count, FILE *file) {
  void *copy = has_shut_pages ? malloc(size * count) : nullptr;
  if (copy) from = memcpy(copy, from, size * count);
  count = locked(file, [=] { return fwrite_unlocked(from, size, count, file); });
  return free(copy), count;
}
extern "C" size_t fread(void *to, size_t size, size_t count, FILE *file) {
  void *copy = has_shut_pages ? malloc(size * count) : nullptr;
  size_t bytes = locked(file, [=] { return fread_unlocked(copy ? copy : to, 1, size * count, file); });
  if (copy) memcpy(to, copy, bytes);
  return free(copy), size ? bytes / size : 0;
}

extern "C" __attribute__((weak)) void (*__start_simt_registrars[])(), (*__stop_simt_registrars[])();
static void register_early() {
  for (auto *registrar = __start_simt_registrars; registrar != __stop_simt_registrars; registrar++)
    if (*registrar) (*registrar)();
}
#ifdef __x86_64__
#define INSTRUCTION(machine) machine.gregs[REG_RIP]
#define STACK(machine) machine.gregs[REG_RSP]
#define WRITES(machine) (machine.gregs[REG_ERR] & 2)
#define FLAGS(machine) machine.gregs[REG_EFL]
#else
#define INSTRUCTION(machine) machine.pc
#define STACK(machine) machine.sp
#define WRITES(machine) false  // The simulator still knows a write by its faulting on a page that may be read.
#endif
#endif

template <class Transfer> static long despite_signals(Transfer transfer) {
  long count;
  do count = transfer();
  while (count < 0 && errno == EINTR);
  return count;
}
static long receive_some(Word pipe, void *to, size_t size) { return despite_signals([=] { return read(pipe, to, size); }); }
static long send_some(Word pipe, void *from, size_t size) { return despite_signals([=] { return write(pipe, from, size); }); }
static void keep_private(Word file) { fcntl(file, F_SETFD, FD_CLOEXEC); }
static void forget_variable(const char *name) { unsetenv(name); }
static void become(char **command) { execv(command[0], command); }
static void *map_shared(Word file, size_t size) {
  void *start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  return start == MAP_FAILED ? nullptr : start;
}
static void protect(Word start, Word size, Word access) {
  int modes[] = {PROT_NONE, PROT_READ, PROT_READ | PROT_WRITE};
  mprotect((void *)start, size, modes[access]);
}

static pthread_mutex_t mutex;
static void lock() { pthread_mutex_lock(&mutex); }
static void unlock() { pthread_mutex_unlock(&mutex); }

static bool forked;
static bool is_forked() { return forked; }

static void handle(int number, siginfo_t *info, void *context) {
  auto &machine = ((ucontext_t *)context)->uc_mcontext;
  int saved = errno;
  if (forked) {
    signal(number, SIG_DFL);
    raise(number);
    return;
  }
#ifdef FLAGS
  if (number == SIGTRAP && FLAGS(machine) & TRAP_FLAG) {
    FLAGS(machine) &= ~TRAP_FLAG;
    on_step();
  } else if (on_fault(number, (Word)info->si_addr, WRITES(machine), INSTRUCTION(machine), STACK(machine))) {
    FLAGS(machine) |= TRAP_FLAG;
  }
#else
  on_fault(number, (Word)info->si_addr, WRITES(machine), INSTRUCTION(machine), STACK(machine));
#endif
  errno = saved;
}

static void prepare() {
  die_with_parent();
  pthread_atfork(nullptr, nullptr, [] { forked = true; });
  pthread_mutexattr_t recursive;
  pthread_mutexattr_init(&recursive);
  pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
  pthread_mutex_init(&mutex, &recursive);

  static char spare[1 << 18];  // For when the stack itself has overflowed.
  stack_t stack = {};
  stack.ss_sp = spare, stack.ss_size = sizeof spare;
  sigaltstack(&stack, nullptr);
  struct sigaction action = {};
  action.sa_sigaction = handle, action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  int numbers[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
  for (int number : numbers) sigaction(number, &action, nullptr);
}
#define ON_START(name) __attribute__((constructor(101))) static void name(int count, char **words)
#define START_ARGUMENTS count, words
#endif
