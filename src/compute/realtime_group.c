#include "compute/realtime_group.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/timerfd.h>
#include <unistd.h>

constexpr double MAX_BURST_S = 0.02;
// The kernel counts RLIMIT_RTTIME in scheduler ticks of up to 10 ms, so a shorter limit cannot be kept
// safely.
constexpr double MIN_RTTIME_LIMIT_S = 2.5 * MAX_BURST_S;

struct RealtimeGroup {
  int timer; // a timerfd that runs during a burst
  pthread_t watchdog;
  atomic_bool is_realtime, is_stop_requested;
  int thread_count;
  pthread_t threads[];
};

bool set_thread_priority(pthread_t thread, int priority) {
  const struct sched_param parameters = {.sched_priority = priority};
  return pthread_setschedparam(thread, priority > 0 ? SCHED_FIFO : SCHED_OTHER, &parameters) == 0;
}

static void set_group_scheduling(RealtimeGroup *group, bool is_realtime) {
  for (int i = 0; i < group->thread_count; i++)
    set_thread_priority(group->threads[i], is_realtime ? RENDER_THREAD_PRIORITY : 0);
  group->is_realtime = is_realtime;
}

// A `timeout_s` of 0 stops the timer.
static void set_watchdog_timeout(const RealtimeGroup *group, double timeout_s) {
  timerfd_settime(group->timer, 0, &(struct itimerspec){.it_value.tv_nsec = lround(1e9 * timeout_s)},
                  nullptr);
}

static void *run_watchdog_thread(void *context) {
  RealtimeGroup *group = context;
  for (uint64_t expiration_count; !group->is_stop_requested;)
    if (read(group->timer, &expiration_count, sizeof expiration_count) > 0)
      set_group_scheduling(group, false);
  return nullptr;
}

static void record_worker_thread(void *context, int worker_index) {
  ((RealtimeGroup *)context)->threads[worker_index] = pthread_self();
}

RealtimeGroup *realtime_group_create(ThreadPool *pool) {
  struct rlimit limit_us;
  // A priority that the user has set, as with chrt, is left as it is.
  if (sched_getscheduler(0) != SCHED_OTHER || getrlimit(RLIMIT_RTTIME, &limit_us) != 0 ||
      1e-6 * (double)limit_us.rlim_cur < MIN_RTTIME_LIMIT_S)
    return nullptr;
  const int thread_count = pool ? thread_pool_get_worker_count(pool) : 1;
  RealtimeGroup *group = calloc(1, sizeof *group + (size_t)thread_count * sizeof(pthread_t));
  if (!group) return nullptr;
  group->thread_count = thread_count;
  group->threads[0] = pthread_self();
  if (pool) thread_pool_run(pool, record_worker_thread, group);
  group->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
  if (group->timer < 0 || pthread_create(&group->watchdog, nullptr, run_watchdog_thread, group) != 0) {
    close(group->timer);
    free(group);
    return nullptr;
  }
  if (set_thread_priority(group->watchdog, WATCHDOG_THREAD_PRIORITY)) return group;
  realtime_group_destroy(group);
  return nullptr;
}

void realtime_group_destroy(RealtimeGroup *group) {
  if (!group) return;
  realtime_group_begin_wait(group, false);
  group->is_stop_requested = true;
  set_watchdog_timeout(group, 1e-9);
  pthread_join(group->watchdog, nullptr);
  close(group->timer);
  free(group);
}

// The priority is raised before the sleep, because only a real-time wake-up resets the RLIMIT_RTTIME count.
void realtime_group_begin_wait(RealtimeGroup *group, bool is_realtime) {
  if (!group) return;
  set_watchdog_timeout(group, 0);
  if (is_realtime != group->is_realtime) set_group_scheduling(group, is_realtime);
}

void realtime_group_end_wait(RealtimeGroup *group) {
  if (group) set_watchdog_timeout(group, MAX_BURST_S);
}
