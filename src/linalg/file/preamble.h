// The text that may precede a matrix's first number: titles, a header row, or "float A[3][3] =".
#pragma once

#include "linalg/file/tokens.h"

typedef struct Preamble {
  const char *text_start;

  // The first tokens of the last two lines of names. A line with a numeric cell is never a header.
  Token header, previous_header;
  size_t header_cell_count; // 0 if there is none
  char header_separator;    // 0 if its cells may be the words of a title

  Span array_name; // of a C array
  int dimension_count;
  size_t extents[2]; // 0 where it is not a number
} Preamble;

// Advances `lexer` past the preamble.
[[nodiscard]] bool preamble_read(Lexer *lexer, Preamble *preamble, Error *error);

// Whether `word` could be a name. Keywords for values, such as NaN, are not names.
bool is_name_word(Span word);
