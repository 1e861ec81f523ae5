#include "command.h"
#include "crc.h"
#include "logger.h"

#define COUNT(array) (sizeof(array) / sizeof(array)[0])

// Temperatures are in hundredths, and gains in thousandths.
enum { WHOLE = 0, DEGREES = 2, GAIN = 3 };

bool same_text(const char *a, const char *b) {
  while (*a != '\0' && *a == *b) {
    a++;
    b++;
  }
  return *a == *b;
}

static char reply[96];
static size_t reply_length;

static void put_char(char c) {
  if (reply_length < sizeof reply - 1)
    reply[reply_length++] = c;
}

static void put_text(const char *text) {
  while (*text != '\0')
    put_char(*text++);
}

static void put_number(int32_t value, int decimals) {
  if (value < 0)
    put_char('-');
  uint32_t rest = value < 0 ? -(uint32_t)value : (uint32_t)value;
  char digits[10];
  int count = 0;
  while (rest != 0 || count <= decimals) {
    digits[count++] = (char)('0' + rest % 10);
    rest /= 10;
  }
  while (count > 0) {
    if (count == decimals)
      put_char('.');
    put_char(digits[--count]);
  }
}

static void put_name(const char *name) {
  if (reply_length > 0)
    put_char(' ');
  put_text(name);
  put_char('=');
}

static void put_field(const char *name, int32_t value, int decimals) {
  put_name(name);
  put_number(value, decimals);
}

static void put_hex(uint32_t value) {
  for (int shift = 28; shift >= 0; shift -= 4)
    put_char("0123456789abcdef"[value >> shift & 15]);
}

// With two decimals, "-1.5" gives -150.
static bool parse_number(const char *word, int decimals, int16_t *result) {
  bool negative = *word == '-';
  if (negative)
    word++;
  int32_t value = 0;
  bool has_digit = false;
  bool has_point = false;
  for (; *word != '\0'; word++) {
    if (*word == '.' && !has_point) {
      has_point = true;
      continue;
    }
    if (*word < '0' || *word > '9' || value > INT16_MAX)
      return false;
    value = value * 10 + (*word - '0');
    has_digit = true;
    if (has_point)
      decimals--;
  }
  for (; decimals > 0; decimals--)
    value *= 10;
  if (!has_digit || decimals < 0 || value > INT16_MAX)
    return false;
  *result = (int16_t)(negative ? -value : value);
  return true;
}

enum { MOST_WORDS = 3, LONGEST_WORD = 11 };
typedef char Word[LONGEST_WORD + 1];

// Returns the number of words, or -1 if they do not fit. The words must start out as zeros.
static int split(const char *line, Word words[MOST_WORDS]) {
  int count = 0;
  int length = 0;
  for (; *line != '\0'; line++) {
    if (*line == ' ') {
      length = 0;
      continue;
    }
    if (length == 0)
      count++;
    if (count > MOST_WORDS || length == LONGEST_WORD)
      return -1;
    words[count - 1][length++] = *line;
  }
  return count;
}

// Each command returns what is wrong, or NULL. One that fails changes nothing.

static const char *run_alarm(Word *arguments) {
  int16_t low, high;
  if (!parse_number(arguments[0], DEGREES, &low) || !parse_number(arguments[1], DEGREES, &high))
    return "bad number";
  if (low >= high)
    return "empty range";
  logger_settings.alarm_low = low;
  logger_settings.alarm_high = high;
  return NULL;
}

static const char *run_calibrate(Word *arguments) {
  int16_t gain, offset;
  if (!parse_number(arguments[0], GAIN, &gain) || !parse_number(arguments[1], DEGREES, &offset))
    return "bad number";
  logger_settings.gain = gain;
  logger_settings.offset = offset;
  return NULL;
}

static const char *run_clear(Word *arguments) {
  (void)arguments;
  logger_clear();
  return NULL;
}

static const char *const filter_names[FILTER_KINDS] = {"none", "mean", "median", "lowpass"};

static const char *run_filter(Word *arguments) {
  for (FilterKind kind = 0; kind < FILTER_KINDS; kind++) {
    if (same_text(arguments[0], filter_names[kind])) {
      logger_log.filter = (Filter){.kind = kind};
      return NULL;
    }
  }
  return "no such filter";
}

static const char *run_pack(Word *arguments) {
  (void)arguments;
  uint8_t packed[PACKED_CAPACITY];
  size_t size = logger_pack(packed);
  put_field("bytes", (int32_t)size, WHOLE);
  put_name("crc");
  put_hex(crc32(0, packed, size));
  return NULL;
}

static const char *run_sample(Word *arguments) {
  int16_t count;
  if (!parse_number(arguments[0], WHOLE, &count) || count < 0)
    return "bad number";
  if (!logger_sample(count))
    return "no room";
  put_field("logged", logger_log.count, WHOLE);
  put_field("corrupt", logger_log.corrupt, WHOLE);
  put_field("alarms", logger_log.alarms, WHOLE);
  return NULL;
}

static const char *run_settings(Word *arguments) {
  (void)arguments;
  put_name("filter");
  put_text(filter_names[logger_log.filter.kind]);
  put_field("gain", logger_settings.gain, GAIN);
  put_field("offset", logger_settings.offset, DEGREES);
  put_field("low", logger_settings.alarm_low, DEGREES);
  put_field("high", logger_settings.alarm_high, DEGREES);
  return NULL;
}

static const char *run_stats(Word *arguments) {
  (void)arguments;
  if (logger_log.count == 0)
    return "empty log";
  Statistics statistics = summarise(logger_log.values, logger_log.count);
  put_field("min", statistics.least, DEGREES);
  put_field("max", statistics.most, DEGREES);
  put_field("mean", statistics.mean, DEGREES);
  put_field("sd", statistics.deviation, DEGREES);
  return NULL;
}

static const struct {
  const char *name;
  int arguments;
  const char *(*run)(Word *arguments);
} commands[] = {
    {"alarm", 2, run_alarm},         // LOW HIGH
    {"calibrate", 2, run_calibrate}, // GAIN OFFSET
    {"clear", 0, run_clear},         // no arguments
    {"filter", 1, run_filter},       // NAME
    {"pack", 0, run_pack},           // no arguments
    {"sample", 1, run_sample},       // COUNT
    {"settings", 0, run_settings},   // no arguments
    {"stats", 0, run_stats},         // no arguments
};

static const char *dispatch(const char *line) {
  Word words[MOST_WORDS] = {0};
  int count = split(line, words);
  if (count < 0)
    return "too long";
  for (size_t i = 0; i < COUNT(commands); i++) {
    if (!same_text(words[0], commands[i].name))
      continue;
    if (count - 1 != commands[i].arguments)
      return "wrong number of arguments";
    return commands[i].run(words + 1);
  }
  return "no such command";
}

const char *command_run(const char *line) {
  reply_length = 0;
  const char *error = dispatch(line);
  if (error != NULL) {
    put_text("error: ");
    put_text(error);
  } else if (reply_length == 0) {
    put_text("ok");
  }
  reply[reply_length] = '\0';
  return reply;
}
