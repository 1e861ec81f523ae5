#include "logger.h"
#include "board.h"
#include "crc.h"

#include <stdatomic.h>

Settings logger_settings = {.gain = 1000, .alarm_low = INT16_MIN, .alarm_high = INT16_MAX};
Log logger_log;

// As it comes off the sensor's bus.
typedef struct {
  uint8_t value[2]; // high byte first
  uint8_t crc;
} Reading;

// QEMU has no sensor. This one gives a triangle wave with noise, spikes and bus errors, and gives
// the same on every run, so that the self-test can know the answers.
static Reading read_sensor(void) {
  static uint32_t number;
  static uint32_t noise = 1;
  number++;
  noise = noise * 1664525 + 1013904223;
  uint32_t phase = number % 32;
  uint32_t value = 2000 + 25 * (phase < 16 ? phase : 32 - phase) + (noise >> 27);
  if (number % 13 == 0)
    value += 900;
  Reading reading = {.value = {(uint8_t)(value >> 8), (uint8_t)value}};
  reading.crc = crc8(reading.value, sizeof reading.value);
  if (number % 29 == 0)
    reading.value[0] ^= 0x10;
  return reading;
}

// The handler only puts and the main loop only takes, so neither has to mask interrupts.
enum { RING_CAPACITY = 8 }; // a power of two, so that the counts may wrap
static struct {
  Reading readings[RING_CAPACITY];
  atomic_uint put, taken;
} ring;

static bool ring_is_full(void) { return ring.put - ring.taken == RING_CAPACITY; }

static void ring_put(Reading reading) {
  ring.readings[ring.put % RING_CAPACITY] = reading;
  ring.put++;
}

static bool ring_take(Reading *reading) {
  if (ring.taken == ring.put)
    return false;
  *reading = ring.readings[ring.taken % RING_CAPACITY];
  ring.taken++;
  return true;
}

static atomic_int readings_wanted;

// A full ring delays a reading and does not drop it, so the log never depends on timing.
void systick_handler(void) {
  if (readings_wanted == 0 || ring_is_full())
    return;
  ring_put(read_sensor());
  readings_wanted--;
}

// A value that hovers at a limit should raise one alarm, and not one for each reading.
static void check_alarm(int16_t value) {
  enum { HYSTERESIS = 20 };
  int margin = logger_log.in_alarm ? HYSTERESIS : 0;
  bool too_low = value < logger_settings.alarm_low + margin;
  bool too_high = value > logger_settings.alarm_high - margin;
  if ((too_low || too_high) && !logger_log.in_alarm)
    logger_log.alarms++;
  logger_log.in_alarm = too_low || too_high;
}

static void record(Reading reading) {
  if (crc8(reading.value, sizeof reading.value) != reading.crc) {
    logger_log.corrupt++;
    return;
  }
  int16_t value = (int16_t)(reading.value[0] << 8 | reading.value[1]);
  value = calibrate(value, logger_settings.gain, logger_settings.offset);
  value = filter_step(&logger_log.filter, value);
  check_alarm(value);
  logger_log.values[logger_log.count++] = value;
}

void logger_clear(void) {
  FilterKind kind = logger_log.filter.kind;
  logger_log = (Log){.filter.kind = kind};
}

bool logger_sample(int count) {
  if (count > LOG_CAPACITY - logger_log.count)
    return false;
  readings_wanted = count;
  for (int i = 0; i < count; i++) {
    Reading reading;
    while (!ring_take(&reading))
      board_sleep();
    record(reading);
  }
  return true;
}

// Temperatures change slowly, so most steps from one value to the next fit in a byte. The sign
// goes in the lowest bit, and a byte's highest bit says that more follow.
size_t logger_pack(uint8_t packed[PACKED_CAPACITY]) {
  size_t size = 0;
  int32_t previous = 0;
  for (int i = 0; i < logger_log.count; i++) {
    int32_t step = logger_log.values[i] - previous;
    previous = logger_log.values[i];
    uint32_t bits = (uint32_t)(step < 0 ? -2 * step - 1 : 2 * step);
    while (bits >= 0x80) {
      packed[size++] = (uint8_t)(bits | 0x80);
      bits >>= 7;
    }
    packed[size++] = (uint8_t)bits;
  }
  return size;
}
