#include "linalg/file/plain_rows.h"

#include <math.h>

#include "linalg/file/decimal.h"
#include "linalg/file/entry.h"
#include "linalg/parallel.h"

constexpr size_t MAX_CHUNKS = 256;
constexpr size_t MIN_CHUNK_BYTES = 1 << 17;

// A range of complete lines, parsed by one job.
typedef struct Chunk {
  Span unread;
  size_t row_count;  // non-empty lines after the counting pass; rows parsed after the parsing pass
  size_t first_row;  // in the matrix
  size_t line_count; // lines consumed
} Chunk;

typedef struct ParseJob {
  char separator, point;
  bool accepts_non_finite;
  Matrix matrix;
  size_t chunk_count;
  Chunk chunks[MAX_CHUNKS];
} ParseJob;

static const char *skip_spaces(const char *c, const char *end) {
  while (c < end && *c == ' ') c++;
  return c;
}

static const char *skip_line(const char *c, const char *end) {
  const char *newline = memchr(c, '\n', (size_t)(end - c));
  return newline ? newline + 1 : end;
}

// Returns the start of the next line if only spaces remain on this one, or else nullptr.
__attribute__((nonnull)) static const char *skip_line_ending(const char *c, const char *end) {
  c = skip_spaces(c, end);
  c += c < end && *c == '\r';
  return c == end ? c : *c == '\n' ? c + 1 : nullptr;
}

[[nodiscard]] static bool count_chunk_rows(void *context, size_t index, [[maybe_unused]] Error *error) {
  Chunk *chunk = &((ParseJob *)context)->chunks[index];
  const char *end = chunk->unread.end;
  for (const char *c = chunk->unread.begin; c < end; c = skip_line(c, end))
    chunk->row_count += !skip_line_ending(c, end);
  return true;
}

// Returns the start of the next line, or nullptr if this line is not a plain row.
static const char *parse_plain_row(const ParseJob *job, const char *c, const char *end, double *row) {
  const char separator = job->separator;
  const char delimiter = separator == ' ' ? '\t' : separator;
  for (size_t j = 0, column_count = job->matrix.column_count; j < column_count; j++) {
    c = skip_spaces(c, end);
    const char *number_end = decimal_scan(c, end, job->point, &row[j]);
    if (!number_end) return nullptr;
    if (!isfinite(row[j]) && !(job->accepts_non_finite && is_non_finite((Span){c, number_end})))
      return nullptr;
    c = skip_spaces(number_end, end);
    if (c < end && *c == delimiter)
      c++;
    else if (j + 1 < column_count && (separator != ' ' || c == number_end))
      return nullptr;
  }
  return skip_line_ending(c, end);
}

[[nodiscard]] static bool parse_chunk_rows(void *context, size_t index, [[maybe_unused]] Error *error) {
  ParseJob *job = context;
  Chunk chunk = job->chunks[index];
  for (chunk.row_count = 0; chunk.unread.begin < chunk.unread.end; chunk.line_count++) {
    const char *c = chunk.unread.begin;
    const char *end = chunk.unread.end;
    const char *next = skip_line_ending(c, end);
    if (!next) {
      next = parse_plain_row(job, c, end, matrix_get_row(&job->matrix, chunk.first_row + chunk.row_count));
      if (!next) break;
      chunk.row_count++;
    }
    chunk.unread.begin = next;
  }
  job->chunks[index] = chunk;
  return true;
}

bool plain_rows_read(Lexer *lexer, char separator, const MatrixSource *source, Matrix *matrix, Error *error) {
  ParseJob job = {.separator = separator,
                  .point = lexer->has_decimal_commas ? ',' : '.',
                  .accepts_non_finite = source->accepts_non_finite};
  const size_t size = span_get_size(lexer->remaining);
  const size_t chunk_bytes = MAX(MIN_CHUNK_BYTES, DIVIDE_ROUND_UP(size, MAX_CHUNKS));
  for (const char *c = lexer->remaining.begin, *end = lexer->remaining.end; c < end;
       c = job.chunks[job.chunk_count++].unread.end)
    job.chunks[job.chunk_count].unread = (Span){c, skip_line(c + MIN(chunk_bytes, (size_t)(end - c)), end)};
  if (!run_parallel_for_with_denormals(job.chunk_count, source->worker_count, count_chunk_rows, &job, error))
    return false;

  size_t row_count = matrix->row_count;
  for (size_t i = 0; i < job.chunk_count; i++) {
    job.chunks[i].first_row = row_count;
    row_count += job.chunks[i].row_count;
  }
  // Lines that are too short to be rows must not cause a large allocation.
  if (row_count == matrix->row_count || row_count > MATRIX_MAX_ENTRIES / matrix->column_count ||
      row_count - matrix->row_count > (size + 1) / 2 / matrix->column_count)
    return true;
  if (!matrix_allocate(row_count, matrix->column_count, &job.matrix, error)) return false;
  if (matrix->row_count > 0)
    memcpy(job.matrix.values, matrix->values, matrix_get_entry_count(matrix) * sizeof(double));
  job.matrix.row_count = matrix->row_count;
  matrix_free(matrix);
  *matrix = job.matrix;
  if (!run_parallel_for_with_denormals(job.chunk_count, source->worker_count, parse_chunk_rows, &job, error))
    return false;

  for (const Chunk *chunk = job.chunks; chunk < job.chunks + job.chunk_count; chunk++) {
    matrix->row_count += chunk->row_count;
    lexer->line += chunk->line_count;
    lexer->remaining.begin = chunk->unread.begin;
    if (span_get_size(chunk->unread) > 0) break;
  }
  return true;
}
