#include "linalg/solve/elimination.h"

#include <float.h>
#include <math.h>

#include "compute/cpu_environment.h"
#include "linalg/parallel.h"
#include "linalg/solve/condition.h"
#include "linalg/solve/refinement.h"
#include "linalg/solve/regularity.h"
#include "linalg/solve/residual.h"

typedef struct EliminationJob {
  SystemMatrix a;
  const Matrix *b;
  Backend requested_backend, backend;
  int worker_count;
  double rcond;
  Scaling scaling;
} EliminationJob;

// The result of elimination with one scaling.
typedef struct EliminationAttempt {
  Solution solution;
  bool is_well_conditioned, is_solved, may_violate_rcond;
} EliminationAttempt;

// The estimates are approximate fits to `bench solve`: library load time, upload time, and flops / rate.
[[nodiscard]] static bool choose_backend(EliminationJob *job, Error *error) {
  constexpr double GPU_EFFICIENCY = 0.45; // cuSOLVER's fraction of the peak double-precision rate
  job->backend = BACKEND_CPU;
  if (job->a.sparse) return true;
  const double n = (double)job->a.row_count;
  const double flops = n * n * (2 * n / 3 + 4 * (double)job->b->row_count);
  const JobEstimate estimate = {
      .cpu_s = 0.004 + flops / (60e9 * pow(cpu_get_core_count(), 0.55)),
      .cuda_s = job->a.row_count == job->a.column_count ? 0.15 + n * n / 1e9 : INFINITY,
      .double_flops = flops / GPU_EFFICIENCY,
      .gpu_bytes =
          (matrix_get_entry_count(job->a.dense) + 2 * matrix_get_entry_count(job->b)) * sizeof(double),
  };
  const bool prefers_serial = job->requested_backend == BACKEND_AUTO && flops / 8e9 < estimate.cpu_s;
  return backend_choose_for_job(prefers_serial ? BACKEND_SERIAL : job->requested_backend, estimate,
                                &job->backend, error);
}

// Probing the GPU takes long enough to overlap with a pass over the matrix.
[[nodiscard]] static bool run_setup_task(void *context, size_t index, Error *error) {
  EliminationJob *job = context;
  return index == 0 ? choose_backend(job, error)
                    : scaling_compute(job->a, SCALE_BOTH, job->worker_count, &job->scaling, error);
}

// An estimate may be several times too low, so it must stay well below 1 / (n epsilon).
[[nodiscard]] static bool estimate_condition_numbers(const Lu *lu, EliminationAttempt *attempt,
                                                     Error *error) {
  Solution *solution = &attempt->solution;
  const double max_condition = 0.1 / (lu->n * DBL_EPSILON);
  if (!estimate_one_norm_condition(lu, false, &solution->condition, error)) return false;
  attempt->is_well_conditioned = solution->condition * lu->scaling->spread < max_condition;
  if (attempt->is_well_conditioned) return true;
  if (!estimate_one_norm_condition(lu, true, &solution->scaled_condition, error)) return false;
  attempt->is_well_conditioned = solution->scaled_condition < max_condition;
  return true;
}

// The 2-norm condition number is at most the geometric mean of those in the 1-norm and the infinity norm,
// whose estimates are seldom more than 3 times too low.
[[nodiscard]] static bool detect_rcond_violation(const EliminationJob *job, const Lu *lu,
                                                 EliminationAttempt *attempt, Error *error) {
  if (job->rcond == 0) return true;
  double condition;
  if (!estimate_infinity_norm_condition(job->a, lu, &condition, error)) return false;
  attempt->may_violate_rcond = !(3 * sqrt(condition) * sqrt(attempt->solution.condition) * job->rcond < 1);
  return true;
}

// On rare matrices, element growth makes the factors inaccurate. Otherwise the scaled residual is a few times
// n epsilon |x|, which is hundreds of times below this bound.
static bool is_residual_rounding_error(const Lu *lu, const Solution *solution) {
  for (size_t k = 0; k < solution->x.row_count; k++) {
    const double *residual = matrix_get_row(&solution->residual, k);
    const double bound = 1e-12 * lu->n * compute_scaled_max_norm(lu, matrix_get_row(&solution->x, k));
    for (int i = 0; i < lu->n; i++)
      if (!(fabs(residual[i]) * lu->scaling->row_factors[i] <= bound) || isinf(bound)) return false;
  }
  return true;
}

[[nodiscard]] static bool solve_with_factors(const EliminationJob *job, const Lu *lu,
                                             EliminationAttempt *attempt, Error *error) {
  if (lu->has_zero_pivot) return true;
  if (!estimate_condition_numbers(lu, attempt, error)) return false;
  bool is_regular = attempt->is_well_conditioned;
  if (!is_regular && !test_regularity(job->a, lu, &is_regular, error)) return false;
  if (!is_regular) return true;
  if (!detect_rcond_violation(job, lu, attempt, error)) return false;

  Solution *solution = &attempt->solution;
  Matrix *x = &solution->x;
  if (!matrix_copy(job->b, x, error) || !lu_solve(lu, false, x, error)) return false;
  const bool ok = job->a.sparse || is_accurate_residual_cheap(job->a.dense, x)
                      ? refine_solution(job->a, lu, job->b, x, &solution->residual, &(bool){}, error)
                      : lu_compute_residual(lu, job->a.dense, x, job->b, &solution->residual, error);
  attempt->is_solved = ok && is_residual_rounding_error(lu, solution);
  if (attempt->is_solved) compute_residual_norms(job->b, solution);
  return ok;
}

// A GPU may lack the memory or the library, or fail at any step. `auto` then starts again on the CPU.
[[nodiscard]] static bool attempt_elimination(EliminationJob *job, EliminationAttempt *attempt,
                                              Error *error) {
  bool ok;
  do {
    solution_free(&attempt->solution);
    *attempt = (EliminationAttempt){.solution = {.rank = job->a.row_count,
                                                 .max_rank = job->a.row_count,
                                                 .used_sparse_factors = job->a.sparse,
                                                 .backend = job->backend}};
    Lu lu;
    ok = lu_factor(job->a, &job->scaling, job->backend, job->worker_count, &lu, error) &&
         solve_with_factors(job, &lu, attempt, error);
    lu_free(&lu);
  } while (!ok && backend_fall_back_to_cpu(job->requested_backend, &job->backend));
  return ok;
}

// A badly scaled matrix that seems ill-conditioned gets a second attempt, with a more thorough scaling.
[[nodiscard]] static bool attempt_each_scaling(EliminationJob *job, EliminationAttempt *attempt,
                                               Error *error) {
  if (job->a.row_count != job->a.column_count || job->scaling.has_zero_row_or_column) return true;
  if (!attempt_elimination(job, attempt, error)) return false;
  if ((attempt->is_solved && attempt->is_well_conditioned) || job->scaling.spread <= MAX_WELL_SCALED_SPREAD)
    return true;
  scaling_free(&job->scaling);
  EliminationAttempt balanced = {};
  const bool ok = scaling_compute(job->a, SCALE_BALANCED, job->worker_count, &job->scaling, error) &&
                  attempt_elimination(job, &balanced, error);
  solution_free(balanced.is_solved ? &attempt->solution : &balanced.solution);
  if (balanced.is_solved) *attempt = balanced;
  return ok;
}

bool solve_by_elimination(SystemMatrix a, const Matrix *b, SolveOptions options, Solution *solution,
                          EliminationResult *result, Error *error) {
  EliminationJob job = {a, b, options.execution.backend,
                        .worker_count = execution_get_worker_count(options.execution),
                        .rcond = options.rcond};
  EliminationAttempt attempt = {};
  bool ok = run_parallel_for_with_denormals(2, a.dense && a.row_count > 1024 ? job.worker_count : 1,
                                            run_setup_task, &job, error);
  result->spread = job.scaling.spread;
  ok = ok && attempt_each_scaling(&job, &attempt, error);
  scaling_free(&job.scaling);
  result->is_solved = attempt.is_solved;
  result->satisfies_rcond = attempt.is_solved && !attempt.may_violate_rcond;
  if (!attempt.is_solved) solution_free(&attempt.solution);
  *solution = attempt.solution;
  return ok;
}
