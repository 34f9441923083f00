// Whether a text's commas separate its numbers or mark their decimals.
#pragma once

#include "linalg/file/tokens.h"

// `lexer` is positioned at the first row. Ambiguous text is resolved by the expectations in `source`, or else
// rejected. `*meaning` is COMMAS_UNKNOWN if the result does not depend on it.
[[nodiscard]] bool commas_find_meaning(Lexer lexer, MatrixSource *source, CommaMeaning *meaning,
                                       Error *error);
