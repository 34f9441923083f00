#include "tools/export/file_name.h"

#include <locale.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

static bool is_safe_character(wchar_t character) {
  return character < 128 ? iswalnum((wint_t)character) || strchr("-+(),'&", character)
                         : iswgraph((wint_t)character);
}

void sanitize_file_name(const char *text, char *name, size_t size) {
  const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
  const locale_t previous_locale = uselocale(utf8);
  size_t name_length = 0;
  while (*text) {
    wchar_t character = 0;
    const size_t length = mbrtowc(&character, text, strlen(text), &(mbstate_t){});
    const bool is_valid = length <= strlen(text);
    const bool is_interior = name_length > 0 && is_valid && text[length];
    const bool is_copied = is_valid && (is_safe_character(character) || (is_interior && character == '.') ||
                                        (is_interior && character == ' ' && name[name_length - 1] != ' '));
    if (name_length + (is_copied ? length : 1) >= size) break;
    memcpy(name + name_length, is_copied ? text : "_", is_copied ? length : 1);
    name_length += is_copied ? length : 1;
    text += is_valid ? length : 1;
  }
  name[name_length] = 0;
  uselocale(previous_locale);
  if (utf8) freelocale(utf8);
}
