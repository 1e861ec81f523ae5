// What the firmware needs of the board: Arm's MPS2 with a Cortex-M3, as QEMU models it.
#pragma once

void board_start_ticks(unsigned per_second);
void board_sleep(void);

// These two go through semihosting, so they need QEMU or a debugger.
void board_print(const char *text);
_Noreturn void board_exit(int status);

// The application defines these.
int main(void);
void systick_handler(void);
