// A benchmark's results: rows of a name and some values, as text, CSV or a bar chart.
#pragma once

#include <stdio.h>

#include "base/error.h"

enum { TABLE_MAX_ROWS = 64, TABLE_MAX_COLUMNS = 10 };

typedef struct TableColumn {
  const char *title;
  const char *format; // for printf, of one double
} TableColumn;

typedef struct TableRow {
  char name[128];
  double values[TABLE_MAX_COLUMNS]; // NAN where one does not apply
} TableRow;

typedef struct Table {
  char title[256];
  const char *name_title;
  const TableColumn *columns;
  int column_count, row_count;
  TableRow rows[TABLE_MAX_ROWS];
} Table;

void table_print(const Table *table, FILE *stream);
void table_print_csv(const Table *table, FILE *stream);

// Writes a bar chart of each row's value in `column`, on a logarithmic scale.
void table_write_svg(const Table *table, int column, FILE *stream);
