#pragma once

#include <time.h>

// Seconds since an unspecified epoch; never decreases.
static inline double get_monotonic_time_s(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
