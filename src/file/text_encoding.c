#include "file/text_encoding.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

bool is_utf16(const char *bytes, size_t size) {
  return size >= 2 && (memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0);
}

char *convert_utf16_to_utf8(const char *bytes, size_t *size, Error *error) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if ((intptr_t)converter == -1) {
    error_set(error, "cannot convert from UTF-16: %m; save the file as UTF-8");
    return nullptr;
  }
  size_t free_bytes = *size / 2 * 3;
  char *text = allocate_zeroed(free_bytes + 1, 1, error);
  char *output = text;
  if (text && iconv(converter, &(char *){(char *)bytes}, size, &output, &free_bytes) != 0) {
    error_set(error,
              "this is not plain text: it has a UTF-16 byte-order mark but is invalid UTF-16; save it "
              "as UTF-8");
    free(text);
    text = nullptr;
  }
  if (text) *size = (size_t)(output - text);
  iconv_close(converter);
  return text;
}
