// A correct program that checks what the runtime's functions do.
#include <cassert>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <thread>
#include <vector>

#define OK(call) assert((call) == cudaSuccess)

__constant__ int weights[4] = {1, 2, 3, 4};
__device__ int total = 5;
__device__ int *total_address = &total;
__device__ const char *label;

__global__ void weigh() { atomicAdd(total_address, weights[threadIdx.x]); }
__global__ void set_label() { label = "kept"; }
__global__ void print_label() {
  if (threadIdx.x < 2)
    printf("%s by thread %d\n", label, threadIdx.x);
}

__global__ void number_rows(char *rows, size_t pitch) {
  reinterpret_cast<int *>(rows + blockIdx.x * pitch)[threadIdx.x] = 100 * blockIdx.x + threadIdx.x;
}

struct Node {
  Node *next;
  int value;
};
__global__ void walk(Node *node, int *sum) {
  for (*sum = 0; node; node = node->next)
    *sum += node->value;
}

template <class Function> __global__ void each(int count, Function function) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    function(i);
}

__global__ void add_one(int *data) { data[blockIdx.x * blockDim.x + threadIdx.x]++; }

void variables() {
  int value, doubled[] = {2, 4, 6, 8};
  weigh<<<1, 4>>>();
  OK(cudaMemcpyToSymbol(weights, doubled, sizeof doubled));
  weigh<<<1, 4>>>();
  OK(cudaMemcpyFromSymbol(&value, total, sizeof value));
  assert(value == 35);
  size_t size;
  OK(cudaGetSymbolSize(&size, weights));
  assert(size == sizeof weights);
  OK(cudaDeviceReset());
  OK(cudaMemcpyFromSymbol(&value, total, sizeof value));
  assert(value == 5);
  set_label<<<1, 1>>>();
  print_label<<<1, 32>>>();
  printf("launched\n");
  OK(cudaDeviceSynchronize());
}

void pitched_memory() {
  cudaPitchedPtr box;
  int host[2][3][5];
  OK(cudaMalloc3D(&box, {sizeof host[0][0], 3, 2}));
  assert(box.pitch == 512);
  number_rows<<<6, 5>>>(static_cast<char *>(box.ptr), box.pitch);
  OK(cudaMemset2D(box.ptr, box.pitch, 0, sizeof(int), 6));
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = box;
  copy.dstPtr = {host, sizeof host[0][0], 5, 3};
  copy.extent = {sizeof host[0][0], 3, 2};
  copy.kind = cudaMemcpyDefault;
  OK(cudaMemcpy3D(&copy));
  assert(host[1][2][4] == 504 && host[1][1][0] == 0 && host[0][1][1] == 101);
  OK(cudaFree(box.ptr));
}

// The list has nodes in managed, pinned and registered memory.
void host_memory() {
  Node *managed, *pinned, *registered = new Node{nullptr, 100};
  OK(cudaMallocManaged(&managed, sizeof(Node)));
  OK(cudaHostAlloc(&pinned, sizeof(Node), cudaHostAllocMapped));
  OK(cudaHostRegister(registered, sizeof(Node), cudaHostRegisterMapped));
  *managed = {pinned, 1};
  *pinned = {registered, 10};
  int *sum;
  OK(cudaMallocManaged(&sum, sizeof(int)));
  walk<<<1, 1>>>(managed, sum);
  bool was_called = false;
  OK(cudaLaunchHostFunc(nullptr, [](void *flag) { *static_cast<bool *>(flag) = true; }, &was_called));
  OK(cudaStreamSynchronize(nullptr));
  assert(*sum == 111 && was_called);
  cudaPointerAttributes attributes;
  OK(cudaPointerGetAttributes(&attributes, &pinned->value));
  assert(attributes.type == cudaMemoryTypeHost);
  OK(cudaHostUnregister(registered));
  OK(cudaFreeHost(pinned));
  OK(cudaFree(managed));
  OK(cudaFree(sum));
}

// Each launch is large enough to be split, and updates memory in place, so a rerun must undo it.
void large_grids() {
  const int count = 1 << 21;
  std::vector<int> host(count);
  std::iota(host.begin(), host.end(), 0);
  int *data, *sum;
  OK(cudaMalloc(&data, count * sizeof(int)));
  OK(cudaMallocManaged(&sum, sizeof(int)));
  OK(cudaMemcpy(data, host.data(), count * sizeof(int), cudaMemcpyHostToDevice));
  for (int i = 0; i < 3; i++)
    add_one<<<count / 256, 256>>>(data);
  each<<<512, 256>>>(count, [=] __device__(int i) { atomicAdd(sum, data[i] - i); });
  OK(cudaMemcpy(host.data(), data, count * sizeof(int), cudaMemcpyDeviceToHost));
  assert(*sum == 3 * count && host.back() == count + 2);
  OK(cudaFree(data));
  OK(cudaFree(sum));
}

void threads_of_the_host() {
  auto work = [] {
    int *data, value;
    OK(cudaMallocAsync(&data, sizeof(int), cudaStreamPerThread));
    OK(cudaMemsetAsync(data, 0, sizeof(int), cudaStreamPerThread));
    for (int i = 0; i < 100; i++)
      add_one<<<1, 1, 0, cudaStreamPerThread>>>(data);
    OK(cudaMemcpyAsync(&value, data, sizeof value, cudaMemcpyDeviceToHost, cudaStreamPerThread));
    OK(cudaFreeAsync(data, cudaStreamPerThread));
    assert(value == 100);
  };
  std::thread other(work);
  work();
  other.join();
}

void the_device() {
  cudaDeviceProp properties;
  int major, blocks, grid, block;
  OK(cudaGetDeviceProperties(&properties, 0));
  OK(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
  assert(major == 9 && properties.sharedMemPerBlockOptin == 227 << 10);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add_one, 256, 0));
  OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, add_one));
  assert(blocks == 8 && block == 1024 && grid == 2 * properties.multiProcessorCount);

  int *data;
  OK(cudaMallocManaged(&data, grid * block * sizeof(int)));
  void *arguments[] = {&data};
  OK(cudaLaunchCooperativeKernel(add_one, grid, block, arguments));
  cudaLaunchConfig_t config = {.gridDim = 1, .blockDim = 1};
  OK(cudaLaunchKernelEx(&config, add_one, data));
  add_one<<<0, 1>>>(data);
  OK(cudaDeviceSynchronize());
  assert(data[0] == 2 && data[1] == 1);
  assert(cudaPeekAtLastError() == cudaErrorInvalidConfiguration);
  assert(strcmp(cudaGetErrorString(cudaGetLastError()), "invalid configuration argument") == 0);
  OK(cudaGetLastError());
  OK(cudaFree(data));
}

// There are fewer ids than this, and so they are used again.
void many_allocations() {
  for (int i = 0; i < 50000; i++) {
    int *data;
    OK(i % 8 ? cudaMalloc(&data, 4) : cudaMallocManaged(&data, 4));
    OK(cudaFree(data));
  }
}

int main() {
  variables();
  many_allocations();
  pitched_memory();
  host_memory();
  large_grids();
  threads_of_the_host();
  the_device();
}
