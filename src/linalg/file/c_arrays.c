#include "linalg/file/c_arrays.h"

#include <stdio.h>

static void skip_initializer(Lexer *lexer) {
  size_t depth = 0;
  for (Token token; (token = read_token(lexer)).kind != TOKEN_END;) {
    depth += token.kind == TOKEN_OPEN;
    if (token.kind == TOKEN_CLOSE && depth-- <= 1) break;
  }
  if (peek_token(*lexer).kind == TOKEN_SEPARATOR) read_token(lexer);
}

bool select_c_array(Lexer *lexer, Preamble *preamble, const char *name, Error *error) {
  if (preamble->dimension_count == 0) {
    if (name) return FAIL(error, "the file declares no C array, so '%s' cannot be selected", name);
    return true;
  }
  if (!name && !span_find_char(lexer->remaining, '=')) return true;
  char names[256] = "";
  size_t array_count = 0;
  Lexer body = *lexer;
  Preamble declaration = *preamble;
  do {
    Lexer end = body;
    skip_initializer(&end);
    const Span declared_name = declaration.array_name;
    if (name && span_get_size(declared_name) == strlen(name) &&
        memcmp(declared_name.begin, name, strlen(name)) == 0) {
      body.remaining.end = end.remaining.begin;
      *lexer = body;
      *preamble = declaration;
      return true;
    }
    const size_t length = strlen(names);
    snprintf(names + length, sizeof names - length, "%s%.*s", array_count++ ? ", " : "",
             QUOTED(declared_name));
    body = end;
  } while (preamble_read(&body, &declaration, error) && declaration.dimension_count > 0);
  if (name) return FAIL(error, "the file declares no array '%s', only %s", name, names);
  if (array_count == 1) return true;
  return FAIL(error, "the file declares the arrays %s; keep one, or select a kernel as FILE:%.*s", names,
              QUOTED(preamble->array_name));
}
