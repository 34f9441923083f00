// drumsynth bench solve: each back end on random systems whose solution is known, or on the user's files.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/bench.h"
#include "cli/bench_output.h"
#include "cli/progress.h"
#include "cli/solution_report.h"
#include "compute/clock.h"
#include "compute/cpu_environment.h"
#include "compute/gpu.h"
#include "file/protected_input.h"
#include "linalg/solve/linear_system.h"

constexpr int MAX_SIZE_COUNT = 16;
constexpr int MAX_SYSTEM_SIZE = 32768;
constexpr size_t MAX_SERIAL_SIZE = 2048;
constexpr int MAX_TRIAL_COUNT = 5;
constexpr size_t MAX_DENSIFIED_SIZE = 8192; // of a sparse matrix, for the GPU
constexpr double TIME_BUDGET_S = 1;         // after this time, a back end starts no further trial

typedef struct SolveBenchmark {
  int sizes[MAX_SIZE_COUNT], size_count;
  const char *paths[2]; // of A and b
  size_t path_count;
  bool has_gpu;
  Execution execution; // `auto` times every back end
  Table table;
} SolveBenchmark;

enum { COLUMN_TOTAL_MS, COLUMN_GFLOPS, COLUMN_SPEED_UP, COLUMN_RESIDUAL, COLUMN_ERROR, COLUMN_COUNT };

static const TableColumn columns[COLUMN_COUNT] = {
    {"ms", "%.3f"}, {"Gflop/s", "%.1f"}, {"speed-up", "%.1f"}, {"residual", "%.1e"}, {"error of x", "%.1e"}};

// As in the course: the sequence 1 to 9, repeated.
static double get_expected_x(size_t i) { return (double)(i % 9 + 1); }

[[nodiscard]] static bool create_random_system(size_t n, LinearSystem *system, Error *error) {
  unsigned short seed[3] = {1, 2, 3};
  *system = (LinearSystem){.row_count = n, .column_count = n};
  Matrix *a = &system->dense;
  Matrix *b = &system->b;
  if (!matrix_allocate(n, n, a, error) || !matrix_allocate_zeroed(n, 1, b, error)) return false;
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++) {
      matrix_get_row(a, i)[j] = 2 * erand48(seed) - 1;
      b->values[i] += matrix_get_row(a, i)[j] * get_expected_x(j);
    }
  return true;
}

// The flop count is that of a dense LU, and x is known only for a random system.
[[nodiscard]] static bool time_one_solve(const SolveBenchmark *bench, const LinearSystem *system,
                                         Execution execution, TableRow *row, Error *error) {
  Solution solution;
  const double n = (double)system->row_count;
  const double start_s = get_monotonic_time_s();
  const bool ok = linear_system_solve(system, (SolveOptions){.execution = execution}, &solution, error);
  double *values = row->values;
  values[COLUMN_TOTAL_MS] = fmin(values[COLUMN_TOTAL_MS], 1e3 * (get_monotonic_time_s() - start_s));
  values[COLUMN_GFLOPS] = solution.used_sparse_factors || solution_is_singular(&solution)
                              ? NAN
                              : 2 * n * n * n / 3 / (1e6 * values[COLUMN_TOTAL_MS]);
  values[COLUMN_RESIDUAL] = solution.relative_residual;
  values[COLUMN_ERROR] = NAN;
  for (size_t i = 0; ok && !bench->path_count && i < system->row_count; i++)
    values[COLUMN_ERROR] = fmax(values[COLUMN_ERROR], fabs(solution.x.values[i] - get_expected_x(i)));
  // A singular system ends in the CPU's SVD, but its row is still that of the requested back end.
  snprintf(
      row->name, sizeof row->name, "%s, %zu",
      solution.used_sparse_factors ? solution_get_method_name(&solution) : backend_names[execution.backend],
      system->row_count);
  solution_free(&solution);
  return ok;
}

// The speed-up is relative to this system's first row. A second trial always follows the one that loads a
// library.
[[nodiscard]] static bool time_system(SolveBenchmark *bench, const LinearSystem *system, Error *error) {
  Backend first = system->row_count <= MAX_SERIAL_SIZE ? BACKEND_SERIAL : BACKEND_CPU;
  Backend last = bench->has_gpu && (!system->sparse.row_count || system->row_count <= MAX_DENSIFIED_SIZE)
                     ? BACKEND_CUDA
                     : BACKEND_CPU;
  if (bench->execution.backend != BACKEND_AUTO) {
    first = bench->execution.backend;
    last = first;
  }
  const TableRow *first_row = &bench->table.rows[bench->table.row_count];
  for (Backend backend = first; backend <= last; backend++) {
    const Execution execution = {.backend = backend, .thread_count = bench->execution.thread_count};
    TableRow *row = &bench->table.rows[bench->table.row_count++];
    row->values[COLUMN_TOTAL_MS] = INFINITY;
    const double start_s = get_monotonic_time_s();
    for (int trial = 0;
         trial < MAX_TRIAL_COUNT && (trial < 2 || get_monotonic_time_s() < start_s + TIME_BUDGET_S); trial++)
      if (!time_one_solve(bench, system, execution, row, error)) return false;
    row->values[COLUMN_SPEED_UP] = first_row->values[COLUMN_TOTAL_MS] / row->values[COLUMN_TOTAL_MS];
  }
  return true;
}

// With a `size` of 0, it times the system in `bench->paths`.
[[nodiscard]] static bool load_and_time_system(SolveBenchmark *bench, int size, Error *error) {
  LinearSystem system;
  const bool ok =
      (size ? create_random_system((size_t)size, &system, error)
            : linear_system_read(bench->paths, true, bench->execution.thread_count, &system, error)) &&
      time_system(bench, &system, error);
  linear_system_free(&system);
  return ok;
}

[[nodiscard]] static bool time_all_systems(SolveBenchmark *bench, Error *error) {
  static const int default_sizes[] = {32, 512, 1024, 2048, 4096, 8192}; // the last only with a GPU
  GpuInfo gpu;
  bench->has_gpu = gpu_probe(&gpu, &(Error){});
  snprintf(bench->table.title, sizeof bench->table.title, "Solving Ax = b in memory, %d CPU threads, %.128s",
           bench->execution.thread_count ? MIN(bench->execution.thread_count, cpu_get_core_count())
                                         : cpu_get_core_count(),
           bench->has_gpu ? gpu.name : "no GPU");
  const int *sizes = bench->size_count ? bench->sizes : default_sizes;
  const int size_count =
      bench->size_count ? bench->size_count : (int)COUNT_OF(default_sizes) - !bench->has_gpu;
  const Progress progress = progress_start("timing");
  progress_show(&progress, -1);
  bool ok = !bench->path_count || load_and_time_system(bench, 0, error);
  for (int i = 0; ok && !bench->path_count && i < size_count; i++)
    ok = load_and_time_system(bench, sizes[i], error);
  progress_erase();
  return ok;
}

// An integer is a size, and any other argument is a path.
[[nodiscard]] static bool parse_size_or_path(void *settings, int, const char *text, Error *error) {
  SolveBenchmark *bench = settings;
  if (text[strspn(text, "0123456789")] != '\0') {
    if (bench->path_count == COUNT_OF(bench->paths))
      return FAIL(error, "unexpected argument '%s' after the files A and b", text);
    bench->paths[bench->path_count++] = text;
    return protect_input(text, error);
  }
  if (bench->size_count == MAX_SIZE_COUNT)
    return FAIL(error, "too many sizes; the maximum is %d", MAX_SIZE_COUNT);
  return parse_int(text, 1, MAX_SYSTEM_SIZE, &bench->sizes[bench->size_count++], error);
}

[[nodiscard]] static bool check_arguments(const SolveBenchmark *bench, Error *error) {
  if (bench->path_count == 0 || (bench->path_count == 2 && bench->size_count == 0)) return true;
  return FAIL_USAGE(error, "'%s' is not a size; give either sizes, or the two files A and b",
                    bench->paths[0]);
}

bool run_bench_solve_command(int argc, char **argv, Error *error) {
  static const struct argp_option no_options[] = {{0}};
  SolveBenchmark bench = {
      .table = {.name_title = "back end", .columns = columns, .column_count = COLUMN_COUNT}};
  BenchOutput output = {};
  OptionGroup groups[] = {{no_options, parse_size_or_path, &bench},
                          get_worker_option_group(&bench.execution),
                          get_bench_output_option_group(&output)};
  if (!parse_options(
          groups, COUNT_OF(groups), "[N...]\nA b",
          "Times each back end on random systems of N unknowns: by default 32, 512, 1024 and larger. "
          "Given two files, it times that system. "
          "The time includes the checks and any transfers. The residual is relative.\v"
          "Examples:\n  drumsynth bench solve\n  drumsynth bench solve 100 1000 --plot speed.svg",
          argc, argv, error) ||
      !check_arguments(&bench, error) || !bench_output_check(&output, error) ||
      !time_all_systems(&bench, error))
    return false;
  bench_print_table(&output, &bench.table);
  return bench_write_plot(&output, &bench.table, bench.path_count ? COLUMN_TOTAL_MS : COLUMN_GFLOPS, error);
}
