// Parses matrices from text with one row per line. Numbers are separated by whitespace, commas or semicolons.
// Brackets may enclose the matrix and its rows; within them a semicolon ends a row, as in MATLAB.
#include <math.h>
#include <stdlib.h>

#include "linalg/file/ambiguity.h"
#include "linalg/file/c_arrays.h"
#include "linalg/file/commas.h"
#include "linalg/file/entry.h"
#include "linalg/file/plain_rows.h"
#include "linalg/file/preamble.h"

typedef struct TextReader {
  Lexer lexer;
  MatrixSource *source;
  Matrix *matrix;
  size_t capacity;           // of matrix->values, in entries
  size_t row_length;         // entries so far in the current row
  size_t depth, entry_depth; // bracket nesting: current, and at the first entry
  bool in_braces;
  bool is_flat_list; // newlines do not end rows
  bool is_transposed;
  char separator, pending_separator; // the file's, and the one since the last entry: ',', ';' or ' '
  int separator_count;               // since the last entry or row
  int indent_tab_count;              // before the first row
} TextReader;

// Mixed or consecutive separators would shift entries into the wrong column.
[[nodiscard]] static bool check_entry_separator(TextReader *reader, Token word, Error *error) {
  const char separator = reader->separator_count ? reader->pending_separator : ' ';
  const int separator_count = reader->separator_count;
  reader->separator_count = 0;
  if (reader->matrix->row_count == 0 && reader->row_length == 0) {
    reader->indent_tab_count = word.tab_count;
    reader->entry_depth = reader->depth;
  }
  if (reader->depth != reader->entry_depth)
    return FAIL(error, "'%.*s' is not within the same brackets as the first number", QUOTED(word.text));
  if (separator_count > (reader->row_length > 0))
    return FAIL(error, "a number is missing beside a '%c'", separator);
  if (reader->depth == 0 && (reader->row_length > 0 ? separator == ' ' && word.tab_count > 1
                                                    : word.tab_count != reader->indent_tab_count))
    return FAIL(error, "a number is missing beside a tab");
  if (reader->row_length == 0) return true;
  if (!reader->separator) reader->separator = separator;
  if (separator == reader->separator) return true;
  return FAIL(error,
              "numbers are separated by both '%c' and '%c'; use one separator, with one row per line%s",
              reader->separator, separator, separator == ';' ? ", or write [1 2; 3 4]" : "");
}

[[nodiscard]] static bool parse_entry_token(const TextReader *reader, Token token, double *value,
                                            Error *error) {
  Span word = token.text;
  if (reader->in_braces && span_get_size(word) > 1 && strchr("fFL", word.end[-1]) &&
      !ascii_is_letter(word.end[-2]))
    word.end--;
  bool has_quoted_comma = token.is_quoted && !reader->lexer.has_decimal_commas && span_find_char(word, ',');
  if (has_quoted_comma && may_group_thousands(word, ',')) return report_thousands_separator(word, error);
  return entry_parse(word, has_quoted_comma || reader->lexer.has_decimal_commas ? ',' : '.',
                     reader->source->accepts_non_finite, value, error);
}

[[nodiscard]] static bool report_possible_title(Token word, Error *error) {
  return FAIL(error, "'%.*s' is not a number; if the line is a title, put # before it", QUOTED(word.text));
}

[[nodiscard]] static bool append_matrix_entry(TextReader *reader, Token word, Error *error) {
  Matrix *matrix = reader->matrix;
  const size_t entry_count = matrix_get_entry_count(matrix) + reader->row_length;
  if (entry_count == MATRIX_MAX_ENTRIES)
    return FAIL(error, "the matrix exceeds the limit of %d entries", MATRIX_MAX_ENTRIES);
  if (entry_count >= reader->capacity) {
    reader->capacity = entry_count + entry_count / 2 + 256;
    double *resized = reallocarray(matrix->values, reader->capacity, sizeof *resized);
    if (!resized) return FAIL_OUT_OF_MEMORY(error, reader->capacity * sizeof *resized);
    matrix->values = resized;
  }
  if (!parse_entry_token(reader, word, &matrix->values[entry_count], error))
    return entry_count == 0 && is_name_word(word.text) ? report_possible_title(word, error) : false;
  if (!check_entry_separator(reader, word, error)) return false;
  reader->row_length++;
  return true;
}

// Handles numbers, MATLAB's transpose (') and line continuation (...), and NumPy's dtype=.
[[nodiscard]] static bool handle_word_token(TextReader *reader, Token word, Error *error) {
  const bool is_after_rows = reader->depth < reader->entry_depth;
  if (is_after_rows && reader->depth > 0 && span_starts_with(word.text, "dtype=")) return true;
  if (is_after_rows && reader->depth == 0 && span_equals(word.text, "'")) {
    reader->is_transposed = !reader->is_transposed;
    return true;
  }
  if (reader->depth == 1 && reader->row_length > 0 && span_equals(word.text, "...") &&
      ends_line(peek_token(reader->lexer))) {
    read_token(&reader->lexer);
    return true;
  }
  return append_matrix_entry(reader, word, error);
}

// A likely reason why the second row has `length` numbers, unlike the first.
static const char *explain_row_length(const Matrix *matrix, size_t length) {
  if (matrix->row_count != 1) return "";
  if (matrix->values[0] == (double)length) return "; if the first gives sizes, put # before it";
  if (length == matrix->column_count + 1 && has_numbered_first_row(matrix))
    return "; if the table has a header and row labels, save it without them (header=False, index=False)";
  return "";
}

[[nodiscard]] static bool finish_matrix_row(TextReader *reader, Error *error) {
  Matrix *matrix = reader->matrix;
  reader->separator_count = 0;
  if (reader->row_length == 0) return true;
  if (matrix->row_count > 0 && reader->row_length != matrix->column_count)
    return FAIL(error, "this row has %zu number%s, but the previous rows have %zu%s", reader->row_length,
                reader->row_length == 1 ? "" : "s", matrix->column_count,
                explain_row_length(matrix, reader->row_length));
  if (reader->depth > 0) reader->separator = 0; // in MATLAB each row may use a different separator
  matrix->row_count++;
  matrix->column_count = reader->row_length;
  reader->row_length = 0;
  return true;
}

// The first row determines the column count and separator for plain_rows_read().
[[nodiscard]] static bool finish_line(TextReader *reader, Error *error) {
  Matrix *matrix = reader->matrix;
  if (reader->depth > 1 || reader->is_flat_list) return true;
  const bool is_first_row = matrix->row_count == 0 && reader->row_length > 0;
  if (!finish_matrix_row(reader, error)) return false;
  if (!is_first_row || reader->depth > 0 || reader->indent_tab_count > 0) return true;
  if (!plain_rows_read(&reader->lexer, reader->separator ? reader->separator : ' ', reader->source, matrix,
                       error))
    return false;
  reader->capacity = 0;
  if (matrix->row_count > 1) reader->source->line = reader->lexer.line - 1;
  return true;
}

[[nodiscard]] static bool handle_matrix_token(TextReader *reader, Token token, Error *error) {
  if (token.kind == TOKEN_NEWLINE) return finish_line(reader, error);
  reader->source->line = token.line;
  if (token.kind == TOKEN_WORD) return handle_word_token(reader, token, error);
  const char symbol = *token.text.begin;
  if (token.kind == TOKEN_SEPARATOR && symbol == ';' && reader->depth > 0)
    return finish_matrix_row(reader, error);
  if (token.kind == TOKEN_SEPARATOR) {
    reader->pending_separator = symbol;
    reader->separator_count = MIN(reader->separator_count + 1, 2);
    return true;
  }
  if (token.kind == TOKEN_CLOSE) {
    if (reader->depth == 0) return FAIL(error, "'%c' has no matching opening bracket", symbol);
    reader->depth--;
    return finish_matrix_row(reader, error);
  }
  if (reader->row_length > 0) return FAIL(error, "a '%c' opens within a row", symbol);
  reader->depth++;
  reader->separator_count = 0;
  reader->in_braces = symbol == '{';
  return true;
}

// A C array in one pair of braces is a flat list, regardless of newlines. So is a vector printed by NumPy,
// which only `expected_length` distinguishes from MATLAB's rows.
static bool detect_flat_list(Lexer lookahead, const Preamble *preamble, size_t expected_length) {
  if (read_token(&lookahead).kind != TOKEN_OPEN) return false;
  size_t word_count = 0;
  for (Token token; (token = read_token(&lookahead)).kind != TOKEN_CLOSE;) {
    if (token.kind == TOKEN_END || token.kind == TOKEN_OPEN || span_equals(token.text, ";")) return false;
    if (token.kind == TOKEN_WORD && (preamble->dimension_count == 1 || preamble->extents[1])) return true;
    word_count += token.kind == TOKEN_WORD;
    if (word_count > expected_length) return false;
  }
  return word_count == expected_length;
}

[[nodiscard]] static bool apply_declared_shape(const TextReader *reader, const Preamble *preamble,
                                               Error *error) {
  Matrix *matrix = reader->matrix;
  const size_t entry_count = matrix_get_entry_count(matrix);
  const size_t *extents = preamble->extents;
  const size_t order = (size_t)sqrt((double)entry_count);
  if (preamble->dimension_count == 1 && extents[0] && extents[0] != entry_count)
    return FAIL(error, "the array is declared with %zu entries, but has %zu", extents[0], entry_count);
  if (preamble->dimension_count && !extents[1] && matrix->row_count == 1 && reader->source->expects_square &&
      order * order == entry_count)
    matrix->row_count = matrix->column_count = order;
  if (preamble->dimension_count < 2) return true;
  if (reader->is_flat_list && extents[1] && entry_count % extents[1] == 0) {
    matrix->row_count = entry_count / extents[1];
    matrix->column_count = extents[1];
  }
  if ((!extents[0] || extents[0] == matrix->row_count) && (!extents[1] || extents[1] == matrix->column_count))
    return true;
  return FAIL(error, "the array is declared as %zu x %zu, but its initializer is %zu x %zu",
              extents[0] ? extents[0] : matrix->row_count, extents[1] ? extents[1] : matrix->column_count,
              matrix->row_count, matrix->column_count);
}

// Above a single column, only the column's length distinguishes a name from a mistyped number.
[[nodiscard]] static bool check_column_header(const Preamble *preamble, const Matrix *matrix,
                                              MatrixSource *source, Error *error) {
  const size_t cell_count = preamble->header_cell_count;
  const bool may_be_typo =
      cell_count == 1 && matrix->column_count <= 1 &&
      (!source->expected_row_count || source->expected_row_count == matrix->row_count + 1);
  if (!may_be_typo &&
      (!preamble->header_separator || cell_count == matrix->column_count || !matrix->row_count))
    return true;
  source->line = preamble->header.line;
  return may_be_typo ? report_possible_title(preamble->header, error)
                     : FAIL(error, "this header has %zu names, but the rows have %zu numbers", cell_count,
                            matrix->column_count);
}

bool text_parse(Span text, MatrixSource *source, Matrix *matrix, Error *error) {
  TextReader reader = {.lexer = lexer_create(text), .source = source, .matrix = matrix};
  Preamble preamble;
  CommaMeaning commas = COMMAS_SEPARATE;
  if (!preamble_read(&reader.lexer, &preamble, error)) {
    source->line = reader.lexer.line;
    return false;
  }
  if (!select_c_array(&reader.lexer, &preamble, source->array_name, error)) return false;
  if (preamble.header_separator != ',' && !commas_find_meaning(reader.lexer, source, &commas, error))
    return false;
  reader.lexer.has_decimal_commas = commas == COMMAS_DECIMAL;
  reader.is_flat_list = detect_flat_list(reader.lexer, &preamble, source->expected_row_count);
  const Lexer body = reader.lexer;

  for (Token token; (token = read_token(&reader.lexer)).kind != TOKEN_END;)
    if (!handle_matrix_token(&reader, token, error)) return false;
  if (reader.depth > 0) return FAIL(error, "the brackets do not match; the file may be truncated");
  if (!finish_matrix_row(&reader, error) || !check_column_header(&preamble, matrix, source, error))
    return false;
  if (matrix->row_count == 0) return FAIL(error, "the file has no numbers");
  if (!apply_declared_shape(&reader, &preamble, error) ||
      !reject_ambiguous_matrix_text(body, &preamble, reader.separator, matrix, source, error))
    return false;
  matrix->is_vector = matrix->row_count == 1 || matrix->column_count == 1;
  source->commas = commas == COMMAS_DECIMAL || reader.separator == ';' ? COMMAS_DECIMAL
                   : reader.separator == ','                           ? COMMAS_SEPARATE
                                                                       : COMMAS_UNKNOWN;
  return !reader.is_transposed || matrix_transpose(matrix, error);
}
