// Minimizes the sum of the squared exponents of the entries, by alternating row and column updates.
#include "linalg/solve/balance.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

constexpr int MAX_SWEEP_COUNT = 200;
constexpr double SHIFT_TOLERANCE = 0.01; // the change in a shift at which the sweeps stop

// The binary exponents of one row or column.
typedef struct LineExponents {
  double shift;            // added to its exponents
  double sum, entry_count; // of its nonzero entries; `sum` includes the shifts of the crossing lines
} LineExponents;

// Sets the shift that makes the mean exponent 0, clears the sums, and returns the change in the shift.
static double centre_exponents(LineExponents *line) {
  const double previous_shift = line->shift;
  *line = (LineExponents){.shift = -line->sum / line->entry_count};
  return fabs(line->shift - previous_shift);
}

static void accumulate_entry_exponent(LineExponents *line, double entry, double shift) {
  if (entry == 0) return;
  line->sum += ilogb(entry) + shift;
  line->entry_count++;
}

static double run_balancing_sweep(SystemMatrix a, LineExponents *rows, LineExponents *columns) {
  double max_change = 0;
  for (size_t i = 0; i < a.row_count; i++) {
    const RowView row = system_matrix_get_row(a, i);
    for (size_t k = 0; k < row.entry_count; k++)
      accumulate_entry_exponent(&rows[i], row.values[k], columns[row_view_get_column(row, k)].shift);
    max_change = fmax(max_change, centre_exponents(&rows[i]));
    for (size_t k = 0; k < row.entry_count; k++)
      accumulate_entry_exponent(&columns[row_view_get_column(row, k)], row.values[k], rows[i].shift);
  }
  for (size_t j = 0; j < a.column_count; j++) max_change = fmax(max_change, centre_exponents(&columns[j]));
  return max_change;
}

bool compute_balanced_row_factors(SystemMatrix a, double *factors, Error *error) {
  LineExponents *lines = allocate_zeroed(a.row_count + a.column_count, sizeof *lines, error);
  if (!lines) return false;
  for (int sweep = 0; sweep < MAX_SWEEP_COUNT; sweep++)
    if (!(run_balancing_sweep(a, lines, lines + a.row_count) > SHIFT_TOLERANCE)) break;
  for (size_t i = 0; i < a.row_count; i++)
    factors[i] = fmax(DBL_MIN, fmin(exp2(round(lines[i].shift)), 1 / DBL_MIN));
  free(lines);
  return true;
}
