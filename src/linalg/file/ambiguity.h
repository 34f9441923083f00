// Text that parses as a dense matrix, but probably holds indices or labels among its numbers.
#pragma once

#include "linalg/file/preamble.h"

// Fails, naming the cause, for coordinate triples, a header of column numbers, or a column of row labels.
// `body` is positioned at the first row, and `separator` is the text's: ',', ';' or ' '.
[[nodiscard]] bool reject_ambiguous_matrix_text(Lexer body, const Preamble *preamble, char separator,
                                                const Matrix *matrix, MatrixSource *source, Error *error);

// The check applies only if the first number has no decimal point. This tells a writer when it must add one.
bool needs_decimal_points(const Matrix *matrix, char separator);

bool has_numbered_first_row(const Matrix *matrix); // 0, 1, 2 and so on
bool resembles_triples(const Matrix *matrix);
