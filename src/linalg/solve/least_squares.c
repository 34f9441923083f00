#include "linalg/solve/least_squares.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "linalg/solve/consistency.h"
#include "linalg/solve/lapack.h"
#include "linalg/solve/residual.h"

constexpr size_t MAX_RANK = 8192;

typedef struct SvdJob {
  const Matrix *a, *b;
  int worker_count;
  double rank_cut_off; // singular values below this fraction of the largest do not count towards the rank
  int b_digit_count;   // 0 if b shows no sign of rounding, or the user chose the cut-off
  Scaling scaling;
} SvdJob;

// Copies `target->row_count` vectors from `source`, and truncates each to `target->column_count` entries.
static void copy_vectors(const Matrix *source, Matrix *target) {
  for (size_t k = 0; k < target->row_count; k++)
    memcpy(matrix_get_row(target, k), matrix_get_row(source, k), target->column_count * sizeof(double));
}

// Finds the minimum-norm x for each row of `b`, without the singular values below `cut_off`.
[[nodiscard]] static bool run_dgelsd(const SvdJob *job, const Matrix *b, double cut_off, Matrix *x,
                                     Matrix *sigmas, Error *error) {
  const int m = (int)job->a->row_count;
  const int n = (int)job->a->column_count;
  const int stride = MAX(m, n);
  Matrix scaled_a = {}, vectors = {}; // LAPACK overwrites each b with its x, so a row must hold either
  bool ok = scale_matrix(job->a, &job->scaling, job->worker_count, &scaled_a, error) &&
            matrix_transpose(&scaled_a, error) && matrix_allocate(1, (size_t)MIN(m, n), sigmas, error) &&
            matrix_allocate_zeroed(b->row_count, (size_t)stride, &vectors, error) &&
            matrix_allocate(b->row_count, (size_t)n, x, error);
  for (size_t k = 0; ok && k < b->row_count; k++)
    for (int i = 0; i < m; i++)
      matrix_get_row(&vectors, k)[i] = matrix_get_row(b, k)[i] * job->scaling.row_factors[i];
  ok = ok && check_lapack_status(
                 lapack.LAPACKE_dgelsd(LAPACK_COL_MAJOR, m, n, (int)b->row_count, scaled_a.values, m,
                                       vectors.values, stride, sigmas->values, cut_off, &(int){}),
                 "computing the SVD", error);
  if (ok) {
    copy_vectors(&vectors, x);
    scale_vectors(x, job->scaling.column_factors);
  }
  matrix_free(&scaled_a);
  matrix_free(&vectors);
  return ok;
}

[[nodiscard]] static bool compute_residuals(const SvdJob *job, const Matrix *x, const Matrix *b,
                                            Matrix *residuals, Error *error) {
  if (is_accurate_residual_cheap(job->a, job->b))
    return compute_accurate_residual(system_matrix_from_dense(job->a), x, b, job->worker_count, residuals,
                                     error);
  if (!matrix_copy(b, residuals, error)) return false;
  lapack_compute_residual(job->a, x, residuals);
  return true;
}

static size_t count_sigmas_above(const Matrix *sigmas, double cut_off) {
  size_t count = 0;
  while (count < sigmas->column_count && sigmas->values[count] > cut_off * sigmas->values[0]) count++;
  return count;
}

// With `limits_to_b_digits`, x omits the singular values that would only amplify the rounding of b.
[[nodiscard]] static bool solve_by_truncated_svd(const SvdJob *job, bool limits_to_b_digits,
                                                 Solution *solution, Error *error) {
  const double cut_off = fmax(job->rank_cut_off, limits_to_b_digits ? exp10(-job->b_digit_count) : 0);
  Matrix vectors = {}, x = {}, residuals = {}, sigmas = {};
  *solution = (Solution){.max_rank = MIN(job->a->row_count, job->a->column_count), .backend = BACKEND_CPU};
  const bool ok = append_consistency_probes(job->b, job->a->row_count == job->a->column_count, &job->scaling,
                                            &vectors, error) &&
                  run_dgelsd(job, &vectors, cut_off, &x, &sigmas, error) &&
                  compute_residuals(job, &x, &vectors, &residuals, error) &&
                  matrix_allocate(job->b->row_count, x.column_count, &solution->x, error) &&
                  matrix_allocate(job->b->row_count, residuals.column_count, &solution->residual, error);
  if (ok) {
    copy_vectors(&x, &solution->x);
    copy_vectors(&residuals, &solution->residual);
    compute_residual_norms(job->b, solution);
    const size_t used_count = count_sigmas_above(&sigmas, cut_off);
    solution->rank = count_sigmas_above(&sigmas, job->rank_cut_off);
    solution->b_digit_count = used_count < solution->rank ? job->b_digit_count : 0;
    solution->condition = solution_is_singular(solution)
                              ? 1 / job->rank_cut_off
                              : sigmas.values[0] / sigmas.values[solution->max_rank - 1];
    solution->is_inconsistent = used_count < job->a->row_count &&
                                is_system_inconsistent(&(TruncatedSolve){
                                    system_matrix_from_dense(job->a), job->b, &x, &residuals, &job->scaling,
                                    job->rank_cut_off, sigmas.values[0], solution->relative_residual});
  }
  matrix_free(&vectors);
  matrix_free(&x);
  matrix_free(&residuals);
  matrix_free(&sigmas);
  return ok;
}

// The higher cut-off is used only if A is singular, and x still satisfies b to within its rounding.
static bool is_digit_limit_valid(const Solution *solution) {
  return solution->b_digit_count == 0 || (solution_is_singular(solution) && !solution->is_inconsistent);
}

// A square matrix that reaches this file is almost always singular, and a rectangular one seldom is. Each
// starts with the cut-off that is likely to be final, so that one decomposition is usually enough.
[[nodiscard]] static bool solve_with_best_cut_off(const SvdJob *job, Solution *solution, Error *error) {
  const bool is_rounded = job->b_digit_count > 0;
  if (!is_rounded || job->a->row_count != job->a->column_count) {
    if (!solve_by_truncated_svd(job, false, solution, error)) return false;
    if (!is_rounded || !solution_is_singular(solution) || solution->is_inconsistent) return true;
  }
  Solution limited;
  const bool ok = solve_by_truncated_svd(job, true, &limited, error);
  if (ok && is_digit_limit_valid(&limited)) {
    solution_free(solution);
    *solution = limited;
    return true;
  }
  solution_free(&limited);
  if (!ok) return false;
  if (solution->x.values) return true;
  return solve_by_truncated_svd(job, false, solution, error);
}

[[nodiscard]] static bool solve_with_scaling_mode(SvdJob job, ScalingMode mode, Solution *solution,
                                                  Error *error) {
  *solution = (Solution){};
  const bool ok =
      scaling_compute(system_matrix_from_dense(job.a), mode, job.worker_count, &job.scaling, error) &&
      solve_with_best_cut_off(&job, solution, error);
  scaling_free(&job.scaling);
  return ok;
}

bool least_squares_check_size(size_t row_count, size_t column_count, double rcond, Error *error) {
  if (MIN(row_count, column_count) <= MAX_RANK) return true;
  const char *cause = row_count != column_count ? "is rectangular"
                      : rcond > 0               ? "may have singular values below rcond"
                                                : "is singular or nearly so";
  return FAIL(error, "the %zu x %zu matrix %s, which requires an SVD; the limit for that is %zu x %zu",
              row_count, column_count, cause, MAX_RANK, MAX_RANK);
}

// Bad scaling can hide part of the rank. But scaling the rows changes which x minimizes |Ax - b|, unless the
// system is consistent, and scaling the columns changes which x has the minimum norm. So a scaling is used
// only if it raises the rank, and never with the user's `rcond`, which refers to A as given.
bool solve_least_squares(const Matrix *a, const Matrix *b, double spread, SolveOptions options,
                         Solution *solution, Error *error) {
  const bool has_rcond = options.rcond > 0;
  const SvdJob job = {
      a, b, options.execution.thread_count,
      .rank_cut_off = has_rcond ? options.rcond : (double)MAX(a->row_count, a->column_count) * DBL_EPSILON,
      .b_digit_count = has_rcond ? 0 : count_rounded_digits(b)};
  bool ok = least_squares_check_size(a->row_count, a->column_count, options.rcond, error) &&
            lapack_load(job.worker_count, error) &&
            solve_with_scaling_mode(job, SCALE_NEITHER, solution, error);
  if (has_rcond || spread <= MAX_WELL_SCALED_SPREAD) return ok;
  for (ScalingMode mode = SCALE_ROWS; ok && solution_is_singular(solution) && mode <= SCALE_BOTH; mode++) {
    Solution candidate;
    ok = solve_with_scaling_mode(job, mode, &candidate, error);
    if (ok && candidate.rank > solution->rank && !(mode & SCALE_ROWS && candidate.is_inconsistent)) {
      candidate.scaled_condition = candidate.condition;
      candidate.condition = solution->condition;
      candidate.minimizes_scaled_norm = mode & SCALE_COLUMNS && candidate.rank < a->column_count;
      solution_free(solution);
      *solution = candidate;
    } else {
      solution_free(&candidate);
    }
  }
  return ok;
}
