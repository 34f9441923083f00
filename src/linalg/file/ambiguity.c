#include "linalg/file/ambiguity.h"

#include <stdlib.h>

#include "linalg/file/entry.h"

// With 3 rows, triples would be a square matrix, and chance matches are common.
constexpr size_t MIN_TRIPLE_ROWS = 4;
constexpr size_t MIN_CONCLUSIVE_ENTRY_COUNT = 9;
constexpr size_t MIN_ROWS_COUNTED_FROM_0 = 2; // for a column to count as row labels
constexpr size_t MIN_ROWS_COUNTED_FROM_1 = 4;

// Whether `count` values, `stride` apart, are first, first + step, and so on.
static bool is_arithmetic_progression(const double *values, size_t value_count, size_t stride, double first,
                                      double step) {
  for (size_t i = 0; i < value_count; i++)
    if (values[i * stride] != first + (double)i * step) return false;
  return true;
}

bool has_numbered_first_row(const Matrix *matrix) {
  return is_arithmetic_progression(matrix->values, matrix->column_count, 1, 0, 1);
}

static bool is_large_enough_for_spaced_header(const Matrix *matrix) {
  return MIN(matrix->row_count, matrix->column_count) >= 3;
}

// Properties of a table's first two columns, interpreted as row and column indices.
typedef struct IndexSummary {
  size_t extents[2]; // rows and columns
  bool uses_every_index, has_full_diagonal;
  bool is_sorted; // strictly, by rows or by columns
} IndexSummary;

static bool entry_precedes(const double *a, const double *b, int major_axis) {
  return a[major_axis] != b[major_axis] ? a[major_axis] < b[major_axis] : a[!major_axis] < b[!major_axis];
}

// Indices count from 0 if any is 0, and otherwise from 1. Returns false if some value cannot be an index.
static bool summarize_index_columns(const double *triples, size_t entry_count, IndexSummary *summary) {
  size_t base = 1;
  size_t max_indices[2] = {};
  bool is_sorted[2] = {true, true};
  for (const double *triple = triples; triple < triples + 3 * entry_count; triple += 3)
    for (int axis = 0; axis < 2; axis++) {
      if (!is_integer_in_range(triple[axis], 0, TRIPLET_MAX_DIMENSION)) return false;
      base = MIN(base, (size_t)triple[axis]);
      max_indices[axis] = MAX(max_indices[axis], (size_t)triple[axis]);
      is_sorted[axis] &= triple == triples || entry_precedes(triple - 3, triple, axis);
    }
  *summary = (IndexSummary){{max_indices[0] + 1 - base, max_indices[1] + 1 - base},
                            .is_sorted = is_sorted[0] || is_sorted[1]};
  const size_t *extents = summary->extents;
  struct {
    bool in_axis[2], in_diagonal;
  } *used = MAX(extents[0], extents[1]) <= entry_count ? calloc(entry_count, sizeof *used) : nullptr;
  if (!used) return true;
  for (const double *triple = triples; triple < triples + 3 * entry_count; triple += 3) {
    for (int axis = 0; axis < 2; axis++) used[(size_t)triple[axis] - base].in_axis[axis] = true;
    used[(size_t)triple[0] - base].in_diagonal |= triple[0] == triple[1];
  }
  summary->uses_every_index = summary->has_full_diagonal = true;
  for (int axis = 0; axis < 2; axis++)
    for (size_t i = 0; i < extents[axis]; i++) {
      summary->uses_every_index &= used[i].in_axis[axis];
      summary->has_full_diagonal &= used[i].in_diagonal;
    }
  free(used);
  return true;
}

// The first row gives rows, columns and the number of entries, as in Matrix Market.
static bool resembles_triples_with_sizes(const Matrix *matrix) {
  const double *sizes = matrix->values;
  const size_t entry_count = matrix->row_count - 1;
  IndexSummary summary;
  if (sizes[2] != (double)entry_count ||
      !summarize_index_columns(matrix_get_row(matrix, 1), entry_count, &summary))
    return false;
  const double row_count = (double)summary.extents[0], column_count = (double)summary.extents[1];
  if (entry_count >= MIN_CONCLUSIVE_ENTRY_COUNT) return row_count <= sizes[0] && column_count <= sizes[1];
  return row_count == sizes[0] && column_count == sizes[1] && summary.uses_every_index &&
         (summary.is_sorted ||
          (summary.has_full_diagonal && row_count * column_count >= (double)entry_count));
}

// The pattern of a square sparse matrix with no empty row or column. Samples on a full grid are ordinary
// data.
static bool resembles_triples_without_sizes(const Matrix *matrix) {
  IndexSummary summary;
  if (!summarize_index_columns(matrix->values, matrix->row_count, &summary)) return false;
  const size_t order = summary.extents[0];
  const size_t entry_count = matrix->row_count;
  if (order < 3 || order != summary.extents[1] || !summary.uses_every_index) return false;
  if (!summary.has_full_diagonal && entry_count < MIN_CONCLUSIVE_ENTRY_COUNT) return false;
  return summary.is_sorted ? entry_count < order * order
                           : summary.has_full_diagonal && 2 * entry_count <= order * order;
}

bool resembles_triples(const Matrix *matrix) {
  return matrix->column_count == 3 && matrix->row_count >= MIN_TRIPLE_ROWS &&
         (resembles_triples_with_sizes(matrix) || resembles_triples_without_sizes(matrix));
}

bool needs_decimal_points(const Matrix *matrix, char separator) {
  if (resembles_triples(matrix)) return true;
  if (matrix->column_count == 1 || !has_numbered_first_row(matrix)) return false;
  if (separator != ' ') return true;
  return is_large_enough_for_spaced_header(matrix) &&
         !is_integer_in_range(*matrix_get_row(matrix, 1), -1e15, 1e15);
}

// The formatting of one line of numbers.
typedef struct RowFormat {
  Token first, last;
  bool has_tabs, has_decimals, has_integers;
} RowFormat;

static RowFormat read_row_format(Lexer *lexer) {
  Token token;
  do token = read_token(lexer);
  while (token.kind == TOKEN_NEWLINE);
  RowFormat format = {.first = token, .last = token};
  for (; !ends_line(token); token = read_token(lexer)) {
    if (token.kind != TOKEN_WORD) continue;
    const char *point = span_find_char(token.text, lexer->has_decimal_commas ? ',' : '.');
    format.last = token;
    format.has_tabs |= token.tab_count > 0;
    format.has_decimals |= point != nullptr;
    format.has_integers |= point == nullptr;
  }
  return format;
}

// Whether the rows below a numbered first row continue it, as in a table of 3 i + j.
static bool is_linear_ramp_matrix(const Matrix *matrix) {
  const double *row = matrix_get_row(matrix, 1);
  return row[1] != row[0] &&
         is_arithmetic_progression(row, matrix->column_count, 1, row[0], row[1] - row[0]) &&
         is_arithmetic_progression(matrix->values, matrix->row_count, matrix->column_count, 0, row[0]);
}

// pandas names its columns 0, 1, 2 by default, and writes floats with a point. Above integers, a row of 0, 1
// is too common in data to count as a header.
static bool is_probably_header(const Matrix *matrix, RowFormat second, const MatrixSource *source) {
  constexpr size_t MIN_CONCLUSIVE_COLUMN_COUNT = 3;
  if (matrix->column_count == 1 || (source->expects_square && matrix->row_count == matrix->column_count))
    return false;
  return second.has_decimals ||
         (matrix->column_count >= MIN_CONCLUSIVE_COLUMN_COUNT && !is_linear_ramp_matrix(matrix));
}

[[nodiscard]] static bool check_numbered_header(Lexer body, char separator, const Matrix *matrix,
                                                bool follows_numbered_file, MatrixSource *source,
                                                Error *error) {
  if (matrix->row_count < 2 || !has_numbered_first_row(matrix)) return true;
  const RowFormat first = read_row_format(&body);
  const RowFormat second = read_row_format(&body);
  // Space-separated text is often typed by hand, so it requires more evidence of a header.
  const bool is_space_separated = matrix->column_count > 1 && separator == ' ' && !first.has_tabs;
  if (is_space_separated && (second.has_integers || !is_large_enough_for_spaced_header(matrix))) return true;
  source->may_have_numbered_header = matrix->column_count > 1 && matrix->row_count != matrix->column_count;
  if (!follows_numbered_file && !is_probably_header(matrix, second, source)) return true;
  source->line = first.first.line;
  return FAIL(error,
              "this row%s may be pandas' default header of column numbers; save with header=False, or write "
              "its 0 as 0.0 if it is data",
              follows_numbered_file ? ", like the matrix's first," : "");
}

// In bytes from the start of the line.
static size_t get_line_offset(const char *position, const char *text_start) {
  const char *newline = memrchr(text_start, '\n', (size_t)(position - text_start));
  return (size_t)(position - (newline ? newline + 1 : text_start));
}

// pandas and R print each name right-aligned above its column, and none above the row labels.
static bool is_aligned_past_first_column(Lexer header_line, RowFormat row, const char *text_start) {
  const RowFormat header = read_row_format(&header_line);
  return get_line_offset(header.first.text.begin, text_start) >
             get_line_offset(row.first.text.end, text_start) &&
         get_line_offset(header.last.text.end, text_start) == get_line_offset(row.last.text.end, text_start);
}

// Words above the numbers may be a title, so their count alone shows nothing.
static bool has_index_column(Lexer body, const Preamble *preamble, const Matrix *matrix) {
  if (preamble->header_separator || matrix->column_count < 2) return false;
  const RowFormat row = read_row_format(&body);
  // A named index has its name on a line of its own, below the header.
  const Token headers[] = {preamble->header, preamble->previous_header};
  for (size_t i = 0; i < COUNT_OF(headers) && headers[i].kind == TOKEN_WORD; i++)
    if (is_aligned_past_first_column(lexer_create((Span){headers[i].text.begin, body.remaining.end}), row,
                                     preamble->text_start))
      return true;
  const double first = matrix->values[0];
  return preamble->header_cell_count + 1 == matrix->column_count && first <= 1 &&
         matrix->row_count >= (first == 0 ? MIN_ROWS_COUNTED_FROM_0 : MIN_ROWS_COUNTED_FROM_1) &&
         is_arithmetic_progression(matrix->values, matrix->row_count, matrix->column_count, first, 1);
}

bool reject_ambiguous_matrix_text(Lexer body, const Preamble *preamble, char separator, const Matrix *matrix,
                                  MatrixSource *source, Error *error) {
  const bool follows_numbered_file = source->may_have_numbered_header;
  source->may_have_numbered_header = false;
  const Token first = peek_token(body);
  if (first.kind != TOKEN_WORD || count_leading_digits(first.text) != span_get_size(first.text)) return true;
  const bool has_header = preamble->header_cell_count > 0;
  if (has_header && has_index_column(body, preamble, matrix)) {
    source->line = preamble->header.line;
    return FAIL(error,
                "this header has no name for the first of the %zu columns, which looks like row labels; save "
                "without them (index=False), or put # before the line if it is a title",
                matrix->column_count);
  }
  if (resembles_triples(matrix)) {
    source->line = first.line;
    return FAIL(error,
                "this looks like (row, column, value) triples with no Matrix Market banner; start the file "
                "with '%s matrix coordinate real general' and a line of sizes, or write its first number as "
                "%.0f.0 if it is a dense %zu x 3",
                MARKET_BANNER, matrix->values[0], matrix->row_count);
  }
  return has_header || check_numbered_header(body, separator, matrix, follows_numbered_file, source, error);
}
