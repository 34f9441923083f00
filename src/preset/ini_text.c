// Parses a copy of the text, which it cuts into strings in place.
#include "preset/ini_text.h"

#include <stdlib.h>
#include <string.h>

#include "base/unicode.h"

#define WHITESPACE " \t\v\f"
#define SYNTAX_ERROR "expected 'key = value', '[section]' or a comment"

static bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

static char *skip_whitespace(char *text) { return text + strspn(text, WHITESPACE); }

// Returns the text from `start` until `end` as a string, without whitespace at either end.
static char *cut_and_trim(char *start, char *end) {
  while (end > start && strchr(WHITESPACE, end[-1])) end--;
  *end = 0;
  return skip_whitespace(start);
}

// Returns the start of the comment in `text`, or its end. A # inside a word is a sharp, as in F#2.
static char *find_comment(char *text) {
  char *c = text;
  while (*c && *c != ';' && !(*c == '#' && (c == text || strchr(WHITESPACE "]", c[-1])))) c++;
  return c;
}

// If `value` is a pair of quotes followed by nothing but a comment, returns their content as a string.
static char *cut_quoted_value(char *value) {
  static const char *const quote_pairs[][2] = {
      {"\"", "\""}, {"'", "'"}, {"\u201C", "\u201D"}, {"\u2018", "\u2019"}};
  for (size_t i = 0; i < COUNT_OF(quote_pairs); i++) {
    if (!starts_with(value, quote_pairs[i][0])) continue;
    char *content = value + strlen(quote_pairs[i][0]);
    const char *closing_quote = quote_pairs[i][1];
    for (char *end = content; (end = strstr(end, closing_quote)); end++) {
      if (!strchr(";#", *skip_whitespace(end + strlen(closing_quote)))) continue;
      *end = 0;
      return content;
    }
  }
  return nullptr;
}

// A comment cannot begin between the brackets, as in [Tom #1].
[[nodiscard]] static bool parse_section_heading(char *line, IniEntry *entry, Error *error) {
  char *bracket = strchr(line, ']');
  if (!bracket) return FAIL(error, SYNTAX_ERROR);
  if (*cut_and_trim(bracket + 1, find_comment(bracket)))
    return FAIL(error, "unexpected text '%s' after ]; put it on a line of its own", bracket + 1);
  *entry = (IniEntry){.section = cut_and_trim(line + 1, bracket), .line = entry->line};
  const size_t character_count = count_utf8_characters(entry->section);
  if (character_count <= INI_MAX_SECTION_LENGTH) return true;
  return FAIL(error, "the section name has %zu characters; the maximum is %d", character_count,
              INI_MAX_SECTION_LENGTH);
}

[[nodiscard]] static bool parse_assignment(char *line, IniEntry *entry, Error *error) {
  char *separator = line + strcspn(line, "=:");
  char *comment = find_comment(line);
  if (separator >= comment) return FAIL(error, SYNTAX_ERROR);
  entry->value = cut_quoted_value(skip_whitespace(separator + 1));
  if (!entry->value) entry->value = cut_and_trim(separator + 1, comment);
  entry->key = cut_and_trim(line, separator);
  if (strlen(entry->value) <= INI_MAX_VALUE_BYTES) return true;
  return FAIL(error, "the value has %zu bytes; the maximum is %d", strlen(entry->value), INI_MAX_VALUE_BYTES);
}

// Text pasted from a web page or typed on a Mac can hold no-break spaces. Each becomes one space, so that
// names which look equal compare equal.
static void copy_without_no_break_spaces(char *copy, const char *text) {
  while (*text) {
    const bool is_no_break = starts_with(text, NO_BREAK_SPACE);
    *copy++ = is_no_break ? ' ' : *text;
    text += is_no_break ? strlen(NO_BREAK_SPACE) : 1;
  }
  *copy = 0;
}

// Returns the line at `*text` as a string, and advances past its line ending. Any line may begin with
// byte-order marks: concatenating files leaves them there, and converting an encoding can double one.
static char *split_off_next_line(char **text) {
  char *line = *text;
  char *end = line + strcspn(line, "\r\n");
  *text = end + (starts_with(end, "\r\n") ? 2 : *end != 0);
  while (starts_with(line = skip_whitespace(line), BYTE_ORDER_MARK)) line += strlen(BYTE_ORDER_MARK);
  return cut_and_trim(line, end);
}

bool ini_text_parse(const char *text, const char *origin, IniHandler *handler, void *context, Error *error) {
  char *copy = allocate_zeroed(strlen(text) + 1, 1, error);
  if (!copy) return false;
  copy_without_no_break_spaces(copy, text);
  IniEntry entry = {.section = ""};
  bool ok = true;
  for (char *remaining_text = copy; ok && *remaining_text;) {
    char *line = split_off_next_line(&remaining_text);
    entry.line++;
    if (find_comment(line) == line) continue;
    ok = (*line == '[' ? parse_section_heading : parse_assignment)(line, &entry, error) &&
         handler(context, &entry, error);
  }
  free(copy);
  if (!ok) error_add_location(error, origin, entry.line);
  return ok;
}
