#define SUITE "sparse"
#include <math.h>

#include "solve/backends.h"

static TripletMatrix create_triplets(size_t size, size_t capacity) {
  TripletMatrix a;
  ASSERT_OK(triplet_matrix_allocate(size, size, capacity, &a, &error));
  return a;
}

static Solution solve_triplets(const TripletMatrix *a, const Matrix *b) {
  Solution solution;
  ASSERT_OK(solve_sparse(a, b, (SolveOptions){}, &solution, &error));
  return solution;
}

typedef enum Structure : int {
  POSITIVE_DEFINITE,
  INDEFINITE,
  UNSYMMETRIC,
  BADLY_SCALED,
  STRUCTURE_COUNT
} Structure;

// Diagonally dominant, with integer entries, some of them at equal indices.
static TripletMatrix create_random_triplets(int n, Structure structure) {
  TripletMatrix a = create_triplets((size_t)n, 7 * (size_t)n);
  for (size_t i = 0; i < a.row_count; i++) {
    triplet_matrix_append(&a, i, i, structure != POSITIVE_DEFINITE && i == a.row_count / 2 ? -200 : 200);
    for (int k = 0; k < 3; k++) {
      const size_t j = (size_t)get_random_int(0, n - 1);
      const double value = get_random_int(-9, 9);
      triplet_matrix_append(&a, i, j, value);
      triplet_matrix_append(&a, j, i, structure <= INDEFINITE ? value : get_random_int(-9, 9));
    }
  }
  for (size_t k = 0; structure == BADLY_SCALED && k < a.entry_count; k++)
    a.values[k] *= exp2(a.row_indices[k] % 90);
  return a;
}

TEST_WITH(sparse_and_dense_factors_give_the_same_solution_and_condition, STRUCTURE_COUNT, REQUIRES_NOTHING,
          "") {
  set_random_seed(_i);
  const int n = get_random_int(300, 400);
  TripletMatrix a = create_random_triplets(n, (Structure)_i);
  Matrix dense, x = create_random_matrix(n, 3, 9);
  ASSERT_OK(triplet_matrix_to_dense(&a, &dense, &error));
  Matrix b = multiply_matrices(&dense, &x);
  Solution actual = solve_triplets(&a, &b);
  Solution expected = solve_on_backend(&dense, &b, BACKEND_CPU);
  ck_assert(actual.used_sparse_factors && actual.rank == (size_t)n);
  ck_assert_double_le(compute_max_difference(&actual.x, &x), 1e-20);
  ck_assert_double_eq_tol(actual.condition / expected.condition, 1, 1e-6);
  triplet_matrix_free(&a);
  matrix_free(&dense);
  matrix_free(&x);
  matrix_free(&b);
  solution_free(&actual);
  solution_free(&expected);
}

// A = D'D, where D takes second differences from a clamped end. With a unit load at the tip, the bending
// moments are n, n - 1, ..., 1, and the tip's deflection is the sum of their squares.
TEST(a_cantilever_with_a_condition_of_1e14_has_the_theoretical_deflection) {
  constexpr int N = 2000;
  static const double stencil[] = {1, -2, 1};
  TripletMatrix a = create_triplets(N, 9 * N);
  for (size_t k = 0; k < N; k++)
    for (size_t i = 0; i <= MIN(k, 2); i++)
      for (size_t j = 0; j <= MIN(k, 2); j++)
        triplet_matrix_append(&a, k - i, k - j, stencil[i] * stencil[j]);
  Matrix b = create_random_matrix(N, 1, 0);
  b.values[N - 1] = 1;
  Solution solution = solve_triplets(&a, &b);
  ck_assert(solution.used_sparse_factors && solution.condition > 1e13);
  ck_assert_double_eq_tol(solution.x.values[N - 1], N * (N + 1.0) * (2 * N + 1) / 6, 1e-3);
  triplet_matrix_free(&a);
  matrix_free(&b);
  solution_free(&solution);
}

// Springs in a row with free ends: a constant vector is in the null space.
static TripletMatrix create_free_chain(size_t node_count) {
  TripletMatrix a = create_triplets(node_count, 4 * node_count);
  for (size_t k = 1; k < node_count; k++)
    for (size_t i = k - 1; i <= k; i++)
      for (size_t j = k - 1; j <= k; j++)
        triplet_matrix_append(&a, i, j, (i == j ? 1 : -1) * (k % 2 ? 0.1 : 0.2));
  return a;
}

TEST_WITH(a_singular_sparse_system_is_checked_like_a_dense_one, 2, REQUIRES_NOTHING, "") {
  const int node_count = _i ? 20001 : 301;
  TripletMatrix a = create_free_chain((size_t)node_count);
  Matrix b = create_random_matrix(node_count, 1, 0);
  b.values[node_count - 1] = 1;
  for (int is_balanced = 0; is_balanced < 2; is_balanced++) {
    b.values[0] = -is_balanced;
    Solution solution = solve_triplets(&a, &b);
    ck_assert(solution.rank == a.row_count - 1 && solution.is_inconsistent == !is_balanced);
    if (is_balanced)
      ck_assert_double_eq_tol((solution.x.values[node_count - 1] - solution.x.values[0]) / (node_count - 1),
                              (1 / 0.1 + 1 / 0.2) / 2, _i ? 1e-6 : 1e-9);
    solution_free(&solution);
  }
  triplet_matrix_free(&a);
  matrix_free(&b);
}

// Each of the first 3 rows is replaced by a later one, so the left and right null spaces differ.
TEST(a_singular_unsymmetric_system_has_the_same_solution_with_sparse_factors_as_with_the_svd) {
  constexpr int N = 1025;
  TripletMatrix regular = create_random_triplets(N, UNSYMMETRIC);
  TripletMatrix a = create_triplets(N, 2 * regular.entry_count);
  for (size_t k = 0; k < regular.entry_count; k++) {
    const size_t row = (size_t)regular.row_indices[k];
    const size_t column = (size_t)regular.column_indices[k];
    if (row >= 3) triplet_matrix_append(&a, row, column, regular.values[k]);
    if (row >= N - 3) triplet_matrix_append(&a, N - 1 - row, column, regular.values[k]);
  }
  Matrix dense, b = create_random_matrix(N, 2, 9);
  ASSERT_OK(triplet_matrix_to_dense(&a, &dense, &error));
  Solution actual = solve_triplets(&a, &b);
  Solution expected = solve_on_backend(&dense, &b, BACKEND_CPU);
  ck_assert(actual.used_sparse_factors && actual.rank == N - 3 && actual.is_inconsistent);
  ck_assert_double_le(compute_relative_error(&actual.x, &expected.x), 1e-12);
  triplet_matrix_free(&regular);
  triplet_matrix_free(&a);
  matrix_free(&dense);
  matrix_free(&b);
  solution_free(&actual);
  solution_free(&expected);
}

TEST(rcond_requires_an_svd_only_near_the_reciprocal_condition_number) {
  constexpr int N = 9000;
  TripletMatrix a = create_triplets(N, N);
  for (size_t i = 0; i < N; i++) triplet_matrix_append(&a, i, i, i ? 1 : 1e-3);
  Matrix b = create_random_matrix(N, 1, 9);
  Solution solution;
  ASSERT_OK(solve_sparse(&a, &b, (SolveOptions){.rcond = 1e-4}, &solution, &error));
  ck_assert(solution.used_sparse_factors && solution.rank == N);
  solution_free(&solution);
  ASSERT_FAILS(solve_sparse(&a, &b, (SolveOptions){.rcond = 2e-3}, &solution, &error), "below rcond");
  triplet_matrix_free(&a);
  matrix_free(&b);
  solution_free(&solution);
}

TEST(a_large_null_space_past_the_svd_limit_is_rejected_without_a_dense_matrix) {
  TripletMatrix a = create_free_chain(49000);
  a.row_count = a.column_count = 50000;
  Matrix b = create_random_matrix(50000, 1, 9);
  Solution solution;
  ASSERT_FAILS(solve_sparse(&a, &b, (SolveOptions){}, &solution, &error), "singular or nearly so");
  triplet_matrix_free(&a);
  matrix_free(&b);
  solution_free(&solution);
}

TEST(duplicate_entries_whose_sum_overflows_are_rejected) {
  TripletMatrix a = create_triplets(300, 2);
  for (int k = 0; k < 2; k++) triplet_matrix_append(&a, 1, 2, 1e308);
  Matrix b = create_random_matrix(300, 1, 9);
  Solution solution;
  ASSERT_FAILS(solve_sparse(&a, &b, (SolveOptions){}, &solution, &error), "row 2, column 3 overflows");
  triplet_matrix_free(&a);
  matrix_free(&b);
  solution_free(&solution);
}
