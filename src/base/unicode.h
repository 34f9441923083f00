// Decoding UTF-8 text, and making it safe to print.
#pragma once

#include "base/common.h"

#define BYTE_ORDER_MARK "\uFEFF"
#define NO_BREAK_SPACE "\u00A0"

// Decodes the character at `*text` and advances past it. Invalid UTF-8 gives -1 and advances by one byte.
int32_t decode_utf8(const char **text);

// Counts code points. Each invalid byte counts as one.
size_t count_utf8_characters(const char *text);

// Copies `text` to `buffer`, with '?' for each invalid byte and each character that would control a terminal,
// break or reorder a line, or invalidate XML. Truncates between characters. `buffer` may be `text`, and is
// returned.
char *sanitize_text(const char *text, char *buffer, size_t buffer_size);

// A sanitized copy for printf(), valid until the end of the enclosing block.
#define SANITIZED(text) sanitize_text(text, (char[MAX_PATH_BYTES]){}, MAX_PATH_BYTES)
