// drumsynth bench convolve: the course's table of thread counts, and what each CUDA optimisation gains.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/unicode.h"
#include "cli/bench.h"
#include "cli/bench_output.h"
#include "cli/filter_options.h"
#include "cli/progress.h"
#include "cli/raster_file.h"
#include "compute/cpu_environment.h"
#include "compute/gpu.h"
#include "file/protected_input.h"

constexpr int MAX_INPUTS = 5;
constexpr int MAX_DIMENSION = 15000; // for --size
constexpr int MIN_REPEATS = 4;
constexpr int MAX_REPEATS = 2000;
constexpr double MAX_TAPS_PER_GPU_THREAD = 1.9e7; // with more, one row of the table would take minutes
constexpr double MIN_TIMING_S = 2e-3;             // of all the repeats together
constexpr double MAX_REPEATED_S = 0.5;            // a longer run is timed only once

typedef struct ConvolveBenchmark {
  const char *input_paths[MAX_INPUTS];
  int input_count, height, width;
  bool has_gpu;
  FilterOptions options;
  Table thread_table, variant_table;
  Progress progress;
} ConvolveBenchmark;

enum : int {
  COLUMN_FILTER_MS,
  COLUMN_TRANSFER_MS,
  COLUMN_THROUGHPUT,
  COLUMN_SPEED_UP,
  COLUMN_MAX_ERROR,
  COLUMN_COUNT
};

static const TableColumn columns[COLUMN_COUNT] = {{"filter ms", "%.3f"},
                                                  {"transfers ms", "%.2f"},
                                                  {"Mpixel/s", "%.1f"},
                                                  {"speed-up", "%.2f"},
                                                  {"most off by", "%.3g"}};

// The table rows for one input and one kernel. Speed-up and error are relative to the first row, `baseline`.
typedef struct Series {
  Table *table;
  const Raster *in;
  Filter filter;
  Raster baseline;
  double baseline_s;
} Series;

// Two NaNs count as equal, and a NaN against a number as infinitely different.
static double compute_max_difference(const Raster *a, const Raster *b) {
  double max = 0;
  if (memcmp(a->samples, b->samples, raster_get_byte_count(a)) == 0) return 0;
  for (size_t i = 0, count = raster_get_index(a, a->height, 0); i < count; i++) {
    const double x = raster_get_value(a, i), y = raster_get_value(b, i);
    max = fmax(max, !isnan(x) != !isnan(y) ? INFINITY : fabs(x - y));
  }
  return max;
}

// The first few runs on a tiny input are many times slower than the rest, because of page faults. So the
// repeat count grows until the runs total MIN_TIMING_S even at the fastest run's speed. The caller frees
// out->samples, even after a failure.
[[nodiscard]] static bool time_filter(const Series *series, FilterRun *run, Raster *out, Error *error) {
  while (filter_raster(series->in, &series->filter, run, out, error)) {
    const double required_repeats = fmin(MIN_TIMING_S / run->filter_s, MAX_REPEATS);
    if (run->filter_s > MAX_REPEATED_S || run->repeat_count >= fmax(required_repeats, MIN_REPEATS))
      return true;
    free(out->samples);
    run->repeat_count = (int)fmax(2 * required_repeats, MIN_REPEATS);
  }
  return false;
}

// If `label` is nullptr, the row is named after the back end and its thread count.
[[nodiscard]] static bool add_timing_row(ConvolveBenchmark *bench, Series *series, FilterRun *run,
                                         const char *subject, const char *label, Error *error) {
  Raster out;
  if (!time_filter(series, run, &out, error)) {
    free(out.samples);
    return false;
  }
  if (!series->baseline.samples) {
    series->baseline = out;
    series->baseline_s = run->filter_s;
  }
  TableRow *row = &series->table->rows[series->table->row_count++];
  if (label)
    snprintf(row->name, sizeof row->name, "%.60s: %.60s", subject, label);
  else
    snprintf(row->name, sizeof row->name, "%.60s: %s, %d thread%s", subject,
             backend_names[run->execution.backend], run->execution.thread_count,
             run->execution.thread_count > 1 ? "s" : "");
  row->values[COLUMN_FILTER_MS] = 1e3 * run->filter_s;
  row->values[COLUMN_TRANSFER_MS] = run->execution.backend == BACKEND_CUDA ? 1e3 * run->transfer_s : NAN;
  row->values[COLUMN_THROUGHPUT] = 1e-6 * out.width * out.height / run->filter_s;
  row->values[COLUMN_SPEED_UP] = series->baseline_s / run->filter_s;
  row->values[COLUMN_MAX_ERROR] = compute_max_difference(&out, &series->baseline);
  if (out.samples != series->baseline.samples) free(out.samples);
  progress_show(&bench->progress, -1);
  return true;
}

// The thread counts stop at filter_get_max_thread_count().
[[nodiscard]] static bool time_thread_counts(ConvolveBenchmark *bench, const Raster *in, const char *name,
                                             Error *error) {
  static const int thread_counts[] = {1, 4, 8, 16, 64, 128, 256, 512, 1024};
  Series series = {&bench->thread_table, in, .filter = resolve_filter(&bench->options, in)};
  const Backend backend = bench->has_gpu ? BACKEND_CUDA : BACKEND_CPU;
  const double tap_count =
      (double)in->width * in->height * series.filter.weights.row_count * series.filter.weights.column_count;
  const int max_count = filter_get_max_thread_count(in, &series.filter, backend);
  bool ok = true;
  for (size_t i = 0; ok && i < COUNT_OF(thread_counts) && (i == 0 || thread_counts[i - 1] < max_count); i++) {
    const int thread_count = MAX(MIN(thread_counts[i], max_count), 1);
    if (bench->has_gpu && tap_count / thread_count > MAX_TAPS_PER_GPU_THREAD) continue;
    ok = add_timing_row(bench, &series, &(FilterRun){.execution = {backend, .thread_count = thread_count}},
                        name, nullptr, error);
  }
  if (ok && bench->has_gpu)
    ok = add_timing_row(bench, &series, &(FilterRun){.execution.backend = backend}, name, "cuda, tuned",
                        error);
  const int worker_count =
      MIN(filter_get_max_thread_count(in, &series.filter, BACKEND_CPU), cpu_get_core_count());
  const bool uses_all_cores = worker_count == cpu_get_core_count();
  if (ok && (bench->has_gpu || uses_all_cores))
    ok =
        add_timing_row(bench, &series, &(FilterRun){.execution = {BACKEND_CPU, .thread_count = worker_count}},
                       name, uses_all_cores ? "cpu, all cores" : nullptr, error);
  free(series.baseline.samples);
  return ok;
}

// The weights are Gaussian, but only the last variant of each back end is given their separable factors.
[[nodiscard]] static bool time_kernel_variants(ConvolveBenchmark *bench, const Raster *in, int size,
                                               Error *error) {
  static const char *const names[KERNEL_VARIANT_COUNT] = {"",
                                                          "cuda, naive",
                                                          "cuda, constant weights",
                                                          "cuda, shared tiles",
                                                          "cuda, separated channels",
                                                          "cuda, register blocking",
                                                          "cuda, separable"};
  char subject[16];
  snprintf(subject, sizeof subject, "%d x %d", size, size);
  Series series = {&bench->variant_table, in, .filter = {.border = BORDER_CLAMP, .rounding = ROUND_HALF_UP}};
  Weights *weights = &series.filter.weights;
  bool ok = weights_create_gaussian(size / 4.0, size, weights, error);
  const double *factors = weights->factors;
  for (KernelVariant variant = KERNEL_VARIANT_NAIVE; ok && bench->has_gpu && variant < KERNEL_VARIANT_COUNT;
       variant++) {
    weights->factors = variant == KERNEL_VARIANT_SEPARABLE ? factors : nullptr;
    ok = add_timing_row(bench, &series, &(FilterRun){.execution.backend = BACKEND_CUDA, .variant = variant},
                        subject, names[variant], error);
  }
  for (int is_separable = 0; ok && is_separable < 2; is_separable++) {
    weights->factors = is_separable ? factors : nullptr;
    FilterRun run = {.execution.backend = BACKEND_CPU};
    ok = add_timing_row(bench, &series, &run, subject, is_separable ? "cpu, separable" : "cpu", error);
  }
  free(series.baseline.samples);
  free(weights->values);
  return ok;
}

[[nodiscard]] static bool create_noise_image(int height, int width, Raster *raster, Error *error) {
  *raster = (Raster){width, height, RASTER_MAX_CHANNELS, SAMPLE_8, nullptr};
  if (!raster_allocate(raster, error)) return false;
  for (int i = 0; i < height * width; i++)
    ((uint32_t *)raster->samples)[i] = (uint32_t)mrand48() | 0xFF000000;
  return true;
}

// The optimisations are timed on opaque RGBA noise of the size of the last input, with kernels of their own.
// Those timings do not apply to a matrix or to --kernel, so they are then omitted.
[[nodiscard]] static bool run_filter_benchmarks(ConvolveBenchmark *bench, Error *error) {
  bool ok = true;
  bool times_variants = !bench->options.kernel;
  for (int i = 0; ok && i < bench->input_count; i++) {
    RasterFile file = {};
    ok = raster_file_read(bench->input_paths[i], &file, error) &&
         time_thread_counts(bench, &file.raster, SANITIZED(basename(bench->input_paths[i])), error);
    bench->height = file.raster.height;
    bench->width = file.raster.width;
    times_variants &= !raster_is_matrix(&file.raster);
    raster_file_free(&file);
  }
  Raster noise = {};
  if (ok && (times_variants || bench->input_count == 0))
    ok = create_noise_image(bench->height, bench->width, &noise, error);
  if (ok && bench->input_count == 0) ok = time_thread_counts(bench, &noise, "noise", error);
  for (int size = 3; ok && times_variants && size <= MAX_SMALL_FILTER_SIZE; size += 2)
    ok = time_kernel_variants(bench, &noise, size, error);
  snprintf(bench->variant_table.title, sizeof bench->variant_table.title,
           "What each optimisation gains, on %d x %d RGBA", bench->height, bench->width);
  free(noise.samples);
  progress_erase();
  return ok;
}

constexpr int KEY_SIZE = FIRST_LONG_KEY;

[[nodiscard]] static bool parse_image_size(ConvolveBenchmark *bench, const char *text, Error *error) {
  char height[16], width[16];
  if (sscanf(text, "%15[^xX]%*1[xX]%15s", height, width) != 2)
    return FAIL(error, "'%s' is not HEIGHTxWIDTH", text);
  return parse_int(height, 3, MAX_DIMENSION, &bench->height, error) &&
         parse_int(width, 3, MAX_DIMENSION, &bench->width, error);
}

[[nodiscard]] static bool parse_benchmark_option(void *settings, int key, const char *text, Error *error) {
  ConvolveBenchmark *bench = settings;
  if (key == KEY_SIZE) return parse_image_size(bench, text, error);
  if (bench->input_count == MAX_INPUTS)
    return FAIL(error, "too many input files; the maximum is %d", MAX_INPUTS);
  bench->input_paths[bench->input_count++] = text;
  return protect_input(text, error);
}

bool run_bench_convolve_command(int argc, char **argv, Error *error) {
  static const struct argp_option options[] = {
      {"size", KEY_SIZE, "HxW", 0, "with no input, the size of the random image (default 1080x1920)", 0}, {}};
  const Table empty = {.name_title = "work", .columns = columns, .column_count = COLUMN_COUNT};
  ConvolveBenchmark bench = {.height = 1080,
                             .width = 1920,
                             .thread_table = empty,
                             .variant_table = empty,
                             .progress = progress_start("timing")};
  BenchOutput output = {};
  OptionGroup groups[] = {{options, parse_benchmark_option, &bench},
                          get_filter_option_group(&bench.options),
                          get_bench_output_option_group(&output)};
  if (!parse_options(
          groups, COUNT_OF(groups), "[IN...]",
          "Times a filter on images or matrices with 1 to 1024 threads, and each CUDA optimisation.\v"
          "Example:\n  drumsynth bench convolve in.png --plot speed-up.svg",
          argc, argv, error))
    return false;
  GpuInfo gpu;
  bench.has_gpu = gpu_probe(&gpu, &(Error){});
  snprintf(bench.thread_table.title, sizeof bench.thread_table.title, "Kernel %.100s, %.128s",
           SANITIZED(get_kernel_name(&bench.options)), bench.has_gpu ? gpu.name : "no GPU");
  const bool ok = load_filter_weights(&bench.options, error) && bench_output_check(&output, error) &&
                  run_filter_benchmarks(&bench, error);
  free(bench.options.filter.weights.values);
  if (!ok) return false;
  bench_print_table(&output, &bench.thread_table);
  if (bench.variant_table.row_count > 0) bench_print_table(&output, &bench.variant_table);
  return bench_write_plot(&output, &bench.thread_table, COLUMN_SPEED_UP, error);
}
