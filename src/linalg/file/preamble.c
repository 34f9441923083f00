#include "linalg/file/preamble.h"

#include "linalg/file/entry.h"

bool is_name_word(Span word) {
  static const char *const value_keywords[] = {"nan",  "inf",  "infinity", "na",   "n/a",
                                               "null", "none", "true",     "false"};
  for (size_t i = 0; i < COUNT_OF(value_keywords); i++)
    if (span_equals(word, value_keywords[i])) return false;
  if (span_get_size(word) == 0 || span_starts_with(word, MINUS_SIGN) || has_control_characters(word))
    return false;
  return ascii_is_letter(*word.begin) || *word.begin == '_' || (unsigned char)*word.begin >= 0x80;
}

// Sets the last dimension's extent, unless `word` is not a number, as in A[N].
static void record_c_array_dimension(Span word, Preamble *preamble) {
  size_t extent = 0;
  if (entry_parse_count(word, &extent)) preamble->extents[preamble->dimension_count - 1] = extent;
}

// `lexer` is positioned after a word of a declaration, and `has_assignment` is true once an = has been read.
static bool is_before_initializer(Lexer lexer, bool has_assignment) {
  if (!has_assignment) return span_starts_with(lexer.remaining, "([");
  const Token next = peek_token(lexer);
  return next.kind == TOKEN_OPEN || (ends_line(next) && lexer.remaining.begin[-1] == '=');
}

// Consumes "NAME... [3][3] =", if a bracket or a newline follows, or the "np.array" of "np.array([".
static bool consume_c_array_declaration(Lexer *lexer, Preamble *preamble) {
  Lexer lookahead = *lexer;
  Preamble candidate = *preamble;
  candidate.array_name = peek_token(lookahead).text;
  bool has_assignment = false, in_brackets = false;
  if (!is_name_word(peek_token(lookahead).text)) return false;
  for (Token token = read_token(&lookahead); !ends_line(token); token = read_token(&lookahead)) {
    const Token next = peek_token(lookahead);
    if (token.kind == TOKEN_SEPARATOR) return false;
    if (token.kind == TOKEN_OPEN && (*token.text.begin != '[' || ++candidate.dimension_count > 2))
      return false;
    if (token.kind != TOKEN_WORD) in_brackets = token.kind == TOKEN_OPEN;
    if (token.kind != TOKEN_WORD) continue;
    if (candidate.dimension_count == 0) candidate.array_name = token.text;
    if (in_brackets && next.kind == TOKEN_CLOSE && token.text.begin[-1] == '[')
      record_c_array_dimension(token.text, &candidate);
    if (!in_brackets && count_leading_digits(strip_sign(token.text))) return false;
    has_assignment |= span_find_char(token.text, '=') != nullptr;
    if (!is_before_initializer(lookahead, has_assignment)) continue;
    *lexer = lookahead;
    *preamble = candidate;
    return true;
  }
  return false;
}

// Consumes a line of names. If separators or tabs delimit its cells, a name may continue with any words, as
// in "Column 1". A word in brackets belongs to the preceding name, as in "x[0]".
static bool consume_header_line(Lexer *lexer, Preamble *preamble) {
  Lexer lookahead = *lexer;
  const Token first = peek_token(lookahead);
  size_t cell_count = 0, word_count = 0;
  char separator = 0, pending_separator = 0;
  bool has_only_names = true, is_fully_quoted = true;
  for (Token token, previous = {}; !ends_line(token = read_token(&lookahead)); previous = token) {
    if (token.kind == TOKEN_SEPARATOR || token.tab_count)
      pending_separator = token.kind == TOKEN_SEPARATOR ? *token.text.begin : ' ';
    if (token.kind != TOKEN_WORD || (previous.kind == TOKEN_OPEN && cell_count > 0)) continue;
    if ((pending_separator || cell_count == 0) && !is_name_word(token.text)) return false;
    if (pending_separator && cell_count > 0) separator = pending_separator;
    cell_count += pending_separator || cell_count == 0;
    word_count++;
    pending_separator = 0;
    has_only_names &= is_name_word(token.text);
    is_fully_quoted &= token.is_quoted;
  }
  if (first.kind != TOKEN_WORD || (cell_count == 1 && !has_only_names)) return false;
  preamble->previous_header = preamble->header;
  preamble->header = first;
  preamble->header_cell_count = separator ? cell_count : word_count;
  preamble->header_separator = !separator && is_fully_quoted && word_count > 1 ? ' ' : separator;
  *lexer = lookahead;
  return true;
}

// Consumes a line such as "const int N = 3;".
static bool consume_constant_definition(Lexer *lexer) {
  Lexer lookahead = *lexer;
  Token token = read_token(&lookahead), last = token;
  if (!span_equals(token.text, "const") && !span_equals(token.text, "static") &&
      !span_equals(token.text, "int"))
    return false;
  for (; !ends_line(token) && token.kind != TOKEN_OPEN; token = read_token(&lookahead)) last = token;
  if (!ends_line(token) || !span_equals(last.text, ";")) return false;
  *lexer = lookahead;
  return true;
}

// A spreadsheet writes an empty row as its separators.
static bool consume_empty_line(Lexer *lexer) {
  Lexer lookahead = *lexer;
  Token token;
  do token = read_token(&lookahead);
  while (token.kind == TOKEN_SEPARATOR || (token.is_quoted && span_get_size(token.text) == 0));
  if (token.kind == TOKEN_NEWLINE) *lexer = lookahead;
  return token.kind == TOKEN_NEWLINE;
}

// pandas and R leave the cell above their row labels empty.
static bool has_row_labels(Lexer lookahead) {
  Token token = read_token(&lookahead);
  if (token.is_quoted && span_get_size(token.text) == 0) token = read_token(&lookahead);
  if (token.kind != TOKEN_SEPARATOR) return false;
  token = read_token(&lookahead);
  return is_name_word(token.text) || span_equals(token.text, "0");
}

bool preamble_read(Lexer *lexer, Preamble *preamble, Error *error) {
  *preamble = (Preamble){.text_start = lexer->remaining.begin};
  for (bool has_declaration = false;;) {
    if (consume_empty_line(lexer) || consume_constant_definition(lexer)) continue;
    if (has_row_labels(*lexer))
      return FAIL(error, "the first cell is empty; if row labels follow, save it without them (index=False)");
    if (!has_declaration && consume_c_array_declaration(lexer, preamble))
      has_declaration = true;
    else if (has_declaration || !consume_header_line(lexer, preamble))
      return true;
  }
}
