#include "cli/bench_output.h"

#include "cli/output_names.h"
#include "file/output_file.h"

enum { OPTION_CSV = FIRST_LONG_KEY, OPTION_PLOT };

[[nodiscard]] static bool parse_bench_output_option(void *settings, int key, const char *text, Error *) {
  BenchOutput *output = settings;
  if (key == OPTION_CSV)
    output->is_csv = true;
  else
    output->plot_path = text;
  return true;
}

OptionGroup get_bench_output_option_group(BenchOutput *output) {
  static const struct argp_option options[] = {
      {"csv", OPTION_CSV, nullptr, 0, "print the results as CSV", 0},
      {"plot", OPTION_PLOT, "FILE.svg", 0, "plot the speeds of the first table", 0},
      {}};
  return (OptionGroup){options, parse_bench_output_option, output};
}

bool bench_output_check(const BenchOutput *output, Error *error) {
  return !output->plot_path || check_output_name("--plot", output->plot_path, ".svg", error);
}

void bench_print_table(BenchOutput *output, const Table *table) {
  if (output->has_printed) putchar('\n');
  (output->is_csv ? table_print_csv : table_print)(table, stdout);
  output->has_printed = true;
}

bool bench_write_plot(const BenchOutput *output, const Table *table, int column, Error *error) {
  if (!output->plot_path) return true;
  OutputFile *plot = output_open(output->plot_path, error);
  if (!plot) return false;
  table_write_svg(table, column, output_get_stream(plot));
  return output_commit(plot, error);
}
