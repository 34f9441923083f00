// Matrix Market: a banner, a size line, and one entry per line. The array format is column-major, and the
// coordinate format gives each entry's row and column. A symmetric matrix lists one triangle.
#include <stdlib.h>

#include "linalg/file/entry.h"
#include "linalg/file/plain_rows.h"

typedef struct MarketParser {
  Lexer lexer;
  MatrixSource *source;
  Matrix *matrix;
  TripletMatrix *sparse;
  bool is_coordinate, is_pattern;
  int symmetry_sign; // A(j, i) / A(i, j), or 0 if the matrix is general
  size_t entry_count;
} MarketParser;

// Returns the next word's index in the nullptr-terminated `choices`, or -1 with `error` set.
[[nodiscard]] static int read_banner_keyword(MarketParser *parser, const char *const *choices, Error *error) {
  const Span word = read_token(&parser->lexer).text;
  for (int i = 0; choices[i]; i++)
    if (span_equals(word, choices[i])) return i;
  if (span_equals(word, "complex"))
    error_set(error, "the matrix is complex; only real numbers are supported");
  else
    error_set(error, "the banner has '%.*s' where a keyword such as '%s' is expected", QUOTED(word),
              choices[0]);
  return -1;
}

[[nodiscard]] static bool read_matrix_market_banner(MarketParser *parser, Error *error) {
  static const char *const objects[] = {"matrix", nullptr};
  static const char *const formats[] = {"array", "coordinate", nullptr};
  static const char *const fields[] = {"real", "pattern", "integer", "double", "unsigned-integer", nullptr};
  static const char *const symmetries[] = {"general", "symmetric", "hermitian", "skew-symmetric", nullptr};
  static const int symmetry_signs[] = {0, 1, 1, -1};
  Lexer *lexer = &parser->lexer;
  while (!ascii_is_letter(*lexer->remaining.begin)) lexer->line += *lexer->remaining.begin++ == '\n';
  parser->source->line = read_token(lexer).line;
  if (read_banner_keyword(parser, objects, error) < 0) return false;
  const int format = read_banner_keyword(parser, formats, error);
  if (format < 0) return false;
  const int field = read_banner_keyword(parser, fields, error);
  if (field < 0) return false;
  const int symmetry = read_banner_keyword(parser, symmetries, error);
  if (symmetry < 0) return false;
  parser->is_coordinate = format == 1;
  parser->is_pattern = field == 1;
  parser->symmetry_sign = symmetry_signs[symmetry];
  if (parser->is_pattern && !parser->is_coordinate)
    return FAIL(error, "the field 'pattern' requires the format 'coordinate', not 'array'");
  return true;
}

static Token read_token_after_empty_lines(MarketParser *parser) {
  Token token;
  do token = read_token(&parser->lexer);
  while (token.kind == TOKEN_NEWLINE);
  return token;
}

// Reads the next non-empty line, which must have `expected_count` words.
[[nodiscard]] static bool read_line_words(MarketParser *parser, Span *words, size_t expected_count,
                                          Error *error) {
  Token token = read_token_after_empty_lines(parser);
  size_t word_count = 0;
  if (token.kind == TOKEN_END) return FAIL(error, "the file ends before its last entry; it may be truncated");
  parser->source->line = token.line;
  for (; !ends_line(token); token = read_token(&parser->lexer), word_count++)
    if (word_count < expected_count) words[word_count] = token.text;
  if (word_count != expected_count)
    return FAIL(error, "this line has %zu fields; expected %zu", word_count, expected_count);
  return true;
}

// `coordinate_count` is unused for an array.
[[nodiscard]] static bool allocate_matrix_storage(MarketParser *parser, size_t row_count, size_t column_count,
                                                  size_t coordinate_count, Error *error) {
  if (!parser->is_coordinate && !matrix_check_size(row_count, column_count, error)) return false;
  if (parser->symmetry_sign && row_count != column_count)
    return FAIL(error, "%zu x %zu cannot be symmetric", row_count, column_count);
  parser->entry_count = parser->is_coordinate   ? coordinate_count
                        : parser->symmetry_sign ? row_count * (row_count + (size_t)parser->symmetry_sign) / 2
                                                : row_count * column_count;
  if (parser->entry_count > (span_get_size(parser->lexer.remaining) + 1) / 2)
    return FAIL(error, "the file is too short for its %zu entries; it may be truncated", parser->entry_count);
  if (!parser->is_coordinate) return matrix_allocate_zeroed(row_count, column_count, parser->matrix, error);
  return triplet_matrix_allocate(
      row_count, column_count, parser->entry_count * (parser->symmetry_sign ? 2 : 1), parser->sparse, error);
}

[[nodiscard]] static bool read_matrix_dimensions(MarketParser *parser, Error *error) {
  Span words[3];
  size_t sizes[3] = {};
  const size_t size_count = parser->is_coordinate ? 3 : 2;
  if (!read_line_words(parser, words, size_count, error)) return false;
  for (size_t i = 0; i < size_count; i++)
    if (!entry_parse_count(words[i], &sizes[i])) return FAIL(error, "'%.*s' is not a size", QUOTED(words[i]));
  return allocate_matrix_storage(parser, sizes[0], sizes[1], sizes[2], error);
}

[[nodiscard]] static bool parse_entry_value(const MarketParser *parser, Span word, double *value,
                                            Error *error) {
  return entry_parse(word, '.', parser->source->accepts_non_finite, value, error);
}

[[nodiscard]] static bool read_array_entries(MarketParser *parser, Error *error) {
  Matrix *matrix = parser->matrix;
  matrix->is_vector = matrix->row_count == 1 || matrix->column_count == 1;
  Span word;
  for (size_t j = 0; j < matrix->column_count; j++)
    for (size_t i = parser->symmetry_sign ? j + (parser->symmetry_sign < 0) : 0; i < matrix->row_count; i++) {
      double *entry = &matrix_get_row(matrix, i)[j];
      if (!read_line_words(parser, &word, 1, error) || !parse_entry_value(parser, word, entry, error))
        return false;
      if (parser->symmetry_sign && i != j) matrix_get_row(matrix, j)[i] = parser->symmetry_sign * *entry;
    }
  return true;
}

// `entry` is a line's row, column and value. The value of a pattern is not read.
[[nodiscard]] static bool append_sparse_entry(MarketParser *parser, const double *entry, Error *error) {
  TripletMatrix *sparse = parser->sparse;
  const size_t sizes[] = {sparse->row_count, sparse->column_count};
  for (int axis = 0; axis < 2; axis++)
    if (!is_integer_in_range(entry[axis], 1, (double)sizes[axis]))
      return FAIL(error, "'%.15g' is not a %s index from 1 to %zu", entry[axis], axis ? "column" : "row",
                  sizes[axis]);
  const double value = parser->is_pattern ? 1 : entry[2];
  if (parser->symmetry_sign < 0 && entry[0] == entry[1] && value != 0)
    return FAIL(error, "a skew-symmetric matrix cannot have a nonzero diagonal entry");
  triplet_matrix_append(sparse, (size_t)entry[0] - 1, (size_t)entry[1] - 1, value);
  return true;
}

static size_t get_field_count(const MarketParser *parser) { return parser->is_pattern ? 2 : 3; }

// Parses the entries on all cores. If any line is irregular it consumes nothing, and leaves
// read_remaining_entries() to accept that line or report its number.
[[nodiscard]] static bool read_plain_entries(MarketParser *parser, Error *error) {
  Lexer lexer = parser->lexer;
  lexer.has_decimal_commas = false;
  Matrix table = {.column_count = get_field_count(parser)};
  const bool ok = plain_rows_read(&lexer, ' ', parser->source, &table, error);
  bool is_regular = ok && table.row_count == parser->entry_count;
  Error ignored;
  for (size_t i = 0; is_regular && i < table.row_count; i++)
    is_regular = append_sparse_entry(parser, matrix_get_row(&table, i), &ignored);
  if (is_regular)
    parser->lexer = lexer;
  else
    parser->sparse->entry_count = 0;
  matrix_free(&table);
  return ok;
}

[[nodiscard]] static bool read_remaining_entries(MarketParser *parser, Error *error) {
  Span words[3] = {};
  double entry[3] = {};
  while (parser->sparse->entry_count < parser->entry_count) {
    if (!read_line_words(parser, words, get_field_count(parser), error)) return false;
    for (size_t i = 0; i < get_field_count(parser); i++)
      if (!parse_entry_value(parser, words[i], &entry[i], error)) return false;
    if (!append_sparse_entry(parser, entry, error)) return false;
  }
  return true;
}

static int compare_coordinate_keys(const void *left, const void *right) {
  const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
  return (a > b) - (a < b);
}

// Mirroring would double any entry that a symmetric file lists in both triangles.
[[nodiscard]] static bool check_one_triangle(const TripletMatrix *sparse, Error *error) {
  const int32_t *rows = sparse->row_indices, *columns = sparse->column_indices;
  size_t upper_count = 0;
  for (size_t i = 0; i < sparse->entry_count; i++) upper_count += rows[i] < columns[i];
  if (upper_count == 0) return true;
  uint64_t *upper_keys = allocate_zeroed(upper_count, sizeof *upper_keys, error);
  if (!upper_keys) return false;
  for (size_t i = 0, key_count = 0; i < sparse->entry_count; i++)
    if (rows[i] < columns[i]) upper_keys[key_count++] = (uint64_t)columns[i] << 32 | (uint64_t)rows[i];
  qsort(upper_keys, upper_count, sizeof *upper_keys, compare_coordinate_keys);
  bool ok = true;
  for (size_t i = 0; ok && i < sparse->entry_count; i++) {
    const uint64_t key = (uint64_t)rows[i] << 32 | (uint64_t)columns[i];
    if (rows[i] > columns[i] && bsearch(&key, upper_keys, upper_count, sizeof key, compare_coordinate_keys))
      ok = FAIL(error, "row %d, column %d is given twice; a symmetric matrix lists one triangle", rows[i] + 1,
                columns[i] + 1);
  }
  free(upper_keys);
  return ok;
}

[[nodiscard]] static bool expand_symmetry(MarketParser *parser, Error *error) {
  TripletMatrix *sparse = parser->sparse;
  if (!check_one_triangle(sparse, error)) return false;
  for (size_t i = 0; i < parser->entry_count; i++)
    if (sparse->row_indices[i] != sparse->column_indices[i])
      triplet_matrix_append(sparse, (size_t)sparse->column_indices[i], (size_t)sparse->row_indices[i],
                            parser->symmetry_sign * sparse->values[i]);
  return true;
}

[[nodiscard]] static bool read_entries(MarketParser *parser, Error *error) {
  MatrixSource *source = parser->source;
  const size_t size_line = source->line;
  const bool ok = parser->is_coordinate
                      ? read_plain_entries(parser, error) && read_remaining_entries(parser, error)
                      : read_array_entries(parser, error);
  if (!ok) return false;
  const Token token = read_token_after_empty_lines(parser);
  source->line = token.kind == TOKEN_END ? size_line : token.line;
  source->commas = COMMAS_UNKNOWN;
  if (token.kind != TOKEN_END)
    return FAIL(error, "the file has more than the %zu entries that its header declares",
                parser->entry_count);
  return !parser->is_coordinate || !parser->symmetry_sign || expand_symmetry(parser, error);
}

bool market_parse(Span text, MatrixSource *source, Matrix *matrix, TripletMatrix *sparse, Error *error) {
  MarketParser parser = {.lexer = lexer_create(text), .source = source, .matrix = matrix, .sparse = sparse};
  parser.lexer.has_decimal_commas = true; // so that 1,5 is rejected as one word
  return read_matrix_market_banner(&parser, error) && read_matrix_dimensions(&parser, error) &&
         read_entries(&parser, error);
}

bool coordinates_parse(Span text, size_t row_count, size_t column_count, size_t entry_count,
                       MatrixSource *source, TripletMatrix *sparse, Error *error) {
  MarketParser parser = {
      .lexer = lexer_create(text), .source = source, .sparse = sparse, .is_coordinate = true};
  while (peek_token(parser.lexer).kind == TOKEN_NEWLINE) read_token(&parser.lexer);
  return allocate_matrix_storage(&parser, row_count, column_count, entry_count, error) &&
         read_entries(&parser, error);
}
