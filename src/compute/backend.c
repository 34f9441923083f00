#include "compute/backend.h"

#include "compute/gpu.h"

static constexpr double CUDA_STARTUP_S = 0.25;

const char *const backend_names[BACKEND_COUNT] = {"auto", "serial", "cpu", "cuda"};
const char *const split_names[SPLIT_COUNT] = {"", "rows", "columns", "tiles"};

// The tests are in order of cost: the probe starts the driver, and the memory query creates a context.
static bool is_gpu_faster(JobEstimate estimate) {
  GpuInfo gpu;
  const double time_saved_s = estimate.cpu_s - CUDA_STARTUP_S - estimate.cuda_s;
  return time_saved_s > 0 && gpu_probe(&gpu, &(Error){}) &&
         estimate.double_flops < time_saved_s * gpu.double_flops_per_s &&
         estimate.gpu_bytes < gpu_get_free_bytes() && gpu_can_load_kernels();
}

bool backend_choose_for_job(Backend requested, JobEstimate estimate, Backend *chosen, Error *error) {
  GpuInfo gpu;
  *chosen = requested;
  if (requested == BACKEND_AUTO) *chosen = is_gpu_faster(estimate) ? BACKEND_CUDA : BACKEND_CPU;
  return requested != BACKEND_CUDA || gpu_probe(&gpu, error);
}

bool backend_choose(Backend requested, double cpu_s, double cuda_s, Backend *chosen, Error *error) {
  return backend_choose_for_job(requested, (JobEstimate){.cpu_s = cpu_s, .cuda_s = cuda_s}, chosen, error);
}

bool backend_fall_back_to_cpu(Backend requested, Backend *chosen) {
  if (requested != BACKEND_AUTO || *chosen != BACKEND_CUDA) return false;
  *chosen = BACKEND_CPU;
  return true;
}
