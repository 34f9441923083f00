#define SUITE "portable"
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/ascii.h"
#include "base/format.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/path.h"
#include "support/shell.h"

static const struct {
  const char *name, *charset, *one_half;
} locales[] = {{"de_DE", "ISO-8859-1", "0,5"},
               {"ps_AF", "UTF-8",
                "0\u066B"
                "5"}};
TEST_EACH(numbers_have_a_decimal_point_in_any_locale, locales) {
  SHELL_OK("localedef -i %s -f %s $PWD/custom", locales[_i].name, locales[_i].charset);
  char text[MAX_PATH_BYTES];
  ck_assert(getcwd(text, sizeof text));
  setenv("LOCPATH", text, true);
  ck_assert(setlocale(LC_ALL, "custom"));
  snprintf(text, sizeof text, "%g", 0.5);
  ck_assert_str_eq(text, locales[_i].one_half);

  const int length =
      format_text(text, sizeof text, "%g,%.*f %s 1%%g %d,%g %.1e", 0.5, 2, -1.25, "1,5", 3, 4.0, 1e3);
  ck_assert_str_eq(text, "0.5,-1.25 1,5 1%g 3,4 1.0e+03");
  ck_assert_int_eq(length, strlen(text));
  format_text(text, sizeof text, "%.17g", 0.1 + 0.2);
  ck_assert_str_eq(text, "0.30000000000000004");
  double pair[2];
  ASSERT_OK(parse_real_pair("0.5,-.25e1", -3, 3, pair, &error));
  ck_assert(pair[0] == 0.5 && pair[1] == -2.5);
  ASSERT_FAILS(parse_real("2.5", 0.25, 1.5, pair, &error), "2.5 is out of range; use 0.25 to 1.5");
}

TEST(formatted_text_is_truncated_like_snprintf) {
  for (size_t size = 1; size < 20; size++) {
    char text[20], expected[20];
    ck_assert_int_eq(format_text(text, size, "a%gb%5.1f", 1.5, 2.0), snprintf(expected, size, "a1.5b  2.0"));
    ck_assert_str_eq(text, expected);
  }
}

static void assert_scans_like_strtod(const char *text) {
  char *expected_rest = nullptr;
  const double expected = strtod(text, &expected_rest);
  double value = 0;
  const char *rest = scan_real(text, &value);
  ck_assert_msg(rest == (expected_rest != text && isfinite(expected) ? expected_rest : nullptr), "%s", text);
  ck_assert_msg(!rest || (value == expected && signbit(value) == signbit(expected)), "%s", text);
}

TEST(random_text_scans_like_strtod) {
  static const char alphabet[] = "000123456789..eE+-";
  for (int i = 0; i < 20000; i++) {
    char text[32] = "";
    for (int k = get_random_int(0, 30); k >= 0; k--)
      text[k] = alphabet[get_random_int(0, sizeof alphabet - 2)];
    assert_scans_like_strtod(text);
  }
}

TEST(a_distant_digit_decides_a_rounding_tie) {
  char text[2100];
  for (int last_digit = 0; last_digit <= 1; last_digit++) {
    snprintf(text, sizeof text, "9007199254740993.%02000d", last_digit); // 2^53 + 1
    assert_scans_like_strtod(text);
    snprintf(text, sizeof text, "0.%02000de2000", last_digit);
    assert_scans_like_strtod(text);
  }
}

TEST(formatted_reals_parse_to_the_same_value) {
  for (int i = 0; i < 2000; i++) {
    const double value = ldexp(get_random_real(-1, 1), get_random_int(-1070, 1020));
    char text[25];
    format_text(text, sizeof text, "%.17g", value);
    ck_assert(strtod(text, nullptr) == value);
  }
}

TEST(case_folding_applies_only_to_ascii_letters) {
  ck_assert(equals_ignoring_case("Hi-Hat", "hI-hAT"));
  ck_assert(!equals_ignoring_case("tom", "toms") && !equals_ignoring_case("toms", "tom"));
  ck_assert(!equals_ignoring_case("[", "{") && !equals_ignoring_case("\xC4", "\xE4"));
}

static const struct {
  const char *origin, *path, *expected;
} paths[] = {
    {"kits/a.ini", "b.ini", "kits/b.ini"},
    {"kits/a.ini", "/b.ini", "/b.ini"},
    {"", "b.ini", "b.ini"},
    {"kits/x\\a.ini", "b.ini", "kits/b.ini"},
    {"C:\\kits\\a.ini", "b.ini", "C:\\kits\\b.ini"},
    {"\\\\server\\a.ini", "b.ini", "\\\\server\\b.ini"},
    {"C:\\kits\\a.ini", "D:\\b.ini", "D:\\b.ini"},
};
TEST_EACH(a_relative_path_resolves_against_its_origin, paths) {
  char result[MAX_PATH_BYTES];
  resolve_relative_path(paths[_i].origin, paths[_i].path, result, sizeof result);
  ck_assert_str_eq(result, paths[_i].expected);
}

TEST(aligned_memory_is_aligned_and_zeroed) {
  for (size_t alignment = 1; alignment <= 4096; alignment *= 2) {
    char *memory = allocate_aligned(100, alignment, &error);
    ASSERT_OK(memory);
    ck_assert_uint_eq((uintptr_t)memory % alignment, 0);
    ck_assert_mem_eq(memory, (char[100]){}, 100);
    memset(memory, 1, 100);
    free_aligned(memory);
  }
}
