// Takes the core from reset to main, and holds all that is particular to the board.
#include "board.h"
#include "mem.h"

#include <stdint.h>

// From firmware.ld.
extern char data_in_flash[], data_start[], data_end[], bss_start[], bss_end[], stack_top[];

enum { CORE_HERTZ = 25000000 };

typedef struct {
  uint32_t control, reload, current;
} SysTick;

#define SYSTICK ((volatile SysTick *)0xE000E010)
enum { SYSTICK_ENABLE = 1, SYSTICK_INTERRUPT = 2, SYSTICK_CORE_CLOCK = 4 };

void board_start_ticks(unsigned per_second) {
  SYSTICK->reload = CORE_HERTZ / per_second - 1;
  SYSTICK->current = 0;
  SYSTICK->control = SYSTICK_ENABLE | SYSTICK_INTERRUPT | SYSTICK_CORE_CLOCK;
}

void board_sleep(void) { __asm__ volatile("wfi" ::: "memory"); }

enum { SYS_WRITE0 = 0x04, SYS_EXIT_EXTENDED = 0x20, APPLICATION_EXIT = 0x20026 };

static void semihost(uint32_t operation, const void *argument) {
  register uint32_t r0 __asm__("r0") = operation;
  register const void *r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
}

void board_print(const char *text) { semihost(SYS_WRITE0, text); }

_Noreturn void board_exit(int status) {
  // Plain SYS_EXIT cannot carry a status on a 32-bit core.
  const uint32_t reason[] = {APPLICATION_EXIT, (uint32_t)status};
  for (;;)
    semihost(SYS_EXIT_EXTENDED, reason);
}

_Noreturn void reset_handler(void) {
  __aeabi_memcpy(data_start, data_in_flash, (uintptr_t)data_end - (uintptr_t)data_start);
  __aeabi_memclr(bss_start, (uintptr_t)bss_end - (uintptr_t)bss_start);
  // The compiler cannot tell that those symbols cover every variable.
  __asm__ volatile("" ::: "memory");
  board_exit(main());
}

// The usual endless loop would leave a broken image to wait for the test's timeout.
static void fault_handler(void) {
  board_print("fault\n");
  board_exit(2);
}

typedef union {
  void *stack;
  void (*handler)(void);
} Vector;

// Only the core reads this table. So it needs `used` for the compiler, and KEEP for the linker.
__attribute__((section(".vectors"), used)) static const Vector vectors[16] = {
    [0] = {.stack = stack_top},          // the first stack pointer
    [1] = {.handler = reset_handler},    // Reset
    [2] = {.handler = fault_handler},    // NMI
    [3] = {.handler = fault_handler},    // HardFault
    [4] = {.handler = fault_handler},    // MemManage
    [5] = {.handler = fault_handler},    // BusFault
    [6] = {.handler = fault_handler},    // UsageFault
    [11] = {.handler = fault_handler},   // SVCall
    [12] = {.handler = fault_handler},   // DebugMonitor
    [14] = {.handler = fault_handler},   // PendSV
    [15] = {.handler = systick_handler}, // SysTick
};
