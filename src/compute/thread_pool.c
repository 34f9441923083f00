#include "compute/thread_pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "compute/event_counter.h"
#include "compute/float_mode.h"

static constexpr size_t STACK_BYTES = 1 << 20;

typedef struct PoolWorker {
  EventCounter finished_generation;
  ThreadPool *pool;
  pthread_t thread;
} PoolWorker;

struct ThreadPool {
  EventCounter started_generation;
  uint32_t generation; // incremented for each job
  ThreadPoolJob *job;  // nullptr makes the workers exit
  void *context;
  cpu_set_t affinity; // the CPUs that the workers may run on; empty if unknown
  int worker_count;
  PoolWorker workers[];
};

static void *run_worker_thread(void *argument) {
  PoolWorker *worker = argument;
  ThreadPool *pool = worker->pool;
  if (CPU_COUNT(&pool->affinity) > 1) sched_setaffinity(0, sizeof pool->affinity, &pool->affinity);
  float_mode_flush_denormals();
  for (uint32_t generation = 1;; generation++) {
    event_counter_spin_until(&pool->started_generation, generation);
    if (!pool->job) return nullptr;
    pool->job(pool->context, (int)(worker - pool->workers));
    event_counter_publish(&worker->finished_generation, generation);
  }
}

// Linux may queue a new thread behind its creator, and take 10 ms to migrate it to an idle CPU. So a worker's
// affinity excludes the current CPU until it has started.
static void exclude_current_cpu(ThreadPool *pool, pthread_attr_t *attributes) {
  if (sched_getaffinity(0, sizeof pool->affinity, &pool->affinity) != 0 || CPU_COUNT(&pool->affinity) < 2)
    return;
  cpu_set_t other_cpus = pool->affinity;
  CPU_CLR(sched_getcpu(), &other_cpus);
  pthread_attr_setaffinity_np(attributes, sizeof other_cpus, &other_cpus);
}

ThreadPool *thread_pool_create(int worker_count, Error *error) {
  ThreadPool *pool = allocate_zeroed(1, sizeof *pool + (size_t)worker_count * sizeof(PoolWorker), error);
  if (!pool) return nullptr;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  if (worker_count > 1) exclude_current_cpu(pool, &attributes);
  int error_code = 0;
  for (pool->worker_count = 1; pool->worker_count < worker_count; pool->worker_count++) {
    PoolWorker *worker = &pool->workers[pool->worker_count];
    worker->pool = pool;
    error_code = pthread_create(&worker->thread, &attributes, run_worker_thread, worker);
    if (error_code) break;
  }
  pthread_attr_destroy(&attributes);
  if (!error_code) return pool;
  error_set(error, "cannot start %d threads: %s; use fewer --threads", worker_count, strerror(error_code));
  thread_pool_destroy(pool);
  return nullptr;
}

int thread_pool_get_worker_count(const ThreadPool *pool) { return pool->worker_count; }

void thread_pool_run(ThreadPool *pool, ThreadPoolJob *job, void *context) {
  pool->job = job;
  pool->context = context;
  event_counter_publish(&pool->started_generation, ++pool->generation);
  FloatMode mode = float_mode_flush_denormals();
  job(context, 0);
  float_mode_restore(mode);
  for (int i = 1; i < pool->worker_count; i++)
    event_counter_spin_until(&pool->workers[i].finished_generation, pool->generation);
}

void thread_pool_destroy(ThreadPool *pool) {
  if (!pool) return;
  pool->job = nullptr;
  event_counter_publish(&pool->started_generation, ++pool->generation);
  for (int i = 1; i < pool->worker_count; i++) pthread_join(pool->workers[i].thread, nullptr);
  free(pool);
}
