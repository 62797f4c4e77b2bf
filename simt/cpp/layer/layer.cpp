// What a program links to in place of NVIDIA's runtime. It hands each call to the simulator, which is its parent
// process, and obeys commands until one of them gives the call's result. ../host/process.py is the other end.
#include <cuda_runtime.h>
#include <string.h>
#include <unwind.h>

#include "system.h"

namespace {

enum Verb { RETURN, COPY, COPY_ARGUMENT, PROTECT, PROTECT_AFTER_STEP, RUN, PRINT, TRACE, EXIT };
constexpr int MOST_WORDS = 16, MOST_COMMANDS = 64;

struct Command {
  Word verb, a, b, c, d, e, f;
};

struct Message {
  char name[64], format[MOST_WORDS];
  Word caller, thread, words[MOST_WORDS];

  void add_word(Word word, bool is_signed) {
    size_t count = strlen(format);
    words[count] = word, format[count] = is_signed ? 'q' : 'Q';
  }
  template <class T> void add(T value) { add_word((Word)value, __is_signed(T)); }
  void add(dim3 shape) { add(shape.x), add(shape.y), add(shape.z); }
  void add(cudaExtent extent) { add(extent.width), add(extent.height), add(extent.depth); }
  void add(cudaMemLocation place) { add(place.type == cudaMemLocationTypeDevice ? place.id : 0); }
};

Word from_simulator, to_simulator, threads;
thread_local Word thread;
// One instruction may touch several shut pages.
thread_local Command after_step[8];
thread_local int waiting_for_step;

void transfer(long (*some)(Word, void *, size_t), Word pipe, void *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    long count = some(pipe, (char *)bytes + done, size - done);
    if (count <= 0) _exit(1);  // The simulator is gone.
    done += count;
  }
}

template <class... Values> void send(const char *name, void *caller, Values... values) {
  if (!thread) thread = ++threads;
  Message message = {{}, {}, (Word)caller, thread};
  strcpy(message.name, name);
  (message.add(values), ...);
  transfer(send_some, to_simulator, &message, sizeof message);
}

void trace(Word *frames, Word most) {
  struct Room {
    Word *next, *end;
  } room = {frames, frames + most};
  auto visit = [](_Unwind_Context *context, void *data) {
    Room *room = (Room *)data;
    *room->next++ = _Unwind_GetIP(context);
    return room->next < room->end ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(visit, &room);
}

void obey(const Command &command) {
  auto [verb, a, b, c, d, e, f] = command;
  switch (verb) {
  case COPY:
    for (Word row = 0; row < f; row++) memmove((char *)a + row * b, (char *)c + row * d, e);
    break;
  case COPY_ARGUMENT:
    memcpy((char *)a, ((void **)b)[c], d);
    break;
  case PROTECT:
    has_shut_pages = true;
    protect(a, b, c);
    break;
  case PROTECT_AFTER_STEP:
    if (waiting_for_step < 8) after_step[waiting_for_step++] = command;
    break;
  case RUN:
    ((void (*)(Word, Word, Word))a)(b, c, d);
    break;
  case PRINT:
    fwrite((char *)b, 1, c, a == 2 ? stderr : stdout);
    if (d) fflush(stdout);
    break;
  case TRACE:
    trace((Word *)a, b);
    break;
  case EXIT:
    fflush(nullptr);
    _exit(a);
  }
}

template <class... Values> Word call(const char *name, void *caller, Values... values) {
  if (is_forked()) return cudaErrorInitializationError;
  lock();
  send(name, caller, values...);
  for (;;) {
    // A whole batch is read first, since a command may lead to another call.
    Word count;
    Command batch[MOST_COMMANDS];
    transfer(receive_some, from_simulator, &count, sizeof count);
    transfer(receive_some, from_simulator, batch, count * sizeof *batch);
    for (Word i = 0; i < count; i++) {
      if (batch[i].verb == RETURN) return unlock(), batch[i].a;
      obey(batch[i]);
    }
    send("done", nullptr);
  }
}

void hand_over_to_simulator(int count, char **words) {
  static char path[4096];
  own_path(path, sizeof path);
  const char *start[] = {SIMT_PYTHON, "-P", "-m", "simt", "run", "--", path};
  char **command = (char **)calloc(count + sizeof start / sizeof *start, sizeof *command);
  memcpy(command, start, sizeof start);
  memcpy(command + sizeof start / sizeof *start, words + 1, (count - 1) * sizeof *words);
  become(command);
  fprintf(stderr, "%s runs on simt, but the Python that built it is gone: %s. Build it again.\n", path, SIMT_PYTHON);
  _exit(127);
}

ON_START(connect_to_simulator) {
  const char *channel = getenv("SIMT_CHANNEL");
  if (!channel) hand_over_to_simulator(START_ARGUMENTS);
  auto next = [&] { return strtoull(channel, (char **)&channel, 10); };
  from_simulator = next(), to_simulator = next();
  Word arena = next(), size = next();
  forget_variable("SIMT_CHANNEL");
  keep_private(from_simulator), keep_private(to_simulator), keep_private(arena);
  prepare();
  call("start", nullptr, map_shared(arena, size), image_base());
  register_early();
}

struct Configuration {
  dim3 grid, block;
  size_t bytes;
  cudaStream_t stream;
  void *caller;
};
// A launch's arguments may launch kernels of their own.
thread_local Configuration configurations[16];
thread_local unsigned configured;
thread_local void *chevrons;  // Where the <<< >>> are that the next call stands for, if it does.

template <class... Values> cudaError_t call_runtime(const char *name, void *caller, Values... values) {
  if (chevrons) name = "launch", caller = chevrons, chevrons = nullptr;
  return (cudaError_t)call(name, caller, values...);
}

// Linked last, it keeps other data off the last managed variable's page.
__attribute__((used)) SIMT_OWN_PAGES char end_of_managed = 1;

}  // namespace

static bool on_fault(int signal, Word address, bool writes, Word instruction, Word stack) {
  call("fault", nullptr, signal, address, writes, instruction, stack);
  return waiting_for_step;
}

static void on_step() {
  for (; waiting_for_step; waiting_for_step--) {
    Command &command = after_step[waiting_for_step - 1];
    protect(command.a, command.b, command.c);
  }
}

#define CALLER __builtin_return_address(0)

extern "C" {

#define SIMT_OR(value)
#define SIMT_CALL(name, parameters, ...) \
  cudaError_t name parameters { return call_runtime(#name, CALLER, ##__VA_ARGS__); }
#include <simt/calls.def>

void __simt_progress(int progress) { call_runtime("progress", CALLER, progress); }

const char *cudaGetErrorName(cudaError_t error) {
#define SIMT_ERROR(name, code, text) if (error == code) return #name;
#include <simt/errors.def>
#undef SIMT_ERROR
  return "unrecognized error code";
}

const char *cudaGetErrorString(cudaError_t error) {
#define SIMT_ERROR(name, code, text) if (error == code) return text;
#include <simt/errors.def>
  return "unrecognized error code";
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device) {
  if (properties) {
    *properties = {"simt simulator"};
#define SIMT_ATTRIBUTE(name, number, value, field) properties->field = value;
#include <simt/attributes.def>
#undef SIMT_ATTRIBUTE
  }
  return call_runtime(__func__, CALLER, properties ? &properties->totalGlobalMem : nullptr, device);
}

cudaError_t cudaDeviceGetAttribute(int *result, cudaDeviceAttr attribute, int device) {
  int answer = -1;
#define SIMT_ATTRIBUTE(name, number, value, field) if (attribute == number) answer = value;
#include <simt/attributes.def>
  return call_runtime(__func__, CALLER, result, answer, device);
}

// The rest is what clang's own code calls.

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t bytes, cudaStream_t stream) {
  configurations[configured++ % 16] = {grid, block, bytes, stream, CALLER};
  return 0;
}

int __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *bytes, cudaStream_t *stream) {
  Configuration &last = configurations[--configured % 16];
  *grid = last.grid, *block = last.block, *bytes = last.bytes, *stream = last.stream, chevrons = last.caller;
  return 0;
}

// In place of machine code, each file carries the name of its unit.
struct Wrapper {
  int magic, version;
  void **unit;
};
void **__cudaRegisterFatBinary(Wrapper *wrapper) { return wrapper->unit; }
void __cudaRegisterFatBinaryEnd(void **) { call("registered", nullptr); }
void __cudaUnregisterFatBinary(void **) {}
void __simt_register_relocatable(void (*register_all)(void **), Wrapper *wrapper) {
  register_all(wrapper->unit);
  __cudaRegisterFatBinaryEnd(wrapper->unit);
}

int __cudaRegisterFunction(void **unit, const void *stub, const char *name) {
  return call("register_kernel", nullptr, unit, stub, name, strlen(name));
}

void __cudaRegisterVar(void **unit, const void *shadow, const char *name) {
  call("register_variable", nullptr, unit, shadow, name, strlen(name));
}
}
