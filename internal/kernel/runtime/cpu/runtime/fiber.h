// Switches stacks. swapcontext would make a system call each time.
#pragma once

typedef struct {
  void *resume, *stack, *frame;
} Context;

// All other registers are clobbered, so the compiler saves only those in use.
static inline __attribute__((always_inline)) void switch_context(Context *from, const Context *to) {
#if defined(__x86_64__)
  __asm__ volatile("leaq 1f(%%rip), %%rax\n"
                   "movq %%rax, (%0)\n movq %%rsp, 8(%0)\n movq %%rbp, 16(%0)\n"
                   "movq 8(%1), %%rsp\n movq 16(%1), %%rbp\n jmpq *(%1)\n"
                   "1:"
                   : "+D"(from), "+S"(to)
                   :
                   : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14",
                     "r15", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8",
                     "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "cc", "memory");
#elif defined(__aarch64__)
  register Context *save __asm__("x0") = from;
  register const Context *load __asm__("x1") = to;
  __asm__ volatile("adr x2, 1f\n mov x3, sp\n"
                   "stp x2, x3, [%0]\n str x29, [%0, 16]\n"
                   "ldp x2, x3, [%1]\n ldr x29, [%1, 16]\n mov sp, x3\n br x2\n"
                   "1:"
                   : "+r"(save), "+r"(load)
                   :
                   : "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13",
                     "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24",
                     "x25", "x26", "x27", "x28", "x30", "v0", "v1", "v2", "v3", "v4", "v5", "v6",
                     "v7", "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15", "v16", "v17",
                     "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25", "v26", "v27", "v28",
                     "v29", "v30", "v31", "cc", "memory");
#else
#error "the CPU device runs on x86-64 and AArch64"
#endif
}

// Returns a context that enters a function, which must not return, on a 16-aligned stack.
static inline Context new_context(void (*entry)(void), unsigned char *top) {
#if defined(__x86_64__)
  top -= sizeof(void *); // where a call would have put the return address
#endif
  return (Context){(void *)entry, top, 0};
}
