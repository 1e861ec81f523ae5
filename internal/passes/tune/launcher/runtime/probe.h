// Included before a source, this shows which of its IRSIFT_FUNCTIONS functions run. Each of them
// calls __irsift_probe with its number.
//
// On Linux, the probe lengthens a file for that function in the folder IRSIFT_MARKS. A board or an
// emulator can only say whether its tests pass, so there the probe may trap. IRSIFT_MODE says when.

#ifdef __linux__
extern int irsift_truncate(const char *, long) __asm__("truncate") __attribute__((weak));
#endif

static void irsift_probe(unsigned) __asm__("__irsift_probe");

__attribute__((used, noinline, no_instrument_function)) static void
irsift_probe(unsigned function) {
  // Volatile, so that a probe that traps and one that does not differ in nothing but this number.
  enum { irsift_idle, irsift_mark, irsift_trap_at_any, irsift_trap_at_all };
  static const volatile unsigned char mode = IRSIFT_MODE;
  // Start-up code runs before memory is cleared, so it takes more than "not zero" to count as
  // entered.
  enum { yes = 0xa7 };
  static volatile unsigned char entered[IRSIFT_FUNCTIONS];
  unsigned i;
  unsigned count = 0;

  if (mode == irsift_trap_at_any)
    __builtin_trap();
  if (mode == irsift_idle || entered[function] == yes)
    return;
  entered[function] = yes;

#ifdef __linux__
  if (irsift_truncate) {
    // Volatile, or copying it would need memcpy.
    static const volatile char folder[] = IRSIFT_MARKS "/";
    char path[sizeof folder + 8];
    unsigned end;
    for (end = 0; end < sizeof folder - 1; end++)
      path[end] = folder[end];
    for (i = 0; i < 8; i++)
      path[end++] = "0123456789abcdef"[function >> (28 - 4 * i) & 15];
    path[end] = 0;
    irsift_truncate(path, 1);
  }
#endif

  for (i = 0; i < IRSIFT_FUNCTIONS; i++)
    count += entered[i] == yes;
  if (mode == irsift_trap_at_all && count == IRSIFT_FUNCTIONS)
    __builtin_trap();
}
