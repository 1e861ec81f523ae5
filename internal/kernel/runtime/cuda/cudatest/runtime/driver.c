// A stand-in for libcuda.so.1. It is compiled against NVIDIA's cuda.h, and aborts on
// anything that the documentation forbids, or that could wait for a resident kernel.
//
// For a module's PTX it loads HASH.so from its own folder, which emulator.c is in.
// FAKE_CUDA may be no-gpu, old-driver, old-gpu or watchdog. Calls that start or
// allocate something are listed in the file that FAKE_CUDA_LOG names.

#define _GNU_SOURCE
#include <cuda.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "emulator.h"
#include "hooks.h"
#include "mailbox.h"

enum { MEMORY_BYTES = 64 << 20, MULTIPROCESSORS = 2 };

#define REQUIRE(condition)                                                                         \
  if (!(condition))                                                                                \
  fprintf(stderr, "%s needs %s\n", __func__, #condition), abort()

// After a fault, every call that uses the context fails with it.
#define IN_CONTEXT                                                                                 \
  REQUIRE(has_context);                                                                            \
  if (fault)                                                                                       \
  return fault
#define WHEN_IDLE                                                                                  \
  IN_CONTEXT;                                                                                      \
  REQUIRE(resident == 0);                                                                          \
  while (queued)                                                                                   \
  sched_yield()

static bool initialised;
static _Thread_local bool has_context;
static Allocation allocations[MAX_ALLOCATIONS];
static atomic_int queued, resident;
static _Atomic CUresult fault;

static bool pretends(const char *what) {
  return getenv("FAKE_CUDA") && !strcmp(getenv("FAKE_CUDA"), what);
}

static void log_event(const char *event) {
  FILE *log = getenv("FAKE_CUDA_LOG") ? fopen(getenv("FAKE_CUDA_LOG"), "a") : 0;
  if (log) {
    fprintf(log, "%s\n", event);
    fclose(log);
  }
}

CUresult cuDriverGetVersion(int *version) {
  *version = pretends("old-driver") ? 11080 : 13000;
  return CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags) {
  REQUIRE(flags == 0);
  log_event("init");
  initialised = !pretends("no-gpu");
  return initialised ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuGetErrorName(CUresult error, const char **name) {
  *name = error == CUDA_ERROR_NO_DEVICE             ? "CUDA_ERROR_NO_DEVICE"
          : error == CUDA_ERROR_ILLEGAL_INSTRUCTION ? "CUDA_ERROR_ILLEGAL_INSTRUCTION"
                                                    : 0;
  return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  REQUIRE(initialised && ordinal == 0);
  *device = 7;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int room, CUdevice device) {
  REQUIRE(device == 7);
  snprintf(name, room, "Emulated GPU");
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  *value = attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT  ? MULTIPROCESSORS
           : attribute == CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT ? pretends("watchdog")
           : attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR
               ? (pretends("old-gpu") ? 6 : 9)
           : attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? 0
                                                                       : -1;
  REQUIRE(device == 7 && *value >= 0);
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  REQUIRE(device == 7);
  *context = (CUcontext)&initialised;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  has_context = context == (CUcontext)&initialised;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  WHEN_IDLE;
  REQUIRE(limit == CU_LIMIT_STACK_SIZE && value > 1024);
  return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(size_t *free, size_t *total) {
  IN_CONTEXT;
  *free = *total = MEMORY_BYTES;
  return CUDA_SUCCESS;
}

// New memory is not zero.
static Allocation *allocate(size_t bytes) {
  Allocation *a = allocations;
  while (a->size)
    REQUIRE(++a < allocations + MAX_ALLOCATIONS);
  *a = (Allocation){memset(aligned_alloc(256, (bytes + 255) / 256 * 256), 0xa5, bytes), bytes};
  return a;
}

static CUresult release(Allocation *a) {
  free(a->base);
  *a = (Allocation){0};
  return CUDA_SUCCESS;
}

static CUdeviceptr address_of(const Allocation *a) {
  return pointer_to(FIRST_ALLOCATION + (a - allocations));
}

static Allocation *on_device(CUdeviceptr address) {
  Allocation *a = &allocations[((address >> ID_SHIFT) - FIRST_ALLOCATION) % MAX_ALLOCATIONS];
  REQUIRE(a->size && address == address_of(a));
  return a;
}

static Allocation *on_host(const void *base) {
  Allocation *a = allocations;
  while (a->base != base)
    REQUIRE(++a < allocations + MAX_ALLOCATIONS);
  return a;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  WHEN_IDLE;
  REQUIRE(bytes > 0);
  log_event("allocate");
  if (bytes > MEMORY_BYTES)
    return CUDA_ERROR_OUT_OF_MEMORY;
  *address = address_of(allocate(bytes));
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
  WHEN_IDLE;
  return release(on_device(address));
}

CUresult cuMemHostAlloc(void **host, size_t bytes, unsigned flags) {
  WHEN_IDLE;
  REQUIRE(bytes > 0 && flags == CU_MEMHOSTALLOC_DEVICEMAP);
  *host = allocate(bytes)->base;
  return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *host) {
  WHEN_IDLE;
  return release(on_host(host));
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *address, void *host, unsigned flags) {
  IN_CONTEXT;
  REQUIRE(flags == 0);
  *address = address_of(on_host(host));
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values) {
  WHEN_IDLE;
  REQUIRE(count == 2 && options[0] == CU_JIT_ERROR_LOG_BUFFER &&
          options[1] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
  u64 hash = 0xcbf29ce484222325u; // FNV-1a
  for (const u8 *text = image; *text; text++)
    hash = (hash ^ *text) * 0x100000001b3u;
  Dl_info self;
  char path[4096];
  dladdr(&initialised, &self);
  int folder = strrchr(self.dli_fname, '/') - self.dli_fname;
  snprintf(path, sizeof path, "%.*s/%016lx.so", folder, self.dli_fname, hash);
  if ((*module = dlopen(path, RTLD_NOW)))
    return CUDA_SUCCESS;
  snprintf(values[0], (size_t)values[1], "this PTX has not been emulated");
  return CUDA_ERROR_INVALID_PTX;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  WHEN_IDLE;
  *function = dlsym(module, "emulate");
  return strcmp(name, "irsift_harness") ? CUDA_ERROR_NOT_FOUND : CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
  IN_CONTEXT;
  REQUIRE(function && attribute == CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  *value = 0;
  return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int threads,
                                                     size_t shared_bytes) {
  IN_CONTEXT;
  REQUIRE(function && threads > 0 && shared_bytes == 0);
  *blocks = MIN(8, 1024 / threads);
  return CUDA_SUCCESS;
}

// An Operation of the one stream is a thread, which first waits for the one before it.
typedef struct {
  pthread_t previous;
  Emulate *kernel; // or else it zeroes the bytes
  Job job;
  unsigned blocks, threads;
  Allocation bytes;
} Operation;

static void *execute(void *argument) {
  Operation *o = argument;
  if (o->previous)
    pthread_join(o->previous, 0);
  Ending ending = FINISHED;
  if (!o->kernel)
    memset(o->bytes.base, 0, o->bytes.size);
  else if (!fault)
    ending = o->kernel(allocations, &o->job, o->blocks, o->threads);
  REQUIRE(ending != MISBEHAVED);
  if (ending == BROKEN_INSTRUCTION)
    fault = CUDA_ERROR_ILLEGAL_INSTRUCTION;
  if (o->job.phases & PHASE_TAKE) {
    log_event("resident ends");
    resident--;
  }
  free(o);
  queued--;
  return 0;
}

static CUresult enqueue(CUstream stream, Operation operation) {
  static pthread_t last;
  REQUIRE(stream == (CUstream)&queued && resident == 0);
  operation.previous = last;
  queued++;
  resident += operation.job.phases & PHASE_TAKE;
  Operation *copy = memcpy(malloc(sizeof operation), &operation, sizeof operation);
  REQUIRE(pthread_create(&last, 0, execute, copy) == 0);
  return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  IN_CONTEXT;
  REQUIRE(flags == CU_STREAM_NON_BLOCKING);
  *stream = (CUstream)&queued;
  return CUDA_SUCCESS;
}

CUresult cuStreamQuery(CUstream stream) {
  REQUIRE(stream == (CUstream)&queued);
  bool busy = queued;
  IN_CONTEXT;
  return busy ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t bytes, CUstream stream) {
  IN_CONTEXT;
  REQUIRE(value == 0 && bytes <= on_device(address)->size);
  return enqueue(stream, (Operation){.bytes = {on_device(address)->base, bytes}});
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **parameters, void **extra) {
  IN_CONTEXT;
  REQUIRE(grid_x > 0 && block_x > 0 && block_x <= MAX_BLOCK && block_x % WARP == 0);
  REQUIRE(grid_y * grid_z * block_y * block_z == 1 && shared_bytes == 0 && !extra);
  Job job = *(const Job *)parameters[0];
  log_event(job.phases & PHASE_TAKE ? "resident starts" : "launch");
  return enqueue(
      stream,
      (Operation){.kernel = (Emulate *)function, .job = job, .blocks = grid_x, .threads = block_x});
}
