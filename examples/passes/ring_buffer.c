// Memory: passes packets, by value, through a ring buffer.
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  unsigned short source, length;
  unsigned char payload[12];
} Packet;

enum { CAPACITY = 8 };
typedef struct {
  Packet packet[CAPACITY];
  unsigned read, written, dropped;
} Ring;

static Packet make_packet(unsigned number) {
  Packet packet = {.source = number % 3, .length = 1 + number % 12};
  memset(packet.payload, number & 127, packet.length);
  return packet;
}

static void put(Ring *ring, Packet packet) {
  if (ring->written - ring->read == CAPACITY)
    ring->dropped++;
  else
    ring->packet[ring->written++ % CAPACITY] = packet;
}

static bool get(Ring *ring, Packet *packet) {
  if (ring->read == ring->written)
    return false;
  *packet = ring->packet[ring->read++ % CAPACITY];
  return true;
}

int main(void) {
  Ring ring = {0};
  unsigned received[3] = {0};
  for (unsigned tick = 0; tick < 100; tick++) {
    put(&ring, make_packet(tick));
    Packet packet;
    if (tick % 4 != 0 && get(&ring, &packet)) {
      Packet copy = packet;
      received[copy.source] += copy.payload[copy.length - 1];
    }
  }
  printf("%u %u %u, %u dropped\n", received[0], received[1], received[2], ring.dropped);
  return 0;
}
