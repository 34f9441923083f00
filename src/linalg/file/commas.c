#include "linalg/file/commas.h"

#include "linalg/file/entry.h"

// Statistics of a text in which every comma so far could be a decimal separator.
typedef struct CommaEvidence {
  Token first_comma_word;
  size_t line_count, word_count, comma_count;
  bool has_other_separator; // whitespace or a semicolon separates two numbers
  bool excludes_thousands;  // some comma cannot be a thousands separator
  bool has_leading_zero;    // as in 1,05
} CommaEvidence;

// In some locales, 1,234.5 and 1.234,5 are single numbers.
static bool may_be_one_number(Span word, const char *comma) {
  const Span suffix = {comma + 1, word.end};
  if (comma == word.begin || !ascii_is_digit(comma[-1]) || !count_leading_digits(suffix) ||
      span_find_char(suffix, ','))
    return false;
  const char *point = span_find_char(word, '.');
  if (!point) return strip_sign(word).begin + count_leading_digits(strip_sign(word)) == comma;
  return point > comma ? may_group_thousands(word, ',')
                       : may_group_thousands(word, '.') && !span_find_char(suffix, '.');
}

// Returns false if the word shows that commas are not decimal.
static bool record_comma_evidence(Token token, CommaEvidence *evidence) {
  const Span word = token.text;
  const char *comma = span_find_char(word, ',');
  evidence->word_count++;
  if (is_non_finite(word)) return true;
  if (!comma) return count_leading_digits(strip_sign(word)) && !span_find_char(word, '.');
  if (!may_be_one_number(word, comma)) return false;
  if (evidence->comma_count++ == 0) evidence->first_comma_word = token;
  evidence->excludes_thousands |= !may_group_thousands(word, ',');
  evidence->has_leading_zero |= comma[1] == '0' && count_leading_digits((Span){comma + 1, word.end}) > 1;
  return true;
}

// Returns as soon as the meaning is certain, which in most files is after one number.
static CommaMeaning scan_comma_usage(Lexer lexer, CommaEvidence *evidence) {
  lexer.has_decimal_commas = true;
  size_t line_word_count = 0;
  for (Token token; (token = read_token(&lexer)).kind != TOKEN_END;) {
    if (token.kind == TOKEN_NEWLINE && line_word_count && evidence->line_count == 1 &&
        !evidence->comma_count && !span_find_char(lexer.remaining, ','))
      break;
    if (token.kind == TOKEN_NEWLINE) {
      line_word_count = 0;
    } else if (token.kind == TOKEN_WORD && record_comma_evidence(token, evidence)) {
      evidence->has_other_separator |= line_word_count > 0;
      evidence->excludes_thousands |= token.text.end < lexer.remaining.end && *token.text.end == ';';
      evidence->line_count += line_word_count++ == 0;
    } else if (!span_equals(token.text, ";")) {
      return COMMAS_SEPARATE;
    }
    if (evidence->comma_count && evidence->has_other_separator && evidence->excludes_thousands)
      return COMMAS_DECIMAL;
  }
  return COMMAS_UNKNOWN;
}

// Each line is one word, such as 1,5. A single column is more likely only if expected_row_count is known.
static CommaMeaning resolve_single_word_lines(const CommaEvidence *evidence, const MatrixSource *source) {
  const CommaMeaning single_column_meaning =
      source->expected_row_count && evidence->excludes_thousands ? COMMAS_DECIMAL : COMMAS_UNKNOWN;
  if (source->expects_square && evidence->line_count == 1 && evidence->excludes_thousands)
    return COMMAS_DECIMAL;
  if (source->commas == COMMAS_DECIMAL && evidence->line_count == source->expected_row_count)
    return COMMAS_DECIMAL;
  if (evidence->has_leading_zero) return single_column_meaning;
  if (source->expects_square && evidence->line_count == 2) return COMMAS_SEPARATE;
  if (source->expected_row_count == 2 && evidence->line_count == 1) return COMMAS_SEPARATE;
  if (source->commas) return source->commas;
  return evidence->comma_count < evidence->word_count ? single_column_meaning : COMMAS_UNKNOWN;
}

bool commas_find_meaning(Lexer lexer, MatrixSource *source, CommaMeaning *meaning, Error *error) {
  CommaEvidence evidence = {};
  *meaning = scan_comma_usage(lexer, &evidence);
  if (*meaning != COMMAS_UNKNOWN || evidence.comma_count == 0) return true;
  if (!evidence.has_other_separator) *meaning = resolve_single_word_lines(&evidence, source);
  if (*meaning != COMMAS_UNKNOWN) return true;
  source->line = evidence.first_comma_word.line;
  if (!evidence.excludes_thousands &&
      (evidence.has_other_separator || evidence.comma_count < evidence.word_count ||
       evidence.has_leading_zero))
    return report_thousands_separator(evidence.first_comma_word.text, error);
  return FAIL(error,
              "'%.*s' is ambiguous: one number with a decimal comma, or two? Write a point, or a space after "
              "the comma",
              QUOTED(evidence.first_comma_word.text));
}
