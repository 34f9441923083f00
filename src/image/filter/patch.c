// Filters a patch of an image. Each input row is converted to floats once, into a ring buffer of rows.
// Compiled once for each CPU level.
#include "image/filter/planes.h"

constexpr int SUM_VECTOR_COUNT = LANE_COUNT == 16 ? 4 : 2; // per row; all rows use half of the registers
constexpr int PREFETCH_DISTANCE_ROWS = 4;

typedef float UnalignedVector __attribute__((vector_size(sizeof(Vector)), aligned(sizeof(float)), may_alias));

// Only a blur, which need not be exact, may fuse its multiplications and additions.
SHARED_INLINE Vector multiply_by_weight(bool is_exact, float weight, Vector sample) {
  Vector result = weight * sample;
  return is_exact ? vector_prevent_fusion(result) : result;
}

SHARED_INLINE void accumulate_plane_taps(bool is_exact, const PatchWorkspace *workspace,
                                         const Planes *const *window, int plane, int float_count,
                                         Planes *results) {
  for (int offset = 0; offset < float_count; offset += SUM_VECTOR_COUNT * LANE_COUNT) {
    Vector sums[ROWS_PER_PASS][SUM_VECTOR_COUNT];
    FOR_UNROLLED(r, ROWS_PER_PASS) FOR_UNROLLED(v, SUM_VECTOR_COUNT) sums[r][v] = (Vector){};
    FOR_UNROLLED(phase, PHASE_COUNT)
    for (const Tap *tap = workspace->phases[phase]; tap < workspace->phases[phase + 1]; tap++) {
      const UnalignedVector *samples =
          (const UnalignedVector *)((const float *)window[tap->row] + tap->offsets[plane] + offset);
      FOR_UNROLLED(v, SUM_VECTOR_COUNT) {
        Vector sample = vector_prevent_fusion(samples[v]); // so that it is loaded only once
        FOR_UNROLLED(r, ROWS_PER_PASS)
        if (r <= phase && phase < r + ROWS_PER_PASS)
          sums[r][v] += multiply_by_weight(is_exact, tap->weights[r], sample);
      }
    }
    FOR_UNROLLED(r, ROWS_PER_PASS)
    FOR_UNROLLED(v, SUM_VECTOR_COUNT)((Vector *)(results[r].values[plane] + offset))[v] = sums[r][v];
  }
}

static void blur_plane_horizontally(const FilterJob *job, const Planes *scratch, int plane, int float_count,
                                    Planes *row) {
  constexpr int BLUR_VECTOR_COUNT = 8;
  for (int offset = 0; offset < float_count; offset += BLUR_VECTOR_COUNT * LANE_COUNT) {
    Vector sums[BLUR_VECTOR_COUNT];
    FOR_UNROLLED(v, BLUR_VECTOR_COUNT) sums[v] = (Vector){};
    for (int j = 0; j < job->weights.column_count; j++) {
      const float *samples =
          (const float *)scratch + get_planar_offset(plane + j * job->in.channel_count) + offset;
      FOR_UNROLLED(v, BLUR_VECTOR_COUNT)
      sums[v] += job->float_factors[j] * ((const UnalignedVector *)samples)[v];
    }
    FOR_UNROLLED(v, BLUR_VECTOR_COUNT)((Vector *)(row->values[plane] + offset))[v] = sums[v];
  }
}

// A patch's rows are too short for the hardware prefetcher. This must be inlined: GCC would delete a call to
// a function that only prefetches.
SHARED_INLINE void prefetch_patch_row(const Raster *raster, Patch patch, int y) {
  if (y < 0 || y >= raster->height) return;
  const char *samples = get_sample_address(raster, y, patch.left);
  for (int offset = -64; offset < patch.width * (int)get_sample_size(raster->type) + 128; offset += 64)
    __builtin_prefetch(samples + offset, 0, 2);
}

static bool is_plane_filtered(const FilterJob *job, int plane) {
  return job->premultiplies_alpha ||
         !is_alpha_plane(plane, raster_has_alpha(&job->in) ? job->in.channel_count : 0);
}

// For a separable blur the ring holds horizontally blurred rows, and the taps form one column.
static void append_row_to_ring(const FilterJob *job, const PatchWorkspace *workspace, Patch patch, int y) {
  Planes *newest_row = workspace->rows + y % workspace->ring_row_count;
  Planes *scratch = workspace->rows + workspace->ring_row_count;
  prefetch_patch_row(&job->in, patch, patch.top + job->top + y + PREFETCH_DISTANCE_ROWS);
  load_patch_row(job, patch, y, job->weights.factors ? scratch : newest_row, scratch + 1);
  for (int p = 0; job->weights.factors && p < PLANE_COUNT; p++)
    if (is_plane_filtered(job, p))
      blur_plane_horizontally(job, scratch, p, DIVIDE_ROUND_UP(patch.width, PLANE_COUNT), newest_row);
}

void WITH_LEVEL_SUFFIX(filter_patch)(const FilterJob *job, const PatchWorkspace *workspace, Patch patch) {
  const int ring_row_count = workspace->ring_row_count;
  const int float_count = DIVIDE_ROUND_UP(patch.width, PLANE_COUNT);
  Planes *sums = workspace->rows + ring_row_count;
  const Planes *window[MAX_WEIGHTS_ACROSS + ROWS_PER_PASS];
  for (int y = 0, loaded_count = 0; y < patch.height; y += ROWS_PER_PASS) {
    while (loaded_count < y + ring_row_count) append_row_to_ring(job, workspace, patch, loaded_count++);
    for (int i = 0; i < ring_row_count; i++) window[i] = workspace->rows + (y + i) % ring_row_count;
    FOR_UNROLLED(r, ROWS_PER_PASS)
    prefetch_patch_row(&job->out, patch, patch.top + y + r + PREFETCH_DISTANCE_ROWS);
    for (int p = 0; p < PLANE_COUNT; p++) {
      if (!is_plane_filtered(job, p)) continue;
      if (job->weights.factors)
        accumulate_plane_taps(false, workspace, window, p, float_count, sums);
      else
        accumulate_plane_taps(true, workspace, window, p, float_count, sums);
    }
    for (int r = 0; r < MIN(ROWS_PER_PASS, patch.height - y); r++)
      store_patch_row(job, patch, y + r, sums + r);
  }
}
