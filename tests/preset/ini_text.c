#define SUITE "ini_text"
#include "preset/ini_text.h"

#include "support/drums.h"
#include "support/shell.h"

static char entry_log[4096];

static bool append_ini_entry_to_log([[maybe_unused]] void *context, const IniEntry *entry,
                                    Error *handler_error) {
  if (!entry->key) return true;
  size_t length = strlen(entry_log);
  snprintf(entry_log + length, sizeof entry_log - length, "%s.%s=%s|", entry->section, entry->key,
           entry->value);
  if (strcmp(entry->key, "bad") == 0) return FAIL(handler_error, "rejected");
  return true;
}

static bool parse_and_log_entries(const char *text) {
  entry_log[0] = 0;
  return ini_text_parse(text, "a.ini", append_ini_entry_to_log, nullptr, &error);
}

#define CHOOSE_RANDOM(choices) (choices)[get_random_int(0, COUNT_OF(choices) - 1)]

TEST(spacing_comments_and_line_endings_change_nothing) {
  static const char *const starts[] = {"", "\xEF\xBB\xBF"};
  static const char *const gaps[] = {"", " ", "\t", "    "};
  static const char *const ends[] = {"\n", "\r\n", "\r", "\n\n", "; note\n", " # note\r\n", "\n  # x = y\n"};
  for (int i = 0; i < 300; i++) {
    char text[1024];
    snprintf(text, sizeof text, "%s%s[%shead%s]%s%spitch%s=%sF#2%s%s;%0400d\n%sat = 1, 2%s",
             CHOOSE_RANDOM(starts), CHOOSE_RANDOM(gaps), CHOOSE_RANDOM(gaps), CHOOSE_RANDOM(gaps),
             CHOOSE_RANDOM(ends), CHOOSE_RANDOM(gaps), CHOOSE_RANDOM(gaps), CHOOSE_RANDOM(gaps),
             CHOOSE_RANDOM(gaps), CHOOSE_RANDOM(ends), 0, CHOOSE_RANDOM(gaps),
             get_random_int(0, 1) ? "" : CHOOSE_RANDOM(ends));
    ASSERT_OK(parse_and_log_entries(text));
    ck_assert_str_eq(entry_log, "head.pitch=F#2|head.at=1, 2|");
  }
}

TEST(byte_order_marks_at_the_start_of_any_line_are_ignored) {
  ASSERT_OK(parse_and_log_entries("\uFEFF\uFEFF; first\n[a]\nx = 1\n\uFEFF\n \uFEFF [b]\ny = 2"));
  ck_assert_str_eq(entry_log, "a.x=1|b.y=2|");
}

TEST(a_section_s_name_may_contain_a_hash) {
  ASSERT_OK(parse_and_log_entries("[Tom #1] # the high one\nx = 1"));
  ck_assert_str_eq(entry_log, "Tom #1.x=1|");
}

TEST(quotes_around_a_whole_value_are_dropped_and_any_others_are_kept) {
  ASSERT_OK(parse_and_log_entries(
      "a = \"take #2.png\" # mine\nb = '1, 2'\nc = \u201CF#2\u201D\nd = 10\" ; or 12\"\ne = '\n"
      "f = \"14\"\"\ng = \"a\" b"));
  ck_assert_str_eq(entry_log, ".a=take #2.png|.b=1, 2|.c=F#2|.d=10\"|.e='|.f=14\"|.g=\"a\" b|");
}

TEST(a_quoted_value_keeps_its_comment_characters) {
  ASSERT_OK(parse_and_log_entries("a = \"x ; y.png\" ; mine\nb: 'x # y;'\nc = \u201C ; \u201D\nd = x ; y"));
  ck_assert_str_eq(entry_log, ".a=x ; y.png|.b=x # y;|.c= ; |.d=x|");
}

TEST(the_limit_on_a_section_name_counts_characters) {
  char name[256] = "", text[512];
  for (int i = 0; i < INI_MAX_SECTION_LENGTH; i++) snprintf(name + 4 * i, 5, "\U0001F941"); // 4 bytes each
  snprintf(text, sizeof text, "[%s]\nx = 1", name);
  ASSERT_OK(parse_and_log_entries(text));
  ck_assert_mem_eq(entry_log, name, strlen(name));
  snprintf(text, sizeof text, "[%sa]", name);
  ASSERT_FAILS(parse_and_log_entries(text), "a.ini:1: the section name has 48 characters");
}

TEST(the_first_error_is_reported_with_its_line) {
  ASSERT_FAILS(parse_and_log_entries("[a]\r\n\r\nbad = 1\r\nno equals\r\n"), "a.ini:3: rejected");
  ASSERT_FAILS(parse_and_log_entries("[a]\nno equals\nbad = 1\n"), "a.ini:2: expected 'key = value'");
  char text[5100];
  snprintf(text, sizeof text, "\nkey = %05000d", 1);
  ASSERT_FAILS(parse_and_log_entries(text), "a.ini:2: the value has 5000 bytes");
}

TEST(a_file_in_utf_16_reads_like_any_other) {
  SHELL_OK("printf '[caf\\xc3\\xa9]' | iconv -f UTF-8 -t UTF-16 >wide.ini");
  const BundledFile *file = file_bundle_load_text(get_empty_bundle(), "wide.ini", &error);
  ASSERT_OK(file);
  ck_assert_str_eq(file->bytes, "[caf\xc3\xa9]");
}

TEST(a_file_that_is_not_small_plain_text_is_rejected) {
  SHELL_OK("printf '[a]' | iconv -t UTF-16LE >wide.ini"); // with no byte-order mark
  ASSERT_FAILS(file_bundle_load_text(get_empty_bundle(), "wide.ini", &error), "save it as UTF-8");
  ASSERT_FAILS(file_bundle_load_text(get_empty_bundle(), "/dev/zero", &error), "larger than the limit");
  ASSERT_FAILS(file_bundle_load_text(get_empty_bundle(), "none.ini", &error), "cannot read none.ini");
}
