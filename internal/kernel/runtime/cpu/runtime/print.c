// Device printf. A fuzzer has it print only when a case is inspected, for a finding's report.

#include <stdio.h>

#include "runtime.h"

enum { MAX_PRINTED = HOSTED ? 64 << 20 : 4096 };
char printed[MAX_PRINTED + 1];
u64 printed_bytes;

#define PRINT(...)                                                                                 \
  do {                                                                                             \
    int length = snprintf(printed + printed_bytes, sizeof printed - printed_bytes, __VA_ARGS__);   \
    printed_bytes = MIN(MAX_PRINTED, printed_bytes + MAX(length, 0));                              \
  } while (0)

static void read_string(u64 pointer, char *text, size_t room) {
  const u8 *next;
  while (room-- > 1 && (next = peek(pointer++, 1)) && *next)
    *text++ = *next;
  *text = 0;
}

static u64 next_argument(u64 *arguments, u64 size) {
  u64 value = 0, aligned_pointer = (*arguments + size - 1) / size * size;
  const u8 *address = peek(aligned_pointer, size);
  *arguments = aligned_pointer + size;
  if (address)
    memcpy(&value, address, size);
  return value;
}

// Clang packs the arguments into a struct, each at its own alignment.
void irsift_print(u64 format_pointer, u64 arguments) {
  char format[512], conversion[32], text[256];
  if (!run.printing)
    return;
  read_string(format_pointer, format, sizeof format);
  for (const char *at = format; *at; at++) {
    size_t flags = *at == '%' ? 1 + strspn(at + 1, "-+ #.0123456789") : 0;
    size_t length = flags + (flags ? strspn(at + flags, "hlz") : 0);
    char kind = at[length];
    if (!flags || !kind || flags > sizeof conversion - 4 || !strchr("diouxXcpfFeEgGaAs", kind)) {
      PRINT("%c", *at);
      at += *at == '%' && at[1] == '%';
      continue;
    }
    bool floating = strchr("fFeEgGaA", kind), wide = strchr("lz", at[flags]) || strchr("ps", kind);
    union {
      u64 bits;
      double real;
    } value = {next_argument(&arguments, floating || wide ? 8 : 4)};
    bool long_integer = wide && strchr("diouxX", kind);
    snprintf(conversion, sizeof conversion, "%.*s%s%c", (int)flags, at, long_integer ? "l" : "",
             kind);
    read_string(kind == 's' ? value.bits : 0, text, sizeof text);
    if (kind == 's')
      PRINT(conversion, text);
    else if (floating)
      PRINT(conversion, value.real);
    else
      PRINT(conversion, value.bits);
    at += length;
  }
}
