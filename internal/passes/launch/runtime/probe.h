// Included before a source that is compiled with -finstrument-function-entry-bare, this shows
// whether any of its functions runs. On Linux it lengthens the file IRSIFT_MARK. Elsewhere, or
// on a machine without that file, it traps unless IRSIFT_IDLE is 1, and so makes the tests fail.

extern int irsift_truncate(const char *, long) __asm__("truncate");
static void irsift_entered(void) __asm__("__cyg_profile_func_enter_bare");

__attribute__((used, no_instrument_function)) static void irsift_entered(void) {
#ifdef __linux__
  static volatile char marked;
  if (marked || irsift_truncate(IRSIFT_MARK, 1) == 0) {
    marked = 1;
    return;
  }
#endif
  static const volatile char idle = IRSIFT_IDLE; // volatile, so that both kinds have one size
  if (!idle)
    __builtin_trap();
}
