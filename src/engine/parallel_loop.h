// A loop whose iterations are shared among the workers that the caller lent.
#pragma once

#include "drumsynth.h"

typedef void LoopBody(void *context, int index);

// Calls `body` for each index below `count`, with denormals flushed. The indices start in ascending order.
void run_parallel_loop(DrumsynthWorkers workers, int count, LoopBody *body, void *context);
