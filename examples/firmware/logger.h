// Reads a temperature sensor on each tick, and keeps a log in hundredths of a degree.
#pragma once

#include "filter.h"

#include <stddef.h>

enum { LOG_CAPACITY = 64 };

typedef struct {
  int16_t gain, offset; // see calibrate
  int16_t alarm_low, alarm_high;
} Settings;

typedef struct {
  Filter filter;
  int16_t values[LOG_CAPACITY];
  int count;
  int corrupt; // readings that failed their CRC
  int alarms;
  bool in_alarm;
} Log;

extern Settings logger_settings;
extern Log logger_log;

// Empties the log, and keeps the kind of filter.
void logger_clear(void);

// Takes that many readings. If the log has no room for them, it takes none and returns false.
bool logger_sample(int count);

enum { PACKED_CAPACITY = 3 * LOG_CAPACITY };

// Compresses the log for a slow link, and returns its size.
size_t logger_pack(uint8_t packed[PACKED_CAPACITY]);
