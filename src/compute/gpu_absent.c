// Replaces gpu.c in a build without CUDA.
#include "compute/gpu.h"

bool gpu_probe(GpuInfo *gpu, Error *error) {
  *gpu = (GpuInfo){};
  return FAIL(error, "no GPU: this drumsynth was built without CUDA; use --backend cpu");
}

size_t gpu_get_free_bytes(void) { return 0; }

bool gpu_can_load_kernels(void) { return false; }
