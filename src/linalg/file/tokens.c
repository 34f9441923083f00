#include "linalg/file/tokens.h"

#include "base/unicode.h"

// Each byte's class is a TokenKind, one of these two, or zero if it may be part of a word. A NUL byte is a
// word by itself.
enum : int { CLASS_WHITESPACE = TOKEN_CLOSE + 1, CLASS_CONTEXT_DEPENDENT };
static const uint8_t character_classes[256] = {['\n'] = TOKEN_NEWLINE,
                                               ['\r'] = TOKEN_NEWLINE,
                                               [','] = TOKEN_SEPARATOR,
                                               [';'] = TOKEN_SEPARATOR,
                                               ['['] = TOKEN_OPEN,
                                               ['{'] = TOKEN_OPEN,
                                               ['('] = TOKEN_OPEN,
                                               [']'] = TOKEN_CLOSE,
                                               ['}'] = TOKEN_CLOSE,
                                               [')'] = TOKEN_CLOSE,
                                               [' '] = CLASS_WHITESPACE,
                                               ['\t'] = CLASS_WHITESPACE,
                                               ['\f'] = CLASS_WHITESPACE,
                                               ['\x1A'] = CLASS_WHITESPACE,
                                               ['/'] = CLASS_CONTEXT_DEPENDENT,
                                               [0xC2] = CLASS_CONTEXT_DEPENDENT,
                                               [0] = TOKEN_WORD};

bool span_starts_with(Span span, const char *prefix) {
  for (const char *c = span.begin; *prefix; c++, prefix++)
    if (c == span.end || ascii_to_lower(*c) != ascii_to_lower(*prefix)) return false;
  return true;
}

static const char *find_line_end(Span text) {
  while (text.begin < text.end && character_classes[(uint8_t)*text.begin] != TOKEN_NEWLINE) text.begin++;
  return text.begin;
}

static bool is_line_break(const char *c, const char *end) {
  return *c == '\n' || (*c == '\r' && (c + 1 == end || c[1] != '\n'));
}

// A spreadsheet's #N/A or 5 % is a cell, and must not hide the rest of its row.
static bool starts_line_comment(const Lexer *lexer) {
  static const char *const spreadsheet_errors[] = {"#N/A",  "#DIV/0!", "#VALUE!", "#REF!",
                                                   "#NUM!", "#NAME?",  "#NULL!"};
  Span text = lexer->remaining;
  for (size_t i = 0; *text.begin == '#' && i < COUNT_OF(spreadsheet_errors); i++)
    if (span_starts_with(text, spreadsheet_errors[i])) return false;
  if (*text.begin != '%') return *text.begin == '#' || span_starts_with(text, "//");
  if (!lexer->follows_digit) return true;
  for (const char *c = text.begin, *end = find_line_end(text); c < end; c++)
    if (ascii_is_letter(*c)) return true;
  return false;
}

// Returns the length of the whitespace character at the start of `text`, or 0 if there is none.
static size_t get_whitespace_length(Span text) {
  if (character_classes[(uint8_t)*text.begin] == CLASS_WHITESPACE) return 1;
  if (*text.begin == '\r' && !is_line_break(text.begin, text.end)) return 1;
  if (span_starts_with(text, NO_BREAK_SPACE)) return strlen(NO_BREAK_SPACE);
  return span_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
}

// Advances past one whitespace character or comment. Returns false if neither is next.
static bool skip_whitespace_or_comment(Lexer *lexer) {
  Span *rest = &lexer->remaining;
  if (ascii_is_digit(*rest->begin) || *rest->begin == ',') return false;
  const size_t whitespace_length = get_whitespace_length(*rest);
  if (whitespace_length > 0) {
    rest->begin += whitespace_length;
    return true;
  }
  if (starts_line_comment(lexer)) {
    rest->begin = find_line_end(*rest);
    return true;
  }
  if (!span_starts_with(*rest, "/*")) return false;
  const char *comment_end = memmem(rest->begin + 2, span_get_size(*rest) - 2, "*/", 2);
  if (!comment_end) return false;
  for (; rest->begin < comment_end + 2; rest->begin++) lexer->line += is_line_break(rest->begin, rest->end);
  return true;
}

// A no-break space before three digits is a thousands separator, so it does not end the word.
static bool ends_word(const Lexer *lexer, Span rest) {
  if (*rest.begin == ',') return !lexer->has_decimal_commas;
  if (character_classes[(uint8_t)*rest.begin] != CLASS_CONTEXT_DEPENDENT) return true;
  if (span_starts_with(rest, NO_BREAK_SPACE))
    return count_leading_digits((Span){rest.begin + strlen(NO_BREAK_SPACE), rest.end}) != 3;
  return span_starts_with(rest, "//") || span_starts_with(rest, "/*");
}

// A quote that is not closed on the same line is an ordinary character.
static bool consume_quoted_text(Span *rest, Span *text) {
  if (*rest->begin != '"') return false;
  const char *begin = rest->begin + 1, *end = begin;
  while (end < rest->end && *end != '"' && character_classes[(uint8_t)*end] != TOKEN_NEWLINE) end++;
  if (end == rest->end || *end != '"') return false;
  rest->begin = end + 1;
  while (begin < end && *begin == ' ') begin++;
  while (begin < end && end[-1] == ' ') end--;
  *text = (Span){begin, end};
  return true;
}

static void consume_word(Lexer *lexer, Token *token) {
  token->kind = TOKEN_WORD;
  token->is_quoted = consume_quoted_text(&lexer->remaining, &token->text);
  if (token->is_quoted) return;
  const char *c = lexer->remaining.begin + 1, *end = lexer->remaining.end;
  while (c < end && !(character_classes[(uint8_t)*c] && ends_word(lexer, (Span){c, end}))) c++;
  token->text.end = lexer->remaining.begin = c;
}

Token read_token(Lexer *lexer) {
  Span *rest = &lexer->remaining;
  Token token = {.kind = TOKEN_END};
  for (const char *c = rest->begin; c < rest->end && skip_whitespace_or_comment(lexer); c = rest->begin)
    token.tab_count = MIN(token.tab_count + (*c == '\t'), INT16_MAX);
  token.line = lexer->line;
  token.text = *rest;
  if (rest->begin == rest->end) return token;

  int character_class = character_classes[(uint8_t)*rest->begin];
  if (character_class == 0 || character_class == CLASS_CONTEXT_DEPENDENT) {
    consume_word(lexer, &token);
  } else {
    token.kind = (TokenKind)character_class;
    token.text.end = ++rest->begin;
  }
  lexer->line += token.kind == TOKEN_NEWLINE;
  lexer->follows_digit = ascii_is_digit(rest->begin[-1]);
  return token;
}
