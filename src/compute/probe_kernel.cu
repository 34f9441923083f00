#include "compute/gpu.h"

// Every kernel is built for the same architectures, so a driver that loads this one loads them all.
static __global__ void do_nothing() {}

bool gpu_can_load_kernels(void) {
  cudaFuncAttributes attributes;
  Error error;
  return gpu_check_status(cudaFuncGetAttributes(&attributes, do_nothing), "loading a kernel", &error);
}
