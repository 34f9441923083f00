// Filters a patch of a matrix in double precision. Compiled once for each CPU level.
#include <stddef.h>
#include <string.h>

#include "image/filter/patch.h"

typedef double DoubleVector __attribute__((vector_size(sizeof(Vector)), aligned(sizeof(double)), may_alias));

constexpr int DOUBLE_LANE_COUNT = LANE_COUNT / 2;
constexpr int SUM_VECTOR_COUNT = 8;
constexpr int GROUP_ENTRY_COUNT = SUM_VECTOR_COUNT * DOUBLE_LANE_COUNT;

// sums[x] is the sum of weights[i][j] window[i][x + j], as in filter_matrix_entry(). `entry_count` is rounded
// up to a multiple of GROUP_ENTRY_COUNT.
static void compute_weighted_sums(const double *weights, int row_count, int column_count,
                                  const double *const *window, int entry_count, double *sums) {
  for (int x = 0; x < entry_count; x += GROUP_ENTRY_COUNT) {
    DoubleVector group[SUM_VECTOR_COUNT];
    FOR_UNROLLED(v, SUM_VECTOR_COUNT) group[v] = (DoubleVector){};
    for (int i = 0; i < row_count; i++)
      for (int j = 0; j < column_count; j++) {
        const double weight = weights[i * column_count + j];
        const DoubleVector *entries = (const DoubleVector *)(window[i] + x + j);
        if (weight == 0) continue;
        FOR_UNROLLED(v, SUM_VECTOR_COUNT)
        group[v] += (DoubleVector)vector_prevent_fusion((Vector)(weight * entries[v]));
      }
    FOR_UNROLLED(v, SUM_VECTOR_COUNT)((DoubleVector *)(sums + x))[v] = group[v];
  }
}

// Copies the entries under the kernel's top row for the patch's row y, including the border.
static void load_bordered_matrix_row(const FilterJob *job, Patch patch, int y, double *entries) {
  const Raster *in = &job->in;
  const int row = resolve_border_index(job->border, patch.top + job->top + y, in->height);
  const int left = patch.left + job->left;
  const int entry_count = patch.width + job->weights.column_count - 1;
  const int first = MAX(-left, 0);
  const int end = row < 0 ? first : MIN(in->width - left, entry_count);
  for (int i = 0; i < first; i++) entries[i] = get_entry_with_border_rule(job, row, left + i);
  if (first < end)
    memcpy(entries + first, (const double *)in->samples + raster_get_index(in, row, left + first),
           (end - first) * sizeof *entries);
  for (int i = end; i < entry_count; i++) entries[i] = get_entry_with_border_rule(job, row, left + i);
}

// For a separable blur the ring holds rows that are already blurred horizontally.
void WITH_LEVEL_SUFFIX(filter_matrix_patch)(const FilterJob *job, MatrixRow *rows, Patch patch) {
  const Weights *weights = &job->weights;
  if (weights->row_count < 1) unreachable();
  double *scratch = rows[weights->row_count].entries;
  const double *window[MAX_WEIGHTS_ACROSS];
  for (int y = 0, loaded_count = 0; y < patch.height; y++) {
    for (; loaded_count < y + weights->row_count; loaded_count++) {
      double *newest_row = rows[loaded_count % weights->row_count].entries;
      load_bordered_matrix_row(job, patch, loaded_count, weights->factors ? scratch : newest_row);
      if (weights->factors)
        compute_weighted_sums(weights->factors, 1, weights->column_count, (const double *[]){scratch},
                              patch.width, newest_row);
    }
    for (int i = 0; i < weights->row_count; i++) window[i] = rows[(y + i) % weights->row_count].entries;
    double *out = (double *)job->out.samples + raster_get_index(&job->out, patch.top + y, patch.left);
    double *sums =
        patch.width % GROUP_ENTRY_COUNT == 0 ? out : scratch; // a partial group would overrun `out`
    if (weights->factors)
      compute_weighted_sums(weights->factors, weights->row_count, 1, window, patch.width, sums);
    else
      compute_weighted_sums(weights->values, weights->row_count, weights->column_count, window, patch.width,
                            sums);
    if (sums != out) memcpy(out, sums, patch.width * sizeof *sums);
  }
}
