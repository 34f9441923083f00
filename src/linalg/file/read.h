// Reads matrices from text, Matrix Market and NumPy's .npy files, optionally gzip-compressed. The format is
// detected from the first bytes. Parsing is independent of the locale.
#pragma once

#include "linalg/file/triplets.h"

// Whether "1,5" is two numbers or one.
typedef enum CommaMeaning : int { COMMAS_UNKNOWN, COMMAS_SEPARATE, COMMAS_DECIMAL } CommaMeaning;

// Only the name is required.
typedef struct MatrixSource {
  const char *name;        // errors are prefixed with "NAME:LINE"
  int worker_count;        // 0: one per core
  bool accepts_non_finite; // otherwise NaN and infinities are errors
  const char *array_name;  // selects one of the arrays that a C file declares

  // The caller's expectations. They resolve ambiguous text, and are not enforced.
  bool expects_square;
  size_t expected_row_count;
  // These two are also outputs, to be passed on when reading a related file.
  CommaMeaning commas;
  bool may_have_numbered_header; // the first row is 0, 1, 2, like pandas' default header

  size_t line; // output: the line that determined the size; 0 in a binary file
} MatrixSource;

// Reads the file that `source` names; "-" is standard input. After a failure there is nothing to free.
[[nodiscard]] bool matrix_read(MatrixSource *source, Matrix *matrix, Error *error);

// Like matrix_read(), except that a coordinate file fills `sparse`, with any symmetry expanded, and is not
// made dense. The other result is zeroed, so `sparse->row_count` tells which was filled.
[[nodiscard]] bool matrix_read_dense_or_sparse(MatrixSource *source, Matrix *dense, TripletMatrix *sparse,
                                               Error *error);

// Like matrix_read(), from memory. `bytes` need not be NUL-terminated, and is neither modified nor retained.
[[nodiscard]] bool matrix_parse(const char *bytes, size_t size, MatrixSource *source, Matrix *matrix,
                                Error *error);

// Puts "NAME:LINE: " before the error's message, and returns false.
bool matrix_add_error_location(const MatrixSource *source, Error *error);
