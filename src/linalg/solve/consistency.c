// If w'A = 0, a solution requires w'b = 0. So if |w'b| exceeds the sum of |w_i| times the uncertainty of each
// equation, w proves a contradiction, whatever the size of the equations that it does not involve.
//
// The least-squares residual of any vector, including b, is such a w. A probe is a random vector that is
// largest where b is smallest, so that its w gives each group of dependent equations about the same weight.
#include "linalg/solve/consistency.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

constexpr int MIN_DIGIT_COUNT = 6; // the default of printf() and iostream
constexpr int MAX_DIGIT_COUNT = 12;
constexpr double MAX_ENTRY_ERROR = 5e-6; // relative, in a number with 6 digits
constexpr size_t MIN_PROBE_COUNT = 4;    // one may be nearly orthogonal to the contradiction
constexpr double MAX_RELATIVE_RESIDUAL = 1e-6;

static bool fits_in_digits(double value, int digit_count) {
  const double shifted = fabs(value) * exp10(digit_count - 1 - floor(log10(fabs(value))));
  return value == 0 || fabs(shifted - round(shifted)) <= 4 * DBL_EPSILON * shifted;
}

int count_rounded_digits(const Matrix *b) {
  int digit_count = MIN_DIGIT_COUNT - 1;
  bool is_single_precision = true;
  for (size_t i = 0; i < matrix_get_entry_count(b); i++) {
    is_single_precision = is_single_precision && b->values[i] == (float)b->values[i];
    while (digit_count <= MAX_DIGIT_COUNT && !fits_in_digits(b->values[i], digit_count)) digit_count++;
  }
  if (digit_count > MAX_DIGIT_COUNT) return is_single_precision ? FLT_DIG + 1 : 0;
  return digit_count < MIN_DIGIT_COUNT ? 0 : digit_count;
}

static void fill_probe_right_hand_side(const double *b, const double *row_factors, size_t count,
                                       unsigned short seed[3], double *probe) {
  double min_magnitude = DBL_MAX;
  for (size_t i = 0; i < count; i++)
    if (b[i] != 0) min_magnitude = fmin(min_magnitude, fabs(b[i] * row_factors[i]));
  for (size_t i = 0; i < count; i++)
    probe[i] = (erand48(seed) - 0.5) * fmin(1, min_magnitude / fabs(b[i] * row_factors[i])) / row_factors[i];
}

// Row k of `vectors` tests row k modulo `b->row_count` of b.
bool append_consistency_probes(const Matrix *b, bool probes_each_vector, const Scaling *scaling,
                               Matrix *vectors, Error *error) {
  const size_t probe_count = MAX(MIN_PROBE_COUNT, probes_each_vector ? b->row_count : 0);
  if (!matrix_allocate(b->row_count + probe_count, b->column_count, vectors, error)) return false;
  memcpy(vectors->values, b->values, matrix_get_entry_count(b) * sizeof(double));
  unsigned short seed[3] = {4, 5, 6};
  for (size_t k = b->row_count; k < vectors->row_count; k++)
    fill_probe_right_hand_side(matrix_get_row(b, k % b->row_count), scaling->row_factors, b->column_count,
                               seed, matrix_get_row(vectors, k));
  return true;
}

// The sum of |w_i| |a_ij| |x_j| in the scaled system.
static double sum_term_magnitudes(const TruncatedSolve *solve, const double *probe_residual,
                                  const double *x) {
  double sum = 0;
  for (size_t i = 0; i < solve->a.row_count; i++) {
    const RowView row = system_matrix_get_row(solve->a, i);
    const double factor = solve->scaling->row_factors[i];
    double row_sum = 0;
    for (size_t k = 0; k < row.entry_count; k++)
      row_sum += fabs(row.values[k] * x[row_view_get_column(row, k)]);
    sum += fabs(factor * probe_residual[i]) * (factor * row_sum);
  }
  return sum;
}

// It uses w'(Ax - b) for -w'b, which keeps the error of w from multiplying the large entries of b.
static bool has_contradiction(const TruncatedSolve *solve, size_t probe_index) {
  const size_t index = probe_index % solve->b->row_count;
  const double *b = matrix_get_row(solve->b, index);
  const double *residual = matrix_get_row(solve->residuals, index);
  const double *probe_residual = matrix_get_row(solve->residuals, probe_index);
  double violation = 0, tolerance = 0, residual_norm = 0, probe_x_norm = 0;
  for (size_t i = 0; i < solve->a.row_count; i++) {
    const double factor = solve->scaling->row_factors[i];
    const double w = factor * probe_residual[i];
    violation += w * (factor * residual[i]);
    tolerance += MAX_ENTRY_ERROR * fabs(w * (factor * b[i]));
    residual_norm = hypot(residual_norm, factor * residual[i]);
  }
  for (size_t j = 0; j < solve->a.column_count; j++)
    probe_x_norm =
        hypot(probe_x_norm, matrix_get_row(solve->x, probe_index)[j] / solve->scaling->column_factors[j]);
  const double w_error = 64 * DBL_EPSILON * solve->max_sigma * probe_x_norm; // the SVD's backward error
  const double excess = fabs(violation) - tolerance - w_error * residual_norm;
  return excess > 0 &&
         excess > fmax(solve->cut_off, 16 * DBL_EPSILON) *
                      sum_term_magnitudes(solve, probe_residual, matrix_get_row(solve->x, index));
}

bool is_system_inconsistent(const TruncatedSolve *solve) {
  if (!(solve->relative_residual <= fmax(MAX_RELATIVE_RESIDUAL, solve->cut_off))) return true;
  for (size_t k = 0; k < solve->residuals->row_count; k++)
    if (has_contradiction(solve, k)) return true;
  return false;
}
