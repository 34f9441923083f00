#include "preset/units.h"

#include <math.h>

#include "base/ascii.h"
#include "base/format.h"
#include "base/number.h"
#include "preset/ini_text.h"

typedef struct Unit {
  const char *name;
  const char *compatible_units; // identifies the dimension, and is quoted in error messages
  double si_scale;
} Unit;

#define LENGTH_UNITS "in, cm, mm or m"
static const Unit units[] = {
    {"in", LENGTH_UNITS, 0.0254},
    {"inch", LENGTH_UNITS, 0.0254},
    {"inches", LENGTH_UNITS, 0.0254},
    {"\"", LENGTH_UNITS, 0.0254},
    {"m", LENGTH_UNITS, 1},
    {"cm", LENGTH_UNITS, 0.01},
    {"mm", LENGTH_UNITS, 0.001},
    {"s", "s or ms", 1},
    {"ms", "s or ms", 1e-3},
    {"Hz", "Hz or kHz", 1},
    {"kHz", "Hz or kHz", 1e3},
    {"kg", "g or kg", 1},
    {"g", "g or kg", 1e-3},
    {"%", "%", 0.01},
    {"kN/m", "kN/m", 1e3},
};

static Unit find_unit(const char *name) {
  for (size_t i = 0; i < COUNT_OF(units); i++)
    if (equals_ignoring_case(name, units[i].name)) return units[i];
  return (Unit){name, name, 1};
}

double get_unit_scale(const char *unit) { return find_unit(unit).si_scale; }

bool parse_quantity(const char *text, const char *unit, double *value, Error *error) {
  char number[INI_MAX_VALUE_BYTES + 1];
  const size_t length = strspn(text, "+-0123456789.,eE \t");
  if (length == 0 || length >= sizeof number || !strpbrk(text, "0123456789"))
    return FAIL(error, "'%s' is not a number", text);
  format_text(number, sizeof number, "%.*s", (int)length, text);
  if (!parse_real(number, -1e9, 1e9, value, error)) return false;
  if (!text[length]) return true;
  const Unit expected = find_unit(unit);
  const Unit actual = find_unit(text + length);
  if (!equals_ignoring_case(expected.compatible_units, actual.compatible_units))
    return FAIL(error, "'%s' has the wrong unit; use %s", text,
                *unit ? expected.compatible_units : "a bare number");
  *value *= actual.si_scale / expected.si_scale;
  return true;
}

// Advances `*text` past a sharp or a flat, and returns its offset in semitones.
static int read_accidental(const char **text) {
  static const char *const signs[] = {"#", "b", "\u266F", "\u266D"};
  for (size_t i = 0; i < COUNT_OF(signs); i++) {
    if (!starts_with_ignoring_case(*text, signs[i])) continue;
    *text += strlen(signs[i]);
    return i % 2 ? -1 : 1;
  }
  return 0;
}

bool parse_note(const char *text, double *hz, Error *error) {
  static const char scale[] = "c d ef g a b"; // a letter's index is its semitone
  const char *letter = ascii_is_letter(*text) ? strchr(scale, ascii_to_lower(*text)) : nullptr;
  const char *octave = text + (letter != nullptr);
  const int accidental = read_accidental(&octave);
  if (!letter || !ascii_is_digit(octave[0]) || octave[1])
    return FAIL(error, "'%s' is not a pitch; write hertz, or a note such as D3, F#2 or Bb1", text);
  const int midi_note = 12 * (*octave - '0' + 1) + (int)(letter - scale) + accidental;
  *hz = 440 * exp2((midi_note - 69) / 12.0);
  return true;
}
