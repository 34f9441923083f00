#include "cli/table.h"

#include <math.h>
#include <string.h>

#include "base/unicode.h"

typedef struct NumberText {
  char text[32];
} NumberText;

static NumberText format_cell(const Table *table, int row, int column, const char *nan_text) {
  NumberText cell;
  double value = table->rows[row].values[column];
  if (isnan(value))
    snprintf(cell.text, sizeof cell.text, "%s", nan_text);
  else
    snprintf(cell.text, sizeof cell.text, table->columns[column].format, value);
  return cell;
}

static int compute_name_width(const Table *table) {
  size_t width = strlen(table->name_title);
  for (int i = 0; i < table->row_count; i++) width = MAX(width, count_utf8_characters(table->rows[i].name));
  return (int)width;
}

void table_print(const Table *table, FILE *stream) {
  int widths[TABLE_MAX_COLUMNS] = {};
  const int name_width = compute_name_width(table);
  fprintf(stream, "%s\n\n%-*s", SANITIZED(table->title), name_width, table->name_title);
  for (int j = 0; j < table->column_count; j++) {
    widths[j] = (int)strlen(table->columns[j].title);
    for (int i = 0; i < table->row_count; i++)
      widths[j] = MAX(widths[j], (int)strlen(format_cell(table, i, j, "-").text));
    fprintf(stream, "  %*s", widths[j], table->columns[j].title);
  }
  for (int i = 0; i < table->row_count; i++) {
    const char *name = SANITIZED(table->rows[i].name);
    fprintf(stream, "\n%s%*s", name, name_width - (int)count_utf8_characters(name), "");
    for (int j = 0; j < table->column_count; j++)
      fprintf(stream, "  %*s", widths[j], format_cell(table, i, j, "-").text);
  }
  fputc('\n', stream);
}

void table_print_csv(const Table *table, FILE *stream) {
  fputs(table->name_title, stream);
  for (int j = 0; j < table->column_count; j++) fprintf(stream, ",%s", table->columns[j].title);
  for (int i = 0; i < table->row_count; i++) {
    fputs("\n\"", stream);
    for (const char *c = SANITIZED(table->rows[i].name); *c; c++)
      fprintf(stream, *c == '"' ? "\"%c" : "%c", *c);
    fputc('"', stream);
    for (int j = 0; j < table->column_count; j++) fprintf(stream, ",%s", format_cell(table, i, j, "").text);
  }
  fputc('\n', stream);
}

static void write_svg_text(FILE *stream, double x, double y, const char *anchor, const char *text) {
  fprintf(stream, "<text x='%.1f' y='%.1f' text-anchor='%s'>", x, y, anchor);
  for (const char *c = SANITIZED(text); *c; c++) fprintf(stream, strchr("<>&", *c) ? "&#%d;" : "%c", *c);
  fputs("</text>\n", stream);
}

void table_write_svg(const Table *table, int column, FILE *stream) {
  constexpr int ROW_HEIGHT_PX = 24;
  constexpr int TOP_MARGIN_PX = 48;
  constexpr int PLOT_WIDTH_PX = 480;
  constexpr int CHARACTER_WIDTH_PX = 7;
  constexpr int MARGIN_PX = 64;
  double min_exponent = INFINITY, max_exponent = -INFINITY; // powers of ten
  for (int i = 0; i < table->row_count; i++) {
    double exponent = log10(table->rows[i].values[column]);
    min_exponent = fmin(min_exponent, ceil(exponent - 1.001));
    max_exponent = fmax(max_exponent, ceil(exponent));
  }
  int left = CHARACTER_WIDTH_PX * compute_name_width(table) + ROW_HEIGHT_PX;
  int bottom = TOP_MARGIN_PX + ROW_HEIGHT_PX * table->row_count;
  double decade_width = PLOT_WIDTH_PX / (max_exponent - min_exponent);

  fprintf(stream,
          "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' "
          "font-size='12'>\n<rect width='100%%' height='100%%' fill='white'/>\n",
          left + PLOT_WIDTH_PX + MARGIN_PX, bottom + MARGIN_PX);
  write_svg_text(stream, 12, ROW_HEIGHT_PX, "start", table->title);
  for (int exponent = (int)min_exponent; exponent <= (int)max_exponent; exponent++) {
    NumberText tick;
    double x = left + decade_width * (exponent - min_exponent);
    snprintf(tick.text, sizeof tick.text, "%g", pow(10, exponent));
    fprintf(stream, "<path d='M%.1f %dV%d' stroke='#ccc'/>\n", x, TOP_MARGIN_PX - 4, bottom);
    write_svg_text(stream, x, bottom + 16, "middle", tick.text);
  }
  write_svg_text(stream, left + PLOT_WIDTH_PX / 2.0, bottom + 40, "middle", table->columns[column].title);
  for (int i = 0; i < table->row_count; i++) {
    double bar_length = fmax(0, decade_width * (log10(table->rows[i].values[column]) - min_exponent));
    double y = TOP_MARGIN_PX + ROW_HEIGHT_PX * i;
    fprintf(stream, "<rect x='%d' y='%.1f' width='%.1f' height='18' fill='#3b75af'/>\n", left, y, bar_length);
    write_svg_text(stream, left - 8, y + 13, "end", table->rows[i].name);
    write_svg_text(stream, left + bar_length + 6, y + 13, "start", format_cell(table, i, column, "").text);
  }
  fputs("</svg>\n", stream);
}
