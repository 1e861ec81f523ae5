// A stand-in for NVTX's library, which lists ranges in the file that FAKE_CUDA_LOG names.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static FILE *open_log(void) { return fopen(getenv("FAKE_CUDA_LOG"), "a"); }

uint64_t nvtxRangeStartA(const char *name) {
  static uint64_t last;
  FILE *log = open_log();
  fprintf(log, "range %lu starts: %s\n", ++last, name);
  fclose(log);
  return last;
}

void nvtxRangeEnd(uint64_t id) {
  FILE *log = open_log();
  fprintf(log, "range %lu ends\n", id);
  fclose(log);
}
