// Included before a source, this shows which of its IRSIFT_FUNCTIONS functions run. Each of them
// calls __irsift_probe with its number.
//
// On Linux, the probe lengthens a file for that function in the folder IRSIFT_MARKS. So it does
// on a board or in an emulator that has semihosting. Any other can only say whether its tests pass,
// so there the probe may trap. IRSIFT_MODE says which of these it does.

#ifdef __linux__
extern int irsift_truncate(const char *, long) __asm__("truncate") __attribute__((weak));
#endif

#if !defined(__linux__) && (defined(__arm__) || defined(__aarch64__) || defined(__riscv))
#define IRSIFT_HAS_SEMIHOSTING
static unsigned long irsift_call_host(unsigned long operation, volatile unsigned long *arguments) {
#ifdef __riscv
  register unsigned long result __asm__("a0") = operation;
  register volatile unsigned long *block __asm__("a1") = arguments;
#define IRSIFT_TRAP                                                                                \
  ".balign 16\n.option push\n.option norvc\nslli x0, x0, 0x1f\nebreak\nsrai x0, x0, 7\n.option "   \
  "pop"
#elif defined(__aarch64__)
  register unsigned long result __asm__("x0") = operation;
  register volatile unsigned long *block __asm__("x1") = arguments;
#define IRSIFT_TRAP "hlt 0xf000"
#else
  register unsigned long result __asm__("r0") = operation;
  register volatile unsigned long *block __asm__("r1") = arguments;
#if __ARM_ARCH_PROFILE == 'M'
#define IRSIFT_TRAP "bkpt 0xab"
#elif defined(__thumb__)
#define IRSIFT_TRAP "svc 0xab"
#else
#define IRSIFT_TRAP "svc 0x123456"
#endif
#endif
  __asm__ volatile(IRSIFT_TRAP : "+r"(result) : "r"(block) : "memory");
  return result;
}
#endif

static void irsift_probe(unsigned) __asm__("__irsift_probe");

__attribute__((used, noinline, no_instrument_function)) static void
irsift_probe(unsigned function) {
  // Volatile, so that a probe that traps and one that does not differ in nothing but this number.
  enum { irsift_idle, irsift_mark, irsift_semihost, irsift_trap_at_any, irsift_trap_at_all };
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

#if defined(__linux__) || defined(IRSIFT_HAS_SEMIHOSTING)
  {
    // Volatile, or copying it would need memcpy.
    static const volatile char folder[] = IRSIFT_MARKS "/";
    char path[sizeof folder + 8];
    unsigned end;
    for (end = 0; end < sizeof folder - 1; end++)
      path[end] = folder[end];
    for (i = 0; i < 8; i++)
      path[end++] = "0123456789abcdef"[function >> (28 - 4 * i) & 15];
    path[end] = 0;
#ifdef __linux__
    if (irsift_truncate)
      irsift_truncate(path, 1);
#else
    if (mode == irsift_semihost) {
      enum { sys_open = 1, sys_close = 2, sys_write = 5, for_writing = 4 };
      volatile unsigned long arguments[3];
      arguments[0] = (unsigned long)path;
      arguments[1] = for_writing;
      arguments[2] = end;
      arguments[0] = irsift_call_host(sys_open, arguments);
      arguments[1] = (unsigned long)path;
      arguments[2] = 1;
      irsift_call_host(sys_write, arguments);
      irsift_call_host(sys_close, arguments);
    }
#endif
  }
#endif

  for (i = 0; i < IRSIFT_FUNCTIONS; i++)
    count += entered[i] == yes;
  if (mode == irsift_trap_at_all && count == IRSIFT_FUNCTIONS)
    __builtin_trap();
}
