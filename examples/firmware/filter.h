// Filters and statistics in fixed point, since a Cortex-M3 has no floating-point unit.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum { FILTER_NONE, FILTER_MEAN, FILTER_MEDIAN, FILTER_LOWPASS, FILTER_KINDS } FilterKind;

enum { FILTER_WINDOW = 5 };

// To start a filter, clear it and set its kind.
typedef struct {
  FilterKind kind;
  bool primed;
  int16_t inputs[FILTER_WINDOW]; // newest first
  int16_t outputs[2];
} Filter;

int16_t filter_step(Filter *filter, int16_t input);

// Returns value * gain / 1000 + offset, or the nearest that fits.
int16_t calibrate(int16_t value, int16_t gain, int16_t offset);

typedef struct {
  int16_t least, most, mean;
  uint16_t deviation;
} Statistics;

// count must be at least 1.
Statistics summarise(const int16_t *values, int count);
