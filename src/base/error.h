// How every layer reports failure: it fills in the caller's Error and returns false or nullptr.
#pragma once

#include <limits.h>

#include "base/common.h"

BEGIN_C_API

typedef enum ErrorCode : int {
  ERROR_NONE,
  ERROR_FAILURE, // any failure that has no code of its own
  ERROR_USAGE,   // the command line is invalid: exit status 2
  ERROR_OUT_OF_MEMORY,
  ERROR_INVALID_VALUE, // of the preset key Error.key
} ErrorCode;

// Callers branch on the fields after `message`, and never on its text.
typedef struct Error {
  char message[1024]; // one line: what went wrong, where, and what to do about it
  ErrorCode code;
  const char *key;           // the invalid preset key, in static storage; or nullptr
  char file[MAX_PATH_BYTES]; // the file or built-in name that has the error; or empty
  int line;                  // in `file`, from 1; or 0
} Error;

#define PRINTF_LIKE __attribute__((format(printf, 2, 3)))

void error_set(Error *error, const char *format, ...) PRINTF_LIKE;
void error_set_usage(Error *error, const char *format, ...) PRINTF_LIKE;

// Sets ERROR_INVALID_VALUE and `key`, and prefixes the message with "KEY: ".
void error_set_invalid_value(Error *error, const char *key, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Sets ERROR_OUT_OF_MEMORY. `byte_count` is the size of the failed allocation, or 0 if it is unknown.
void error_set_out_of_memory(Error *error, size_t byte_count);

// Prefixes the message with "FILE:LINE: ", or "FILE: " if `line` is 0. The fields keep the innermost
// location.
void error_add_location(Error *error, const char *file, int line);

// Prefixes the message with the formatted context and ": ".
void error_add_context(Error *error, const char *format, ...) PRINTF_LIKE;

// Like calloc(), but sets ERROR_OUT_OF_MEMORY on failure. The caller frees the result.
[[nodiscard]] void *allocate_zeroed(size_t count, size_t size, Error *error) __attribute__((malloc));

SHARED_INLINE bool return_false(void) { return false; }

// Each updates the error and evaluates to false, for use in `return FAIL(error, ...)`.
#define FAIL(...) (error_set(__VA_ARGS__), return_false())
#define FAIL_USAGE(...) (error_set_usage(__VA_ARGS__), return_false())
#define FAIL_VALUE(...) (error_set_invalid_value(__VA_ARGS__), return_false())
#define FAIL_OUT_OF_MEMORY(...) (error_set_out_of_memory(__VA_ARGS__), return_false())
#define FAIL_IN_FILE(...) (error_add_location(__VA_ARGS__), return_false())
#define FAIL_WITH_CONTEXT(...) (error_add_context(__VA_ARGS__), return_false())

END_C_API
