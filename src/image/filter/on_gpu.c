// Uploads a filter job to the GPU, selects and launches its kernel, and downloads the result.
#include "compute/gpu.h"

#include <math.h>

#include "compute/clock.h"
#include "image/filter/backends.h"

typedef struct GpuJob {
  FilterJob job;         // its rasters are on the device
  KernelVariant variant; // here KERNEL_VARIANT_BEST means a separable blur that no small kernel supports
  LaunchShape shape;
  void *weights; // on the device
} GpuJob;

static KernelVariant select_kernel_variant(const FilterJob *job, const FilterRun *run) {
  if (run->execution.thread_count || run->execution.block_count) return KERNEL_VARIANT_NAIVE;
  if (!is_small_filter(job)) return job->weights.factors ? KERNEL_VARIANT_BEST : KERNEL_VARIANT_NAIVE;
  return run->variant           ? run->variant
         : job->weights.factors ? KERNEL_VARIANT_SEPARABLE
                                : KERNEL_VARIANT_REGISTER_BLOCKING;
}

[[nodiscard]] static bool launch_filter_kernels(const GpuJob *gpu_job, Error *error) {
  FilterJob job = gpu_job->job;
  if (gpu_job->variant > KERNEL_VARIANT_NAIVE)
    return launch_small_filter(&job, gpu_job->variant, gpu_job->shape, error);
  const int value_count = job.weights.row_count * job.weights.column_count;
  if (raster_is_matrix(&job.in)) {
    job.weights.values = gpu_job->weights;
    job.weights.factors = job.weights.values + value_count;
  } else {
    job.float_values = gpu_job->weights;
    job.float_factors = job.float_values + value_count;
  }
  return gpu_job->variant == KERNEL_VARIANT_BEST ? launch_general_blur(&job, gpu_job->shape, error)
                                                 : launch_general_filter(&job, gpu_job->shape, error);
}

[[nodiscard]] static bool allocate_device_buffers(GpuJob *gpu_job, Error *error) {
  FilterJob *job = &gpu_job->job;
  const bool is_double = raster_is_matrix(&job->in);
  const void *weights = is_double ? (const void *)job->weights.values : job->float_values;
  const size_t weight_bytes =
      weights_get_stored_count(&job->weights) * (is_double ? sizeof(double) : sizeof(float));
  const size_t intermediate_bytes = (size_t)job->in.height * job->out.width *
                                    (is_double ? sizeof(double) : RASTER_MAX_CHANNELS * sizeof(float));
  job->out.samples = nullptr;
  job->in.samples = gpu_allocate(raster_get_byte_count(&job->in), error);
  if (!job->in.samples) return false;
  job->out.samples = gpu_allocate(raster_get_byte_count(&job->out), error);
  if (!job->out.samples) return false;
  if (gpu_job->variant == KERNEL_VARIANT_BEST) {
    job->intermediate = gpu_allocate(intermediate_bytes, error);
    if (!job->intermediate) return false;
  }
  gpu_job->weights = gpu_allocate(weight_bytes, error);
  if (!gpu_job->weights) return false;
  return gpu_copy(gpu_job->weights, weights, weight_bytes, error);
}

[[nodiscard]] static bool transfer_raster(void *destination, const Raster *source, FilterRun *run,
                                          Error *error) {
  double start_s = get_monotonic_time_s();
  bool ok =
      gpu_copy(destination, source->samples, raster_get_byte_count(source), error) && gpu_synchronize(error);
  run->transfer_s += get_monotonic_time_s() - start_s;
  return ok;
}

bool filter_on_gpu(const FilterJob *job, FilterRun *run, Error *error) {
  GpuInfo gpu;
  if (!gpu_probe(&gpu, error)) return false;
  const Execution execution = run->execution;
  const int thread_count = execution.thread_count  ? execution.thread_count
                           : execution.block_count ? DEFAULT_BLOCK_THREADS
                                                   : 0;
  GpuJob gpu_job = {.job = *job,
                    .variant = select_kernel_variant(job, run),
                    .shape = {MAX(1, execution.block_count), thread_count, gpu.multiprocessor_count}};
  bool ok = allocate_device_buffers(&gpu_job, error) &&
            transfer_raster(gpu_job.job.in.samples, &job->in, run, error);
  for (int i = 0; ok && i <= run->repeat_count; i++) {
    double start_s = get_monotonic_time_s();
    ok = launch_filter_kernels(&gpu_job, error) && gpu_synchronize(error);
    run->filter_s = fmin(run->filter_s, get_monotonic_time_s() - start_s);
  }
  ok = ok && transfer_raster(job->out.samples, &gpu_job.job.out, run, error);
  gpu_free(gpu_job.weights);
  gpu_free(gpu_job.job.intermediate);
  gpu_free(gpu_job.job.out.samples);
  gpu_free(gpu_job.job.in.samples);
  return ok;
}
