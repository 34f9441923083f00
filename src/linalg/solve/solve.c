// Dispatches a regular matrix to elimination.c, and any other to sparse_singular.c or least_squares.c.
//
// Until the end, b, x and the residual are stored transposed, so that each vector is contiguous.
#include "linalg/solve/solve.h"

#include <math.h>

#include "linalg/solve/elimination.h"
#include "linalg/solve/least_squares.h"
#include "linalg/solve/scaling.h"
#include "linalg/solve/singularity.h"
#include "linalg/solve/sparse_matrix.h"
#include "linalg/solve/sparse_singular.h"

// Up to this size the SVD takes milliseconds, so the rejection of an inverse can state the rank.
constexpr size_t MAX_ROWS_FOR_INVERSE_RANK = 256;

// Below this size, or above this fraction of nonzero entries, dense elimination is faster.
constexpr size_t MIN_SPARSE_ROWS = 300;
constexpr double MAX_SPARSE_DENSITY = 0.05;

// Up to this size a singular sparse matrix goes to the SVD, which also limits x to the digits of b.
constexpr size_t MAX_SPARSE_ROWS_FOR_SVD = 1024;

[[nodiscard]] static bool create_right_hand_sides(size_t row_count, const Matrix *b, Matrix *vectors,
                                                  Error *error) {
  if (b) return matrix_copy(b, vectors, error) && matrix_transpose(vectors, error);
  if (!matrix_allocate_zeroed(row_count, row_count, vectors, error)) return false;
  for (size_t i = 0; i < row_count; i++) matrix_get_row(vectors, i)[i] = 1;
  return true;
}

[[nodiscard]] static bool finalize_solution_and_residual(const Matrix *b, Solution *solution, Error *error) {
  if (solution->rank_is_upper_bound) return true;
  for (size_t i = 0; i < matrix_get_entry_count(&solution->x); i++)
    if (!isfinite(solution->x.values[i]))
      return FAIL(error, "an entry of the result is too large for double precision (above 1.8e308)");
  if (!matrix_transpose(&solution->x, error) || !matrix_transpose(&solution->residual, error)) return false;
  solution->x.is_vector = solution->residual.is_vector = b && b->is_vector && b->column_count == 1;
  return true;
}

// Replaces `solution`, unless elimination has solved the system and the SVD confirms the full rank.
[[nodiscard]] static bool solve_by_svd(const Matrix *a, const Matrix *vectors, SolveOptions options,
                                       EliminationResult elimination, Solution *solution, Error *error) {
  Solution svd_solution = {};
  const bool ok = solve_least_squares(a, vectors, elimination.spread, options, &svd_solution, error);
  if (elimination.is_solved && !solution_is_singular(&svd_solution)) {
    solution_free(&svd_solution);
  } else {
    solution_free(solution);
    *solution = svd_solution;
  }
  return ok;
}

[[nodiscard]] static bool solve_dense_vectors(const Matrix *a, const Matrix *vectors, bool is_inversion,
                                              SolveOptions options, Solution *solution, Error *error) {
  EliminationResult result;
  if (!solve_by_elimination(system_matrix_from_dense(a), vectors, options, solution, &result, error))
    return false;
  if (result.satisfies_rcond) return true;
  if (is_inversion && options.rcond == 0 && a->row_count > MAX_ROWS_FOR_INVERSE_RANK) {
    if (!detect_singularity(a, execution_get_worker_count(options.execution), solution, error)) return false;
    if (solution->rank_is_upper_bound) return true;
  }
  return solve_by_svd(a, vectors, options, result, solution, error);
}

bool solve_dense(const Matrix *a, const Matrix *b, SolveOptions options, Solution *solution, Error *error) {
  Matrix vectors = {};
  *solution = (Solution){};
  const bool ok = create_right_hand_sides(a->row_count, b, &vectors, error) &&
                  solve_dense_vectors(a, &vectors, !b, options, solution, error);
  matrix_free(&vectors);
  return ok && finalize_solution_and_residual(b, solution, error);
}

static bool prefers_sparse_factors(const TripletMatrix *a, Backend backend) {
  return (backend == BACKEND_AUTO || backend == BACKEND_CPU) && a->row_count >= MIN_SPARSE_ROWS &&
         (double)a->entry_count <= MAX_SPARSE_DENSITY * (double)a->row_count * (double)a->row_count;
}

[[nodiscard]] static bool solve_by_sparse_elimination(const TripletMatrix *a, const Matrix *b,
                                                      SolveOptions options, Solution *solution,
                                                      bool *is_solved, Error *error) {
  SparseMatrix compressed = {};
  Matrix vectors = {};
  EliminationResult result = {};
  bool ok = sparse_matrix_from_triplets(a, options.execution.thread_count, &compressed, error) &&
            create_right_hand_sides(a->row_count, b, &vectors, error) &&
            solve_by_elimination((SystemMatrix){a->row_count, a->column_count, .sparse = &compressed},
                                 &vectors, options, solution, &result, error);
  sparse_matrix_free(&compressed);
  *is_solved = result.satisfies_rcond;
  // Bad scaling can hide part of the rank, and only least_squares.c tries other scalings.
  if (ok && !result.is_solved && options.rcond == 0 && result.spread <= MAX_WELL_SCALED_SPREAD &&
      a->row_count > MAX_SPARSE_ROWS_FOR_SVD)
    ok = solve_singular_sparse_system(a, &vectors, execution_get_worker_count(options.execution), solution,
                                      is_solved, error);
  matrix_free(&vectors);
  return ok;
}

bool solve_sparse(const TripletMatrix *a, const Matrix *b, SolveOptions options, Solution *solution,
                  Error *error) {
  *solution = (Solution){};
  bool requires_svd = a->row_count != a->column_count;
  if (b && !requires_svd && prefers_sparse_factors(a, options.execution.backend)) {
    bool is_solved;
    if (!solve_by_sparse_elimination(a, b, options, solution, &is_solved, error)) return false;
    if (is_solved) return finalize_solution_and_residual(b, solution, error);
    solution_free(solution);
    requires_svd = true;
  }
  Matrix dense = {};
  const bool ok =
      (!requires_svd || least_squares_check_size(a->row_count, a->column_count, options.rcond, error)) &&
      triplet_matrix_to_dense(a, &dense, error) && solve_dense(&dense, b, options, solution, error);
  matrix_free(&dense);
  return ok;
}
