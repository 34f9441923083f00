#include "linalg/file/write.h"

#include <stdlib.h>

#include "base/path.h"
#include "linalg/file/ambiguity.h"
#include "linalg/file/decimal.h"
#include "linalg/file/entry.h"
#include "linalg/parallel.h"

constexpr size_t BLOCK_ENTRIES = 1 << 13;
constexpr size_t BLOCK_BYTES = BLOCK_ENTRIES * (DECIMAL_MAX_CHARS + 1);
constexpr size_t MAX_BATCH_BLOCKS = 64;

// Formatting is slower than writing, so each batch of blocks is formatted in parallel.
typedef struct TextWriter {
  const Matrix *matrix;
  MatrixTarget target;
  char separator;
  bool is_column_major, needs_decimal_point;
  size_t batch_start; // index of the batch's first entry
  char *text;
  size_t block_sizes[MAX_BATCH_BLOCKS];
} TextWriter;

static bool is_integer_literal(Span number) {
  return count_leading_digits(strip_sign(number)) == span_get_size(strip_sign(number));
}

[[nodiscard]] static bool format_matrix_rows_as_text(void *context, size_t block_index,
                                                     [[maybe_unused]] Error *error) {
  TextWriter *writer = context;
  const Matrix *matrix = writer->matrix;
  const size_t first = writer->batch_start + block_index * BLOCK_ENTRIES;
  char *start = writer->text + block_index * BLOCK_BYTES, *out = start;
  for (size_t i = first; i < MIN(first + BLOCK_ENTRIES, matrix_get_entry_count(matrix)); i++) {
    double value = writer->is_column_major
                       ? matrix_get_row(matrix, i % matrix->row_count)[i / matrix->row_count]
                       : matrix->values[i];
    const char *number = out;
    out = decimal_print(out, value);
    if (writer->needs_decimal_point && is_integer_literal((Span){number, out})) out = mempcpy(out, ".0", 2);
    *out++ = (i + 1) % matrix->column_count ? writer->separator : '\n';
  }
  writer->block_sizes[block_index] = (size_t)(out - start);
  return true;
}

[[nodiscard]] static bool write_text_entries(TextWriter *writer, Error *error) {
  const size_t entry_count = matrix_get_entry_count(writer->matrix);
  writer->text =
      allocate_zeroed(MIN(DIVIDE_ROUND_UP(entry_count, BLOCK_ENTRIES), MAX_BATCH_BLOCKS), BLOCK_BYTES, error);
  bool ok = writer->text != nullptr;
  for (; ok && writer->batch_start < entry_count; writer->batch_start += MAX_BATCH_BLOCKS * BLOCK_ENTRIES) {
    const size_t block_count =
        MIN(DIVIDE_ROUND_UP(entry_count - writer->batch_start, BLOCK_ENTRIES), MAX_BATCH_BLOCKS);
    ok = run_parallel_for_with_denormals(block_count, writer->target.worker_count, format_matrix_rows_as_text,
                                         writer, error);
    for (size_t i = 0; ok && i < block_count; i++)
      fwrite(writer->text + i * BLOCK_BYTES, 1, writer->block_sizes[i], writer->target.stream);
  }
  free(writer->text);
  return ok;
}

// `shape` is the inside of a Python tuple.
static void write_npy_header(const char *shape, size_t value_bytes, FILE *stream) {
  constexpr int HEADER_BYTES = 118; // with the 10-byte prefix, the values start at byte 128
  char header[HEADER_BYTES];
  snprintf(header, sizeof header, "{'descr': '<f%zu', 'fortran_order': False, 'shape': (%s), }", value_bytes,
           shape);
  fprintf(stream, NPY_MAGIC "%c%c%c%c%-*s\n", 1, 0, HEADER_BYTES, 0, HEADER_BYTES - 1, header);
}

void npy_write_image(const float *samples, int height, int width, int channel_count, FILE *stream) {
  char shape[48];
  snprintf(shape, sizeof shape, channel_count > 1 ? "%d, %d, %d" : "%d, %d", height, width, channel_count);
  write_npy_header(shape, sizeof *samples, stream);
  fwrite(samples, sizeof *samples, (size_t)height * (size_t)width * (size_t)channel_count, stream);
}

static void write_npy(const Matrix *matrix, FILE *stream) {
  char shape[48];
  if (matrix->is_vector)
    snprintf(shape, sizeof shape, "%zu,", matrix_get_entry_count(matrix));
  else
    snprintf(shape, sizeof shape, "%zu, %zu", matrix->row_count, matrix->column_count);
  write_npy_header(shape, sizeof(double), stream);
  fwrite(matrix->values, sizeof(double), matrix_get_entry_count(matrix), stream);
}

bool matrix_write(const Matrix *matrix, MatrixTarget target, Error *error) {
  if (has_extension(target.name, ".npy")) {
    write_npy(matrix, target.stream);
    return true;
  }
  TextWriter writer = {.matrix = matrix, .target = target, .separator = ' '};
  if (has_extension(target.name, ".csv")) writer.separator = ',';
  if (has_extension(target.name, ".tsv")) writer.separator = '\t';
  if (has_extension(target.name, ".mtx")) {
    fprintf(target.stream, "%s matrix array real general\n%zu %zu\n", MARKET_BANNER, matrix->row_count,
            matrix->column_count);
    writer.separator = '\n';
    writer.is_column_major = true;
  }
  // A row such as 1,5 could be read as one number with a decimal comma; 1,-5 could not.
  writer.needs_decimal_point = writer.separator == ',' && matrix->column_count == 2 && matrix->values[1] >= 0;
  // Integers must also not resemble indices or a header.
  writer.needs_decimal_point |= !writer.is_column_major && needs_decimal_points(matrix, writer.separator);
  return write_text_entries(&writer, error);
}
