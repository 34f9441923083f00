// drumsynth solve and drumsynth invert. To invert is to solve with the identity for b.
#include <float.h>
#include <string.h>

#include "base/number.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "cli/solution_report.h"
#include "compute/clock.h"
#include "file/output_file.h"
#include "file/protected_input.h"
#include "linalg/file/read.h"
#include "linalg/file/write.h"
#include "linalg/solve/linear_system.h"

typedef struct SolveCommand {
  ResultKind result_kind;
  bool prints_residual, is_verbose;
  const char *paths[2], *output_path;
  int path_count;
  SolveOptions options;
  LinearSystem system;
  Solution solution;
  double read_s, solve_s, write_s;
} SolveCommand;

enum { OPTION_LEAST_SQUARES = FIRST_LONG_KEY, OPTION_RCOND, OPTION_RESIDUAL };

// `invert` has all but the first.
static const struct argp_option options[] = {
    {"least-squares", OPTION_LEAST_SQUARES, nullptr, 0,
     "minimize |Ax - b| if no x is exact; accept any shape of A", 0},
    {"output", 'o', "FILE", 0, "text, or by its extension .csv, .tsv, .mtx or .npy", 0},
    {"rcond", OPTION_RCOND, "R", 0, "count singular values below R times the largest as zero", 0},
    {"residual", OPTION_RESIDUAL, nullptr, 0, "print the residual too, on standard output", 0},
    {"verbose", 'v', nullptr, 0, "report the back end, size and timings", 0},
    {0}};

static bool is_inversion(const SolveCommand *job) { return job->result_kind == RESULT_INVERSE; }
static int get_required_path_count(const SolveCommand *job) { return is_inversion(job) ? 1 : 2; }

// LAPACK would replace 0 by epsilon, and SolveOptions by the default.
[[nodiscard]] static bool parse_rcond(const char *text, double *rcond, Error *error) {
  if (!parse_real(text, 0, 0.5, rcond, error)) return false;
  *rcond = MAX(*rcond, DBL_MIN);
  return true;
}

[[nodiscard]] static bool parse_solve_option(void *settings, int key, const char *text, Error *error) {
  SolveCommand *job = settings;
  switch (key) {
    case OPTION_LEAST_SQUARES:
      job->result_kind = RESULT_LEAST_SQUARES;
      return true;
    case OPTION_RCOND:
      return parse_rcond(text, &job->options.rcond, error);
    case OPTION_RESIDUAL:
      job->prints_residual = true;
      return true;
    case 'v':
      job->is_verbose = true;
      return true;
    case 'o':
      job->output_path = strcmp(text, "/dev/stdout") == 0 ? "-" : text;
      return true;
    default:
      if (job->path_count == get_required_path_count(job))
        return FAIL(error, "unexpected argument '%s' after %s; specify an output file with -o", text,
                    is_inversion(job) ? "A" : "A and b");
      job->paths[job->path_count++] = text;
      return true;
  }
}

[[nodiscard]] static bool check_solve_file_arguments(const SolveCommand *job, Error *error) {
  if (job->path_count < get_required_path_count(job))
    return FAIL_USAGE(error, is_inversion(job) ? "missing the matrix file: invert A"
                                               : "missing the matrix or the right-hand side file: solve A b");
  if (!is_inversion(job) && strcmp(job->paths[0], "-") == 0 && strcmp(job->paths[1], "-") == 0)
    return FAIL_USAGE(error, "only one of A and b can be standard input");
  for (int i = 0; i < job->path_count; i++)
    if (!protect_input(job->paths[i], error)) return false;
  return matrix_check_output_name(job->output_path, error);
}

static void print_solve_report(const SolveCommand *job) {
  if (job->is_verbose)
    fprintf(stderr, "%s; %zu x %zu; read %.1f ms, solve %.1f ms, write %.1f ms\n",
            solution_get_method_name(&job->solution), job->system.row_count, job->system.column_count,
            1e3 * job->read_s, 1e3 * job->solve_s, 1e3 * job->write_s);
  solution_print_report(&job->solution, job->result_kind);
}

[[nodiscard]] static bool write_matrix(const SolveCommand *job, const Matrix *matrix, const char *name,
                                       FILE *stream, Error *error) {
  return matrix_write(
      matrix, (MatrixTarget){name, stream, .worker_count = job->options.execution.thread_count}, error);
}

static double read_and_reset_timer_s(double *start_s) {
  const double previous_s = *start_s;
  *start_s = get_monotonic_time_s();
  return *start_s - previous_s;
}

[[nodiscard]] static bool solve_and_write_result(SolveCommand *job, OutputFile *output, Error *error) {
  double start_s = get_monotonic_time_s();
  if (!linear_system_read(job->paths, job->result_kind != RESULT_LEAST_SQUARES,
                          job->options.execution.thread_count, &job->system, error))
    return false;
  job->read_s = read_and_reset_timer_s(&start_s);
  if (!linear_system_solve(&job->system, job->options, &job->solution, error)) return false;
  if (!check_result_exists(&job->solution, job->result_kind, error))
    return matrix_add_error_location(&(MatrixSource){.name = job->paths[0]}, error);
  job->solve_s = read_and_reset_timer_s(&start_s);
  if (strcmp(job->output_path, "-") == 0) progress_erase(); // the result may go to the same terminal
  if (!write_matrix(job, &job->solution.x, job->output_path, output_get_stream(output), error)) return false;
  job->write_s = read_and_reset_timer_s(&start_s);
  return true;
}

[[nodiscard]] static bool print_residual(const SolveCommand *job, Error *error) {
  if (!job->prints_residual) return true;
  if (strcmp(job->output_path, "-") == 0) puts("\n# residual");
  return write_matrix(job, &job->solution.residual, "-", stdout, error);
}

[[nodiscard]] static bool execute_solve_command(SolveCommand *job, Error *error) {
  OutputFile *output = output_open(job->output_path, error);
  if (!output) return false;
  const Progress progress = progress_start(is_inversion(job) ? "inverting" : "solving");
  progress_show(&progress, -1);
  const bool ok = solve_and_write_result(job, output, error);
  progress_erase();
  if (!ok) {
    output_discard(output);
    return false;
  }
  // An existing output file is replaced only once the residual has been printed too.
  output_begin_transaction();
  if (!output_end_transaction(
          output_commit(output, error) && print_residual(job, error) && check_standard_output(error), error))
    return false;
  print_solve_report(job);
  return true;
}

[[nodiscard]] static bool run_command_line(ResultKind result_kind, const char *description, int argc,
                                           char **argv, Error *error) {
  SolveCommand job = {.result_kind = result_kind, .output_path = "-"};
  OptionGroup groups[] = {{options + is_inversion(&job), parse_solve_option, &job},
                          get_worker_option_group(&job.options.execution)};
  bool ok = parse_options(groups, COUNT_OF(groups), is_inversion(&job) ? "A" : "A b", description, argc, argv,
                          error) &&
            check_solve_file_arguments(&job, error) && execute_solve_command(&job, error);
  linear_system_free(&job.system);
  solution_free(&job.solution);
  return ok;
}

#define FILE_FORMATS_HELP \
  "A matrix is text, CSV, a C initialiser, Matrix Market or .npy; - is standard input.\v"

bool run_solve_command(int argc, char **argv, Error *error) {
  return run_command_line(
      RESULT_EXACT_SOLUTION,
      "Solves Ax = b, and checks the result. b is a row, a column or several columns. " FILE_FORMATS_HELP
      "Examples:\n  drumsynth solve A.txt b.txt\n"
      "  drumsynth solve A.txt b.txt -o x.npy --residual",
      argc, argv, error);
}

bool run_invert_command(int argc, char **argv, Error *error) {
  return run_command_line(RESULT_INVERSE,
                          "Inverts a matrix, and checks the result. " FILE_FORMATS_HELP
                          "Examples:\n  echo '[1 2; 3 4]' | drumsynth invert -\n"
                          "  drumsynth invert A.txt -o inverse.csv",
                          argc, argv, error);
}
