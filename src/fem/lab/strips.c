// Compiled once for each CPU level.
#include "fem/lab/strips.h"

constexpr int BLOCK_ROW_COUNT = 4; // the maximum that fits in 16 vector registers
// From this many vectors per row, it is faster to omit the centre term and add it only at the sides.
constexpr int MIN_WIDE_ROW_VECTORS = 12;

#define FOR_EACH_ROW FOR_UNROLLED(i, row_count)

// A block of rows, traversed left to right with the current column in registers. A cell's right and lower
// neighbours are the upper and left neighbours of the next cell on the diagonal, so their sum is used twice.
typedef struct StencilWindow {
  const Vector *u1, *neighbour, *centre;
  Vector *u2;
  ptrdiff_t stride;
  float past;
  Vector current[BLOCK_ROW_COUNT], right[BLOCK_ROW_COUNT];
  Vector left_and_up[BLOCK_ROW_COUNT]; // for row 0, only the left
} StencilWindow;

SHARED_INLINE void step_column(int row_count, bool with_centre, StencilWindow *window, ptrdiff_t k) {
  Vector neighbour = window->neighbour[k];
  Vector centre = window->centre[k];
  Vector carried = window->current[0];
  window->left_and_up[0] += window->u1[k - window->stride];
  FOR_EACH_ROW {
    Vector right_and_down =
        window->right[i] +
        (i + 1 < row_count ? window->current[i + 1] : window->u1[k + row_count * window->stride]);
    Vector neighbour_sum = window->left_and_up[i] + right_and_down;
    Vector *u2 = &window->u2[k + i * window->stride];
    *u2 = with_centre ? LAB_CELL(neighbour, neighbour_sum, window->past, *u2, centre, window->current[i])
                      : LAB_CELL_WITHOUT_CENTRE(neighbour, neighbour_sum, window->past, *u2);
    window->left_and_up[i] = carried;
    carried = right_and_down;
    window->current[i] = window->right[i];
  }
}

SHARED_INLINE void add_centre_term(int row_count, const StencilWindow *window, ptrdiff_t k) {
  Vector centre = window->centre[k];
  FOR_EACH_ROW window->u2[k + i * window->stride] += centre * window->u1[k + i * window->stride];
}

SHARED_INLINE void step_row_block(int row_count, bool with_centre, const StripLayout *layout,
                                  const StripStep *step, StencilWindow window) {
  ptrdiff_t stride = window.stride;
  ptrdiff_t last = layout->width - 1;
  ptrdiff_t prefetch_stride = step->prefetch_stride;
  const char *prefetch_start = step->prefetch_start;
  Range vectors = step->vectors;
  ptrdiff_t k = vectors.first;
  FOR_EACH_ROW {
    const Vector *row = window.u1 + i * stride;
    window.current[i] = row[k];
    window.left_and_up[i] = k > 0 ? row[k - 1] : vector_shift_lanes_up(row[last]);
    if (i > 0) window.left_and_up[i] += window.current[i - 1];
  }
  const bool is_wide = !with_centre || layout->width >= MIN_WIDE_ROW_VECTORS; // constant if !with_centre
#pragma GCC unroll 2
  for (ptrdiff_t end = MIN(vectors.end, last); k < end; k++) {
    if (is_wide) __builtin_prefetch(prefetch_start + k * prefetch_stride, 0, 2);
    FOR_EACH_ROW window.right[i] = window.u1[i * stride + k + 1];
    step_column(row_count, with_centre, &window, k);
  }
  if (k < vectors.end) {
    FOR_EACH_ROW window.right[i] = vector_shift_lanes_down(window.u1[i * stride]);
    step_column(row_count, with_centre, &window, last);
  }
  if (with_centre) return;
  int side = layout->side_vector;
  if (vectors.first == 0) add_centre_term(row_count, &window, 0);
  if (side > 0 && range_contains(vectors, side)) add_centre_term(row_count, &window, side);
}

SHARED_INLINE void step_rows(const StripLayout *layout, const StripWeights *weights, const StripStep *step) {
  bool skips_centre = weights->centre_only_at_sides && layout->width >= MIN_WIDE_ROW_VECTORS;
  for (int row = step->rows.first, last_row = layout->size - 1, row_count; row < step->rows.end;
       row += row_count) {
    StencilWindow window = {
        .u1 = (const Vector *)(step->u1 + row * layout->stride),
        .u2 = (Vector *)(step->u2 + row * layout->stride),
        .neighbour = (const Vector *)weights->neighbour,
        .centre =
            (const Vector *)(row == 0 || row == last_row ? weights->boundary_row_centre : weights->centre),
        .stride = (ptrdiff_t)((size_t)layout->stride / LANE_COUNT),
        .past = weights->past};
    row_count = row > 0 && row + BLOCK_ROW_COUNT <= MIN(step->rows.end, last_row) ? BLOCK_ROW_COUNT : 1;
    if (row_count == 1)
      step_row_block(1, true, layout, step, window);
    else if (skips_centre)
      step_row_block(BLOCK_ROW_COUNT, false, layout, step, window);
    else
      step_row_block(BLOCK_ROW_COUNT, true, layout, step, window);
  }
}

// In a narrow grid, a block's setup costs as much as stepping it, unless every offset is a compile-time
// constant.
SHARED_INLINE void step_narrow_rows(int width, int size, StripWeights weights, StripStep step) {
  StripLayout layout = make_strip_layout(size, LANE_COUNT, width);
  step.vectors = (Range){0, width};
  step_rows(&layout, &weights, &step);
}

#define NARROW_WIDTH_CASE(width) \
  case width:                    \
    return step_narrow_rows(width, layout->size, *weights, *step)

static void dispatch_rows_by_width(const StripLayout *layout, const StripWeights *weights,
                                   const StripStep *step) {
  switch (layout->width) {
    NARROW_WIDTH_CASE(4);
    NARROW_WIDTH_CASE(5);
    NARROW_WIDTH_CASE(6);
    NARROW_WIDTH_CASE(7);
    NARROW_WIDTH_CASE(8);
    NARROW_WIDTH_CASE(9);
    NARROW_WIDTH_CASE(10);
    NARROW_WIDTH_CASE(11);
    default:
      step_rows(layout, weights, step);
  }
}

const StripKernel WITH_LEVEL_SUFFIX(strip_kernel) = {LANE_COUNT, BLOCK_ROW_COUNT, dispatch_rows_by_width};
