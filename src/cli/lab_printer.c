#include "cli/lab_printer.h"

#include <math.h>
#include <stdio.h>

#include "cli/options.h"
#include "cli/progress.h"

static void print_node(Node node, double u, char separator) {
  printf("(%d,%d): %.6f%c", node.row, node.column, fabs(u) < 0.5e-6 ? 0 : u, separator); // never -0.000000
}

[[nodiscard]] static bool print_grid(LabPrinter *printer, Error *error) {
  int nodes_per_side = printer->membrane.nodes_per_side;
  float u[LAB_MAX_NODES];
  if (printer->has_printed_grid) putchar('\n');
  printer->has_printed_grid = true;
  for (int row = 0; row < nodes_per_side; row++) {
    if (!lab_read_row(printer->lab, row, u, error)) return false;
    for (int column = 0; column < nodes_per_side; column++)
      print_node((Node){row, column}, u[column], column + 1 < nodes_per_side ? ' ' : '\n');
  }
  return true;
}

[[nodiscard]] static bool read_and_print_frames(void *context, float *samples, size_t *frame_count,
                                                Error *error) {
  LabPrinter *printer = context;
  SoundSource source = lab_get_source(printer->lab);
  if (!source.read_frames(source.context, samples, frame_count, error)) return false;
  progress_erase();
  if (printer->prints_grid && *frame_count > 0 && !print_grid(printer, error)) return false;
  for (size_t t = 0; printer->prints_pickup && t < *frame_count; t++)
    print_node(printer->membrane.pickup, samples[t], '\n');
  return check_standard_output(error);
}

SoundSource lab_printer_get_source(LabPrinter *printer) {
  SoundSource source = lab_get_source(printer->lab);
  if (!printer->prints_pickup && !printer->prints_grid) return source;
  return (SoundSource){read_and_print_frames, printer, source.channel_count,
                       printer->prints_grid ? 1 : source.block_frames};
}
