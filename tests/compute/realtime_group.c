#define SUITE "realtime_group"
#include "compute/realtime_group.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include "support/testing.h"

constexpr int WORKER_COUNT = 2;
constexpr rlim_t RTTIME_LIMIT_US = 200000; // what RealtimeKit and PipeWire set

static void record_scheduling_policy(void *policies, int worker_index) {
  ((int *)policies)[worker_index] = sched_getscheduler(0);
}

static void assert_workers_have_policy(ThreadPool *pool, int expected_policy) {
  int policies[WORKER_COUNT];
  thread_pool_run(pool, record_scheduling_policy, policies);
  for (int i = 0; i < WORKER_COUNT; i++) ck_assert_int_eq(policies[i], expected_policy);
}

// Without the watchdog, the kernel would end this loop by killing the process.
static void spin_while_realtime(void *, int) {
  while (sched_getscheduler(0) == SCHED_FIFO) {
  }
}

TEST_REQUIRING(REQUIRES_REALTIME, threads_that_never_sleep_are_demoted_before_the_rttime_limit) {
  ck_assert_int_eq(setrlimit(RLIMIT_RTTIME, &(struct rlimit){RTTIME_LIMIT_US, RTTIME_LIMIT_US}), 0);
  ThreadPool *pool = thread_pool_create(WORKER_COUNT, &error);
  RealtimeGroup *group = realtime_group_create(pool);
  ck_assert_ptr_nonnull(group);
  assert_workers_have_policy(pool, SCHED_OTHER);
  for (int i = 0; i < 15; i++) { // together, the bursts exceed the limit
    realtime_group_begin_wait(group, true);
    assert_workers_have_policy(pool, SCHED_FIFO);
    usleep(20000);
    realtime_group_end_wait(group);
    thread_pool_run(pool, spin_while_realtime, nullptr);
    usleep(20000);
  }
  realtime_group_begin_wait(group, true);
  realtime_group_destroy(group);
  assert_workers_have_policy(pool, SCHED_OTHER);
  thread_pool_destroy(pool);
}

TEST_REQUIRING(REQUIRES_REALTIME, an_rttime_limit_that_is_too_short_to_keep_disables_real_time_scheduling) {
  ck_assert_int_eq(setrlimit(RLIMIT_RTTIME, &(struct rlimit){10000, 10000}), 0);
  ck_assert_ptr_null(realtime_group_create(nullptr));
}
