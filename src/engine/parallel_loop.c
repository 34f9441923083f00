#include "engine/parallel_loop.h"

#include <stdatomic.h>

#include "compute/float_mode.h"

typedef struct ParallelLoop {
  LoopBody *body;
  void *context;
  int count;
  atomic_int next_index;
} ParallelLoop;

static void run_parallel_loop_iterations(void *context, [[maybe_unused]] int worker_index) {
  ParallelLoop *loop = context;
  const FloatMode mode = float_mode_flush_denormals();
  for (int index; (index = loop->next_index++) < loop->count;) loop->body(loop->context, index);
  float_mode_restore(mode);
}

void run_parallel_loop(DrumsynthWorkers workers, int count, LoopBody *body, void *context) {
  ParallelLoop loop = {body, context, .count = count};
  if (count > 1 && workers.run_task)
    workers.run_task(workers.context, run_parallel_loop_iterations, &loop);
  else if (count > 0)
    run_parallel_loop_iterations(&loop, 0);
}
