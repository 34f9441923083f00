// The fast path for large texts: parses rows of bare numbers, one per line, in parallel.
#pragma once

#include "linalg/file/tokens.h"

// Appends rows of matrix->column_count entries, and advances `lexer`, which must be at the start of a line,
// past them. Stops before the first line of any other form, which the caller parses or rejects.
[[nodiscard]] bool plain_rows_read(Lexer *lexer, char separator, const MatrixSource *source, Matrix *matrix,
                                   Error *error);
