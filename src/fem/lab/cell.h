// The update of one node, shared by all back ends. Dividing the membrane's equation by 1 + eta gives
//
//   u = neighbour * (up + down + left + right) + centre * u1 - past * u2
#pragma once

#include <math.h>

#include "fem/lab/membrane.h"

// These are macros so that they accept both scalars and vectors. At rho = 0.5, `centre` is zero.
#define LAB_CELL_WITHOUT_CENTRE(neighbour, neighbour_sum, past, u2) \
  ((neighbour) * (neighbour_sum) - (past) * (u2))
#define LAB_CELL(neighbour, neighbour_sum, past, u2, centre, u1) \
  ((centre) * (u1) + LAB_CELL_WITHOUT_CENTRE(neighbour, neighbour_sum, past, u2))

typedef struct LabWeights {
  float neighbour, past, centre;
  // A side node is `gain` times its interior neighbour, so a stepper may omit the side nodes and add `side`
  // to `centre` once per adjacent side ("folding" the sides). The sums are exact in float.
  float side;
} LabWeights;

// The exact weights, in units of LAB_QUANTUM.
typedef struct LabConstants {
  double neighbour, past, side_loss;
  bool is_at_stability_limit; // rho = 0.5
} LabConstants;

constexpr double LAB_QUANTUM = 0x1p-23; // the spacing of floats between 1 and 2

constexpr int LAB_SPAN_STEPS = 32; // a span is this many consecutive steps with the same weights
constexpr int LAB_MAX_BATCH_STEPS = 16384;

SHARED_INLINE LabConstants lab_compute_constants(const LabMembrane *membrane) {
  double unit = 1 / (1 + membrane->eta) / LAB_QUANTUM;
  LabConstants constants = {membrane->rho * unit, (1 - membrane->eta) * unit,
                            (1 - membrane->gain) * membrane->rho * unit, membrane->rho == 0.5};
  return constants;
}

// Returns an integer for `span`, such that the running mean over spans converges to `exact`. Rounding up in
// the first span is as accurate as rounding down, and makes the course's -0.28113751, which is less than 1
// ulp from a decimal tie, print as in its reference figure.
SHARED_INLINE double lab_dither_weight(double exact, double span) {
  double integer_part = floor(exact);
  double fraction = exact - integer_part;
  return integer_part + ceil(fraction * (span + 1)) - ceil(fraction * span);
}

// Returns the weights for `step`. Rounding them to float once would detune the membrane, by 5e-3 of the
// signal after one second. Dithering across spans keeps the error from accumulating. The weights always
// satisfy 4 neighbour + centre - past = 1, so a flat membrane stays at rest.
SHARED_INLINE LabWeights lab_compute_weights(const LabConstants *exact, int64_t step) {
  int64_t span_index = step / LAB_SPAN_STEPS;
  double span = (double)span_index;
  double one = 1 / LAB_QUANTUM;
  double past = lab_dither_weight(exact->past, span);
  double neighbour =
      exact->is_at_stability_limit ? (one + past) / 4 : lab_dither_weight(exact->neighbour, span);
  double resolution = exact->is_at_stability_limit ? 0.25 : 1; // finer is exact if centre is 0
  double side = neighbour - resolution * lab_dither_weight(exact->side_loss / resolution, span);
  LabWeights weights = {(float)(neighbour * LAB_QUANTUM), (float)(past * LAB_QUANTUM),
                        (float)((one + past - 4 * neighbour) * LAB_QUANTUM), (float)(side * LAB_QUANTUM)};
  return weights;
}

// The number of steps from `step` to the end of its span, limited to `max_steps`.
SHARED_INLINE int lab_count_steps_in_span(int64_t step, int max_steps) {
  int remaining_steps = LAB_SPAN_STEPS - (int)(step % LAB_SPAN_STEPS);
  return MIN(remaining_steps, max_steps);
}

// The number of sides adjacent to interior row or column `index`: 2 if `size` is 1.
SHARED_INLINE int lab_count_adjacent_sides(int index, int size) { return (index == 0) + (index == size - 1); }
