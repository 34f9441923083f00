#include "cli/preset_options.h"

#include <stdio.h>

#include "cli/output_names.h"

enum { OPTION_PITCH = FIRST_LONG_KEY, OPTION_DECAY, OPTION_SHAPE, OPTION_SET };

// Indexed by the option's key minus OPTION_PITCH, as is `shorthands`.
static const struct argp_option options[] = {
    {"pitch", OPTION_PITCH, "HZ|NOTE", 0, "the note of a soft stroke, such as 110 or A2", 0},
    {"decay", OPTION_DECAY, "S", 0, "the time that note takes to fall 60 dB", 0},
    {"shape", OPTION_SHAPE, "FILE.png", 0, "the head's outline: a picture, circle, ellipse or rectangle", 0},
    {"set", OPTION_SET, "KEY=VALUE", 0, "override a key, such as wires.gap=0.1; repeatable", 0},
    {0}};
static const KeyRole shorthands[] = {ROLE_PITCH, ROLE_DECAY, ROLE_OUTLINE};

[[nodiscard]] static bool parse_preset_option(void *context, int key, const char *text, Error *error) {
  PresetOptions *changes = context;
  if (changes->count == MAX_OVERRIDES)
    return FAIL(error, "too many overrides; the maximum is %d", MAX_OVERRIDES);
  changes->overrides[changes->count].flag = key;
  changes->overrides[changes->count++].text = text;
  return true;
}

OptionGroup get_preset_option_group(PresetOptions *settings) {
  return (OptionGroup){options, parse_preset_option, settings};
}

// A key overridden with 0 gets no warning, since that override may be what removed its part.
static void warn_about_unused_overrides(const Preset *preset) {
  FOR_EACH_KEY(key, preset->ops->keys) {
    if (settings_get_line(&preset->settings, key) == KEY_OVERRIDDEN && !preset_is_key_used(preset, key) &&
        (key_is_real(key) || key->type == KEY_POSITION) &&
        key_get_number(key, preset_get_design(preset), 0) != 0)
      fprintf(stderr,
              "drumsynth: %s has no effect, because the drum lacks that part; see 'drumsynth info --keys'\n",
              key->name);
  }
}

// `preset` owns `settings`, or is nullptr for the lab membrane.
[[nodiscard]] static bool apply_override(Settings *settings, Preset *preset, int flag, const char *text,
                                         Error *error) {
  char assigned_name[64], assigned_value[1024];
  const char *name = assigned_name;
  if (flag == OPTION_SET) {
    if (sscanf(text, " %63[^= ] = %1023[^\n]", assigned_name, assigned_value) != 2)
      return FAIL(error, "'%s' is not of the form section.key=value", text);
    text = assigned_value;
  } else {
    const Key *key = find_role_key(settings->keys, shorthands[flag - OPTION_PITCH]);
    if (!key)
      return FAIL(error, "this flag is for drums such as snare, and this preset is %s%s",
                  preset ? "a " : "the ", preset ? preset->ops->name : "lab membrane");
    name = key->name;
  }
  return preset ? preset_set_key(preset, name, text, error)
                : settings_override_key(settings, name, text, error) != nullptr;
}

[[nodiscard]] static bool apply_overrides(Settings *settings, Preset *preset, const PresetOptions *changes,
                                          Error *error) {
  for (int i = 0; i < changes->count; i++) {
    const int flag = changes->overrides[i].flag;
    if (apply_override(settings, preset, flag, changes->overrides[i].text, error)) continue;
    if (flag != OPTION_SHAPE) error->code = ERROR_USAGE; // an unreadable PNG is not a usage error
    return FAIL_WITH_CONTEXT(error, "--%s", options[flag - OPTION_PITCH].name);
  }
  return true;
}

bool override_preset_keys(Preset *preset, const PresetOptions *changes, Error *error) {
  if (!apply_overrides(&preset->settings, preset, changes, error)) return false;
  warn_about_unused_overrides(preset);
  return protect_bundled_files(preset->settings.files, error);
}

bool override_lab_keys(Settings *settings, const PresetOptions *changes, Error *error) {
  return apply_overrides(settings, nullptr, changes, error);
}
