// drumsynth bench membrane: the course's table of decompositions.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/bench.h"
#include "cli/bench_output.h"
#include "cli/progress.h"
#include "compute/clock.h"
#include "compute/cpu_environment.h"
#include "compute/gpu.h"
#include "fem/lab/lab.h"
#include "tools/lab_settings.h"

constexpr int MAX_STEPS = 1000000;
constexpr int MAX_TRIALS = 3;
constexpr double TIME_BUDGET_S = 0.5; // no further trial starts after an execution has used this time

typedef struct MembraneBenchmark {
  LabMembrane membrane;
  int step_count;
  bool presets_only;
  float *reference, *samples;
  Table table;
} MembraneBenchmark;

enum {
  COLUMN_THREADS,
  COLUMN_BLOCKS,
  COLUMN_NODES_PER_THREAD,
  COLUMN_TOTAL_MS,
  COLUMN_STEP_US,
  COLUMN_GCELLS_PER_S,
  COLUMN_SPEED_UP,
  COLUMN_ERROR,
  COLUMN_COUNT
};

static const TableColumn columns[COLUMN_COUNT] = {
    {"threads", "%.0f"}, {"blocks", "%.0f"},  {"nodes/thread", "%.0f"}, {"ms", "%.3f"},
    {"us/step", "%.3f"}, {"Gcell/s", "%.2f"}, {"speed-up", "%.2f"},     {"error", "%.1e"}};

static double compute_relative_rms_error(const float *samples, const float *reference, int sample_count) {
  double error_energy = 0, signal_energy = 0;
  for (int i = 0; i < sample_count; i++) {
    error_energy += pow(samples[i] - reference[i], 2);
    signal_energy += pow(reference[i], 2);
  }
  return error_energy == 0 ? 0 : sqrt(error_energy / signal_energy);
}

// Sets `run_s` to the time from the first step until the last sample is in host memory.
[[nodiscard]] static bool time_membrane_run(MembraneBenchmark *benchmark, Execution execution, float *samples,
                                            TableRow *row, double *run_s, Error *error) {
  Lab *lab = lab_open(&benchmark->membrane, benchmark->step_count, execution, error);
  if (!lab) return false;
  snprintf(row->name, sizeof row->name, "%s", lab_get_description(lab));
  SoundSource source = lab_get_source(lab);
  size_t frame_count = (size_t)benchmark->step_count;
  double start_s = get_monotonic_time_s();
  bool ok = source.read_frames(source.context, samples, &frame_count, error);
  *run_s = get_monotonic_time_s() - start_s;
  lab_close(lab);
  return ok;
}

[[nodiscard]] static bool benchmark_lab_backend(MembraneBenchmark *benchmark, Execution execution,
                                                Error *error) {
  TableRow *row = &benchmark->table.rows[benchmark->table.row_count++];
  float *samples = execution.backend == BACKEND_SERIAL ? benchmark->reference : benchmark->samples;
  double best_s = INFINITY;
  double elapsed_s = 0;
  double cell_count = pow(benchmark->membrane.nodes_per_side, 2);
  double *values = row->values;
  for (int trial = 0; trial < MAX_TRIALS && elapsed_s < TIME_BUDGET_S; trial++) {
    double run_s = 0;
    if (!time_membrane_run(benchmark, execution, samples, row, &run_s, error)) return false;
    best_s = fmin(best_s, run_s);
    elapsed_s += run_s;
  }
  // On a small grid the default thread count is 1, which the previous row has already measured.
  if (execution.backend == BACKEND_CPU && strcmp(row->name, row[-1].name) == 0) {
    benchmark->table.row_count--;
    return true;
  }
  values[COLUMN_THREADS] = execution.block_count ? (double)execution.thread_count : NAN;
  values[COLUMN_BLOCKS] = execution.block_count ? (double)execution.block_count : NAN;
  values[COLUMN_NODES_PER_THREAD] = ceil(cell_count / values[COLUMN_THREADS] / values[COLUMN_BLOCKS]);
  values[COLUMN_TOTAL_MS] = 1e3 * best_s;
  values[COLUMN_STEP_US] = 1e6 * best_s / benchmark->step_count;
  values[COLUMN_GCELLS_PER_S] = 1e-9 * cell_count * benchmark->step_count / best_s;
  values[COLUMN_SPEED_UP] = benchmark->table.rows[0].values[COLUMN_TOTAL_MS] / values[COLUMN_TOTAL_MS];
  values[COLUMN_ERROR] = compute_relative_rms_error(samples, benchmark->reference, benchmark->step_count);
  return true;
}

// Fills `executions` and returns their count. Serial is first because it is the reference for the others.
static int list_lab_benchmark_configurations(int nodes_per_side, bool has_gpu, Execution *executions) {
  static const struct {
    int thread_count, nodes_per_thread;
    Split split;
  } shapes[] = {{1024, 256, SPLIT_ROWS}, {1024, 16, SPLIT_ROWS}, {1024, 16, SPLIT_COLUMNS},
                {1024, 16, SPLIT_TILES}, {64, 16, SPLIT_TILES},  {256, 4, SPLIT_TILES},
                {1024, 1, SPLIT_ROWS},   {256, 1, SPLIT_ROWS},   {32, 1, SPLIT_ROWS}};
  int count = 0;
  executions[count++] = (Execution){.backend = BACKEND_SERIAL};
  if (cpu_get_core_count() > 1) executions[count++] = (Execution){.backend = BACKEND_CPU, .thread_count = 1};
  executions[count++] = (Execution){.backend = BACKEND_CPU};
  if (!has_gpu) return count;
  for (size_t i = 0; i < COUNT_OF(shapes); i++) {
    int block_count =
        DIVIDE_ROUND_UP(nodes_per_side * nodes_per_side, shapes[i].thread_count * shapes[i].nodes_per_thread);
    executions[count++] = (Execution){BACKEND_CUDA, shapes[i].thread_count, block_count, shapes[i].split};
  }
  executions[count++] = (Execution){.backend = BACKEND_CUDA};
  return count;
}

[[nodiscard]] static bool benchmark_all_executions(MembraneBenchmark *benchmark, Error *error) {
  GpuInfo gpu;
  Error probe_error;
  Execution executions[TABLE_MAX_ROWS];
  bool has_gpu = gpu_probe(&gpu, &probe_error);
  int nodes_per_side = benchmark->membrane.nodes_per_side;
  int count = list_lab_benchmark_configurations(nodes_per_side, has_gpu, executions);
  snprintf(benchmark->table.title, sizeof benchmark->table.title,
           "The lab membrane, %d x %d, %d steps, %.128s", nodes_per_side, nodes_per_side,
           benchmark->step_count, has_gpu ? gpu.name : "no GPU");

  benchmark->reference = allocate_zeroed((size_t)benchmark->step_count, sizeof(float), error);
  if (benchmark->reference)
    benchmark->samples = allocate_zeroed((size_t)benchmark->step_count, sizeof(float), error);
  bool ok = benchmark->reference && benchmark->samples;
  Progress progress = progress_start("timing");
  for (int i = 0; ok && i < count; i++) {
    ok = benchmark_lab_backend(benchmark, executions[i], error);
    progress_show(&progress, -1);
  }
  progress_erase();
  free(benchmark->samples);
  free(benchmark->reference);
  return ok;
}

enum { OPTION_GRID = FIRST_LONG_KEY, OPTION_STEPS, OPTION_PRESETS };

static const struct argp_option options[] = {
    {"grid", OPTION_GRID, "N", 0, "nodes along a side (default 512)", 0},
    {"steps", OPTION_STEPS, "T", 0, "steps to time (default 4096, or fewer on a large grid)", 0},
    {"presets", OPTION_PRESETS, nullptr, 0, "time only the presets", 0},
    {0}};

[[nodiscard]] static bool parse_membrane_bench_option(void *settings, int key, const char *text,
                                                      Error *error) {
  MembraneBenchmark *benchmark = settings;
  switch (key) {
    case OPTION_GRID:
      return parse_int(text, LAB_MIN_NODES, LAB_MAX_NODES, &benchmark->membrane.nodes_per_side, error);
    case OPTION_STEPS:
      return parse_int(text, 1, MAX_STEPS, &benchmark->step_count, error);
    case OPTION_PRESETS:
      benchmark->presets_only = true;
      return true;
    default:
      return FAIL(error, "unexpected argument '%s': bench membrane takes only options", text);
  }
}

bool run_bench_membrane_command(int argc, char **argv, Error *error) {
  MembraneBenchmark benchmark = {
      .table = {.name_title = "back end", .columns = columns, .column_count = COLUMN_COUNT}};
  IniSource source;
  Settings settings;
  if (!ini_source_load(&source, &(FileBundle){}, "lab", false, error) ||
      !lab_settings_parse(&settings, source, error) ||
      !lab_settings_get_membrane(&settings, 0, &benchmark.membrane, error))
    return false;
  BenchOutput output = {};
  OptionGroup groups[] = {{options, parse_membrane_bench_option, &benchmark},
                          get_bench_output_option_group(&output)};
  if (!parse_options(
          groups, COUNT_OF(groups), nullptr,
          "Times the lab membrane on each back end and decomposition. Speed-up and error (relative "
          "RMS) are against serial. With no options it then times the presets too.\vExample:\n  drumsynth "
          "bench membrane --plot speed-up.svg",
          argc, argv, error))
    return false;
  int nodes_per_side = benchmark.membrane.nodes_per_side;
  benchmark.membrane.hit = benchmark.membrane.pickup = (Node){nodes_per_side / 2, nodes_per_side / 2};
  if (!benchmark.step_count)
    benchmark.step_count = (int)fmin(4096, 16 * ceil(0x1p28 / nodes_per_side / nodes_per_side));

  if (!bench_output_check(&output, error)) return false;
  if (!(benchmark.presets_only ? benchmark_presets(&benchmark.table, error)
                               : benchmark_all_executions(&benchmark, error)))
    return false;
  bench_print_table(&output, &benchmark.table);
  if (argc == 1) {
    if (!benchmark_presets(&benchmark.table, error)) return false;
    bench_print_table(&output, &benchmark.table);
    return true;
  }
  if (benchmark.presets_only) return bench_write_plot(&output, &benchmark.table, PRESET_PLOT_COLUMN, error);
  return bench_write_plot(&output, &benchmark.table, COLUMN_SPEED_UP, error);
}
