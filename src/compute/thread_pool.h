// A fixed set of reusable threads that all run the same function.
#pragma once

#include "base/error.h"

typedef struct ThreadPool ThreadPool;
typedef void ThreadPoolJob(void *context, int worker_index);

// The calling thread is worker 0, so a pool of one starts no thread.
[[nodiscard]] ThreadPool *thread_pool_create(int worker_count, Error *error);
void thread_pool_destroy(ThreadPool *pool);

int thread_pool_get_worker_count(const ThreadPool *pool);

// Runs `job` on every worker, with denormals flushed, and returns when all have finished.
// One thread at a time may call it.
void thread_pool_run(ThreadPool *pool, ThreadPoolJob *job, void *context);
