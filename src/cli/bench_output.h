// The output options of every benchmark: --csv and --plot.
#pragma once

#include "cli/options.h"
#include "cli/table.h"

typedef struct BenchOutput {
  bool is_csv, has_printed;
  const char *plot_path; // nullptr without --plot
} BenchOutput;

OptionGroup get_bench_output_option_group(BenchOutput *output);

// Before the timing starts: fails if the plot could not be written.
[[nodiscard]] bool bench_output_check(const BenchOutput *output, Error *error);

void bench_print_table(BenchOutput *output, const Table *table);

// Plots `column` of `table`, if --plot was given.
[[nodiscard]] bool bench_write_plot(const BenchOutput *output, const Table *table, int column, Error *error);
