// NumPy's .npy: a magic string, a version, the length of a header, the header, and the values. The header is
// a Python dictionary, such as {'descr': '<f8', 'fortran_order': False, 'shape': (3, 4), }.
#include <math.h>

#include "linalg/file/entry.h"
#include "linalg/parallel.h"

constexpr size_t BLOCK_ENTRIES = SNAPSHOT_BLOCK_BYTES / sizeof(double);

typedef struct NpyReader {
  char kind; // NumPy's letter: f, i, u or b
  size_t element_bytes;
  bool is_big_endian, is_column_major;
  const unsigned char *data;
  Matrix matrix;
  const Snapshot *file;
  size_t data_offset;
  _Atomic bool has_non_finite;
} NpyReader;

// Returns the rest of `header` after `key` and its colon, or an empty span if `key` is absent.
static Span find_header_value(Span header, const char *key) {
  const char *found = memmem(header.begin, span_get_size(header), key, strlen(key));
  header.begin = found ? found + strlen(key) : header.end;
  while (header.begin < header.end && *header.begin && strchr("'\": ", *header.begin)) header.begin++;
  return header;
}

[[nodiscard]] static bool parse_dtype(Span type, NpyReader *npy, Error *error) {
  static const char *const supported_types[] = {"f2", "f4", "f8", "i1", "i2", "i4",
                                                "i8", "u1", "u2", "u4", "u8", "b1"};
  const Span code = {type.begin + (type.begin < type.end), type.end};
  for (size_t i = 0; i < COUNT_OF(supported_types); i++) {
    if (!span_starts_with(code, supported_types[i]) ||
        count_leading_digits((Span){code.begin + 1, code.end}) > 1)
      continue;
    npy->is_big_endian = *type.begin == '>';
    npy->kind = *code.begin;
    npy->element_bytes = (size_t)(supported_types[i][1] - '0');
    if (npy->kind == supported_types[i][0]) return true;
  }
  if (span_starts_with(code, "c"))
    return FAIL(error, "the array is complex; only real numbers are supported");
  return FAIL(error, "the array's dtype is not supported; save it as float64");
}

[[nodiscard]] static bool parse_npy_shape(Span shape, Matrix *matrix, Error *error) {
  size_t sizes[2] = {1, 1};
  size_t dimension_count = 0;
  Lexer lexer = lexer_create(shape);
  if (read_token(&lexer).kind != TOKEN_OPEN) return FAIL(error, "the .npy header has no valid shape");
  for (Token token; (token = read_token(&lexer)).kind != TOKEN_CLOSE;) {
    if (token.kind == TOKEN_SEPARATOR) continue;
    if (dimension_count == 2) return FAIL(error, "the array has more than two dimensions");
    token.text.end = token.text.begin + count_leading_digits(token.text); // Python 2 wrote 3L
    if (!entry_parse_count(token.text, &sizes[dimension_count++]))
      return FAIL(error, "the .npy header has no valid shape");
  }
  *matrix = (Matrix){.row_count = sizes[0], .column_count = sizes[1], .is_vector = dimension_count < 2};
  return matrix_check_size(sizes[0], sizes[1], error);
}

static uint64_t load_element_bits(const unsigned char *bytes, size_t element_bytes, bool is_big_endian) {
  uint64_t bits = 0;
  for (size_t i = 0; i < element_bytes; i++)
    bits = bits << 8 | bytes[is_big_endian ? i : element_bytes - 1 - i];
  return bits;
}

// `file` need hold only the header.
[[nodiscard]] static bool parse_npy_header(Span file, size_t file_size, NpyReader *npy, Error *error) {
  constexpr size_t VERSION_OFFSET = 6;
  constexpr size_t LENGTH_OFFSET = 8;
  constexpr size_t MIN_FILE_BYTES = 12;
  const unsigned char *bytes = (const unsigned char *)file.begin;
  if (span_get_size(file) < MIN_FILE_BYTES) return FAIL(error, "the .npy header is truncated");
  const size_t start = LENGTH_OFFSET + (bytes[VERSION_OFFSET] == 1 ? 2 : 4);
  const size_t end = start + load_element_bits(bytes + LENGTH_OFFSET, start - LENGTH_OFFSET, false);
  if (end > span_get_size(file)) return FAIL(error, "the .npy header is truncated");
  const Span header = {file.begin + start, file.begin + end};
  if (!parse_dtype(find_header_value(header, "descr"), npy, error) ||
      !parse_npy_shape(find_header_value(header, "shape"), &npy->matrix, error))
    return false;
  npy->is_column_major = span_starts_with(find_header_value(header, "fortran_order"), "True");
  npy->data = bytes + end;
  npy->data_offset = end;
  const size_t expected_bytes = matrix_get_entry_count(&npy->matrix) * npy->element_bytes;
  const size_t actual_bytes = file_size - end;
  if (actual_bytes == expected_bytes) return true;
  return FAIL(error, "a %zu x %zu array requires %zu bytes, but the file has %zu after its header",
              npy->matrix.row_count, npy->matrix.column_count, expected_bytes, actual_bytes);
}

static double convert_half_to_double(uint64_t bits) {
  const int exponent = (int)(bits >> 10 & 31);
  const int fraction = (int)(bits & 1023);
  const double magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
                                          : ldexp(exponent ? 1024 + fraction : 2 * fraction, exponent - 25);
  return bits >> 15 ? -magnitude : magnitude;
}

static double decode_element(const NpyReader *npy, size_t index) {
  const union {
    uint64_t bits;
    double f8;
    float f4;
  } value = {
      load_element_bits(npy->data + index * npy->element_bytes, npy->element_bytes, npy->is_big_endian)};
  const size_t unused_bit_count = 64 - 8 * npy->element_bytes;
  if (npy->kind == 'i') return (double)((int64_t)(value.bits << unused_bit_count) >> unused_bit_count);
  if (npy->kind != 'f') return (double)value.bits;
  return npy->element_bytes == 8   ? value.f8
         : npy->element_bytes == 4 ? value.f4
                                   : convert_half_to_double(value.bits);
}

static bool are_all_finite(const double *values, size_t count) {
  int non_finite_count = 0;
  for (size_t i = 0; i < count; i++) non_finite_count += !isfinite(values[i]);
  return non_finite_count == 0;
}

static void convert_row_block(void *context, RowBlock block) {
  constexpr size_t STRIP_ROWS = 8; // so that a column-major file is read in whole cache lines
  NpyReader *npy = context;
  const Matrix *matrix = &npy->matrix;
  const size_t row_stride = npy->is_column_major ? 1 : matrix->column_count;
  const size_t column_stride = npy->is_column_major ? matrix->row_count : 1;
  for (size_t top = block.first_row; top < block.end_row; top += STRIP_ROWS)
    for (size_t j = 0; j < matrix->column_count; j++)
      for (size_t i = top; i < MIN(top + STRIP_ROWS, block.end_row); i++)
        matrix_get_row(matrix, i)[j] = decode_element(npy, i * row_stride + j * column_stride);
  if (!are_all_finite(matrix_get_row(matrix, block.first_row),
                      (block.end_row - block.first_row) * matrix->column_count))
    npy->has_non_finite = true;
}

// Checks the block while it is still in the cache.
[[nodiscard]] static bool read_native_block(void *context, size_t index, Error *error) {
  NpyReader *npy = context;
  const size_t first = index * BLOCK_ENTRIES;
  const size_t count = MIN(BLOCK_ENTRIES, matrix_get_entry_count(&npy->matrix) - first);
  double *values = npy->matrix.values + first;
  if (!snapshot_read(npy->file, npy->data_offset + first * sizeof *values, count * sizeof *values, values, 1,
                     error))
    return false;
  if (!are_all_finite(values, count)) npy->has_non_finite = true;
  return true;
}

[[nodiscard]] static bool report_first_non_finite(const Matrix *matrix, Error *error) {
  size_t i = 0;
  while (isfinite(matrix->values[i])) i++;
  return FAIL(error, "row %zu, column %zu is NaN or infinite", i / matrix->column_count + 1,
              i % matrix->column_count + 1);
}

[[nodiscard]] static bool check_finite_values(const NpyReader *npy, const MatrixSource *source,
                                              Error *error) {
  if (npy->has_non_finite && !source->accepts_non_finite) return report_first_non_finite(&npy->matrix, error);
  return true;
}

[[nodiscard]] static bool allocate_npy_matrix(NpyReader *npy, Matrix *matrix, Error *error) {
  if (!matrix_allocate(npy->matrix.row_count, npy->matrix.column_count, matrix, error)) return false;
  matrix->is_vector = npy->matrix.is_vector;
  npy->matrix = *matrix;
  return true;
}

static bool has_native_layout(const NpyReader *npy) {
  return npy->kind == 'f' && npy->element_bytes == sizeof(double) && !npy->is_big_endian &&
         !npy->is_column_major;
}

bool npy_parse(Span file, const MatrixSource *source, Matrix *matrix, Error *error) {
  NpyReader npy = {};
  return parse_npy_header(file, span_get_size(file), &npy, error) &&
         allocate_npy_matrix(&npy, matrix, error) &&
         for_each_row_block(matrix, source->worker_count, convert_row_block, &npy, error) &&
         check_finite_values(&npy, source, error);
}

bool is_native_npy(Span head, const Snapshot *file) {
  NpyReader npy = {};
  Error ignored;
  return span_starts_with(head, NPY_MAGIC) &&
         parse_npy_header(head, snapshot_get_size(file), &npy, &ignored) && has_native_layout(&npy);
}

bool npy_read_native(Span head, const Snapshot *file, const MatrixSource *source, Matrix *matrix,
                     Error *error) {
  NpyReader npy = {.file = file};
  return parse_npy_header(head, snapshot_get_size(file), &npy, error) &&
         allocate_npy_matrix(&npy, matrix, error) &&
         run_parallel_for(DIVIDE_ROUND_UP(matrix_get_entry_count(matrix), BLOCK_ENTRIES),
                          source->worker_count, read_native_block, &npy, error) &&
         check_finite_values(&npy, source, error);
}
