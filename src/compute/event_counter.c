#include "compute/event_counter.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "compute/clock.h"

// About the cost of a futex sleep and wake-up. Spinning longer would starve other threads under load.
static constexpr double SPIN_TIMEOUT_S = 50e-6;

static bool has_reached_count(uint32_t current, uint32_t target) { return (int32_t)(current - target) >= 0; }

void event_counter_publish(EventCounter *counter, uint32_t count) {
  atomic_store_explicit(&counter->publisher_cpu, 1 + sched_getcpu(), memory_order_relaxed);
  atomic_store(&counter->count, count);
  if (atomic_load(&counter->waiter_count)) syscall(SYS_futex, &counter->count, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void event_counter_sleep_until(EventCounter *counter, uint32_t count) {
  atomic_fetch_add(&counter->waiter_count, 1);
  for (uint32_t current = atomic_load(&counter->count); !has_reached_count(current, count);
       current = atomic_load(&counter->count))
    syscall(SYS_futex, &counter->count, FUTEX_WAIT_PRIVATE, current, nullptr);
  atomic_fetch_sub(&counter->waiter_count, 1);
}

void event_counter_spin_until(EventCounter *counter, uint32_t count) {
  if (has_reached_count(atomic_load(&counter->count), count)) return;
  // Spinning on the publisher's CPU would only delay the publisher.
  const bool shares_core =
      atomic_load_explicit(&counter->publisher_cpu, memory_order_relaxed) == 1 + sched_getcpu();
  for (double deadline_s = get_monotonic_time_s() + SPIN_TIMEOUT_S;
       !shares_core && get_monotonic_time_s() < deadline_s;)
    if (has_reached_count(atomic_load(&counter->count), count)) return;
  event_counter_sleep_until(counter, count);
}
