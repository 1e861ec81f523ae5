// The one function of the driver API that Hopper's kernels cannot do without.

#include <cuda.h>

#include "host.h"
#include "tensor_map.h"

namespace irsift {

static_assert(sizeof(TensorMap) <= sizeof(CUtensorMap));

struct ElementFormat {
  u8 bytes;
  u32 nan; // zero for an integer
};

static ElementFormat format_of(CUtensorMapDataType type) {
  switch (type) {
  case CU_TENSOR_MAP_DATA_TYPE_UINT8:
    return {1, 0};
  case CU_TENSOR_MAP_DATA_TYPE_UINT16:
    return {2, 0};
  case CU_TENSOR_MAP_DATA_TYPE_UINT32:
  case CU_TENSOR_MAP_DATA_TYPE_INT32:
    return {4, 0};
  case CU_TENSOR_MAP_DATA_TYPE_UINT64:
  case CU_TENSOR_MAP_DATA_TYPE_INT64:
    return {8, 0};
  case CU_TENSOR_MAP_DATA_TYPE_FLOAT16:
  case CU_TENSOR_MAP_DATA_TYPE_BFLOAT16:
    return {2, 0x7fff};
  case CU_TENSOR_MAP_DATA_TYPE_FLOAT32:
  case CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ:
  case CU_TENSOR_MAP_DATA_TYPE_TFLOAT32:
  case CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ:
    return {4, 0x7fffffff};
  case CU_TENSOR_MAP_DATA_TYPE_FLOAT64:
    return {8, 0x7fffffff};
  default:
    stop_unsupported("it makes a tensor map of packed elements");
  }
}

// Tells whether a map keeps to the limits that the driver's manual states.
static bool is_valid(const TensorMap &map) {
  u32 row_bytes = map.box[0] * map.element_bytes;
  bool is_valid = map.pointer % 16 == 0 && row_bytes % 16 == 0;
  is_valid &= map.span == 16 || row_bytes <= map.span;
  u64 box_bytes = map.element_bytes;
  for (u32 axis = 0; axis < map.rank; axis++) {
    is_valid &= map.sizes[axis] - 1 < 1ull << 32 && map.box[axis] - 1u < 256;
    is_valid &= map.steps[axis] - 1u < 8;
    is_valid &=
        axis == 0 || (map.strides[axis - 1] % 16 == 0 && map.strides[axis - 1] < 1ull << 40);
    box_bytes *= (map.box[axis] + map.steps[axis] - 1) / std::max<u32>(1, map.steps[axis]);
  }
  return is_valid && box_bytes <= properties().sharedMemPerMultiprocessor;
}

extern "C" {

CUresult cuTensorMapEncodeTiled(CUtensorMap *encoded, CUtensorMapDataType type, cuuint32_t rank,
                                void *address, const cuuint64_t *sizes, const cuuint64_t *strides,
                                const cuuint32_t *box, const cuuint32_t *steps,
                                CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion, CUtensorMapFloatOOBfill fill) {
  TensorMap map{.pointer = u64(address), .tag = TENSOR_MAP_TAG, .rank = u8(rank)};
  ElementFormat format{};
  call(__func__, [&] {
    if (interleave != CU_TENSOR_MAP_INTERLEAVE_NONE || swizzle > CU_TENSOR_MAP_SWIZZLE_128B)
      stop_unsupported(
          "it makes a tensor map that is interleaved, or has a swizzle of Blackwell's");
    format = format_of(type);
  });
  bool fills_nan = fill != CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE;
  if (rank - 1 >= std::size(map.sizes) || (fills_nan && !format.nan))
    return CUDA_ERROR_INVALID_VALUE;
  map.fill = fills_nan ? format.nan : 0;
  map.element_bytes = format.bytes;
  map.span = 16 << swizzle;
  for (u32 axis = 0; axis < rank; axis++) {
    map.sizes[axis] = sizes[axis];
    map.box[axis] = std::min<u32>(box[axis], UINT16_MAX);
    map.steps[axis] = axis == 0 ? 1 : std::min<u32>(steps[axis], UINT8_MAX);
  }
  std::copy_n(strides, rank - 1, map.strides);
  if (!is_valid(map))
    return CUDA_ERROR_INVALID_VALUE;
  memset(encoded, 0, sizeof *encoded);
  memcpy(encoded, &map, sizeof map);
  return CUDA_SUCCESS;
}

cudaError_t cudaGetDriverEntryPoint(const char *name, void **function, unsigned long long,
                                    cudaDriverEntryPointQueryResult *status) {
  return call(__func__, [&] {
    if (std::string_view(name) != "cuTensorMapEncodeTiled")
      stop_unsupported("it asks for " + std::string(name) + " of the driver API");
    *function = reinterpret_cast<void *>(cuTensorMapEncodeTiled);
    if (status)
      *status = cudaDriverEntryPointSuccess;
  });
}

cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **function, unsigned,
                                             unsigned long long flags,
                                             cudaDriverEntryPointQueryResult *status) {
  return irsift::cudaGetDriverEntryPoint(name, function, flags, status);
}

} // extern "C"
} // namespace irsift
