// Textures and surfaces, against values worked out from the CUDA guide. An argument names a mistake to make.
#include <cstring>
#include <vector>

#include "check.cuh"

constexpr int WIDTH = 8, HEIGHT = 4, DEPTH = 6;

__host__ __device__ float texel(int x, int y, int z = 0) { return x + 16 * y + 256 * z; }

template <class T> cudaArray_t array_of(cudaExtent extent, unsigned flags, cudaArray_t array = nullptr) {
  cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
  if (!array)
    cudaMalloc3DArray(&array, &format, extent, flags);
  cudaMemcpy3DParms box{};
  box.extent = {extent.width, std::max<size_t>(extent.height, 1), std::max<size_t>(extent.depth, 1)};
  std::vector<T> texels;
  for (size_t z = 0; z < box.extent.depth; z++)
    for (size_t y = 0; y < box.extent.height; y++)
      for (size_t x = 0; x < extent.width; x++)
        texels.push_back(T(int(texel(x, y, z))));
  box.srcPtr = {texels.data(), extent.width * sizeof(T), extent.width, box.extent.height};
  box.dstArray = array;
  box.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&box);
  return array;
}

cudaResourceDesc resource_of(cudaArray_t array) {
  cudaResourceDesc resource{cudaResourceTypeArray};
  resource.res.array.array = array;
  return resource;
}

cudaTextureObject_t texture_of(cudaResourceDesc resource, cudaTextureAddressMode mode, bool filters, bool normalises,
                               cudaTextureReadMode read = cudaReadModeElementType) {
  cudaTextureDesc wanted{{mode, mode, mode}, cudaTextureFilterMode(filters), read};
  wanted.normalizedCoords = normalises;
  wanted.mipmapFilterMode = wanted.filterMode;
  wanted.maxMipmapLevelClamp = 8;
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &wanted, nullptr);
  return texture;
}

struct Textures {
  cudaTextureObject_t wrapped, clamped, mirrored, bordered, filtered, volume, layers, cube, bytes, fractions, linear, mipmap;
};

__global__ void sample(Textures t) {
  int x = threadIdx.x, y = threadIdx.y;
  float u = (x + 0.5f) / WIDTH, v = (y + 0.5f) / HEIGHT;
  for (int turn = -4; turn <= 4; turn++) {
    CHECK(tex2D<float>(t.wrapped, u + turn, v - turn) == texel(x, y));
    CHECK(tex2D<float>(t.mirrored, u + turn, v) == texel(turn % 2 ? WIDTH - 1 - x : x, y));
    CHECK(tex2D<float>(t.clamped, x + turn * WIDTH, y) == texel(turn < 0 ? 0 : turn > 0 ? WIDTH - 1 : x, y));
    CHECK(tex2D<float>(t.bordered, x, y + turn * HEIGHT) == (turn ? 0 : texel(x, y)));
  }
  float along = x < WIDTH - 1 ? 0.25f : 0, down = y < HEIGHT - 1 ? 0.5f : 0;
  CHECK(tex2D<float>(t.filtered, x + 0.75f, y + 1.0f) == texel(x, y) + along + 16 * down);
  CHECK(tex2D<float>(t.filtered, x + 0.501f, y + 0.5f) == texel(x, y)); // a weight has eight bits
  CHECK(tex3D<float>(t.volume, x + 0.5f, y + 0.5f, 2.75f) == texel(x, y, 2) + 64);
  CHECK(tex2DLayered<float>(t.layers, x, y, 3) == texel(x, y, 3));
  CHECK(tex2D<signed char>(t.bytes, x, y + 6) == (signed char)int(texel(x, y + 6)));
  CHECK(fabsf(tex2D<float>(t.fractions, x, y) - texel(x, y) / 255) < 1e-6f);
  CHECK(tex1Dfetch<int>(t.linear, x - 2) == (x < 2 || x > 5 ? 0 : 10 * (x - 1)));

  float4 four = tex2Dgather<float4>(t.clamped, 2.0f, 1.0f);
  CHECK(four.x == texel(1, 1) && four.y == texel(2, 1) && four.z == texel(2, 0) && four.w == texel(1, 0));
  CHECK(tex2DLod<float>(t.mipmap, 0.75f, 0.25f, 0) == texel(1, 0));
  CHECK(tex2DLod<float>(t.mipmap, 0.75f, 0.75f, 0.25f) == 0.75f * texel(1, 1));

  const float directions[6][3] = {{1, .75f, -.25f}, {-1, .75f, .25f}, {.25f, 1, -.75f}, {.25f, -1, .75f}, {.25f, .75f, 1}, {-.25f, .75f, -1}};
  const float *to = directions[x % 6];
  CHECK(texCubemap<float>(t.cube, to[0], to[1], to[2]) == texel(2, 0, x % 6));
}

__global__ void negate(cudaSurfaceObject_t surface, int shift, int stride) {
  int x = threadIdx.x * stride * sizeof(float), y = threadIdx.y + shift;
  CHECK(surf2Dread<float>(surface, x, -1, cudaBoundaryModeZero) == 0);
  surf2Dwrite(1.0f, surface, x, HEIGHT, cudaBoundaryModeZero);
  float old = surf2Dread<float>(surface, x, y, cudaBoundaryModeClamp);
  surf2Dwrite(-old, surface, x, y);
}

__global__ void check_negated(cudaSurfaceObject_t surface, cudaTextureObject_t texture) {
  CHECK(tex2D<float>(texture, threadIdx.x, threadIdx.y) == -texel(threadIdx.x, threadIdx.y));
  CHECK(surf2Dread<float>(surface, 400, 400, cudaBoundaryModeClamp) == -texel(WIDTH - 1, HEIGHT - 1));
}

int main(int count, char **arguments) {
  auto has = [&](const char *mistake) { return count > 1 && !strcmp(arguments[1], mistake); };
  cudaArray_t array = array_of<float>({WIDTH, HEIGHT, 0}, cudaArraySurfaceLoadStore | cudaArrayTextureGather);
  cudaResourceDesc plane = resource_of(array);
  const auto clamp = cudaAddressModeClamp;
  Textures t{texture_of(plane, cudaAddressModeWrap, false, true), texture_of(plane, cudaAddressModeWrap, false, false),
             texture_of(plane, cudaAddressModeMirror, false, true), texture_of(plane, cudaAddressModeBorder, false, false),
             texture_of(plane, clamp, true, false)};
  t.volume = texture_of(resource_of(array_of<float>({WIDTH, HEIGHT, DEPTH}, 0)), clamp, true, false);
  t.layers = texture_of(resource_of(array_of<float>({WIDTH, HEIGHT, DEPTH}, cudaArrayLayered)), clamp, false, false);
  t.cube = texture_of(resource_of(array_of<float>({4, 4, 6}, cudaArrayCubemap)), clamp, false, true);
  t.bytes = texture_of(resource_of(array_of<signed char>({WIDTH, 16, 0}, 0)), clamp, false, false);
  t.fractions = texture_of(resource_of(array_of<unsigned char>({WIDTH, HEIGHT, 0}, 0)), clamp, false, false,
                           cudaReadModeNormalizedFloat);

  const int numbers[] = {10, 20, 30, 40};
  cudaResourceDesc linear{cudaResourceTypeLinear};
  linear.res.linear = {nullptr, cudaCreateChannelDesc<int>(), has("short_memory") ? 20 : sizeof numbers};
  cudaMalloc(&linear.res.linear.devPtr, sizeof numbers);
  cudaMemcpy(linear.res.linear.devPtr, numbers, sizeof numbers, cudaMemcpyHostToDevice);
  t.linear = texture_of(linear, clamp, false, false);

  cudaResourceDesc mipmap{cudaResourceTypeMipmappedArray};
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaMallocMipmappedArray(&mipmap.res.mipmap.mipmap, &format, {2, 2, 0}, 2);
  for (size_t level = 0; level < 2; level++) {
    cudaArray_t one;
    cudaGetMipmappedArrayLevel(&one, mipmap.res.mipmap.mipmap, level);
    array_of<float>({2 - level, 2 - level, 0}, 0, one);
  }
  t.mipmap = texture_of(mipmap, clamp, true, true);

  cudaSurfaceObject_t surface;
  cudaCreateSurfaceObject(&surface, &plane);
  if (has("destroyed"))
    cudaDestroyTextureObject(t.wrapped);
  if (has("wrong_object"))
    t.wrapped = surface;
  dim3 block(WIDTH, HEIGHT);
  sample<<<1, block>>>(t);
  negate<<<1, block>>>(surface, has("past_the_edge") * HEIGHT, !has("same_texel"));
  if (!has("same_texel"))
    check_negated<<<1, block>>>(surface, t.clamped);
  int status = finish();
  cudaDeviceReset(); // which frees it all
  return status;
}
