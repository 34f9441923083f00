// Splits text into words and punctuation, skipping whitespace and comments: #, %, // and /* */.
#pragma once

#include <string.h>

#include "base/ascii.h"
#include "linalg/file/formats.h"

#define MINUS_SIGN "\u2212"
#define NOT_TEXT_MESSAGE "this is not plain text; save it as UTF-8 text, Matrix Market or .npy"

// ends_line() depends on this order.
typedef enum TokenKind : int {
  TOKEN_END,
  TOKEN_NEWLINE,
  TOKEN_WORD,
  TOKEN_SEPARATOR, // a comma or a semicolon
  TOKEN_OPEN,      // any bracket
  TOKEN_CLOSE,
} TokenKind;

typedef struct Token {
  TokenKind kind;
  Span text; // without its quotes
  bool is_quoted;
  int tab_count; // in the preceding whitespace
  size_t line;
} Token;

// Copy a Lexer to look ahead.
typedef struct Lexer {
  Span remaining;
  size_t line;
  bool has_decimal_commas; // a comma is then part of a word
  bool follows_digit;      // where a % may be a per cent sign
} Lexer;

static inline Lexer lexer_create(Span text) { return (Lexer){.remaining = text, .line = 1}; }
Token read_token(Lexer *lexer);
static inline Token peek_token(Lexer lexer) { return read_token(&lexer); }
static inline bool ends_line(Token token) { return token.kind <= TOKEN_NEWLINE; }

// The arguments for printf's "%.*s", truncated to 40 bytes for an error message.
#define QUOTED(span) (int)MIN(span_get_size(span), 40), (span).begin

// Both comparisons are case-insensitive.
bool span_starts_with(Span span, const char *prefix);
static inline bool span_equals(Span span, const char *text) {
  return span_get_size(span) == strlen(text) && span_starts_with(span, text);
}

static inline const char *span_find_char(Span span, char c) {
  return memchr(span.begin, c, span_get_size(span));
}

static inline size_t count_leading_digits(Span span) {
  const char *c = span.begin;
  while (c < span.end && ascii_is_digit(*c)) c++;
  return (size_t)(c - span.begin);
}
