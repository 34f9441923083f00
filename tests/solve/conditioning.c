// The boundary between ill-conditioned and singular systems, and between rounding and contradiction.
#define SUITE "conditioning"
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "linalg/solve/lapack.h"
#include "solve/backends.h"

#ifdef __x86_64__
typedef __float128 Quadruple;
#else
typedef long double Quadruple;
#endif

typedef enum Spectrum : int { GEOMETRIC, ONE_SMALL, ONE_LARGE, SPECTRUM_COUNT } Spectrum;

static Matrix create_random_vector(int count) {
  Matrix vector = create_random_matrix(count, 1, 0);
  for (int i = 0; i < count; i++) vector.values[i] = get_random_real(-1, 1);
  return vector;
}

// Multiplies A from the right by a random Householder reflection, and transposes it.
static void reflect_and_transpose(Matrix *a) {
  Matrix v = create_random_vector((int)a->row_count);
  Matrix av = multiply_matrices(a, &v);
  double squared_norm = 0;
  for (size_t i = 0; i < a->row_count; i++) squared_norm += v.values[i] * v.values[i];
  for (size_t i = 0; i < a->row_count; i++)
    for (size_t j = 0; j < a->row_count; j++)
      matrix_get_row(a, i)[j] -= 2 * av.values[i] * v.values[j] / squared_norm;
  ASSERT_OK(matrix_transpose(a, &error));
  matrix_free(&v);
  matrix_free(&av);
}

// Its singular values run from 1 to 1 / `condition`.
static Matrix create_conditioned_matrix(int n, double condition, Spectrum spectrum) {
  Matrix a = create_random_matrix(n, n, 0);
  for (int i = 0; i < n; i++)
    a.values[i * n + i] = pow(condition, spectrum == GEOMETRIC   ? -i / (n - 1.0)
                                         : spectrum == ONE_SMALL ? -(i == n - 1)
                                                                 : -(i > 0));
  for (int i = 0; i < 2 * MIN(n, 40); i++) reflect_and_transpose(&a);
  return a;
}

// The oracle: Gaussian elimination in quadruple precision.
static Matrix solve_in_quadruple_precision(const Matrix *a, const Matrix *b) {
  const int n = (int)a->row_count;
  Quadruple(*rows)[n + 1] = malloc((size_t)n * sizeof *rows);
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= n; j++) rows[i][j] = j < n ? a->values[i * n + j] : b->values[i];
  for (int k = 0; k < n; k++) {
    int pivot = k;
    for (int i = k; i < n; i++)
      if (fabs((double)rows[i][k]) > fabs((double)rows[pivot][k])) pivot = i;
    for (int j = n; j >= k; j--) {
      const Quadruple normalized = rows[pivot][j] / rows[pivot][k];
      rows[pivot][j] = rows[k][j];
      rows[k][j] = normalized;
    }
    for (int i = 0; i < n; i++)
      for (int j = n; i != k && j >= k; j--) rows[i][j] -= rows[i][k] * rows[k][j];
  }
  Matrix x = create_random_matrix(n, 1, 0);
  for (int i = 0; i < n; i++) x.values[i] = (double)rows[i][n];
  free(rows);
  return x;
}

static Matrix solve_with_dgesv(const Matrix *a, const Matrix *b) {
  typeof(&LAPACKE_dgesv) dgesv;
  Matrix factors, x;
  int pivots[a->row_count];
  const int n = (int)a->row_count;
  ASSERT_OK(lapack_load(1, &error) && matrix_copy(a, &factors, &error) && matrix_copy(b, &x, &error) &&
            shared_library_load("liblapacke.so.3", 0, &(SymbolImport){"LAPACKE_dgesv", &dgesv}, 1, &error));
  ck_assert_int_eq(dgesv(LAPACK_ROW_MAJOR, n, 1, factors.values, n, pivots, x.values, 1), 0);
  matrix_free(&factors);
  return x;
}

// Frees A and b.
static void assert_as_accurate_as_dgesv(Matrix a, Matrix b, Backend backend) {
  Matrix expected = solve_in_quadruple_precision(&a, &b);
  Matrix lapack_x = solve_with_dgesv(&a, &b);
  Solution solution = solve_on_backend(&a, &b, backend);
  ck_assert_uint_eq(solution.rank, a.row_count);
  ck_assert_double_le(compute_relative_error(&solution.x, &expected),
                      10 * fmax(compute_relative_error(&lapack_x, &expected), DBL_EPSILON / 2));
  matrix_free(&a);
  matrix_free(&b);
  matrix_free(&expected);
  matrix_free(&lapack_x);
  solution_free(&solution);
}

static void check_condition_sweep(Backend backend) {
  static const int sizes[] = {2, 3, 5, 10, 20, 50};
  for (int exponent = 1; exponent <= 15; exponent++)
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
      for (Spectrum spectrum = 0; spectrum < SPECTRUM_COUNT; spectrum++)
        assert_as_accurate_as_dgesv(create_conditioned_matrix(sizes[i], exp10(exponent), spectrum),
                                    create_random_vector(sizes[i]), backend);
}

static void check_classic_matrices(Backend backend) {
  for (int n = 10; n <= 12; n++) {
    Matrix hilbert = create_random_matrix(n, n, 0);
    Matrix b = create_random_matrix(n, 1, 0);
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) hilbert.values[i * n + j] = 1.0 / (i + j + 1);
    b.values[0] = 1;
    assert_as_accurate_as_dgesv(hilbert, b, backend);
  }
  for (int n = 40; n <= 60; n += 10) { // the condition number is n 2^(n - 1)
    Matrix triangular = create_random_matrix(n, n, 0);
    Matrix b = create_random_matrix(n, 1, 0);
    for (int i = 0; i < n; i++)
      for (int j = i; j < n; j++) {
        triangular.values[i * n + j] = i == j ? 1 : -1;
        b.values[i] += triangular.values[i * n + j];
      }
    assert_as_accurate_as_dgesv(triangular, b, backend);
  }
}

// The product of n x (n - 1) and (n - 1) x n matrices of tenths is singular until it is rounded.
static void check_rounded_singular_matrices(Backend backend) {
  for (int trial = 0; trial < 300; trial++) {
    const int n = get_random_int(2, 8);
    Matrix left = create_random_matrix(n, n - 1, 99);
    Matrix right = create_random_matrix(n - 1, n, 99);
    Matrix a = multiply_matrices(&left, &right);
    for (int i = 0; i < n * n; i++) a.values[i] /= 100;
    Solution inverse = solve_on_backend(&a, nullptr, backend);
    ck_assert(solution_is_singular(&inverse));
    matrix_free(&left);
    matrix_free(&right);
    matrix_free(&a);
    solution_free(&inverse);
  }
}

// Row 1 of A is then changed to equal row 0. Wilkinson's matrix is regular, but elimination fails on it.
static void check_large_inverses(Backend backend) {
  constexpr int N = 300;
  Matrix a = create_random_matrix(N, N, 0);
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      a.values[i * N + j] = j == N - 1 || j == i ? 1 : j < i ? -get_random_real(0.99, 1) : 0;
  for (int trial = 0; trial < 3; trial++) {
    ASSERT_OK(matrix_transpose(&a, &error));
    const bool is_singular = trial == 2;
    if (is_singular) memcpy(matrix_get_row(&a, 1), a.values, N * sizeof(double));
    Solution inverse = solve_on_backend(&a, nullptr, backend);
    ck_assert(solution_is_singular(&inverse) == is_singular && inverse.rank_is_upper_bound == is_singular);
    ck_assert_double_le(inverse.residual_norm, 1e-9);
    solution_free(&inverse);
  }
  matrix_free(&a);
}

ON_EACH_BACKEND(the_error_is_at_most_ten_times_that_of_dgesv_up_to_a_condition_of_1e15, check_condition_sweep)
ON_EACH_BACKEND(hilbert_and_triangular_matrices_are_regular, check_classic_matrices)
ON_EACH_BACKEND(rounding_the_entries_does_not_make_a_singular_matrix_regular, check_rounded_singular_matrices)
ON_EACH_BACKEND(a_large_singular_inverse_is_rejected_without_an_svd, check_large_inverses)

static double round_to_digits(double value, int digit_count) {
  char text[32];
  snprintf(text, sizeof text, "%.*g", digit_count, value);
  return strtod(text, nullptr);
}

// Each pair of rows is one equation twice, the second time multiplied by 3, and b has six digits. The first
// pair's b is large. In odd trials the last pair disagrees by 1%.
TEST(a_contradiction_is_detected_whatever_the_other_entries_of_b) {
  for (int trial = 0; trial < 200; trial++) {
    const int n = 2 * get_random_int(2, 10);
    Matrix a = create_random_matrix(n, n, 9);
    Matrix b = create_random_matrix(n, 1, 0);
    for (int i = 0; i < n; i += 2) {
      a.values[i * n + i] = 50;
      for (int j = 0; j < n; j++) a.values[(i + 1) * n + j] = 3 * a.values[i * n + j];
      const double value = get_random_real(1, 2) * (i == 0 ? exp10(get_random_int(0, 9)) : 1);
      b.values[i] = round_to_digits(value, 6);
      b.values[i + 1] = round_to_digits(3 * value * (i == n - 2 && trial % 2 ? 1.01 : 1), 6);
    }
    Solution solution = solve_on_backend(&a, &b, BACKEND_AUTO);
    if (trial % 2 || solution.relative_residual <= 1e-6)
      ck_assert_msg(solution.is_inconsistent == trial % 2, "trial %d", trial);
    matrix_free(&a);
    matrix_free(&b);
    solution_free(&solution);
  }
}

// The singular values fall geometrically to 1e-20. x is in the row space, so it is the minimum-norm solution.
TEST(a_singular_system_does_not_amplify_the_rounding_of_b) {
  for (int digit_count = 7; digit_count <= 10; digit_count++) {
    Matrix a = create_conditioned_matrix(60, 1e20, GEOMETRIC);
    Matrix weights = create_random_vector(60);
    for (size_t i = 0; i < a.row_count; i++)
      matrix_get_row(&a, i)[1] = matrix_get_row(&a, i)[0]; // exactly singular
    Matrix x = multiply_matrices(&a, &weights);
    ASSERT_OK(matrix_transpose(&a, &error));
    Matrix b = multiply_matrices(&a, &x);
    for (size_t i = 0; i < b.row_count; i++) b.values[i] = round_to_digits(b.values[i], digit_count);
    Solution solution = solve_on_backend(&a, &b, BACKEND_AUTO);
    ck_assert(!solution.is_inconsistent);
    ck_assert_int_eq(solution.b_digit_count, digit_count);
    ck_assert_double_le(compute_relative_error(&solution.x, &x), 1);
    matrix_free(&a);
    matrix_free(&weights);
    matrix_free(&x);
    matrix_free(&b);
    solution_free(&solution);
  }
}

TEST(a_small_singular_value_is_kept_if_b_requires_it) {
  Matrix a = parse_matrix_literal("[1 1 0; 1 1 0; 0 0 1e-8]");
  Matrix b = parse_matrix_literal("[2.00002; 2.00002; 3e-8]");
  Solution solution = solve_on_backend(&a, &b, BACKEND_AUTO);
  assert_matrix(&solution.x, "[1.00001; 1.00001; 3]", 1e-12);
  matrix_free(&a);
  matrix_free(&b);
  solution_free(&solution);
}
