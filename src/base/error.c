#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/format.h"
#include "base/unicode.h"

static void format_message(Error *error, const char *format, va_list arguments) {
  format_text_v(error->message, sizeof error->message, format, arguments);
  // Messages quote file names and values, which may contain newlines or terminal escape sequences.
  sanitize_text(error->message, error->message, sizeof error->message);
}

static void reset_error_fields(Error *error, ErrorCode code, const char *key) {
  error->code = code;
  error->key = key;
  error->file[0] = 0;
  error->line = 0;
}

void error_set(Error *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  format_message(error, format, arguments);
  va_end(arguments);
  reset_error_fields(error, ERROR_FAILURE, nullptr);
}

void error_set_usage(Error *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  format_message(error, format, arguments);
  va_end(arguments);
  reset_error_fields(error, ERROR_USAGE, nullptr);
}

void error_set_invalid_value(Error *error, const char *key, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  format_message(error, format, arguments);
  va_end(arguments);
  reset_error_fields(error, ERROR_INVALID_VALUE, key);
  error_add_context(error, "%s", key);
}

void error_add_location(Error *error, const char *file, int line) {
  if (line > 0)
    error_add_context(error, "%s:%d", file, line);
  else
    error_add_context(error, "%s", file);
  if (error->file[0]) return;
  snprintf(error->file, sizeof error->file, "%s", file);
  error->line = line;
}

void error_add_context(Error *error, const char *format, ...) {
  Error prefix;
  va_list arguments;
  va_start(arguments, format);
  format_message(&prefix, format, arguments);
  va_end(arguments);
  Error combined;
  error_set(&combined, "%s: %s", prefix.message, error->message);
  memcpy(error->message, combined.message, strlen(combined.message) + 1);
}

void error_set_out_of_memory(Error *error, size_t byte_count) {
  if (byte_count > 0)
    error_set(error, "out of memory: cannot allocate %zu MB", (byte_count - 1) / 1000000 + 1);
  else
    error_set(error, "out of memory");
  error->code = ERROR_OUT_OF_MEMORY;
}

void *allocate_zeroed(size_t count, size_t size, Error *error) {
  void *memory = calloc(MAX(count, 1), size);
  if (!memory) error_set_out_of_memory(error, count * size);
  return memory;
}
