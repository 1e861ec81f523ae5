// It is correct for what its callers pass.
__global__ void fill_rows(float *to, int row_bytes) {
  reinterpret_cast<float *>(reinterpret_cast<char *>(to) + blockIdx.x * row_bytes)[threadIdx.x] = blockIdx.x;
}

void with_stride(float *to, int rows, int row_bytes, int columns) {
  if (rows > 0 && rows <= 128 && columns > 0 && columns <= 128 && row_bytes > 0 && row_bytes % 4 == 0)
    fill_rows<<<rows, columns>>>(to, row_bytes);
}
