// The text format of Octave's `save`. Comments such as "# type: sparse matrix" define the layout of the
// numbers.
#include "linalg/file/entry.h"

// The rest of the first line that starts with `key`; empty if there is none.
static Span find_comment_value(Span text, const char *key) {
  for (const char *line = text.begin; (line = span_find_char((Span){line, text.end}, '#')); line++) {
    if ((line > text.begin && line[-1] != '\n') || !span_starts_with((Span){line, text.end}, key)) continue;
    Span value = {line + strlen(key), line + strlen(key)};
    while (value.end < text.end && (unsigned char)*value.end >= ' ') value.end++;
    return value;
  }
  return (Span){text.end, text.end};
}

static Span get_leading_comments(Span text) {
  Lexer lexer = lexer_create(text);
  while (peek_token(lexer).kind == TOKEN_NEWLINE) read_token(&lexer);
  return (Span){text.begin, peek_token(lexer).text.begin};
}

bool is_octave_text(Span text) {
  const Span header = get_leading_comments(text);
  const Span name = find_comment_value(header, "# name: ");
  const Span type = find_comment_value(header, "# type: ");
  if (span_get_size(name) == 0 || span_get_size(type) == 0) return false;
  // Other programs, and people, write such comments too.
  static const char *const keys[] = {"# Created by Octave",
                                     "# rows: ", "# ndims: ", "# orient: ", "# base, "};
  for (size_t i = 0; i < COUNT_OF(keys); i++)
    if (span_get_size(find_comment_value(header, keys[i])) > 0) return true;
  return false;
}

bool octave_parse(Span text, MatrixSource *source, Matrix *matrix, TripletMatrix *sparse, Error *error) {
  const Span header = get_leading_comments(text);
  const Span name = find_comment_value(header, "# name: ");
  const Span second_name = find_comment_value((Span){name.end, text.end}, "# name: ");
  if (span_get_size(second_name) > 0)
    return FAIL(error, "this Octave file holds both '%.*s' and '%.*s'; save one variable to a file",
                QUOTED(name), QUOTED(second_name));
  Span type = find_comment_value(header, "# type: ");
  if (span_starts_with(type, "global ")) type.begin += strlen("global ");
  if (span_starts_with(type, "float ")) type.begin += strlen("float ");
  size_t row_count = 0, column_count = 0, entry_count = 0;
  const bool has_size = entry_parse_count(find_comment_value(header, "# rows: "), &row_count) &&
                        entry_parse_count(find_comment_value(header, "# columns: "), &column_count);
  if ((span_equals(type, "sparse matrix") || span_equals(type, "sparse bool matrix")) && has_size &&
      entry_parse_count(find_comment_value(header, "# nnz: "), &entry_count))
    return coordinates_parse(text, row_count, column_count, entry_count, source, sparse, error);
  if ((span_equals(type, "matrix") && has_size) || span_equals(type, "scalar") || span_equals(type, "bool") ||
      memmem(type.begin, span_get_size(type), " scalar", strlen(" scalar")))
    return text_parse(text, source, matrix, error);
  return FAIL(error,
              "'%.*s' has the Octave type '%.*s', which is not listed row by row; use save -ascii -double on "
              "full(%.*s)",
              QUOTED(name), QUOTED(type), QUOTED(name));
}
