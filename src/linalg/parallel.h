// Parallel loops over matrices, on `worker_count` threads (0: one per core).
#pragma once

#include "compute/parallel_for.h"
#include "linalg/matrix.h"

// Like run_parallel_for(), but in the caller's floating-point mode, so denormals are not flushed to zero.
[[nodiscard]] bool run_parallel_for_with_denormals(size_t count, int worker_count, ParallelJob *job,
                                                   void *context, Error *error);

constexpr size_t MAX_ROW_BLOCKS = 64;

// The rows from `first_row` up to, but excluding, `end_row`.
typedef struct RowBlock {
  size_t index, first_row, end_row;
} RowBlock;

typedef void RowBlockJob(void *context, RowBlock block);

// The count depends only on the size of `matrix`, so no result depends on the worker count.
size_t count_row_blocks(const Matrix *matrix);

[[nodiscard]] bool for_each_row_block(const Matrix *matrix, int worker_count, RowBlockJob *job, void *context,
                                      Error *error);
