sources += files(
  'cpu.c',
  'lab.c',
  'membrane.c',
  'double_precision.c',
  'serial.c',
)
per_level_sources += files('strips.c')
cuda_host_sources += files('course.c', 'tiles.c')
cuda_kernel_sources += files('course_kernel.cu', 'double_precision_kernel.cu', 'tile_kernel.cu')
