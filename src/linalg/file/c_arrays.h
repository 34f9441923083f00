// A C source file that declares several arrays.
#pragma once

#include "linalg/file/preamble.h"

// `lexer` is positioned after `preamble`. Restricts both to the array called `name`, or to the only array if
// `name` is nullptr. Otherwise fails, listing the names. Text with no declaration changes neither.
[[nodiscard]] bool select_c_array(Lexer *lexer, Preamble *preamble, const char *name, Error *error);
