#include "linalg/parallel.h"

#include "compute/float_mode.h"

// A smaller block does not repay the overhead of a thread.
constexpr size_t MIN_BLOCK_ENTRIES = 1 << 18;
constexpr size_t MIN_BLOCK_ROWS = 16;

typedef struct ParallelLoop {
  ParallelJob *job;
  void *context;
  FloatMode caller_mode;
} ParallelLoop;

[[nodiscard]] static bool run_iteration_in_caller_mode(void *context, size_t index, Error *error) {
  const ParallelLoop *loop = context;
  float_mode_restore(loop->caller_mode);
  return loop->job(loop->context, index, error);
}

bool run_parallel_for_with_denormals(size_t count, int worker_count, ParallelJob *job, void *context,
                                     Error *error) {
  ParallelLoop loop = {job, context, float_mode_get()};
  return run_parallel_for(count, worker_count, run_iteration_in_caller_mode, &loop, error);
}

typedef struct RowBlockLoop {
  size_t row_count, block_count;
  RowBlockJob *job;
  void *context;
} RowBlockLoop;

size_t count_row_blocks(const Matrix *matrix) {
  size_t block_count =
      MIN(matrix_get_entry_count(matrix) / MIN_BLOCK_ENTRIES, matrix->row_count / MIN_BLOCK_ROWS);
  return MAX(1, MIN(block_count, MAX_ROW_BLOCKS));
}

[[nodiscard]] static bool run_row_block_job(void *context, size_t index, Error *) {
  const RowBlockLoop *loop = context;
  loop->job(loop->context, (RowBlock){index, index * loop->row_count / loop->block_count,
                                      (index + 1) * loop->row_count / loop->block_count});
  return true;
}

bool for_each_row_block(const Matrix *matrix, int worker_count, RowBlockJob *job, void *context,
                        Error *error) {
  RowBlockLoop loop = {matrix->row_count, count_row_blocks(matrix), job, context};
  return run_parallel_for_with_denormals(loop.block_count, worker_count, run_row_block_job, &loop, error);
}
