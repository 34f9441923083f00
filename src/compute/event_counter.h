// A counter that one thread increases and others wait on. Writes made before event_counter_publish() are
// visible to every thread that has observed the new count.
#pragma once

#include <stdatomic.h>

#include "base/common.h"

// Starts at zero when zeroed. It may wrap around: counts are compared by their difference.
typedef struct EventCounter {
  _Atomic uint32_t count, waiter_count;
  atomic_int publisher_cpu;     // the CPU index plus 1; 0 before the first publication
  char cache_line_padding[116]; // keeps the next counter off this one's cache line
} EventCounter;

void event_counter_publish(EventCounter *counter, uint32_t count);

// Each returns once the counter has reached `count`. The first spins briefly before it sleeps, for waits that
// should last microseconds.
void event_counter_spin_until(EventCounter *counter, uint32_t count);
void event_counter_sleep_until(EventCounter *counter, uint32_t count);
