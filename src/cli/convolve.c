// drumsynth convolve: filters a PNG image or a matrix.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "cli/commands.h"
#include "cli/filter_options.h"
#include "cli/launch_flags.h"
#include "cli/raster_file.h"
#include "compute/clock.h"
#include "compute/large_memory.h"
#include "file/output_file.h"

typedef struct ConvolveCommand {
  const char *input_path, *output_path;
  int argument_count, thread_count;
  bool is_verbose;
  FilterOptions options;
  Execution execution;
  RasterFile in;
  Raster result;
} ConvolveCommand;

[[nodiscard]] static bool parse_convolve_option(void *settings, int key, const char *text, Error *error) {
  ConvolveCommand *command = settings;
  if (key == 'v') {
    command->is_verbose = true;
    return true;
  }
  const int index = command->argument_count++;
  if (index == 0) command->input_path = text;
  if (index == 1) command->output_path = text;
  if (index == 2 && !parse_int(text, 1, 1 << 30, &command->thread_count, error))
    return FAIL_WITH_CONTEXT(error, "THREADS");
  if (index > 2) return FAIL(error, "unexpected argument '%s'; the arguments are IN OUT [THREADS]", text);
  return true;
}

// More threads than a CUDA block holds are distributed among blocks.
static void split_threads_into_cuda_blocks(int thread_count, Execution *execution) {
  if (!thread_count) return;
  if (execution->backend == BACKEND_CUDA || execution->block_count)
    execution->block_count = MAX(execution->block_count, DIVIDE_ROUND_UP(thread_count, MAX_BLOCK_THREADS));
  execution->thread_count = MIN(thread_count, MAX_BLOCK_THREADS);
}

[[nodiscard]] static bool parse_command_line(ConvolveCommand *command, int argc, char **argv, Error *error) {
  static const struct argp_option options[] = {
      {"verbose", 'v', nullptr, 0, "report the back end, size and timings", 0}, {}};
  OptionGroup groups[] = {{options, parse_convolve_option, command},
                          get_filter_option_group(&command->options),
                          get_block_option_group(&command->execution)};
  if (!parse_options(groups, COUNT_OF(groups), "IN OUT [THREADS]",
                     "Filters a PNG image, or a matrix.\v"
                     "Examples:\n  drumsynth convolve in.png out.png\n"
                     "  drumsynth convolve in.png out.png --kernel gaussian:2",
                     argc, argv, error))
    return false;
  split_threads_into_cuda_blocks(command->thread_count, &command->execution);
  if (command->argument_count < 2)
    return FAIL_USAGE(error, "an input and an output path are required: convolve IN OUT [THREADS]");
  if (strcmp(command->input_path, "-") == 0 && strcmp(get_kernel_name(&command->options), "-") == 0)
    return FAIL_USAGE(error, "only one of IN and --kernel can be standard input");
  return true;
}

// Returns the index of the matrix's first entry that is NaN or infinite, or -1.
static int find_non_finite_entry(const Raster *matrix) {
  const double *entries = matrix->samples;
  for (int i = 0; i < matrix->width * matrix->height; i++)
    if (!isfinite(entries[i])) return i;
  return -1;
}

[[nodiscard]] static bool check_no_overflow(const Raster *in, const Raster *result, Error *error) {
  const int index = raster_is_matrix(result) ? find_non_finite_entry(result) : -1;
  if (index < 0 || find_non_finite_entry(in) >= 0) return true;
  return FAIL(error, "the result at row %d, column %d overflows double precision; scale the matrix down",
              index / result->width + 1, index % result->width + 1);
}

[[nodiscard]] static bool filter_and_write(ConvolveCommand *command, OutputFile *output, Error *error) {
  Raster *in = &command->in.raster;
  double start_s = get_monotonic_time_s();
  if (!raster_file_read(command->input_path, &command->in, error) ||
      !raster_file_check_name(command->output_path, &command->in, error))
    return false;
  const double read_s = get_monotonic_time_s() - start_s;

  Filter filter = resolve_filter(&command->options, in);
  filter.outputs_floats = has_extension(command->output_path, ".npy");
  FilterRun run = {.execution = command->execution};
  if (!filter_raster(in, &filter, &run, &command->result, error) ||
      !check_no_overflow(in, &command->result, error))
    return false;
  free(in->samples); // so that the encoder can reuse its memory
  in->samples = nullptr;

  start_s = get_monotonic_time_s();
  RasterFile out = {command->result, command->in.chunks};
  if (!raster_file_write(&out, output_get_stream(output), command->output_path, error)) return false;
  report_ignored_launch_flags(command->execution, run.execution);
  if (command->is_verbose)
    fprintf(stderr,
            "%s; %d x %d, kernel %d x %d; read %.1f ms, filter %.2f ms, transfers %.1f ms, write %.1f ms\n",
            backend_names[run.execution.backend], in->height, in->width, filter.weights.row_count,
            filter.weights.column_count, 1e3 * read_s, 1e3 * run.filter_s, 1e3 * run.transfer_s,
            1e3 * (get_monotonic_time_s() - start_s));
  return true;
}

// IN is not a protected input, because OUT may replace it.
[[nodiscard]] static bool convolve_file(ConvolveCommand *command, Error *error) {
  if (!load_filter_weights(&command->options, error)) return false;
  OutputFile *output = output_open(command->output_path, error);
  if (output && filter_and_write(command, output, error)) return output_commit(output, error);
  output_discard(output);
  return false;
}

bool run_convolve_command(int argc, char **argv, Error *error) {
  ConvolveCommand command = {};
  heap_prepare_for_large_blocks();
  bool ok = parse_command_line(&command, argc, argv, error) && convolve_file(&command, error);
  free(command.options.filter.weights.values);
  raster_file_free(&command.in);
  free(command.result.samples);
  return ok;
}
