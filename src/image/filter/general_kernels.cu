// The CUDA kernels for any raster and any weights. Their threads call the functions in pixel.h.
#include "compute/gpu.h"
#include "image/filter/kernel_variants.h"

constexpr int DEFAULT_THREADS = 256;
constexpr int MAX_THREADS = 1024;

typedef void PixelFunction(const FilterJob *job, int y, int x);

// A grid-stride loop, in which adjacent threads compute adjacent pixels. The launch bound keeps the register
// count low enough for one block of MAX_THREADS; without the 1, the compiler targets two blocks.
template <PixelFunction compute_pixel>
static __global__ void __launch_bounds__(MAX_THREADS, 1)
    filter_pixels(const FilterJob job, int first, int end) {
  for (int index = first + blockIdx.x * blockDim.x + threadIdx.x; index < end;
       index += gridDim.x * blockDim.x)
    compute_pixel(&job, index / job.out.width, index % job.out.width);
}

// Computes job.out in as many launches as launch_limit.h requires.
template <PixelFunction compute_pixel>
static void launch_pixel_kernel(const FilterJob &job, LaunchShape shape, int taps_per_pixel) {
  const int64_t pixel_count = (int64_t)job.out.width * job.out.height;
  if (!shape.thread_count) {
    shape.thread_count = DEFAULT_THREADS;
    shape.block_count = (int)DIVIDE_ROUND_UP(pixel_count, DEFAULT_THREADS);
  }
  const int64_t max_count = get_max_pixels_per_launch(shape, taps_per_pixel);
  for (int64_t first = 0; first < pixel_count; first += max_count) {
    const int count = (int)MIN(max_count, pixel_count - first);
    const int block_count = MIN(shape.block_count, DIVIDE_ROUND_UP(count, shape.thread_count));
    filter_pixels<compute_pixel><<<block_count, shape.thread_count>>>(job, (int)first, (int)first + count);
  }
}

bool launch_general_filter(const FilterJob *job, LaunchShape shape, Error *error) {
  const auto launch = raster_is_matrix(&job->in) ? launch_pixel_kernel<filter_matrix_entry>
                                                 : launch_pixel_kernel<filter_pixel>;
  launch(*job, shape, job->weights.row_count * job->weights.column_count);
  return gpu_check_status(cudaGetLastError(), "launching a filter", error);
}

// A blur is a horizontal pass and then a vertical one: 2 K products for each sample rather than K K. An
// image's intermediate result has one float4 for each pixel.
static __device__ __forceinline__ void blur_horizontally(const FilterJob *job, int y, int x) {
  float sums[RASTER_MAX_CHANNELS] = {}, pixel[RASTER_MAX_CHANNELS] = {};
  for (int j = 0; j < job->weights.column_count; j++) {
    load_pixel(job, y, x + job->left + j, pixel);
    for (int c = 0; c < RASTER_MAX_CHANNELS; c++) sums[c] += job->float_factors[j] * pixel[c];
  }
  ((float4 *)job->intermediate)[y * job->out.width + x] = {sums[0], sums[1], sums[2], sums[3]};
}

static __device__ __forceinline__ void blur_vertically(const FilterJob *job, int y, int x) {
  float sums[RASTER_MAX_CHANNELS] = {};
  const float4 *intermediate = (const float4 *)job->intermediate;
  float border_pixel[RASTER_MAX_CHANNELS] = {};
  if (job->border == BORDER_ZERO) load_pixel(job, -1, 0, border_pixel);
  for (int i = 0; i < job->weights.row_count; i++) {
    const int row = resolve_border_index(job->border, y + job->top + i, job->in.height);
    const float4 pixel = row < 0 ? float4{border_pixel[0], border_pixel[1], border_pixel[2], border_pixel[3]}
                                 : intermediate[row * job->out.width + x];
    const float samples[] = {pixel.x, pixel.y, pixel.z, pixel.w};
    FOR_UNROLLED(c, RASTER_MAX_CHANNELS) sums[c] += job->float_factors[i] * samples[c];
  }
  store_pixel(job, y, x, sums);
}

bool launch_general_blur(const FilterJob *job, LaunchShape shape, Error *error) {
  const int size = job->weights.row_count;
  FilterJob horizontal = *job, vertical = *job;
  horizontal.out.height = job->in.height;
  if (raster_is_matrix(&job->in)) {
    horizontal.out.samples = job->intermediate;
    vertical.in = horizontal.out;
    horizontal.weights.values = vertical.weights.values = (double *)job->weights.factors;
    horizontal.weights.row_count = vertical.weights.column_count = 1;
    horizontal.top = vertical.left = 0;
    launch_pixel_kernel<filter_matrix_entry>(horizontal, shape, size);
    launch_pixel_kernel<filter_matrix_entry>(vertical, shape, size);
  } else {
    launch_pixel_kernel<blur_horizontally>(horizontal, shape, size);
    launch_pixel_kernel<blur_vertically>(vertical, shape, size);
  }
  return gpu_check_status(cudaGetLastError(), "launching a blur", error);
}
