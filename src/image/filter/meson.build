sources += files('filter.c', 'on_cpu.c', 'weights.c')
per_level_sources += files('matrix_patch.c', 'patch.c')
cuda_host_sources += files('on_gpu.c')
cuda_kernel_sources += files('general_kernels.cu', 'small_kernels.cu')
