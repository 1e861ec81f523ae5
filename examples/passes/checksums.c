// Loops: computes a CRC bit by bit and by table, and a Fletcher sum.
#include <stdint.h>
#include <stdio.h>

static uint32_t table[256];

static uint32_t shift_byte(uint32_t crc) {
  for (int bit = 0; bit < 8; bit++)
    crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320u : 0);
  return crc;
}

static uint32_t crc_by_bits(const uint8_t *data, size_t size) {
  uint32_t crc = ~0u;
  while (size--)
    crc = shift_byte(crc ^ *data++);
  return ~crc;
}

static uint32_t crc_by_table(const uint8_t *data, size_t size) {
  uint32_t crc = ~0u;
  for (size_t i = 0; i < size; i++)
    crc = crc >> 8 ^ table[(crc ^ data[i]) & 255];
  return ~crc;
}

static unsigned fletcher(const uint8_t *data, size_t size) {
  unsigned low = 0, high = 0;
  for (size_t i = 0; i < size; i++) {
    low = (low + data[i]) % 255;
    high = (high + low) % 255;
  }
  return high << 8 | low;
}

int main(void) {
  uint8_t message[300];
  for (unsigned i = 0; i < 256; i++)
    table[i] = shift_byte(i);
  for (unsigned i = 0; i < sizeof message; i++)
    message[i] = i * i + 7;
  printf("%08x %08x %04x\n", crc_by_bits(message, sizeof message),
         crc_by_table(message, sizeof message), fletcher(message, sizeof message));
  return 0;
}
