// If A has nullity k, adding a constant to k suitable entries (i, j), the pivots, gives a regular matrix M.
// Then Mx = b implies Ax = b for each b in A's range, column i of M's inverse is a null vector of A, and its
// row j is a left null vector. Inverse iteration with a slightly shifted A proposes the pivots. They are
// accepted if M is regular, which bounds the nullity from above, and if A annihilates all k null vectors.
#include "linalg/solve/sparse_singular.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "linalg/solve/consistency.h"
#include "linalg/solve/refinement.h"
#include "linalg/solve/regularity.h"
#include "linalg/solve/residual.h"
#include "linalg/solve/sparse_matrix.h"

constexpr double RELATIVE_SHIFT = 1e-14;
// Each of two iterations multiplies an eigenvector by shift / (shift + eigenvalue). This gain therefore
// selects the eigenvalues below about 100 shifts.
constexpr double MIN_NULL_VECTOR_GAIN = 1e-4;

typedef struct SingularJob {
  const TripletMatrix *triplets;
  SystemMatrix a;
  Scaling scaling; // the identity, with A's norm
  int worker_count;
  double cut_off; // singular values below this fraction of the norm count as zero
} SingularJob;

typedef struct PivotIndices {
  size_t count, indices[MAX_SPARSE_NULLITY];
} PivotIndices;

// A with some entries increased, and its factors. Safe to free when zeroed.
typedef struct ModifiedMatrix {
  SparseMatrix entries;
  SystemMatrix view;
  Lu lu;
} ModifiedMatrix;

// Adds `increment` to `count` entries: on the diagonal if `rows` and `columns` are nullptr.
[[nodiscard]] static bool factor_modified_matrix(const SingularJob *job, size_t count, const size_t *rows,
                                                 const size_t *columns, double increment,
                                                 ModifiedMatrix *modified, Error *error) {
  const TripletMatrix *a = job->triplets;
  TripletMatrix sum;
  if (!triplet_matrix_allocate(a->row_count, a->column_count, a->entry_count + count, &sum, error))
    return false;
  for (size_t k = 0; k < a->entry_count; k++)
    triplet_matrix_append(&sum, (size_t)a->row_indices[k], (size_t)a->column_indices[k], a->values[k]);
  for (size_t k = 0; k < count; k++)
    triplet_matrix_append(&sum, rows ? rows[k] : k, columns ? columns[k] : k, increment);
  const bool ok = sparse_matrix_from_triplets(&sum, job->worker_count, &modified->entries, error);
  triplet_matrix_free(&sum);
  modified->view = (SystemMatrix){a->row_count, a->column_count, .sparse = &modified->entries};
  return ok && lu_factor(modified->view, &job->scaling, BACKEND_CPU, job->worker_count, &modified->lu, error);
}

static void free_modified_matrix(ModifiedMatrix *modified) {
  lu_free(&modified->lu);
  sparse_matrix_free(&modified->entries);
}

static void add_scaled_vector(double factor, const double *source, size_t count, double *target) {
  for (size_t i = 0; i < count; i++) target[i] += factor * source[i];
}

// Gaussian elimination with complete pivoting, until no entry exceeds `threshold`. It overwrites `vectors`.
static void select_pivots(Matrix *vectors, double threshold, PivotIndices *pivots) {
  const size_t n = vectors->column_count;
  for (pivots->count = 0; pivots->count < vectors->row_count; pivots->count++) {
    size_t max_index = 0;
    for (size_t i = 0; i < matrix_get_entry_count(vectors); i++)
      if (fabs(vectors->values[i]) > fabs(vectors->values[max_index])) max_index = i;
    if (!(fabs(vectors->values[max_index]) > threshold)) return;
    const size_t index = max_index % n;
    pivots->indices[pivots->count] = index;
    const double *pivot_row = matrix_get_row(vectors, max_index / n);
    for (size_t k = 1; k <= vectors->row_count; k++) { // the pivot row is last, and cancels itself
      double *row = matrix_get_row(vectors, (max_index / n + k) % vectors->row_count);
      add_scaled_vector(-row[index] / pivot_row[index], pivot_row, n, row);
    }
  }
}

[[nodiscard]] static bool find_pivot_indices(const Lu *shifted, double shift, bool transposed,
                                             PivotIndices *pivots, Error *error) {
  Matrix vectors;
  if (!matrix_allocate(MAX_SPARSE_NULLITY, (size_t)shifted->n, &vectors, error)) return false;
  unsigned short seed[3] = {7, 8, 9};
  for (size_t i = 0; i < matrix_get_entry_count(&vectors); i++) vectors.values[i] = erand48(seed) - 0.5;
  bool ok = true;
  for (int iteration = 0; ok && iteration < 2; iteration++) {
    for (size_t i = 0; i < matrix_get_entry_count(&vectors); i++) vectors.values[i] *= shift;
    ok = lu_solve(shifted, transposed, &vectors, error);
  }
  if (ok) select_pivots(&vectors, MIN_NULL_VECTOR_GAIN / sqrt(shifted->n), pivots);
  matrix_free(&vectors);
  return ok;
}

[[nodiscard]] static bool propose_pivots(const SingularJob *job, PivotIndices *rows, PivotIndices *columns,
                                         Error *error) {
  const double shift = RELATIVE_SHIFT * job->scaling.norm;
  ModifiedMatrix shifted = {};
  const bool ok =
      factor_modified_matrix(job, job->a.row_count, nullptr, nullptr, shift, &shifted, error) &&
      (shifted.lu.has_zero_pivot || (find_pivot_indices(&shifted.lu, shift, true, rows, error) &&
                                     find_pivot_indices(&shifted.lu, shift, false, columns, error)));
  free_modified_matrix(&shifted);
  return ok;
}

// Makes `vector` orthogonal to the first `count` rows of the orthonormal `basis`. The second pass removes the
// rounding error of the first.
static void orthogonalize_vector(const Matrix *basis, size_t count, double *vector) {
  for (size_t k = 0; k < 2 * count; k++) {
    const double *direction = matrix_get_row(basis, k % count);
    double component = 0;
    for (size_t i = 0; i < basis->column_count; i++) component += direction[i] * vector[i];
    add_scaled_vector(-component, direction, basis->column_count, vector);
  }
}

static void orthogonalize_rows(const Matrix *basis, Matrix *vectors) {
  for (size_t k = 0; k < vectors->row_count; k++)
    orthogonalize_vector(basis, basis->row_count, matrix_get_row(vectors, k));
}

[[nodiscard]] static bool compute_null_basis(const Lu *lu, bool transposed, const PivotIndices *pivots,
                                             Matrix *basis, Error *error) {
  if (!matrix_allocate_zeroed(pivots->count, (size_t)lu->n, basis, error)) return false;
  for (size_t k = 0; k < basis->row_count; k++) matrix_get_row(basis, k)[pivots->indices[k]] = 1;
  if (!lu_solve(lu, transposed, basis, error)) return false;
  for (size_t k = 0; k < basis->row_count; k++) {
    double *vector = matrix_get_row(basis, k);
    orthogonalize_vector(basis, k, vector);
    const double norm = compute_euclidean_norm(vector, basis->column_count);
    for (size_t i = 0; i < basis->column_count; i++) vector[i] /= norm;
  }
  return true;
}

[[nodiscard]] static bool test_null_basis(const SingularJob *job, const Matrix *basis, bool *is_null,
                                          Error *error) {
  Matrix zeros = {}, products = {};
  const bool ok = matrix_allocate_zeroed(basis->row_count, basis->column_count, &zeros, error) &&
                  compute_accurate_residual(job->a, basis, &zeros, job->worker_count, &products, error);
  *is_null = ok && compute_euclidean_norm(products.values, matrix_get_entry_count(&products)) <=
                       job->cut_off * job->scaling.norm;
  matrix_free(&zeros);
  matrix_free(&products);
  return ok;
}

// Projects each row of `vectors` on to A's range, solves, and removes the null-space component of x.
[[nodiscard]] static bool apply_pseudoinverse(const ModifiedMatrix *regular, const Matrix *left_basis,
                                              const Matrix *right_basis, const Matrix *vectors, Matrix *x,
                                              Error *error) {
  Matrix projected = {}, residuals = {};
  if (!matrix_copy(vectors, &projected, error)) return false;
  orthogonalize_rows(left_basis, &projected);
  const bool ok = matrix_copy(&projected, x, error) && lu_solve(&regular->lu, false, x, error) &&
                  refine_solution(regular->view, &regular->lu, &projected, x, &residuals, &(bool){}, error);
  if (ok) orthogonalize_rows(right_basis, x);
  matrix_free(&projected);
  matrix_free(&residuals);
  return ok;
}

[[nodiscard]] static bool solve_with_null_bases(const SingularJob *job, const ModifiedMatrix *regular,
                                                const Matrix *left_basis, const Matrix *right_basis,
                                                const Matrix *b, Solution *solution, Error *error) {
  *solution = (Solution){.rank = job->a.row_count - right_basis->row_count,
                         .max_rank = job->a.row_count,
                         .condition = 1 / job->cut_off,
                         .used_sparse_factors = true,
                         .backend = BACKEND_CPU};
  Matrix vectors = {};
  const bool ok = append_consistency_probes(b, true, &job->scaling, &vectors, error) &&
                  apply_pseudoinverse(regular, left_basis, right_basis, &vectors, &solution->x, error) &&
                  compute_accurate_residual(job->a, &solution->x, &vectors, job->worker_count,
                                            &solution->residual, error);
  matrix_free(&vectors);
  if (!ok) return false;
  compute_residual_norms(b, solution);
  solution->is_inconsistent =
      is_system_inconsistent(&(TruncatedSolve){job->a, b, &solution->x, &solution->residual, &job->scaling,
                                               job->cut_off, job->scaling.norm, solution->relative_residual});
  solution->x.row_count = solution->residual.row_count = b->row_count; // drops the probes
  return true;
}

[[nodiscard]] static bool solve_with_pivots(const SingularJob *job, const PivotIndices *rows,
                                            const PivotIndices *columns, const Matrix *b, Solution *solution,
                                            bool *is_solved, Error *error) {
  ModifiedMatrix regular = {};
  Matrix left_basis = {}, right_basis = {};
  bool is_regular = false;
  bool ok = factor_modified_matrix(job, rows->count, rows->indices, columns->indices, job->scaling.norm,
                                   &regular, error) &&
            (regular.lu.has_zero_pivot || test_regularity(regular.view, &regular.lu, &is_regular, error));
  if (ok && is_regular)
    ok = compute_null_basis(&regular.lu, false, rows, &right_basis, error) &&
         test_null_basis(job, &right_basis, is_solved, error);
  if (ok && *is_solved)
    ok = compute_null_basis(&regular.lu, true, columns, &left_basis, error) &&
         solve_with_null_bases(job, &regular, &left_basis, &right_basis, b, solution, error);
  free_modified_matrix(&regular);
  matrix_free(&left_basis);
  matrix_free(&right_basis);
  return ok;
}

bool solve_singular_sparse_system(const TripletMatrix *a, const Matrix *b, int worker_count,
                                  Solution *solution, bool *is_solved, Error *error) {
  SparseMatrix entries = {};
  SingularJob job = {a,
                     {a->row_count, a->column_count, .sparse = &entries},
                     .worker_count = worker_count,
                     .cut_off = (double)a->row_count * DBL_EPSILON};
  PivotIndices rows = {}, columns = {};
  *is_solved = false;
  bool ok = sparse_matrix_from_triplets(a, worker_count, &entries, error) &&
            scaling_compute(job.a, SCALE_NEITHER, worker_count, &job.scaling, error) &&
            propose_pivots(&job, &rows, &columns, error);
  if (ok && rows.count > 0 && rows.count == columns.count)
    ok = solve_with_pivots(&job, &rows, &columns, b, solution, is_solved, error);
  scaling_free(&job.scaling);
  sparse_matrix_free(&entries);
  return ok;
}
