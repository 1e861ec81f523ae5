#include "filter.h"

static int16_t saturate(int32_t value) {
  if (value < INT16_MIN)
    return INT16_MIN;
  if (value > INT16_MAX)
    return INT16_MAX;
  return (int16_t)value;
}

// C's own division would pull every result towards zero.
static int32_t divide_rounding(int32_t value, int32_t divisor) {
  int32_t half = value < 0 ? -divisor / 2 : divisor / 2;
  return (value + half) / divisor;
}

static int16_t mean(const int16_t *values, int count) {
  int32_t sum = 0;
  for (int i = 0; i < count; i++)
    sum += values[i];
  return (int16_t)divide_rounding(sum, count);
}

// Unlike the mean, this ignores a lone spike altogether.
static int16_t median(const int16_t *window) {
  int16_t sorted[FILTER_WINDOW];
  for (int i = 0; i < FILTER_WINDOW; i++) {
    int place = i;
    while (place > 0 && sorted[place - 1] > window[i]) {
      sorted[place] = sorted[place - 1];
      place--;
    }
    sorted[place] = window[i];
  }
  return sorted[FILTER_WINDOW / 2];
}

// A second-order Butterworth filter that cuts off at a tenth of the sample rate. Its coefficients
// add up to exactly ONE, so a steady input passes unchanged.
static int16_t lowpass(const Filter *filter) {
  enum { ONE = 1 << 14 };
  const int16_t *x = filter->inputs;
  const int16_t *y = filter->outputs;
  int32_t sum = 1105 * (x[0] + 2 * x[1] + x[2]) + 18727 * y[0] - 6763 * y[1];
  return saturate(divide_rounding(sum, ONE));
}

// Without this, the first outputs would climb up from zero.
static void prime(Filter *filter, int16_t input) {
  for (int i = 0; i < FILTER_WINDOW; i++)
    filter->inputs[i] = input;
  filter->outputs[0] = input;
  filter->outputs[1] = input;
  filter->primed = true;
}

int16_t filter_step(Filter *filter, int16_t input) {
  if (!filter->primed)
    prime(filter, input);
  for (int i = FILTER_WINDOW - 1; i > 0; i--)
    filter->inputs[i] = filter->inputs[i - 1];
  filter->inputs[0] = input;

  int16_t output;
  switch (filter->kind) {
  case FILTER_MEAN:
    output = mean(filter->inputs, FILTER_WINDOW);
    break;
  case FILTER_MEDIAN:
    output = median(filter->inputs);
    break;
  case FILTER_LOWPASS:
    output = lowpass(filter);
    break;
  default:
    output = input;
  }
  filter->outputs[1] = filter->outputs[0];
  filter->outputs[0] = output;
  return output;
}

int16_t calibrate(int16_t value, int16_t gain, int16_t offset) {
  return saturate(divide_rounding(value * gain, 1000) + offset);
}

static uint16_t square_root(uint32_t value) {
  uint32_t root = 0;
  for (uint32_t bit = 1 << 15; bit != 0; bit >>= 1) {
    uint32_t trial = root | bit;
    if (trial * trial <= value)
      root = trial;
  }
  return (uint16_t)root;
}

Statistics summarise(const int16_t *values, int count) {
  Statistics result = {.least = INT16_MAX, .most = INT16_MIN, .mean = mean(values, count)};
  // Each square is divided as it comes, because dividing a 64-bit sum would need compiler-rt.
  uint32_t variance = 0;
  uint32_t remainders = 0;
  for (int i = 0; i < count; i++) {
    if (values[i] < result.least)
      result.least = values[i];
    if (values[i] > result.most)
      result.most = values[i];
    uint32_t distance = (uint32_t)(values[i] - result.mean);
    variance += distance * distance / (uint32_t)count;
    remainders += distance * distance % (uint32_t)count;
  }
  result.deviation = square_root(variance + remainders / (uint32_t)count);
  return result;
}
