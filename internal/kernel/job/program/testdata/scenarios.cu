// Each scenario has a bug, unless a second argument asks for its fix.
#include <cassert>
#include <cstdio>
#include <cstring>
#include <thread>
#include <vector>

bool fixed;

template <class T = int> T *device(size_t count) {
  T *memory;
  cudaMalloc(&memory, count * sizeof(T));
  cudaMemset(memory, 0, count * sizeof(T));
  return memory;
}

cudaStream_t stream(unsigned flags = cudaStreamDefault) {
  cudaStream_t created;
  cudaStreamCreateWithFlags(&created, flags);
  return created;
}

int fetch(const int *from) {
  int value;
  cudaMemcpy(&value, from, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

__device__ int position() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void store(int *out, int step, int value) { out[position() * step] = value; }
__global__ void increment(int *data) { data[position()]++; }
__global__ void copy(int *out, const int *in) { out[position()] = in[position()]; }
__global__ void count(int *counter) { atomicAdd(counter, 1); }
__global__ void __launch_bounds__(64) bounded() {}

__global__ void reverse(int *data, bool waits) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = data[threadIdx.x];
  if (waits)
    __syncthreads();
  data[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

// Each row of the block is a warp, whose lanes a GPU would most likely keep in step.
__global__ void rotate_rows(int *data, bool waits) {
  __shared__ int tile[2][32];
  dim3 thread = threadIdx;
  tile[thread.y][thread.x] = 100 * thread.y + thread.x;
  if (waits && threadIdx.y < 2)
    __syncwarp();
  data[thread.y * 32 + thread.x] = tile[thread.y][(thread.x + 1) % 32];
}

// The last block also writes what the first one does.
__global__ void far_apart(int *out, bool collides) {
  out[position()] = position();
  if (collides && position() == gridDim.x * blockDim.x - 1)
    out[0] = -1;
}

// Only the last block reads what no thread has written.
__global__ void late_garbage(int *out, bool writes_all) {
  __shared__ int tile[64];
  if (writes_all || blockIdx.x + 1 < gridDim.x || threadIdx.x < 63)
    tile[threadIdx.x] = 1;
  __syncthreads();
  out[position()] = tile[63 - threadIdx.x] * 3;
}

__global__ void divide(int *out, int by) { *out = 100 / by; }
__global__ void insist(int value) { assert(value > 0); }
__global__ void spin(volatile int *flag) {
  while (!*flag) {
  }
}

__global__ void persistent(unsigned *tiles, int count, int size) {
  for (int tile = 0; tile < count; tile++) {
    unsigned hash = tile;
    for (int round = 0; round < 1 << 16; round++)
      hash = hash * 31 ^ hash >> 7;
    tiles[tile * size + threadIdx.x] = hash;
  }
}

struct Padded {
  char tag;
  double value;
};
__global__ void set_members(Padded *out) {
  out->tag = 1;
  out->value = 2;
}
__global__ void use_members(int *out, const Padded *in) {
  Padded whole = *in;
  *out = whole.tag + whole.value;
}

__device__ int table[8];
__global__ void look_up(int *out, int index) { *out = table[index]; }

void overrun_managed() {
  int *data;
  cudaMallocManaged(&data, (fixed ? 64 : 63) * sizeof(int));
  store<<<1, 64>>>(data, 1, 7);
}

void overrun_variable() { look_up<<<1, 1>>>(device(1), fixed ? 7 : 8); }

void overrun_copy() {
  int values[9] = {};
  cudaMemcpyToSymbol(table, values, fixed ? sizeof table : sizeof values);
}

void copy_freed() {
  int *data = device(1);
  if (!fixed)
    cudaFree(data);
  fetch(data);
}

void host_uses_freed() {
  int *data;
  cudaMallocHost(&data, sizeof(int));
  if (!fixed)
    cudaFreeHost(data);
  *(volatile int *)data = 1;
}

void free_in_other_stream() {
  cudaStream_t first = stream(), second = stream();
  int *data;
  cudaMallocAsync(&data, 32 * sizeof(int), first);
  store<<<1, 32, 0, first>>>(data, 1, 7);
  cudaFreeAsync(data, fixed ? first : second);
}

void overlapping_slices() {
  int *data = device(128);
  increment<<<1, 64, 0, stream()>>>(data);
  increment<<<1, 64, 0, stream()>>>(data + (fixed ? 64 : 63));
}

void interleaved_slices() {
  int *data = device(128);
  store<<<1, 64, 0, stream()>>>(data, 2, 1);
  store<<<1, 63, 0, stream()>>>(data + (fixed ? 1 : 2), 2, 2);
}

void overwritten_input() {
  int *in = device(1 << 19), *out = device(64);
  cudaStream_t first = stream(), second = stream();
  copy<<<1, 64, 0, first>>>(out, in);
  cudaMemsetAsync(in + (fixed ? 64 : 0), 1, 256, second);
}

void non_blocking_stream() {
  cudaStream_t other = stream(fixed ? cudaStreamDefault : cudaStreamNonBlocking);
  increment<<<1, 32, 0, other>>>(device(32));
}

void atomics_in_two_streams() {
  int *counter = device(1);
  count<<<1, 32, 0, stream()>>>(counter);
  if (fixed)
    count<<<1, 32, 0, stream()>>>(counter);
  else
    increment<<<1, 1, 0, stream()>>>(counter);
}

void event_recorded_early() {
  int *data = device(32);
  cudaStream_t first = stream(), second = stream();
  cudaEvent_t done;
  cudaEventCreate(&done);
  cudaEventRecord(done, first);
  increment<<<1, 32, 0, first>>>(data);
  if (fixed)
    cudaEventRecord(done, first);
  cudaStreamWaitEvent(second, done);
  increment<<<1, 32, 0, second>>>(data);
}

void other_half_of_pinned() {
  const int half = 1 << 14;
  int *pinned, *data = device(half);
  cudaMallocHost(&pinned, 2 * half * sizeof(int));
  cudaMemcpyAsync(pinned, data, half * sizeof(int), cudaMemcpyDeviceToHost, stream());
  assert(pinned[fixed ? half : half - 1] == 0);
}

void missing_warp_barrier() {
  int *data = device(64);
  rotate_rows<<<1, dim3(32, 2)>>>(data, fixed);
  printf("%d\n", fetch(data + 40));
  cudaFree(data);
}

void missing_barrier() {
  int *data = device(64);
  for (int i = 0; i < 3; i++)
    reverse<<<1, 64, 64 * sizeof(int)>>>(data, fixed);
  puts("it went on");
}

void race_between_far_blocks() {
  int *out = device(1 << 18);
  far_apart<<<1 << 10, 256>>>(out, !fixed);
  assert(fetch(out + 200000) == 200000);
}

void garbage_in_a_large_grid() { late_garbage<<<1 << 12, 64>>>(device(1 << 18), fixed); }

void unwritten_tail() {
  int *first, *second;
  cudaMalloc(&first, 64 * sizeof(int));
  cudaMalloc(&second, 64 * sizeof(int));
  store<<<1, fixed ? 64 : 63>>>(first, 1, 7);
  cudaMemcpy(second, first, 64 * sizeof(int), cudaMemcpyDeviceToDevice);
  increment<<<1, 64>>>(second);
}

void unwritten_result() {
  Padded *padded;
  int *out;
  cudaMalloc(&padded, sizeof(Padded));
  cudaMalloc(&out, 2 * sizeof(int));
  set_members<<<1, 1>>>(padded);
  use_members<<<1, 1>>>(out, padded);
  fetch(fixed ? out : out + 1);
}

void launch_bounds() {
  bounded<<<1, 128>>>();
  if (fixed)
    assert(cudaGetLastError() != cudaSuccess);
}

void shared_memory_not_requested() {
  const int bytes = 64 << 10;
  if (fixed)
    cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  reverse<<<1, 64, bytes>>>(device(64), true);
}

void wrong_direction() {
  int value = 0;
  cudaMemcpy(&value, device(1), sizeof value, fixed ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice);
}

void division() {
  divide<<<1, 1>>>(device(1), fixed);
  puts("it went on");
}

void failed_assertion() {
  insist<<<1, 1>>>(fixed);
  assert(cudaDeviceSynchronize() == (fixed ? cudaSuccess : cudaErrorAssert));
  puts("it went on");
}

void endless_loop() {
  int *flag = device(1);
  cudaMemset(flag, fixed, 1);
  spin<<<1, 1>>>(flag);
}

void null_pointer() {
  int value = 0;
  volatile int *volatile pointer = fixed ? &value : nullptr;
  *pointer = 1;
}

void leak() {
  int *data = device(5);
  if (fixed)
    cudaFree(data);
  exit(0);
}

extern "C" int cublasCreate_v2(void **);

void library() { cublasCreate_v2(nullptr); }

void graph() {
  cudaGraph_t created;
  cudaGraphCreate(&created, 0);
}

void waits_for_host() {
  int *flag;
  cudaMallocHost(&flag, sizeof(int));
  spin<<<1, 1>>>(flag);
  *flag = 1;
}

void host_loop() {
  device(1);
  for (volatile bool forever = true; forever;) {
  }
}

void long_kernel() {
  const int count = 64, size = 1 << 16;
  unsigned *tiles = device<unsigned>(count * size);
  persistent<<<1, 32>>>(tiles, count, size);
  cudaFree(tiles);
}

#define SCENARIO(name) {#name, name}

int main(int count, char **arguments) {
  const struct {
    const char *name;
    void (*run)();
  } scenarios[] = {
      SCENARIO(overrun_managed), SCENARIO(overrun_variable), SCENARIO(overrun_copy), SCENARIO(copy_freed),
      SCENARIO(host_uses_freed), SCENARIO(free_in_other_stream), SCENARIO(overlapping_slices),
      SCENARIO(interleaved_slices), SCENARIO(overwritten_input), SCENARIO(non_blocking_stream),
      SCENARIO(atomics_in_two_streams), SCENARIO(event_recorded_early), SCENARIO(other_half_of_pinned),
      SCENARIO(missing_barrier), SCENARIO(race_between_far_blocks), SCENARIO(garbage_in_a_large_grid),
      SCENARIO(unwritten_tail), SCENARIO(unwritten_result), SCENARIO(launch_bounds),
      SCENARIO(shared_memory_not_requested), SCENARIO(wrong_direction), SCENARIO(division),
      SCENARIO(failed_assertion), SCENARIO(endless_loop), SCENARIO(null_pointer), SCENARIO(leak),
      SCENARIO(library), SCENARIO(graph), SCENARIO(waits_for_host), SCENARIO(host_loop),
      SCENARIO(missing_warp_barrier), SCENARIO(long_kernel),
  };
  fixed = count > 2;
  for (auto scenario : scenarios) {
    if (strcmp(scenario.name, arguments[1]) == 0) {
      scenario.run();
      return cudaDeviceReset();
    }
  }
  return 1;
}
