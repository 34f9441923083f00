#include "linalg/solve/scaling.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "linalg/parallel.h"
#include "linalg/solve/balance.h"

// The statistics that each row block accumulates for every column. Only STATISTIC_SUM ignores the row
// factors.
enum { STATISTIC_MAX, STATISTIC_SCALED_SUM, STATISTIC_SUM, STATISTIC_COUNT };

typedef struct ScalingJob {
  SystemMatrix a;
  ScalingMode mode;
  double *row_factors; // 0 for a row of zeros
  Matrix statistics;
} ScalingJob;

static double compute_scale_factor(double max_magnitude) {
  return max_magnitude == 0 ? 0 : fmax(DBL_MIN, fmin(ldexp(1, -ilogb(max_magnitude)), 1 / DBL_MIN));
}

static double find_max_magnitude(const double *values, size_t count) {
  constexpr int LANE_COUNT = 8; // of independent comparisons
  double lanes[LANE_COUNT] = {}, max_magnitude = 0;
  size_t j = 0;
  for (; j + LANE_COUNT <= count; j += LANE_COUNT)
    for (int k = 0; k < LANE_COUNT; k++) lanes[k] = MAX(lanes[k], fabs(values[j + k]));
  for (; j < count; j++) max_magnitude = MAX(max_magnitude, fabs(values[j]));
  for (int k = 0; k < LANE_COUNT; k++) max_magnitude = MAX(max_magnitude, lanes[k]);
  return max_magnitude;
}

static double *get_block_statistic_array(const ScalingJob *job, size_t block, int statistic) {
  return matrix_get_row(&job->statistics, block * STATISTIC_COUNT + (size_t)statistic);
}

static inline void accumulate_column_statistics(double entry, double row_factor,
                                                double *restrict max_magnitude, double *restrict scaled_sum,
                                                double *restrict sum) {
  const double magnitude = fabs(entry);
  const double scaled_magnitude = row_factor * magnitude;
  *max_magnitude = MAX(*max_magnitude, scaled_magnitude);
  *scaled_sum += scaled_magnitude;
  *sum += magnitude;
}

static void accumulate_row_block(void *context, RowBlock block) {
  const ScalingJob *job = context;
  double *restrict max_magnitude = get_block_statistic_array(job, block.index, STATISTIC_MAX);
  double *restrict scaled_sum = get_block_statistic_array(job, block.index, STATISTIC_SCALED_SUM);
  double *restrict sum = get_block_statistic_array(job, block.index, STATISTIC_SUM);
  for (size_t i = block.first_row; i < block.end_row; i++) {
    const RowView row = system_matrix_get_row(job->a, i);
    if (job->mode != SCALE_BALANCED)
      job->row_factors[i] =
          job->mode & SCALE_ROWS ? compute_scale_factor(find_max_magnitude(row.values, row.entry_count)) : 1;
    const double factor = job->row_factors[i];
    // The compiler makes a separate, vectorized loop for a dense row.
    for (size_t k = 0; k < row.entry_count; k++) {
      const size_t j = row_view_get_column(row, k);
      accumulate_column_statistics(row.values[k], factor, &max_magnitude[j], &scaled_sum[j], &sum[j]);
    }
  }
}

static void reduce_column_statistics(const ScalingJob *job, size_t j, Scaling *scaling) {
  double max_magnitude = 0, scaled_sum = 0, sum = 0;
  for (size_t block = 0; block < job->statistics.row_count / STATISTIC_COUNT; block++) {
    max_magnitude = fmax(max_magnitude, get_block_statistic_array(job, block, STATISTIC_MAX)[j]);
    scaled_sum += get_block_statistic_array(job, block, STATISTIC_SCALED_SUM)[j];
    sum += get_block_statistic_array(job, block, STATISTIC_SUM)[j];
  }
  scaling->column_factors[j] = job->mode >= SCALE_COLUMNS ? compute_scale_factor(max_magnitude) : 1;
  scaling->norm = fmax(scaling->norm, sum);
  scaling->scaled_norm = fmax(scaling->scaled_norm, scaled_sum * scaling->column_factors[j]);
}

// A zero row or column gets a factor of 1, which does not count towards the spread.
static void finalize_scale_factors(double *factors, size_t count, Scaling *scaling) {
  double min_factor = INFINITY;
  double max_factor = 0;
  for (size_t i = 0; i < count; i++) {
    if (factors[i] == 0) {
      factors[i] = 1;
      scaling->has_zero_row_or_column = true;
    } else {
      min_factor = fmin(min_factor, factors[i]);
      max_factor = fmax(max_factor, factors[i]);
    }
  }
  scaling->spread *= fmax(1, max_factor / min_factor);
}

bool scaling_compute(SystemMatrix a, ScalingMode mode, int worker_count, Scaling *scaling, Error *error) {
  *scaling = (Scaling){.row_factors = allocate_zeroed(a.row_count + a.column_count, sizeof(double), error),
                       .spread = 1};
  if (!scaling->row_factors) return false;
  scaling->column_factors = scaling->row_factors + a.row_count;
  ScalingJob job = {.a = a, .mode = mode, .row_factors = scaling->row_factors};
  bool ok = (mode != SCALE_BALANCED || compute_balanced_row_factors(a, scaling->row_factors, error)) &&
            matrix_allocate_zeroed(STATISTIC_COUNT * (a.dense ? count_row_blocks(a.dense) : 1),
                                   a.column_count, &job.statistics, error) &&
            (a.sparse || for_each_row_block(a.dense, worker_count, accumulate_row_block, &job, error));
  if (ok && a.sparse) accumulate_row_block(&job, (RowBlock){.end_row = a.row_count});
  for (size_t j = 0; ok && j < a.column_count; j++) reduce_column_statistics(&job, j, scaling);
  finalize_scale_factors(scaling->row_factors, a.row_count, scaling);
  finalize_scale_factors(scaling->column_factors, a.column_count, scaling);
  matrix_free(&job.statistics);
  return ok;
}

void scaling_free(Scaling *scaling) { free(scaling->row_factors); }

void scale_rows(const Matrix *a, const Scaling *scaling, size_t first_row, size_t row_count, double *output) {
  for (size_t i = first_row; i < first_row + row_count; i++, output += a->column_count) {
    const double *row = matrix_get_row(a, i);
    const double factor = scaling->row_factors[i];
    for (size_t j = 0; j < a->column_count; j++) output[j] = factor * row[j] * scaling->column_factors[j];
  }
}

typedef struct ScaledCopyJob {
  const Matrix *a;
  const Scaling *scaling;
  Matrix *scaled;
} ScaledCopyJob;

static void scale_row_block(void *context, RowBlock block) {
  const ScaledCopyJob *job = context;
  scale_rows(job->a, job->scaling, block.first_row, block.end_row - block.first_row,
             matrix_get_row(job->scaled, block.first_row));
}

bool scale_matrix(const Matrix *a, const Scaling *scaling, int worker_count, Matrix *scaled, Error *error) {
  return matrix_allocate(a->row_count, a->column_count, scaled, error) &&
         for_each_row_block(a, worker_count, scale_row_block, &(ScaledCopyJob){a, scaling, scaled}, error);
}

void scale_vectors(Matrix *vectors, const double *factors) {
  for (size_t k = 0; k < vectors->row_count; k++)
    for (size_t i = 0; i < vectors->column_count; i++) matrix_get_row(vectors, k)[i] *= factors[i];
}
