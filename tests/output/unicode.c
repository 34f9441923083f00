#define SUITE "unicode"
#include "base/unicode.h"

#include <locale.h>
#include <stdlib.h>
#include <wctype.h>

#include "support/shell.h"

static const struct {
  const char *text, *expected;
  size_t character_count;
} texts[] = {
    {"été 太鼓 🥁", "été 太鼓 🥁", 8},
    {"\033[2J\t\n\177", "?[2J???", 7},
    {"\xC2\x9Bm\x9Bm", "?m?m", 4},         // CSI, in UTF-8 and as a byte
    {"\xE9t\xE9", "?t?", 3},               // Latin-1
    {"\xC0\xAF\xE0\x80\xAF", "?????", 5},  // overlong
    {"\xED\xA0\x80", "???", 3},            // a surrogate
    {"\xF4\x90\x80\x80", "????", 4},       // above U+10FFFF
    {"\xEF\xBF\xBF\xE2\x80\xA8", "??", 2}, // U+FFFF and the line separator
    {"a\xF0\x9F\xA5", "a???", 4},          // truncated
};
TEST_EACH(controls_and_invalid_utf8_become_question_marks, texts) {
  ck_assert_str_eq(SANITIZED(texts[_i].text), texts[_i].expected);
  ck_assert_uint_eq(count_utf8_characters(texts[_i].text), texts[_i].character_count);
}

TEST(any_bytes_in_any_buffer_become_text_that_the_c_library_decodes_without_controls) {
  ck_assert(setlocale(LC_CTYPE, "C.UTF-8"));
  for (int i = 0; i < 5000; i++) {
    char text[24] = "", sanitized[sizeof text];
    for (size_t k = 0; k + 1 < sizeof text; k++)
      text[k] = (char)(get_random_int(0, 1) ? get_random_int(1, 255) : get_random_int(0x80, 0xBF));
    sanitize_text(text, sanitized, get_random_int(1, sizeof sanitized));
    wchar_t characters[sizeof text];
    const size_t count = mbstowcs(characters, sanitized, COUNT_OF(characters));
    ck_assert_uint_eq(count, count_utf8_characters(sanitized));
    for (size_t k = 0; k < count; k++) ck_assert(!iswcntrl(characters[k]));
  }
}

#define NAME "$'a\\e[31m\\xc2\\x9b\\xff\\né<'"
#define SANITIZED_NAME "a?[31m???é<"

TEST(error_messages_sanitize_file_names_and_unknown_options) {
  assert_rejected(run_shell("drumsynth hit " NAME ".ini -o a.wav"), 1, SANITIZED_NAME ".ini");
  assert_rejected(run_shell("drumsynth hit --" NAME), 2, "--" SANITIZED_NAME);
}

TEST_REQUIRING(REQUIRES_SOURCE, tables_and_plots_sanitize_file_names) {
  SHELL_OK("cp %s/samples/in.png " NAME ".png", SOURCE_DIRECTORY);
  ck_assert(strstr(SHELL_OK("drumsynth bench convolve a*.png --plot plot.svg"), SANITIZED_NAME));
  ck_assert(strstr(SHELL_OK("cat plot.svg"), "a?[31m???é&#60;"));
}
