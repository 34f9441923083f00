#include "linalg/solve/residual.h"

#include <math.h>

#include "compute/cpu_environment.h"
#include "linalg/parallel.h"
#include "linalg/solve/exact_dot.h"

typedef struct ResidualJob {
  SystemMatrix a;
  const Matrix *x, *b;
  Matrix *residual;
  ExactDot *dot;
} ResidualJob;

static void compute_residual_block(void *context, RowBlock block) {
  const ResidualJob *job = context;
  for (size_t i = block.first_row; i < block.end_row; i++) {
    const RowView row = system_matrix_get_row(job->a, i);
    for (size_t k = 0; k < job->x->row_count; k++)
      matrix_get_row(job->residual, k)[i] =
          job->dot(-matrix_get_row(job->b, k)[i], row, matrix_get_row(job->x, k));
  }
}

bool compute_accurate_residual(SystemMatrix a, const Matrix *x, const Matrix *b, int worker_count,
                               Matrix *residual, Error *error) {
  static ExactDot *const dots[] = {LIST_LEVEL_VARIANTS(exact_dot)};
  CpuLevel level;
  if (!cpu_choose_level(&level, error) || !matrix_allocate(b->row_count, b->column_count, residual, error))
    return false;
  ResidualJob job = {a, x, b, residual, dots[level]};
  if (a.dense) return for_each_row_block(a.dense, worker_count, compute_residual_block, &job, error);
  compute_residual_block(&job, (RowBlock){.end_row = a.row_count});
  return true;
}

bool is_accurate_residual_cheap(const Matrix *a, const Matrix *x) {
  return x->row_count <= 8 || x->row_count * matrix_get_entry_count(a) <= 1 << 22;
}

double compute_euclidean_norm(const double *values, size_t count) {
  double max_magnitude = 0, sum = 0;
  for (size_t i = 0; i < count; i++) {
    if (isnan(values[i])) return INFINITY;
    max_magnitude = MAX(max_magnitude, fabs(values[i]));
  }
  for (size_t i = 0; max_magnitude != 0 && i < count; i++)
    sum += (values[i] / max_magnitude) * (values[i] / max_magnitude);
  return isnan(sum) ? INFINITY : max_magnitude * sqrt(sum);
}

void compute_residual_norms(const Matrix *b, Solution *solution) {
  solution->residual_norm = solution->relative_residual = 0;
  for (size_t k = 0; k < b->row_count; k++) {
    const double norm = compute_euclidean_norm(matrix_get_row(&solution->residual, k), b->column_count);
    solution->residual_norm = hypot(solution->residual_norm, norm);
    if (norm > 0)
      solution->relative_residual = fmax(
          solution->relative_residual, norm / compute_euclidean_norm(matrix_get_row(b, k), b->column_count));
  }
}
