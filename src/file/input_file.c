#include "file/input_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// The size from fstat() is only the initial capacity: a pipe reports 0.
[[nodiscard]] static bool read_whole_stream(FILE *file, size_t max_bytes, char **bytes, size_t *size,
                                            Error *error) {
  struct stat status;
  size_t capacity = fstat(fileno(file), &status) == 0 ? (size_t)status.st_size : 0;
  for (*size = 0; MAX(*size, capacity) <= max_bytes; capacity = MIN(2 * capacity + BUFSIZ, max_bytes)) {
    // NOLINTNEXTLINE(clang-analyzer-optin.taint.TaintedAlloc): capacity <= max_bytes
    char *resized = realloc(*bytes, capacity + 1);
    if (!resized) return FAIL_OUT_OF_MEMORY(error, capacity + 1);
    *bytes = resized;
    const size_t requested_bytes = capacity + 1 - *size;
    const size_t read_bytes = fread(resized + *size, 1, requested_bytes, file);
    *size += read_bytes;
    if (ferror(file)) return FAIL(error, "%m");
    if (read_bytes < requested_bytes) {
      resized[*size] = 0; // NOLINT(clang-analyzer-security.ArrayBound): *size <= capacity
      return true;
    }
  }
  return FAIL(error, "the file is larger than the limit of %g MB", (double)max_bytes / 1e6);
}

char *read_whole_file(const char *path, size_t max_bytes, size_t *size, Error *error) {
  const bool is_stdin = strcmp(path, "-") == 0;
  FILE *file = is_stdin ? stdin : fopen(path, "rbe");
  if (!file) {
    error_set(error, "cannot read %s: %m", path);
    return nullptr;
  }
  char *bytes = nullptr;
  bool ok = read_whole_stream(file, max_bytes, &bytes, size, error);
  if (!is_stdin) fclose(file);
  if (ok) return bytes;
  free(bytes); // NOLINT(clang-analyzer-unix.Malloc): realloc() frees only for size 0, which is never passed
  error_add_context(error, "cannot read %s", path);
  return nullptr;
}
