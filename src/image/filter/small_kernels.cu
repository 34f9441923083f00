// Filters for 8-bit colour and a K x K kernel, as a tutorial: each adds one optimisation to the previous one.
// The baseline is filter_pixels() in general_kernels.cu.
#include <string.h>

#include "compute/gpu.h"
#include "image/filter/kernel_variants.h"

constexpr int COLOUR_COUNT = 3;

// A kernel's arguments are in constant memory, so an instruction reads a weight from there at no cost.
template <int K>
struct SmallJob {
  FilterJob job;
  float weights[K][K], factors[K];
};

// Returns the pixel as one word, with red in the low byte. `row` or `column` is -1 in a zero border.
template <int CHANNEL_COUNT>
static __device__ unsigned load_packed_pixel(const Raster &in, int row, int column) {
  const uint8_t *row_samples = (const uint8_t *)in.samples + (int64_t)CHANNEL_COUNT * (row * in.width);
  const uint8_t *pixel = row_samples + CHANNEL_COUNT * column;
  if ((row | column) < 0) return 0;
  if (CHANNEL_COUNT == 4) return __ldg((const unsigned *)pixel);
  return __ldg(pixel) | __ldg(pixel + 1) << 8 | __ldg(pixel + 2) << 16;
}

static __device__ unsigned load_bordered_pixel(const FilterJob &job, int y, int x) {
  return load_packed_pixel<4>(job.in, resolve_border_index(job.border, y, job.in.height),
                              resolve_border_index(job.border, x, job.in.width));
}

// Conversion instructions have an eighth of the throughput of an addition. These two functions offset by the
// float 2^23 instead, whose least significant bit has the value 1.
static __device__ float unpack_colour(unsigned pixel, int c) {
  return __uint_as_float(__byte_perm(pixel, 0x4B000000, 0x7650 + c)) - 0x1p23F;
}

static __device__ unsigned quantize_to_byte(float sum, float rounding) {
  return __float_as_uint(__fadd_rz(fminf(fmaxf(sum + rounding, 0), 255), 0x1p23F));
}

// Alpha is copied from `centre`.
template <int CHANNEL_COUNT>
static __device__ void store_packed_pixel(const FilterJob &job, int y, int x, const float *sums,
                                          unsigned centre) {
  if (y >= job.out.height || x >= job.out.width) return;
  unsigned index = y * job.out.width + x;
  unsigned bytes[COLOUR_COUNT];
  FOR_UNROLLED(c, COLOUR_COUNT) bytes[c] = quantize_to_byte(sums[c], job.rounding);
  if (CHANNEL_COUNT == 4)
    ((unsigned *)job.out.samples)[index] =
        __byte_perm(__byte_perm(bytes[0], bytes[1], 0x0040), __byte_perm(bytes[2], centre, 0x0070), 0x5410);
  else
    FOR_UNROLLED(c, COLOUR_COUNT)((uint8_t *)job.out.samples)[(size_t)CHANNEL_COUNT * index + c] = bytes[c];
}

constexpr int TILE_WIDTH = 32;
constexpr int TILE_HEIGHT = 16;

// get_tap_sample(i, j, c) returns colour c of the pixel under weight i, j.
template <int K, typename SampleGetter>
static __device__ void filter_thread_pixel(const SmallJob<K> &small_job, SampleGetter get_tap_sample) {
  const FilterJob &job = small_job.job;
  int y = blockIdx.y * TILE_HEIGHT + threadIdx.y, x = blockIdx.x * TILE_WIDTH + threadIdx.x;
  float sums[COLOUR_COUNT] = {};
  FOR_UNROLLED(i, K)
  FOR_UNROLLED(j, K)
  FOR_UNROLLED(c, COLOUR_COUNT)
  sums[c] += multiply_floats_unfused(small_job.weights[i][j], get_tap_sample(i, j, c));
  store_packed_pixel<4>(job, y, x, sums, load_bordered_pixel(job, y + job.top + K / 2, x + job.left + K / 2));
}

// The block's threads cooperatively load the tile and its halo, calling write_pixel(i, j, pixel) for each.
template <int K, typename PixelWriter>
static __device__ void load_tile(const FilterJob &job, PixelWriter write_pixel) {
  for (int i = threadIdx.y; i < TILE_HEIGHT + K - 1; i += TILE_HEIGHT)
    for (int j = threadIdx.x; j < TILE_WIDTH + K - 1; j += TILE_WIDTH)
      write_pixel(i, j,
                  load_bordered_pixel(job, blockIdx.y * TILE_HEIGHT + job.top + i,
                                      blockIdx.x * TILE_WIDTH + job.left + j));
  __syncthreads();
}

// 1. The weights are constants and the loops unrolled, so only pixels are loaded.
template <int K>
static __global__ void filter_with_constant_weights(const SmallJob<K> small_job) {
  const FilterJob &job = small_job.job;
  int rows[K], columns[K];
  FOR_UNROLLED(i, K) {
    rows[i] =
        resolve_border_index(job.border, blockIdx.y * TILE_HEIGHT + threadIdx.y + job.top + i, job.in.height);
    columns[i] =
        resolve_border_index(job.border, blockIdx.x * TILE_WIDTH + threadIdx.x + job.left + i, job.in.width);
  }
  filter_thread_pixel(small_job, [&](int i, int j, int c) {
    return unpack_colour(load_packed_pixel<4>(job.in, rows[i], columns[j]), c);
  });
}

// 2. A pixel is fetched once for the block rather than K K times.
template <int K>
static __global__ void filter_with_shared_tiles(const SmallJob<K> small_job) {
  __shared__ unsigned tile[TILE_HEIGHT + K - 1][TILE_WIDTH + K - 1];
  load_tile<K>(small_job.job, [&](int i, int j, unsigned pixel) { tile[i][j] = pixel; });
  filter_thread_pixel(small_job, [&](int i, int j, int c) {
    return unpack_colour(tile[threadIdx.y + i][threadIdx.x + j], c);
  });
}

// 3. It is also unpacked only once, into a plane of floats for each colour. Now shared memory is the limit.
template <int K>
static __global__ void filter_with_separated_channels(const SmallJob<K> small_job) {
  __shared__ float planes[COLOUR_COUNT][TILE_HEIGHT + K - 1][TILE_WIDTH + K - 1];
  load_tile<K>(small_job.job, [&](int i, int j, unsigned pixel) {
    FOR_UNROLLED(c, COLOUR_COUNT) planes[c][i][j] = unpack_colour(pixel, c);
  });
  filter_thread_pixel(small_job,
                      [&](int i, int j, int c) { return planes[c][threadIdx.y + i][threadIdx.x + j]; });
}

constexpr int STRIP_WIDTH = 2;
constexpr int STRIP_THREADS = 128;
template <int K>
constexpr int STRIP_HEIGHT = 16 * (K - 1); // its first K - 1 rows complete no sum

// Adds a row of samples to the K partial sums that use it: sums[i] then covers rows 0 to i of the weights.
// 5. If the weights are a column times a row, the row's products are shared by all K.
template <int K, bool SEPARABLE>
static __device__ __forceinline__ void accumulate_row(const SmallJob<K> &small_job, const float *samples,
                                                      float *sums) {
  float row_sum = 0;
  if (SEPARABLE) FOR_UNROLLED(j, K) row_sum += small_job.factors[j] * samples[j];
  FOR_UNROLLED(step, K) {
    const int i = K - 1 - step;
    if (SEPARABLE) {
      sums[i] = small_job.factors[i] * row_sum + (i > 0 ? sums[i - 1] : 0);
    } else {
      float first_product = multiply_floats_unfused(small_job.weights[i][0], samples[0]);
      sums[i] = i > 0 ? sums[i - 1] + first_product : first_product;
      FOR_UNROLLED(j, K - 1) sums[i] += multiply_floats_unfused(small_job.weights[i][j + 1], samples[j + 1]);
    }
  }
}

// 4. A thread iterates down a narrow strip with the partial sums in registers, so each unpacked sample is
// used K times or more with no further load. The multiplications and additions now dominate.
template <int K, int CHANNEL_COUNT, bool SEPARABLE>
static __global__ void __launch_bounds__(STRIP_THREADS)
    filter_with_register_blocking(const SmallJob<K> small_job) {
  constexpr int WINDOW_WIDTH = STRIP_WIDTH + K - 1;
  const FilterJob &job = small_job.job;
  const int x = (blockIdx.x * STRIP_THREADS + threadIdx.x) * STRIP_WIDTH;
  const int top = blockIdx.y * STRIP_HEIGHT<K>;
  if (x >= job.out.width) return;
  int columns[WINDOW_WIDTH];
  unsigned prefetched[WINDOW_WIDTH];
  unsigned centres[STRIP_WIDTH][K / 2 + 1] = {};
  float sums[STRIP_WIDTH][COLOUR_COUNT][K] = {};
  FOR_UNROLLED(j, WINDOW_WIDTH) columns[j] = resolve_border_index(job.border, x + job.left + j, job.in.width);
  auto prefetch_row = [&](int y) {
    int row = resolve_border_index(job.border, y + job.top, job.in.height);
    FOR_UNROLLED(j, WINDOW_WIDTH) prefetched[j] = load_packed_pixel<CHANNEL_COUNT>(job.in, row, columns[j]);
  };

  prefetch_row(top);
  for (int y = top - (K - 1), end = min(top + STRIP_HEIGHT<K>, job.out.height); y < end; y++) {
    float samples[COLOUR_COUNT][WINDOW_WIDTH];
    FOR_UNROLLED(j, WINDOW_WIDTH)
    FOR_UNROLLED(c, COLOUR_COUNT) samples[c][j] = unpack_colour(prefetched[j], c);
    FOR_UNROLLED(s, STRIP_WIDTH) {
      FOR_UNROLLED(i, K / 2) centres[s][i] = centres[s][i + 1];
      centres[s][K / 2] = prefetched[s + K / 2];
    }
    prefetch_row(y + K); // the load overlaps the arithmetic below
    FOR_UNROLLED(s, STRIP_WIDTH) {
      float complete_sums[COLOUR_COUNT];
      FOR_UNROLLED(c, COLOUR_COUNT) {
        accumulate_row<K, SEPARABLE>(small_job, samples[c] + s, sums[s][c]);
        complete_sums[c] = sums[s][c][K - 1];
      }
      if (y >= top) store_packed_pixel<CHANNEL_COUNT>(job, y, x + s, complete_sums, centres[s][0]);
    }
  }
}

template <int K>
static void launch_kernel_variant(const FilterJob *job, KernelVariant variant) {
  SmallJob<K> small_job = {*job};
  memcpy(small_job.weights, job->float_values, sizeof small_job.weights);
  if (job->float_factors) memcpy(small_job.factors, job->float_factors, sizeof small_job.factors);
  const int width = job->out.width, height = job->out.height;
  if (variant < KERNEL_VARIANT_REGISTER_BLOCKING) {
    auto kernel = variant == KERNEL_VARIANT_CONSTANT_WEIGHTS ? filter_with_constant_weights<K>
                  : variant == KERNEL_VARIANT_SHARED_TILES   ? filter_with_shared_tiles<K>
                                                             : filter_with_separated_channels<K>;
    kernel<<<dim3(DIVIDE_ROUND_UP(width, TILE_WIDTH), DIVIDE_ROUND_UP(height, TILE_HEIGHT)),
             dim3(TILE_WIDTH, TILE_HEIGHT)>>>(small_job);
    return;
  }
  void (*const kernels[2][2])(SmallJob<K>) = {
      {filter_with_register_blocking<K, 3, false>, filter_with_register_blocking<K, 3, true>},
      {filter_with_register_blocking<K, 4, false>, filter_with_register_blocking<K, 4, true>}};
  dim3 grid(DIVIDE_ROUND_UP(width, STRIP_WIDTH * STRIP_THREADS), DIVIDE_ROUND_UP(height, STRIP_HEIGHT<K>));
  kernels[raster_has_alpha(&job->in)][variant == KERNEL_VARIANT_SEPARABLE]<<<grid, STRIP_THREADS>>>(
      small_job);
}

// One row of the widest image is within the limit for a launch, and the tallest band within CUDA's 65535 rows
// of blocks.
constexpr int MAX_WIDTH = 1000000;
constexpr int MAX_BAND_HEIGHT = 1000000;

bool is_small_filter(const FilterJob *job) {
  const Weights &weights = job->weights;
  return job->out.type == SAMPLE_8 && job->in.channel_count >= COLOUR_COUNT && !job->premultiplies_alpha &&
         job->out.width <= MAX_WIDTH && weights.row_count == weights.column_count &&
         weights.row_count % 2 == 1 && weights.row_count > 1 && weights.row_count <= MAX_SMALL_FILTER_SIZE;
}

// Each launch filters a band of rows, which is a job of its own with a shorter `out`.
bool launch_small_filter(const FilterJob *job, KernelVariant variant, LaunchShape shape, Error *error) {
  void (*const launchers[])(const FilterJob *, KernelVariant) = {
      launch_kernel_variant<3>, launch_kernel_variant<5>, launch_kernel_variant<7>,
      launch_kernel_variant<MAX_SMALL_FILTER_SIZE>};
  const int size = job->weights.row_count;
  const int64_t row_taps = (int64_t)ROUND_UP(job->out.width, STRIP_WIDTH * STRIP_THREADS) * size * size;
  const int band_height =
      (int)MIN(MAX_TAPS_PER_MULTIPROCESSOR * shape.multiprocessor_count / row_taps, MAX_BAND_HEIGHT);
  for (int y = 0; y < job->out.height; y += band_height) {
    FilterJob band = *job;
    band.top += y;
    band.out.height = MIN(band_height, job->out.height - y);
    band.out.samples = (uint8_t *)job->out.samples + raster_get_index(&job->out, y, 0);
    launchers[size / 2 - 1](&band, variant);
  }
  return gpu_check_status(cudaGetLastError(), "launching a filter", error);
}
