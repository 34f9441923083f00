#include "linalg/file/read.h"

#include <stdlib.h>
#include <string.h>

#include "base/unicode.h"
#include "compute/large_memory.h"
#include "file/input_file.h"
#include "file/text_encoding.h"
#include "linalg/file/gzip.h"
#include "linalg/file/tokens.h"

static constexpr size_t MAX_FILE_BYTES = 32000000000;
static constexpr size_t MAX_STREAM_BYTES = 4000000000; // from a pipe, or out of gzip

// The arguments that every step shares. One of the two results is filled.
typedef struct ReadJob {
  MatrixSource *source;
  Matrix *dense;
  TripletMatrix *sparse;
} ReadJob;

bool matrix_add_error_location(const MatrixSource *source, Error *error) {
  const char *name = strcmp(source->name, "-") == 0 ? "standard input" : source->name;
  return source->line ? FAIL_WITH_CONTEXT(error, "%s:%zu", name, source->line)
                      : FAIL_WITH_CONTEXT(error, "%s", name);
}

// Some programs write the banner with one %, or after a blank line. It must not be skipped as a comment.
static bool has_market_banner(Span text) {
  Span banner = text;
  while (banner.begin < banner.end && *banner.begin && strchr("% \t\r\n", *banner.begin)) banner.begin++;
  return banner.begin > text.begin && banner.begin[-1] == '%' && span_starts_with(banner, &MARKET_BANNER[2]);
}

[[nodiscard]] static bool parse_utf8_matrix(Span text, ReadJob job, Error *error) {
  if (span_starts_with(text, BYTE_ORDER_MARK)) text.begin += strlen(BYTE_ORDER_MARK);
  if (has_market_banner(text)) return market_parse(text, job.source, job.dense, job.sparse, error);
  if (is_octave_text(text)) return octave_parse(text, job.source, job.dense, job.sparse, error);
  return text_parse(text, job.source, job.dense, error);
}

static bool is_tar_archive(Span file) {
  constexpr size_t MAGIC_OFFSET = 257;
  return span_get_size(file) > MAGIC_OFFSET && file.begin[MAGIC_OFFSET - 1] == 0 &&
         span_starts_with((Span){file.begin + MAGIC_OFFSET, file.end}, "ustar");
}

[[nodiscard]] static bool parse_uncompressed_matrix(Span file, ReadJob job, Error *error) {
  if (span_starts_with(file, NPY_MAGIC)) return npy_parse(file, job.source, job.dense, error);
  if (is_tar_archive(file)) return FAIL(error, "this is a tar archive; extract the matrix with tar -xf");
  size_t size = span_get_size(file);
  if (!is_utf16(file.begin, size)) return parse_utf8_matrix(file, job, error);
  char *utf8 = convert_utf16_to_utf8(file.begin, &size, error);
  const bool ok = utf8 && parse_utf8_matrix((Span){utf8, utf8 + size}, job, error);
  free(utf8);
  return ok;
}

[[nodiscard]] static bool parse_matrix_bytes(Span file, ReadJob job, Error *error) {
  if (!span_starts_with(file, GZIP_MAGIC)) return parse_uncompressed_matrix(file, job, error);
  size_t size = 0;
  char *bytes = gzip_decompress(file, MAX_STREAM_BYTES, &size, error);
  const bool ok = bytes && parse_uncompressed_matrix((Span){bytes, bytes + size}, job, error);
  free(bytes);
  return ok;
}

[[nodiscard]] static bool parse_matrix_file(const Snapshot *file, ReadJob job, Error *error) {
  const size_t size = snapshot_get_size(file);
  if (size > MAX_FILE_BYTES)
    return FAIL(error, "the file is larger than the limit of %g GB", MAX_FILE_BYTES / 1e9);
  char head_bytes[4096];
  const Span head = {head_bytes, head_bytes + MIN(size, sizeof head_bytes)};
  if (!snapshot_read(file, 0, span_get_size(head), head_bytes, 1, error)) return false;
  if (is_native_npy(head, file)) return npy_read_native(head, file, job.source, job.dense, error);
  char *bytes = allocate_large(size, error);
  const bool ok = bytes && snapshot_read(file, 0, size, bytes, job.source->worker_count, error) &&
                  parse_matrix_bytes((Span){bytes, bytes + size}, job, error);
  free(bytes);
  return ok;
}

static ReadJob init_read_job(MatrixSource *source, Matrix *dense, TripletMatrix *sparse) {
  *dense = (Matrix){};
  *sparse = (TripletMatrix){};
  source->line = 0;
  return (ReadJob){source, dense, sparse};
}

// Frees the results and adds the location to the error. Returns false.
[[nodiscard]] static bool abort_read_job(ReadJob job, Error *error) {
  matrix_free(job.dense);
  triplet_matrix_free(job.sparse);
  return matrix_add_error_location(job.source, error);
}

// Frees `sparse`. Leaves `matrix` unchanged if the file was dense.
[[nodiscard]] static bool convert_to_dense(const MatrixSource *source, TripletMatrix *sparse, Matrix *matrix,
                                           Error *error) {
  const bool ok = sparse->row_count == 0 || triplet_matrix_to_dense(sparse, matrix, error);
  triplet_matrix_free(sparse);
  if (!ok) return matrix_add_error_location(source, error);
  return true;
}

bool matrix_parse(const char *bytes, size_t size, MatrixSource *source, Matrix *matrix, Error *error) {
  TripletMatrix sparse;
  const ReadJob job = init_read_job(source, matrix, &sparse);
  if (!parse_matrix_bytes((Span){bytes, bytes + size}, job, error)) return abort_read_job(job, error);
  return convert_to_dense(source, &sparse, matrix, error);
}

static bool is_large_regular_file(const char *path) {
  constexpr off_t MIN_BYTES = 1 << 16;
  struct stat status;
  return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
         status.st_size >= MIN_BYTES;
}

bool matrix_read_dense_or_sparse(MatrixSource *source, Matrix *dense, TripletMatrix *sparse, Error *error) {
  const ReadJob job = init_read_job(source, dense, sparse);
  bool ok = false;
  if (is_large_regular_file(source->name)) {
    Snapshot file;
    if (!snapshot_open(source->name, &file, error))
      return FAIL_WITH_CONTEXT(error, "cannot read %s", source->name);
    ok = parse_matrix_file(&file, job, error);
    snapshot_close(&file);
  } else {
    size_t size = 0;
    char *bytes = read_whole_file(source->name, MAX_STREAM_BYTES, &size, error);
    if (!bytes) return false;
    ok = parse_matrix_bytes((Span){bytes, bytes + size}, job, error);
    free(bytes);
  }
  if (!ok) return abort_read_job(job, error);
  return true;
}

bool matrix_read(MatrixSource *source, Matrix *matrix, Error *error) {
  TripletMatrix sparse;
  return matrix_read_dense_or_sparse(source, matrix, &sparse, error) &&
         convert_to_dense(source, &sparse, matrix, error);
}
