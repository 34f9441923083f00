#define SUITE "solve"
#include "linalg/solve/solve.h"

#include <math.h>
#include <stdlib.h>

#include "compute/gpu.h"
#include "linalg/solve/lu.h"
#include "solve/backends.h"

// The entries are integers, so b is exact. Refinement must then find x to the last digit.
static void check_random_systems(Backend backend) {
  static const int shapes[][2] = {{1, 1}, {2, 3}, {7, 1}, {33, 2}, {100, 1}, {257, 70}, {800, 1}};
  for (size_t i = 0; i < COUNT_OF(shapes); i++) {
    const int n = shapes[i][0];
    const int column_count = shapes[i][1];
    Matrix a = create_random_matrix(n, n, 999);
    Matrix x = create_random_matrix(n, column_count, 9);
    Matrix b = multiply_matrices(&a, &x);
    Solution solution = solve_on_backend(&a, &b, backend);
    ck_assert(solution.backend == backend && solution.rank == (size_t)n);
    ck_assert_double_le(compute_max_difference(&solution.x, &x), column_count < 9 ? 1e-20 : 1e-9);
    ck_assert_double_le(solution.relative_residual, 1e-13);
    matrix_free(&a);
    matrix_free(&x);
    matrix_free(&b);
    solution_free(&solution);
  }
}

static double compute_one_norm(const Matrix *a) {
  double norm = 0;
  for (size_t j = 0; j < a->column_count; j++) {
    double sum = 0;
    for (size_t i = 0; i < a->row_count; i++) sum += fabs(matrix_get_row(a, i)[j]);
    norm = compute_max_or_nan(norm, sum);
  }
  return norm;
}

static void check_random_inverses(Backend backend) {
  for (int n = 3; n < 200; n += n / 2) {
    Matrix a = create_random_matrix(n, n, 999);
    for (size_t i = 0; i < matrix_get_entry_count(&a); i++)
      a.values[i] *= (double)(1 + i / a.column_count % 5 * 9);
    Solution inverse = solve_on_backend(&a, nullptr, backend);
    Matrix residual = multiply_matrices(&a, &inverse.x);
    for (int i = 0; i < n; i++) matrix_get_row(&residual, (size_t)i)[i] -= 1;
    const double condition = compute_one_norm(&a) * compute_one_norm(&inverse.x);
    ck_assert_double_le(compute_one_norm(&residual), 1e-14 * condition);
    ck_assert_double_le(compute_max_difference(&residual, &inverse.residual), 1e-15 * condition);
    ck_assert(inverse.condition > condition / 3 && inverse.condition < condition * 1.001);
    matrix_free(&a);
    matrix_free(&residual);
    solution_free(&inverse);
  }
}

// With many vectors the back end computes the residual. Integer entries make it exact, and far from zero.
static void check_backend_residual(Backend backend) {
  Matrix a = create_random_matrix(40, 40, 99);
  Matrix x = create_random_matrix(40, 13, 99);
  Matrix b = create_random_matrix(13, 40, 99);
  Matrix residual;
  Matrix expected = multiply_matrices(&a, &x);
  Scaling scaling;
  Lu lu;
  ASSERT_OK(matrix_transpose(&x, &error) && matrix_transpose(&expected, &error));
  for (size_t i = 0; i < matrix_get_entry_count(&b); i++) expected.values[i] -= b.values[i];
  ASSERT_OK(scaling_compute(system_matrix_from_dense(&a), SCALE_BOTH, 0, &scaling, &error) &&
            lu_factor(system_matrix_from_dense(&a), &scaling, backend, 0, &lu, &error));
  ASSERT_OK(lu_compute_residual(&lu, &a, &x, &b, &residual, &error));
  ck_assert_double_eq(compute_max_difference(&residual, &expected), 0);
  matrix_free(&a);
  matrix_free(&x);
  matrix_free(&b);
  matrix_free(&expected);
  matrix_free(&residual);
  lu_free(&lu);
  scaling_free(&scaling);
}

TEST(a_least_squares_residual_is_orthogonal_to_every_column) {
  Matrix a = create_random_matrix(400, 100, 9);
  Matrix b = create_random_matrix(400, 120, 9);
  Solution solution = solve_on_backend(&a, &b, BACKEND_AUTO);
  Matrix expected = multiply_matrices(&a, &solution.x);
  for (size_t i = 0; i < matrix_get_entry_count(&b); i++) expected.values[i] -= b.values[i];
  ck_assert_double_le(compute_max_difference(&solution.residual, &expected), 1e-12);
  ASSERT_OK(matrix_transpose(&a, &error));
  Matrix gradient = multiply_matrices(&a, &expected);
  ck_assert(compute_one_norm(&gradient) < 1e-8 && solution.relative_residual > 0.5);
  matrix_free(&a);
  matrix_free(&b);
  matrix_free(&expected);
  matrix_free(&gradient);
  solution_free(&solution);
}

// Small enough to check by substitution.
static const struct {
  const char *a, *b, *x;
  size_t rank;
  double relative_residual;
} systems[] = {
    {"[0 1; 1 0]", "[2; 3]", "[3; 2]", 2, 0},
    {"[1 0; 0 1e-20]", "[1; 2e-20]", "[1; 2]", 2, 0},
    {"[1e300 1e300; 1e-300 -1e-300]", "[3e300; -1e-300]", "[1; 2]", 2, 0},
    {"[1 0; 0 1e-310]", "[1; 1e-310]", "[1; 1]", 2, 0},
    {"[1 1e-30; 1 -1e-30]", "[1e-30; -1e-30]", "[0; 1]", 2, 0},
    {"[1 1e20 0; 0 1 1e20; 0 0 1]", "[3; 0; 0]", "[3; 0; 0]", 3, 0},
    {"[1 1; 1 1]", "[2; 2]", "[1; 1]", 1, 0},
    {"[1 2 3; 4 5 6; 7 8 9]", "[6; 15; 24]", "[1; 1; 1]", 2, 0},
    {"[1 1000; 2 2000]", "[1000001; 2000002]", "[1; 1000]", 1, 0},
    {"[1 1 0; 1 1 0; 0 0 1e-20]", "[2; 2; 3e-20]", "[1; 1; 3]", 2, 0},
    {"[0 0; 0 0]", "[0; 0]", "[0; 0]", 0, 0},
    {"[1 0; 0 0]", "[3; 4]", "[3; 0]", 1, 0.8},
    {"[1 1; 10 10]", "[101; 0]", "[0.5; 0.5]", 1, 0.995037190209989},
    {"[1 0; 1 1; 1 2]", "[6; 0; 0]", "[5; -3]", 2, 0.408248290463863},
    {"[1e20 0; 1e20 1; 1e20 2]", "[6; 0; 0]", "[5e-20; -3]", 2, 0.408248290463863},
    {"[1 2 2]", "[9]", "[1; 2; 2]", 1, 0},
};

static void check_known_systems(Backend backend) {
  for (size_t i = 0; i < COUNT_OF(systems); i++) {
    Matrix a = parse_matrix_literal(systems[i].a);
    Matrix b = parse_matrix_literal(systems[i].b);
    Solution solution = solve_on_backend(&a, &b, backend);
    assert_matrix(&solution.x, systems[i].x, 1e-12);
    ck_assert_uint_eq(solution.rank, systems[i].rank);
    ck_assert_double_eq_tol(solution.relative_residual, systems[i].relative_residual, 1e-14);
    matrix_free(&a);
    matrix_free(&b);
    solution_free(&solution);
  }
}

// The minimum-norm x is the one in A's row space.
static void check_random_singular_systems(Backend backend) {
  for (int trial = 0; trial < 30; trial++) {
    const int n = get_random_int(2, 60);
    const int rank = get_random_int(1, n - 1);
    Matrix left = create_random_matrix(n, rank, 30);
    Matrix right = create_random_matrix(rank, n, 30);
    Matrix a = multiply_matrices(&left, &right);
    Matrix weights = create_random_matrix(1, rank, 9);
    Matrix x = multiply_matrices(&weights, &right);
    ASSERT_OK(matrix_transpose(&x, &error));
    Matrix b = multiply_matrices(&a, &x);
    Solution solution = solve_on_backend(&a, &b, backend);
    ck_assert_uint_eq(solution.rank, rank);
    ck_assert_double_le(compute_max_difference(&solution.x, &x), 1e-7);
    matrix_free(&left);
    matrix_free(&right);
    matrix_free(&a);
    matrix_free(&weights);
    matrix_free(&x);
    matrix_free(&b);
    solution_free(&solution);
  }
}

// A sparse, regular matrix, with each row and column scaled by a random power of two from 2^-60 to 2^60.
static void check_random_scalings(Backend backend) {
  for (int trial = 0; trial < 30; trial++) {
    const int n = get_random_int(2, 40);
    Matrix a = create_random_matrix(n, n, 9);
    Matrix x = create_random_matrix(n, 1, 9);
    Matrix exponents = create_random_matrix(2, n, 60);
    for (int i = 0; i < n * n; i++)
      a.values[i] = i % n == i / n ? 100 : get_random_int(0, 6) ? 0 : a.values[i];
    Matrix b = multiply_matrices(&a, &x);
    for (int i = 0; i < n * n; i++)
      a.values[i] *= exp2(exponents.values[i / n] + exponents.values[n + i % n]);
    for (int i = 0; i < n; i++) b.values[i] *= exp2(exponents.values[i]);
    Solution solution = solve_on_backend(&a, &b, backend);
    for (int i = 0; i < n; i++) solution.x.values[i] *= exp2(exponents.values[n + i]);
    ck_assert_uint_eq(solution.rank, n);
    ck_assert_double_le(compute_max_difference(&solution.x, &x), 1e-9);
    matrix_free(&a);
    matrix_free(&x);
    matrix_free(&exponents);
    matrix_free(&b);
    solution_free(&solution);
  }
}

// Wilkinson's matrix is well conditioned, yet elimination doubles its last column at every step.
static void check_element_growth(Backend backend) {
  constexpr int N = 200;
  Matrix a = create_random_matrix(N, N, 0);
  Matrix x = create_random_matrix(N, 1, 999);
  for (int i = 0; i < N; i++) x.values[i] /= 7;
  for (int i = 0; i < N * N; i++) a.values[i] = i % N == N - 1 || i % N == i / N ? 1 : i % N < i / N ? -1 : 0;
  for (int trial = 0; trial < 2; trial++) {
    Matrix b = multiply_matrices(&a, &x);
    Solution solution = solve_on_backend(&a, &b, backend);
    ck_assert_double_le(compute_max_difference(&solution.x, &x), 1e-9);
    ASSERT_OK(matrix_transpose(&a, &error));
    matrix_free(&b);
    solution_free(&solution);
  }
  matrix_free(&a);
  matrix_free(&x);
}

ON_EACH_BACKEND(an_integer_system_is_solved_exactly, check_random_systems)
ON_EACH_BACKEND(an_inverse_has_a_small_residual_and_confirms_the_condition_estimate, check_random_inverses)
ON_EACH_BACKEND(the_residual_of_many_vectors_is_ax_minus_b, check_backend_residual)
ON_EACH_BACKEND(bad_scaling_is_distinguished_from_singularity, check_known_systems)
ON_EACH_BACKEND(no_diagonal_scaling_makes_a_matrix_singular, check_random_scalings)
ON_EACH_BACKEND(a_singular_system_gets_its_rank_and_its_minimum_norm_solution, check_random_singular_systems)
ON_EACH_BACKEND(element_growth_does_not_degrade_the_solution, check_element_growth)

// Scaled to integers by the least common multiple of 1 to 19. Its condition number is 3.5e13.
TEST(refinement_solves_hilberts_matrix_exactly_at_each_cpu_level) {
  static const char *const levels[] = {"baseline", ""};
  Matrix a = create_random_matrix(10, 10, 0);
  Matrix x = create_random_matrix(10, 1, 9);
  for (int i = 0; i < 100; i++) a.values[i] = 232792560.0 / (i % 10 + floor(i / 10.0) + 1);
  Matrix b = multiply_matrices(&a, &x);
  for (size_t i = 0; i < COUNT_OF(levels); i++) {
    setenv("DRUMSYNTH_CPU", levels[i], true);
    Solution solution = solve_on_backend(&a, &b, BACKEND_SERIAL);
    ck_assert_double_le(compute_max_difference(&solution.x, &x), 1e-15);
    ck_assert_double_eq_tol(solution.condition, 3.535e13, 1e11);
    solution_free(&solution);
  }
  matrix_free(&a);
  matrix_free(&x);
  matrix_free(&b);
}

#ifdef WITH_CUDA
// The inverse is large enough for `auto` to prefer a GPU, and needs more than the memory that is left.
TEST_REQUIRING(REQUIRES_GPU, auto_finishes_on_the_cpu_when_the_gpu_is_full) {
  constexpr size_t REMAINING_BYTES = 100 << 20;
  Matrix a = create_random_matrix(4000, 4000, 999);
  void *reserved = nullptr;
  ASSERT_OK(gpu_probe(&(GpuInfo){}, &error) &&
            (reserved = gpu_allocate(gpu_get_free_bytes() - REMAINING_BYTES, &error)));
  Solution inverse = solve_on_backend(&a, nullptr, BACKEND_AUTO);
  ck_assert_int_eq(inverse.backend, BACKEND_CPU);
  ck_assert_double_le(inverse.residual_norm, 1e-6);
  gpu_free(reserved);
  matrix_free(&a);
  solution_free(&inverse);
}
#endif
