#pragma once

#define _GNU_SOURCE
#include <sched.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

enum {
  LINE = 128, // two cache lines, which x86 fetches in pairs
  MAX_TEAM = 64,
  MAX_GROUP = 256, // executions that share a fork
};

// A parallel region, as the compiler outlines it.
typedef void Region(int32_t *global_thread, int32_t *thread, void *shared);

// Declared here because a borrowed clang may have no omp.h.
int omp_get_level(void);
int omp_get_num_threads(void);
int omp_get_thread_num(void);
void omp_set_dynamic(int);
void omp_set_max_active_levels(int);
void omp_set_num_threads(int);
void kmp_set_blocktime(int);
void __kmpc_barrier(void *location, int32_t global_thread);
void __kmpc_fork_call(void *location, int32_t arguments, Region *region, ...);

// Added to the program by harness.go.
void irsift_observe(int64_t *outcome); // calls main, and stores what it returns
extern const uint8_t irsift_grouping;
enum { ALONE, BY_SPIN_BARRIER, BY_CLOCK }; // how executions may share a fork
