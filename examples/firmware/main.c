// A sensor logger for a Cortex-M3. A real one would take its commands from a serial port. This one
// runs a self-test, which enters every function but the fault handler: a test vouches only for
// the code that it runs.
#include "board.h"
#include "command.h"
#include "crc.h"
#include "filter.h"

static const struct {
  const char *line, *reply;
} session[] = {
    {"settings", "filter=none gain=1.000 offset=0.00 low=-327.68 high=327.67"},
    {"stats", "error: empty log"},
    {"reboot", "error: no such command"},
    {"sample", "error: wrong number of arguments"},
    {"sample 1 2 3", "error: too long"},
    {"sample 1x", "error: bad number"},
    {"alarm 0 400", "error: bad number"},
    {"alarm 0 1.234", "error: bad number"},
    {"alarm  5  -5", "error: empty range"},
    {"filter kalman", "error: no such filter"},

    {"alarm 20.5 25", "ok"},
    {"sample 40", "logged=39 corrupt=1 alarms=5"},
    {"stats", "min=20.05 max=32.43 mean=22.70 sd=2.75"},
    {"pack", "bytes=46 crc=cdb1f6f7"},
    {"sample 30", "error: no room"},

    {"clear", "ok"},
    {"filter median", "ok"},
    {"sample 64", "logged=62 corrupt=2 alarms=1"},
    {"stats", "min=20.46 max=24.03 mean=22.24 sd=1.15"},
    {"pack", "bytes=64 crc=db9db638"},

    {"clear", "ok"},
    {"filter mean", "ok"},
    {"calibrate 1.8 32", "ok"},
    {"alarm 60 75", "ok"},
    {"sample 32", "logged=31 corrupt=1 alarms=1"},
    {"stats", "min=68.78 max=77.86 mean=72.93 sd=2.33"},
    {"pack", "bytes=36 crc=8b45ac8e"},

    {"clear", "ok"},
    {"filter lowpass", "ok"},
    {"calibrate 0.975 -22.5", "ok"},
    {"alarm -2 1.25", "ok"},
    {"sample 48", "logged=46 corrupt=2 alarms=4"},
    {"stats", "min=-2.65 max=3.20 mean=0.05 sd=1.44"},
    {"pack", "bytes=61 crc=74c3115f"},
    {"settings", "filter=lowpass gain=0.975 offset=-22.50 low=-2.00 high=1.25"},
};

static int failures;

static void check(const char *what, bool passed) {
  if (passed)
    return;
  failures++;
  board_print("failed: ");
  board_print(what);
  board_print("\n");
}

static void test_checksums(void) {
  // Catalogues of CRCs give the value of each for these nine digits.
  check("crc8", crc8("123456789", 9) == 0xF7);
  check("crc32", crc32(0, "123456789", 9) == 0xCBF43926);
  check("crc32 in parts", crc32(crc32(0, "1234", 4), "56789", 5) == 0xCBF43926);
}

// The sensor never comes near the limits of 16 bits.
static void test_extremes(void) {
  check("highest value", calibrate(30000, 2000, 0) == INT16_MAX);
  check("lowest value", calibrate(-30000, 1000, -5000) == INT16_MIN);

  static const int16_t extremes[] = {INT16_MIN, INT16_MAX, INT16_MIN, INT16_MAX};
  check("widest deviation", summarise(extremes, 4).deviation == INT16_MAX);

  for (FilterKind kind = 0; kind < FILTER_KINDS; kind++) {
    Filter filter = {.kind = kind};
    for (int i = 0; i < 2 * FILTER_WINDOW; i++)
      check("steady input", filter_step(&filter, INT16_MIN) == INT16_MIN);
  }
}

static void test_session(void) {
  for (size_t i = 0; i < sizeof session / sizeof session[0]; i++) {
    const char *reply = command_run(session[i].line);
    if (same_text(reply, session[i].reply))
      continue;
    check(session[i].line, false);
    board_print(reply);
    board_print("\n");
  }
}

int main(void) {
  board_start_ticks(10000);
  test_checksums();
  test_extremes();
  test_session();
  board_print(failures == 0 ? "self-test passed\n" : "self-test failed\n");
  return failures == 0 ? 0 : 1;
}
