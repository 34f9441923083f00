#include "image/filter/filter.h"

#include <math.h>
#include <stdlib.h>

#include "compute/clock.h"
#include "compute/cpu_environment.h"
#include "image/filter/backends.h"

static void filter_serially(const FilterJob *job, FilterRun *run) {
  double start_s = get_monotonic_time_s();
  for (int y = 0; y < job->out.height; y++)
    for (int x = 0; x < job->out.width; x++)
      if (raster_is_matrix(&job->in))
        filter_matrix_entry(job, y, x);
      else
        filter_pixel(job, y, x);
  run->filter_s = get_monotonic_time_s() - start_s;
}

static JobEstimate estimate_filter_cost(const FilterJob *job, Execution execution) {
  const Weights *weights = &job->weights;
  const double tap_count =
      weights->factors ? 2 * weights->row_count : weights->row_count * weights->column_count;
  const double product_count = tap_count * (double)raster_get_index(&job->out, job->out.height, 0);
  const double cpu_s =
      product_count / ((raster_is_matrix(&job->in) ? 10e9 : 25e9) * pow(cpu_get_core_count(), 0.8));
  const size_t byte_count = raster_get_byte_count(&job->in) + raster_get_byte_count(&job->out);
  // A block count describes a CUDA launch, so `auto` then selects the GPU whenever one exists.
  return (JobEstimate){.cpu_s = execution.block_count    ? INFINITY
                                : execution.thread_count ? 0
                                                         : cpu_s,
                       .cuda_s = product_count / 3e11 + (double)byte_count / 8e9,
                       // A tap is three instructions, and the peak rate counts two flops for each.
                       .double_flops = raster_is_matrix(&job->in) ? 6 * product_count : 0,
                       .gpu_bytes = byte_count};
}

[[nodiscard]] static bool run_on_backend(const FilterJob *job, FilterRun *run, Error *error) {
  run->filter_s = INFINITY;
  run->transfer_s = 0;
#ifdef WITH_CUDA
  if (run->execution.backend == BACKEND_CUDA) return filter_on_gpu(job, run, error);
#endif
  if (run->execution.backend != BACKEND_SERIAL) return filter_on_cpu(job, run, error);
  filter_serially(job, run);
  return true;
}

[[nodiscard]] static bool run_filter_job(const FilterJob *job, FilterRun *run, Error *error) {
  const Backend requested = run->execution.backend;
  Backend *selected = &run->execution.backend;
  if (!backend_choose_for_job(requested, estimate_filter_cost(job, run->execution), selected, error))
    return false;
  if (run_on_backend(job, run, error)) return true;
  if (!backend_fall_back_to_cpu(requested, selected)) return false;
  return run_on_backend(job, run, error);
}

static FilterJob create_filter_job(const Raster *in, const Filter *filter) {
  const Weights *weights = &filter->weights;
  FilterJob job = {.in = *in,
                   .out = *in,
                   .weights = *weights,
                   .border = filter->border,
                   .rounding = filter->rounding,
                   .premultiplies_alpha = weights->is_blur && raster_is_translucent(in)};
  if (filter->outputs_floats && !raster_is_matrix(in)) job.out.type = SAMPLE_FLOAT;
  // A blur's weights add up to 1 only to within rounding, which must not darken a flat area or make an opaque
  // one translucent. The course's blur of an opaque image is left exactly as the course computes it.
  if (weights->factors || job.premultiplies_alpha)
    job.rounding = fmaxf(job.rounding, 4e-6F * get_full_scale(in->type));
  if (filter->border == BORDER_VALID) {
    job.out.height -= weights->row_count - 1;
    job.out.width -= weights->column_count - 1;
  } else {
    job.top = -weights->anchor_row;
    job.left = -weights->anchor_column;
  }
  return job;
}

int filter_get_max_thread_count(const Raster *in, const Filter *filter, Backend backend) {
  const FilterJob job = create_filter_job(in, filter);
  return backend == BACKEND_CUDA ? job.out.width * job.out.height : count_patches(&job);
}

bool filter_raster(const Raster *in, const Filter *filter, FilterRun *run, Raster *out, Error *error) {
  const Weights *weights = &filter->weights;
  FilterJob job = create_filter_job(in, filter);
  *out = (Raster){};
  if (job.out.height < 1 || job.out.width < 1)
    return FAIL(error,
                "an input of %d rows and %d columns is too small for a %d x %d kernel with --border valid; "
                "use --border clamp",
                in->height, in->width, weights->row_count, weights->column_count);
  if (!raster_allocate(&job.out, error)) return false;
  *out = job.out;

  const size_t weight_count = weights_get_stored_count(weights);
  float *float_weights = allocate_zeroed(weight_count, sizeof(float), error);
  if (!float_weights) return false;
  for (size_t i = 0; i < weight_count; i++) float_weights[i] = (float)weights->values[i];
  job.float_values = float_weights;
  job.float_factors = weights->factors ? float_weights + weights->row_count * weights->column_count : nullptr;
  const bool ok = run_filter_job(&job, run, error);
  free(float_weights);
  return ok;
}
