// The parsers that read.c selects among. On failure each sets source->line, and the caller frees the matrix.
#pragma once

#include "linalg/file/read.h"
#include "linalg/file/snapshot.h"

#define NPY_MAGIC "\x93NUMPY"
#define MARKET_BANNER "%%MatrixMarket"

typedef struct Span {
  const char *begin, *end;
} Span;

static inline size_t span_get_size(Span span) { return (size_t)(span.end - span.begin); }

[[nodiscard]] bool text_parse(Span text, MatrixSource *source, Matrix *matrix, Error *error);

// An array fills `matrix`, and coordinates fill `sparse`.
[[nodiscard]] bool market_parse(Span text, MatrixSource *source, Matrix *matrix, TripletMatrix *sparse,
                                Error *error);

// The entries of a general Matrix Market coordinate file, without its banner and sizes.
[[nodiscard]] bool coordinates_parse(Span text, size_t row_count, size_t column_count, size_t entry_count,
                                     MatrixSource *source, TripletMatrix *sparse, Error *error);

bool is_octave_text(Span text);
[[nodiscard]] bool octave_parse(Span text, MatrixSource *source, Matrix *matrix, TripletMatrix *sparse,
                                Error *error);

[[nodiscard]] bool npy_parse(Span file, const MatrixSource *source, Matrix *matrix, Error *error);

// An .npy file of native doubles in row order is read straight into the matrix. `head` is the file's first
// bytes.
bool is_native_npy(Span head, const Snapshot *file);
[[nodiscard]] bool npy_read_native(Span head, const Snapshot *file, const MatrixSource *source,
                                   Matrix *matrix, Error *error);
