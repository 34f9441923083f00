// Back end selection, and the requested decomposition of a job.
#pragma once

#include "base/error.h"

typedef enum Backend : int { BACKEND_AUTO, BACKEND_SERIAL, BACKEND_CPU, BACKEND_CUDA, BACKEND_COUNT } Backend;

// How a grid is partitioned among CUDA blocks.
typedef enum Split : int { SPLIT_UNSET, SPLIT_ROWS, SPLIT_COLUMNS, SPLIT_TILES, SPLIT_COUNT } Split;

enum { DEFAULT_BLOCK_THREADS = 256, MAX_BLOCK_THREADS = 1024 }; // in a CUDA block

// A zeroed instance requests the tuned path of the fastest back end.
typedef struct Execution {
  Backend backend;
  int thread_count; // CPU: workers. CUDA: threads in a block
  int block_count;
  Split split;
} Execution;

// The CPU worker count; 0 means one per core.
static inline int execution_get_worker_count(Execution execution) {
  return execution.backend == BACKEND_SERIAL ? 1 : execution.thread_count;
}

extern const char *const backend_names[BACKEND_COUNT];
extern const char *const split_names[SPLIT_COUNT];

// Resolves `requested`, given the job's estimated duration on the CPU and on an initialized GPU. `auto`
// selects CUDA only if it is faster including startup, and the GPU can load the kernels. Fails if `requested`
// is BACKEND_CUDA and no GPU is available.
[[nodiscard]] bool backend_choose(Backend requested, double cpu_s, double cuda_s, Backend *chosen,
                                  Error *error);

typedef struct JobEstimate {
  double cpu_s;
  double cuda_s;       // on an initialized GPU, without the time for `double_flops`
  double double_flops; // divided by the peak rate of the GPU that is found, which varies 100-fold by model
  size_t gpu_bytes;    // that must be free
} JobEstimate;

// backend_choose() for a job whose speed depends on the GPU's model, or that needs much of its memory.
[[nodiscard]] bool backend_choose_for_job(Backend requested, JobEstimate estimate, Backend *chosen,
                                          Error *error);

// Call it after a job has failed on `*chosen`. If that is a GPU that `auto` chose, it sets `*chosen` to
// BACKEND_CPU and returns true, and the caller runs the job again. Otherwise the failure is final.
[[nodiscard]] bool backend_fall_back_to_cpu(Backend requested, Backend *chosen);
