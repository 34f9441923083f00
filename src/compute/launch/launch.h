// Runs a CUDA launch configuration on the GPU, or thread by thread on the CPU.
#pragma once

#include "compute/backend.h"
#include "compute/launch/thread.h"

BEGIN_C_API

// Each error names the exceeded limit. The limits are the same on every GPU that CUDA supports.
[[nodiscard]] bool check_cuda_grid_limits(Dim3 grid, Error *error);
[[nodiscard]] bool check_cuda_block_limits(Dim3 block, Error *error);

// The arrays of `launch` are in host memory. `*backend` is updated to the back end that ran it: `auto`
// selects a GPU if one can run the launch.
[[nodiscard]] bool run_index_demo(const IndexDemo *launch, Backend *backend, Error *error);

[[nodiscard]] bool run_index_demo_on_gpu(const IndexDemo *launch, Error *error);

END_C_API
