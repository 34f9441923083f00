#include "linalg/solve/refinement.h"

#include <float.h>
#include <math.h>

#include "linalg/solve/residual.h"

constexpr int MAX_STEP_COUNT = 100;
constexpr double MAX_CONTRACTION = 0.9;       // of a correction to the one before; above it, x has stagnated
constexpr double MAX_CONVERGED_CHANGE = 1e-8; // the last correction, relative to x

typedef struct RefinementState {
  double last_change; // the size of the last correction, relative to x; infinite before the first
  bool is_finished;
} RefinementState;

double compute_scaled_max_norm(const Lu *lu, const double *unknowns) {
  double norm = 0;
  for (int j = 0; j < lu->n; j++) norm = fmax(norm, fabs(unknowns[j] / lu->scaling->column_factors[j]));
  return norm;
}

// Applies the correction, unless it is hardly smaller than the one before.
static void apply_correction(const Lu *lu, const Matrix *correction, Matrix *x, RefinementState *state) {
  double change = 0;
  for (size_t k = 0; k < x->row_count; k++)
    change = fmax(change, compute_scaled_max_norm(lu, matrix_get_row(correction, k)) /
                              compute_scaled_max_norm(lu, matrix_get_row(x, k)));
  state->is_finished = change >= MAX_CONTRACTION * state->last_change;
  if (state->is_finished) return;
  // An entry that the correction almost cancels was only rounding error: its true value is 0.
  for (size_t i = 0; i < matrix_get_entry_count(x); i++) {
    x->values[i] -= correction->values[i];
    if (fabs(x->values[i]) < 0x1p-30 * fabs(correction->values[i])) x->values[i] = 0;
  }
  // The error shrinks by about the same ratio at each step. Stop once it will be far below the last digit.
  const double next_change = change * change / fmin(state->last_change, 1);
  *state = (RefinementState){change, .is_finished = next_change <= 0x1p-10 * DBL_EPSILON};
}

bool refine_solution(SystemMatrix a, const Lu *lu, const Matrix *b, Matrix *x, Matrix *residual,
                     bool *has_converged, Error *error) {
  RefinementState state = {.last_change = INFINITY};
  for (int step = 0; step < MAX_STEP_COUNT && !state.is_finished; step++) {
    Matrix correction = {};
    const bool ok = compute_accurate_residual(a, x, b, lu->worker_count, &correction, error) &&
                    lu_solve(lu, false, &correction, error);
    if (ok) apply_correction(lu, &correction, x, &state);
    matrix_free(&correction);
    if (!ok) return false;
  }
  *has_converged = state.last_change <= MAX_CONVERGED_CHANGE;
  return compute_accurate_residual(a, x, b, lu->worker_count, residual, error);
}
