#include "engine/error_conversion.h"

#include "base/format.h"

#define ASSERT_SAME_VALUE(a, b) static_assert((int)(a) == (int)(b))
ASSERT_SAME_VALUE(ERROR_FAILURE, DRUMSYNTH_ERROR_FAILURE);
ASSERT_SAME_VALUE(ERROR_USAGE, DRUMSYNTH_ERROR_INVALID_ARGUMENT);
ASSERT_SAME_VALUE(ERROR_OUT_OF_MEMORY, DRUMSYNTH_ERROR_OUT_OF_MEMORY);
ASSERT_SAME_VALUE(ERROR_INVALID_VALUE, DRUMSYNTH_ERROR_INVALID_VALUE);
ASSERT_SAME_VALUE(MAX_PATH_BYTES, DRUMSYNTH_MAX_PATH_BYTES);

bool convert_to_public_error(DrumsynthError *destination, const Error *source) {
  if (!destination) return false;
  format_text(destination->message, sizeof destination->message, "%s", source->message);
  format_text(destination->file, sizeof destination->file, "%s", source->file);
  destination->code = (DrumsynthErrorCode)source->code;
  destination->key = source->key;
  destination->line = source->line;
  return false;
}

bool convert_from_public_error(Error *destination, const DrumsynthError *source) {
  error_set(destination, "%.*s", (int)sizeof source->message, source->message);
  format_text(destination->file, sizeof destination->file, "%.*s", (int)sizeof source->file, source->file);
  if (source->code > DRUMSYNTH_ERROR_NONE && source->code < DRUMSYNTH_ERROR_INVALID_STATE)
    destination->code = (ErrorCode)source->code;
  destination->key = source->key;
  destination->line = source->line;
  return false;
}
