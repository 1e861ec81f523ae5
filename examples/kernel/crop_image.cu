// Copies the top left corner of an image. Each image is a struct, passed by value, with a pointer.
// Bug: out-of-bounds. The result is indexed with the pitch of the source.
// -DFIXED corrects it.

struct Image {
  unsigned char *pixels;
  int width, height, pitch;
};

__global__ void crop_image(Image source, Image result) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= result.width || y >= result.height)
    return;
#ifdef FIXED
  int to = y * result.pitch + x;
#else
  int to = y * source.pitch + x;
#endif
  result.pixels[to] = source.pixels[y * source.pitch + x]; // reported here
}
