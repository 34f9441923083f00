// Real-time scheduling for a group of threads that work in short bursts. A watchdog thread returns them to
// normal scheduling if a burst lasts too long, so that an overload neither starves the machine nor exceeds
// RLIMIT_RTTIME, for which the kernel would kill the process.
#pragma once

#include <pthread.h>

#include "compute/thread_pool.h"

// SCHED_FIFO priorities. All are below JACK's default for its clients, which is 5.
enum { RENDER_THREAD_PRIORITY = 1, WATCHDOG_THREAD_PRIORITY, DEVICE_THREAD_PRIORITY };

// A `priority` of 0 selects normal scheduling. Returns false, and changes nothing, if it is not permitted.
bool set_thread_priority(pthread_t thread, int priority);

typedef struct RealtimeGroup RealtimeGroup;

// The group is the calling thread and the workers of `pool`, which may be nullptr. They keep normal
// scheduling until realtime_group_begin_wait(). Returns nullptr if real-time scheduling is not permitted;
// every function below then does nothing. Only the same thread may call them.
[[nodiscard]] RealtimeGroup *realtime_group_create(ThreadPool *pool);

// Also restores normal scheduling.
void realtime_group_destroy(RealtimeGroup *group);

// Call these before and after the thread sleeps between two bursts. `is_realtime` applies to the next burst.
void realtime_group_begin_wait(RealtimeGroup *group, bool is_realtime);
void realtime_group_end_wait(RealtimeGroup *group);
