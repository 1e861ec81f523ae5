// Sums the payload of each packet. Packets of an extended format state their own length.
// Bug: out-of-bounds. That length is trusted, which shows only behind a 32-bit magic value.
// -DFIXED corrects it.

constexpr unsigned EXTENDED = 0x7E57C0DE, WORDS = 6;

struct Packet {
  unsigned format, length, payload[WORDS];
};

__global__ void packet_checksum(const Packet *packets, unsigned *sums, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  unsigned length = WORDS, sum = 0;
  if (packets[i].format == EXTENDED)
    length = packets[i].length & 0xff;
#ifdef FIXED
  length = min(length, WORDS);
#endif
  for (unsigned word = 0; word < length; word++)
    sum += packets[i].payload[word]; // reported here
  sums[i] = sum;
}
